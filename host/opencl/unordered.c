#include "host/opencl/unordered.h"

#include "host/opencl/driver.h"

static uint64_t bits_from(struct command_set set, uint64_t latest) {
  return latest - set.latest < UNORDERED_WINDOW ? set.bits << (latest - set.latest) : 0;
}

void command_set_join(struct command_set *set, struct command_set other) {
  const uint64_t latest = set->latest > other.latest ? set->latest : other.latest;
  *set = (struct command_set){latest, bits_from(*set, latest) | bits_from(other, latest)};
}

static void report_no_memory(void) {
  reporter_failure(&driver_get()->reporter, "out of memory for checking races between commands");
}

struct footprint *unordered_begin(struct unordered *unordered, bool is_out_of_order) {
  if (!(driver_get()->options.settings.checks & CHECK_RACES) ||
      (unordered->queues < 2 && !is_out_of_order))
    return NULL;
  struct footprint *footprint = footprint_create();
  if (!footprint)
    report_no_memory();
  return footprint;
}

void unordered_end(struct unordered *unordered, struct footprint *footprint,
                   struct command_set *past) {
  struct findings *findings = findings_create();
  pthread_mutex_lock(&unordered->lock);
  const uint64_t ordered = bits_from(*past, unordered->count);
  for (uint64_t age = 0; age < UNORDERED_WINDOW && age < unordered->count; age++)
    if (!(ordered >> age & 1))
      footprint_compare(unordered->recent[(unordered->count - age) % UNORDERED_WINDOW], footprint,
                        findings);
  const bool is_complete = findings && footprint_is_complete(footprint);
  struct footprint **slot = &unordered->recent[++unordered->count % UNORDERED_WINDOW];
  footprint_destroy(*slot);
  *slot = footprint;
  command_set_join(past, (struct command_set){unordered->count, 1});
  pthread_mutex_unlock(&unordered->lock);

  if (findings)
    reporter_add_findings(&driver_get()->reporter, findings);
  if (!is_complete || !findings_are_complete(findings))
    report_no_memory();
  findings_destroy(findings);
}

void unordered_forget(struct unordered *unordered, const uint8_t *freed, size_t size) {
  pthread_mutex_lock(&unordered->lock);
  for (size_t i = 0; i < UNORDERED_WINDOW; i++)
    if (unordered->recent[i])
      footprint_forget(unordered->recent[i], freed, size);
  pthread_mutex_unlock(&unordered->lock);
}
