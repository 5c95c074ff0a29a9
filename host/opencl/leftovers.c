#include "host/opencl/leftovers.h"

#include "base/vector.h"
#include "host/opencl/driver.h"
#include "host/opencl/kernel.h"

#include <search.h>

static const struct object_class *const classes[] = {&context_class, &queue_class,  &program_class,
                                                     &kernel_class,  &memory_class, &sampler_class,
                                                     &event_class};

struct census {
  size_t objects[COUNT_OF(classes)], allocations;
  size_t bytes; // of memory objects and allocations
};

static void count_object(const void *node, VISIT visit, void *context) {
  if (visit != postorder && visit != leaf) // the other visits are to the same node
    return;
  struct census *census = context;
  const struct api_object *object = *(const struct api_object *const *)node;
  const struct _cl_mem *memory = object->class == &memory_class ? (const void *)object : NULL;
  const bool is_allocation = memory && memory->allocation && memory->allocation->memory;
  if (!object->host_references && !is_allocation)
    return;
  for (size_t i = 0; i < COUNT_OF(classes); i++)
    census->objects[i] += object->class == classes[i] && !is_allocation;
  census->allocations += is_allocation;
  census->bytes += memory && memory->root == memory ? memory->buffer.size : 0;
}

static void append_count(struct text *list, size_t count, const char *name) {
  if (count)
    text_format(list, "%s%zu %s%s", list->size ? ", " : "", count, name, count == 1 ? "" : "s");
}

static void add_unreleased(struct findings *findings) {
  struct registry *registry = &driver_get()->registry;
  struct census census = {0};
  pthread_mutex_lock(&registry->lock);
  twalk_r(registry->tree, count_object, &census);
  pthread_mutex_unlock(&registry->lock);
  struct text list = {0};
  for (size_t i = 0; i < COUNT_OF(classes); i++)
    append_count(&list, census.objects[i], classes[i]->name);
  append_count(&list, census.allocations, "SVM or USM allocation");
  if (census.bytes)
    text_format(&list, " (%zu bytes of device memory)", census.bytes);
  if (list.size)
    findings_add_notice(findings, NOTICE_LEFT_OVER, "never released: %s", list.data);
  text_free(&list);
}

void leftovers_report(void) {
  struct findings *findings = driver_checks_host() ? findings_create() : NULL;
  if (!findings)
    return;
  add_unreleased(findings);
  const size_t reads = pending_undelivered_reads();
  if (reads)
    findings_add_notice(findings, NOTICE_LEFT_OVER,
                        "never waited for, and so never delivered: %zu read%s that did not block",
                        reads, reads == 1 ? "" : "s");
  struct text news = {0};
  reporter_add_findings(&driver_get()->reporter, findings, &news);
  text_free(&news);
  findings_destroy(findings);
}
