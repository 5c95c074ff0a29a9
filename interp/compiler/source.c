#include "interp/compiler/source.h"

#include "interp/compiler/prelude.h"
#include "interp/compiler/writer.h"
#include "interp/machine/view.h"

struct draft {
  struct arena *arena;
  const struct region_target *target;
  const region_list *regions;
  struct text *source;
  struct text functions, setup, body;
  struct needs needs;
};

// What the prelude needs to know of the machine.
static const struct {
  const char *name;
  size_t value;
} FACTS[] = {
    {"OBJECT_BYTES", sizeof(struct object)},
    {"OBJECT_DATA", offsetof(struct object, data)},
    {"OBJECT_COPIES", offsetof(struct object, copies)},
    {"OBJECT_SIZE", offsetof(struct object, size)},
    {"OBJECT_READABLE", offsetof(struct object, readable)},
    {"OBJECT_WRITABLE", offsetof(struct object, writable)},
    {"OBJECT_PRIVATE_OFFSET", offsetof(struct object, private_offset)},
    {"LOOP_COUNT", offsetof(struct loop_record, count)},
    {"LOOP_NEXT_CHECK", offsetof(struct loop_record, next_check)},
    {"LOOP_WINDOW_END", offsetof(struct loop_record, window_end)},
    {"SHAPE_PATTERN", offsetof(struct shape, pattern)},
    {"PATTERN_IRREGULAR", PATTERN_IRREGULAR},
    {"LAYOUT_FLAT", LAYOUT_FLAT},
    {"LAYOUT_PRIVATE", LAYOUT_PRIVATE},
    {"LAYOUT_COPIES", LAYOUT_COPIES},
    {"MAX_LANES", MAX_LANES},
};

static void write_width(const struct draft *draft, uint32_t width) {
  struct text *source = draft->source;
  text_format(source, "#undef WIDTH\n#define WIDTH %u\n%s", width, (const char *)PRELUDE_VECTORS);
  rows_define(&draft->needs, width, source);
  for (unsigned size = 0; size < COUNT_OF(*draft->needs.accesses); size++)
    if (draft->needs.accesses[width_number(width)][size])
      text_format(source,
                  "#define COMPONENT u%u\n#define VALUE u%u\n%s#undef COMPONENT\n#undef VALUE\n",
                  8U << size, size == 3 ? 64 : 32, (const char *)PRELUDE_ACCESSES);
}

static void write_prelude(const struct draft *draft) {
  struct text *source = draft->source;
  for (size_t index = 0; index < COUNT_OF(FACTS); index++)
    text_format(source, "#define %s %zu\n", FACTS[index].name, FACTS[index].value);
  text_format(source, "#define IS_LONE %d\n#define REGISTER_BYTES %d\n%s",
              draft->target->key.is_lone, draft->target->variant.isa == ISA_AVX512 ? 64 : 32,
              (const char *)PRELUDE_SCALARS);
  rows_define(&draft->needs, 1, source);
  for (uint32_t width = RUN_LANES; width <= CHUNK_LANES; width *= 2)
    if (draft->needs.widths[width_number(width)])
      write_width(draft, width);
}

static void write_source(void *context) {
  struct draft *draft = context;
  for (size_t number = 0; number < draft->regions->count; number++) {
    struct c_writer writer = {draft->arena,
                              draft->target,
                              draft->target->code,
                              &draft->needs,
                              &draft->regions->items[number],
                              &draft->setup,
                              &draft->body};
    draft->needs.widths[width_number(writer.region->width)] = true;
    control_write_region(&writer, number, &draft->functions);
    if (draft->setup.failed || draft->body.failed || draft->functions.failed)
      arena_fail(draft->arena, "out of memory");
    text_clear(&draft->setup);
    text_clear(&draft->body);
  }
  write_prelude(draft);
  text_append_string(draft->source, text_string(&draft->functions));
}

bool source_write(const struct region_target *target, const region_list *regions,
                  struct text *source, struct error *error) {
  struct draft draft = {arena_create(), target, regions, source};
  if (!draft.arena)
    return error_out_of_memory(error);
  const bool is_written = arena_guard(draft.arena, write_source, &draft, error);
  text_free(&draft.functions);
  text_free(&draft.setup);
  text_free(&draft.body);
  arena_destroy(draft.arena);
  return is_written && (!source->failed || error_out_of_memory(error));
}
