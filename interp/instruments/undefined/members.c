#include "interp/instruments/undefined/members.h"

#include <inttypes.h>

// In `loaded_offsets`, for a load that has found several members unset.
#define SEVERAL_OFFSETS UINT64_MAX

static bool is_struct(const struct type_layout *layout) {
  return layout && layout->is_struct;
}

bool members_are_in(const struct worker *worker, uint32_t origin) {
  const struct undefined_worker *undefined = worker->checks->undefined;
  const uint32_t object = origin % ORIGIN_OBJECT_LIMIT;
  return object < undefined->object_count && is_struct(undefined->objects[object].layout);
}

void members_note_load(const struct worker *worker, struct shadow_span span, uint64_t bits,
                       uint32_t origin) {
  const struct object_shadow *shadow = span.shadow;
  const bool starts_here = origin % ORIGIN_OBJECT_LIMIT == span.object &&
                           undefined_source_of(worker, origin)->kind == SOURCE_LOAD;
  if (!is_struct(shadow->layout) || !starts_here)
    return;
  const uint64_t start = shadow->stride ? span.start % shadow->stride : span.start;
  const uint64_t byte = start + (unsigned)__builtin_ctzll(bits) / 8;
  uint64_t *slot =
      map_try_slot(worker->checks->arena, &worker->checks->undefined->loaded_offsets, origin);
  if (!slot || byte < shadow->layout_start)
    return;
  const uint64_t noted = 1 + (byte - shadow->layout_start) % shadow->layout->size;
  *slot = *slot == 0 || *slot == noted ? noted : SEVERAL_OFFSETS;
}

// The first member that starts at the offset and is no struct or array, or what holds that byte.
static void describe_offset(struct text *text, const struct type_layout *layout, uint64_t offset) {
  struct text path = {0};
  uint64_t rest = offset;
  if (layout->source_type)
    source_type_path(&path, layout->source_type, &rest, 1);
  const char *name = text_string(&path);
  if (text_skip(&name, "."))
    text_format(text, "member '%s' of ", name);
  else
    text_format(text, "the member at byte %" PRIu64 " of ", offset);
  text_free(&path);
}

void members_describe(struct text *text, const struct worker *worker, uint32_t origin) {
  const struct undefined_source *source = undefined_source_of(worker, origin);
  const struct undefined_worker *undefined = worker->checks->undefined;
  if (source->kind == SOURCE_VARIABLE && is_struct(source->layout))
    describe_offset(text, source->layout, source->offset % source->layout->size);
  const uint64_t noted = map_get(&undefined->loaded_offsets, origin);
  if (source->kind == SOURCE_LOAD && noted && noted != SEVERAL_OFFSETS)
    describe_offset(text, undefined->objects[origin % ORIGIN_OBJECT_LIMIT].layout, noted - 1);
}
