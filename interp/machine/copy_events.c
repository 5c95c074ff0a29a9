#include "interp/machine/copy_events.h"

#include <stdlib.h>

void copies_report_pending(struct worker *worker) {
  const struct copy_events *events = worker->copies;
  for (size_t i = 0; events && i < events->count; i++) {
    const struct copy_event event = events->items[i];
    if (event.place)
      findings_add(
          worker->run->launch->findings,
          &(struct finding){
              .kind = FINDING_INVALID_ACCESS,
              .kernel = worker->run->signature->name,
              .advice = "pass its event to wait_group_events",
              .sites = {batch_site(&(struct batch){.worker = worker}, event.item, event.place,
                                   "the work-group ended without waiting for this async copy")},
              .site_count = 1});
  }
}

void copies_forget(struct worker *worker) {
  if (worker->copies)
    worker->copies->count = 0;
}

void copies_destroy(struct worker *worker) {
  free(worker->copies);
  worker->copies = NULL;
}
