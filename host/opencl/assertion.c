#include "host/opencl/assertion.h"

#include <string.h>

enum { RECORD_IS_COMPLETE = 2 };

// As sycl/detail/assert_happened.hpp lays it out.
struct record {
  int32_t state;
  char expression[257], file[257], function[129];
  int32_t line;
  uint64_t global_id[3], local_id[3];
};

const uint8_t *assertion_find_record(const struct executable *executable) {
  SPIRV_FOR_EACH (variable, executable->module, executable->module->declarations) {
    size_t size = 0;
    const uint8_t *data = executable_variable(executable, variable.result, &size);
    const char *name = data ? spirv_linkage(executable->module, variable.result, NULL) : NULL;
    if (name && strcmp(name, "SPIR_AssertHappenedMem") == 0 && size == sizeof(struct record))
      return data;
  }
  return NULL;
}

void assertion_report(const uint8_t *record, atomic_bool *is_reported, const struct launch *launch,
                      const char *kernel) {
  if (!record || atomic_load((const _Atomic int32_t *)record) != RECORD_IS_COMPLETE ||
      atomic_exchange(is_reported, true))
    return;
  struct record copy;
  memcpy(&copy, record, sizeof copy);
  copy.file[sizeof copy.file - 1] = 0;
  struct error cause;
  error_set(&cause, "the assertion '%.*s' fails", (int)sizeof copy.expression, copy.expression);
  struct finding_site site = {
      .place = {copy.file, (uint32_t)copy.line}, .message = cause.message, .has_work_item = true};
  for (unsigned d = 0; d < 3; d++) {
    site.global_id[d] = copy.global_id[d];
    site.local_id[d] = copy.local_id[d];
    site.group_id[d] = (copy.global_id[d] - launch->range.offset[d]) / launch->range.local[d];
  }
  const struct finding finding = {
      .kind = FINDING_INVALID_ACCESS, .kernel = kernel, .sites = {site}, .site_count = 1};
  findings_add(launch->findings, &finding);
}
