#include "report/causes.h"

#include "base/map.h"

#include <string.h>

static uint64_t hash_string(uint64_t seed, const char *string) {
  return string ? hash_bytes(seed, string, strlen(string)) : seed;
}

uint64_t report_cause(const struct finding *finding) {
  uint64_t hash = hash_string(finding->cause, finding_kind_name(finding->kind));
  hash = hash_string(hash, finding->kernel);
  if (finding->cause)
    return hash;
  for (size_t i = 0; i < finding->site_count; i++)
    hash = place_hash(hash, &finding->sites[i].place);
  return hash_string(hash, finding->object);
}

static bool add_finding(struct report_list *list, struct map *positions,
                        const struct finding *finding) {
  uint64_t *position = map_try_slot(list->arena, positions, report_cause(finding));
  if (position && !*position && VECTOR_TRY_PUSH(list->arena, &list->reports, (struct report){0}))
    *position = list->reports.count;
  return position && *position &&
         VECTOR_TRY_PUSH(list->arena, &list->reports.items[*position - 1].findings, finding);
}

bool report_list_gather(struct report_list *list, struct findings *findings) {
  *list = (struct report_list){findings_count(findings) ? arena_create() : NULL};
  struct map positions = {0}; // by cause, counted from 1
  for (size_t i = 0; i < findings_count(findings); i++)
    if (!list->arena || !add_finding(list, &positions, findings_get(findings, i)))
      return false;
  return true;
}

void report_list_free(struct report_list *list) {
  arena_destroy(list->arena);
  *list = (struct report_list){0};
}
