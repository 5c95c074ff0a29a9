#include "host/opencl/unordered.h"

#include "host/opencl/driver.h"

enum { SMALL_COMMAND_BYTES = 256 << 10 };

static void report_no_memory(void) {
  reporter_failure(&driver_get()->reporter, "out of memory for checking races between commands");
}

struct footprint *unordered_begin(struct chain_end *queue, const struct command_set *past) {
  struct history *history = driver_get()->unordered.history;
  struct footprint *footprint = history ? history_begin(history, queue, past) : NULL;
  if (history && !footprint)
    report_no_memory();
  return footprint;
}

struct footprint *unordered_select(struct footprint *footprint, size_t bytes) {
  const struct unordered *unordered = &driver_get()->unordered;
  if (!footprint || bytes <= SMALL_COMMAND_BYTES || unordered->queues > 1 ||
      unordered->has_out_of_order_queue)
    return footprint;
  history_skip(footprint, "a large command that began before there was a second queue");
  return NULL;
}

void unordered_end(cl_context context, struct footprint *footprint, struct command_set *past) {
  struct findings *findings = findings_create();
  const bool is_complete = history_end(footprint, past, findings);
  struct text news = {0};
  if (findings)
    reporter_add_findings(&driver_get()->reporter, findings, &news);
  if (!findings || !is_complete)
    report_no_memory();
  if (news.size)
    context_notify(context, news.data);
  text_free(&news);
  findings_destroy(findings);
}
