// A read or write tries the forms of its plan in turn, each behind a check of the bounds. Lanes
// that pass none go to the op's own handler, so only the interpreter ever makes a finding.
#include "interp/compiler/plan.h"
#include "interp/compiler/writer.h"

enum { STREAM_AHEAD = 2048, TILES_AHEAD = 2 }; // how far to prefetch, in bytes and in vectors

struct access_site {
  struct c_writer *writer;
  uint32_t op, width;
  const struct memory_op *memory;
  struct access_plan plan;
  bool is_read, is_pointer;
  bool has_vectors;        // for values; the index, if any, is a vector if the width is above 1
  uint32_t size;           // of a component
  uint32_t value_size;     // of its register
  uint32_t alignment_mask; // that the forms here need
  const char *root, *offset, *bias;
};

#define FORMAT(site, ...) arena_format((site)->writer->arena, __VA_ARGS__)

static const char *view_of_root(const struct access_site *site, const char *root) {
  return FORMAT(site, "view_of(frame, %s, OBJECT_%s, %u, %u, %d)", root,
                site->is_read ? "READABLE" : "WRITABLE", site->memory->space_bit,
                site->alignment_mask, site->plan.layout);
}

// Kernels hardly ever reach back from where an argument points.
static bool is_argument(const struct code *code, uint32_t root) {
  for (const struct op *op = code->body; op-- > code->prologue;)
    if (op->result == root)
      return code->steps[op - code->prologue].kind == STEP_INPUT;
  return false;
}

// Most roots are the same throughout a region, and then the view is made once.
static const char *view_expression(const struct access_site *site) {
  struct c_writer *writer = site->writer;
  if (site->is_pointer)
    return view_of_root(site, "root");
  const char *view = view_of_root(site, site->root);
  const uint64_t size = plan_known_size(writer->target, site->op, site->plan.layout);
  if (size)
    view = FORMAT(site, "with_size(%s, %zu)", view, (size_t)size);
  if (!variable_is_fixed(writer, (struct operand){site->memory->root, 8, true}))
    return view;
  uint64_t *number = bytes_map_slot(writer->arena, &writer->views, view, strlen(view));
  if (!*number) {
    *number = ++writer->view_count;
    const bool is_rebased =
        site->plan.layout == LAYOUT_FLAT && is_argument(writer->code, site->memory->root);
    text_format(writer->setup, "const struct view view_%zu = %s(%s);\n", (size_t)*number,
                is_rebased ? "from_root" : "", view);
  }
  return FORMAT(site, "view_%zu", (size_t)*number);
}

static bool has_narrow_index(const struct access_site *site) {
  return site->memory->index.size && site->memory->kind <= IR_INDEX_UNSIGNED_32;
}

// The position in the object of the first lane; see enum ir_address.
static const char *first_position(const struct access_site *site) {
  const struct memory_op *memory = site->memory;
  const char *index = site->width > 1 ? "index[0]" : "index";
  if (!memory->index.size)
    return "base";
  if (site->is_pointer)
    return FORMAT(site, "base + (%s - root)", index);
  if (memory->kind == IR_INDEX_64)
    return FORMAT(site, "base + %s * %uUL", index, memory->scale);
  return FORMAT(site, "base + (u64)(%s)(%s + %s) * %uUL",
                memory->kind == IR_INDEX_SIGNED_32 ? "s32" : "u32", index, site->bias,
                memory->scale);
}

static void write_check(const struct access_site *site, uint32_t span) {
  struct c_writer *writer = site->writer;
  const struct memory_op *memory = site->memory;
  WRITE(writer, "const u64 at = %s;\nconst int is_regular = 1", first_position(site));
  if (memory->index.size && site->width > 1)
    WRITE(writer, " & has_stride_%ux%u(index, %d)", memory->index.size * 8, site->width,
          writer->code->steps[site->op].stride.step);
  if (has_narrow_index(site) && site->plan.form != FORM_ONE_PLACE) // no index in the object wraps
    WRITE(writer, " & (view.size - base <= %lluUL)", (unsigned long long)memory->highest);
  if (site->plan.spacing && !site->is_read)
    WRITE(writer, " & (mask == (u%u)-1)", site->width);
  WRITE(writer, ";\nif (LIKELY(is_within(at, limit_of(view, %u) & -(u64)is_regular, %u))) {\n",
        span, site->alignment_mask);
}

static void write_one_place(const struct access_site *site) {
  struct c_writer *writer = site->writer;
  write_check(site, site->memory->size);
  for (uint32_t component = 0; component < site->memory->count; component++) {
    const uint32_t offset = component * site->size, bits = site->value_size * 8;
    const char *where =
        FORMAT(site, "frame, view, %d, at + %u, first, %u", site->plan.layout, offset, site->size);
    const bool is_row = site->has_vectors && site->plan.layout == LAYOUT_PRIVATE;
    if (is_row && site->is_read)
      WRITE(writer, "values[%u] = load_row_%ux%u(view, at + %u, first, %u);\n", component, bits,
            site->width, offset, site->size);
    else if (is_row)
      WRITE(writer, "store_row_%ux%u(view, at + %u, first, %u, mask, values[%u]);\n", bits,
            site->width, offset, site->size, component);
    else if (site->is_read)
      WRITE(writer, "values[%u] = (u%u)load_one(%s);\n", component, bits, where);
    else
      WRITE(writer, "store_one(%s, values[%u]%s);\n", where, component,
            site->has_vectors ? "[31 - __builtin_clz(mask)]" : "");
  }
}

// The processor's own prefetching is too slow to follow a batch; see handlers/memory.h.
static uint32_t prefetch_distance(const struct access_site *site, uint32_t span) {
  const struct c_writer *writer = site->writer;
  const enum memory_space space = site->memory->access->space;
  if (writer->region->is_loop || space == SPACE_LOCAL || space == SPACE_CONSTANT)
    return 0;
  const bool is_tile = plan_widest(writer->target, site->op) < CHUNK_LANES;
  return is_tile || span * TILES_AHEAD > STREAM_AHEAD ? span * TILES_AHEAD : STREAM_AHEAD;
}

static void write_line(const struct access_site *site) {
  const uint32_t span = site->width * site->plan.pitch * site->size;
  const uint32_t ahead = prefetch_distance(site, span);
  write_check(site, span);
  if (site->is_read)
    WRITE(site->writer, "read_line_u%ux%u(values, %u, view.data + at, %u, %u);\n", site->size * 8,
          site->width, site->memory->count, site->plan.pitch, ahead);
  else
    WRITE(site->writer, "write_line_u%ux%u(frame, values, %u, view.data + at, mask, %u);\n",
          site->size * 8, site->width, site->memory->count, ahead);
}

// One member of each struct in an array, or one colour of each pixel.
static void write_spaced(const struct access_site *site) {
  write_check(site, (site->width - 1) * site->plan.spacing + site->size);
  WRITE(site->writer, "%s_spaced_u%ux%u(values, view.data + at, %u);\n",
        site->is_read ? "read" : "write", site->size * 8, site->width, site->plan.spacing);
}

static const char *locate_each(const struct access_site *site) {
  const struct memory_op *memory = site->memory;
  const char *rest = FORMAT(site, "base, scattered_limit_x%u(view, %u, %d), %u", site->width,
                            memory->size, site->plan.layout, site->alignment_mask);
  if (has_narrow_index(site))
    return FORMAT(site, "locate_32x%u(&each, mask, index + %s, %d, %u, %s)", site->width,
                  site->bias, memory->kind == IR_INDEX_SIGNED_32, memory->scale, rest);
  const char *index = !memory->index.size ? "0" : site->is_pointer ? "index - root" : "index";
  return FORMAT(site, "locate_64x%u(&each, mask, %s, %u, %s)", site->width, index, memory->scale,
                rest);
}

// One component, or half of one, as a vector of its own.
static void write_scattered_part(const struct access_site *site, const char *part, uint32_t offset,
                                 uint32_t size) {
  const char *distances = FORMAT(site, "lay_out_x%u(frame, view, %d, each + %u, first, %u)",
                                 site->width, site->plan.layout, offset, size);
  site->writer->needs->accesses[width_number(site->width)][__builtin_ctz(size)] = true;
  if (site->is_read)
    WRITE(site->writer, "%s = gather_u%ux%u(frame, view.data, %s);\n", part, size * 8, site->width,
          distances);
  else
    WRITE(site->writer, "scatter_u%ux%u(frame, &%s, 1, view.data, %s, mask);\n", size * 8,
          site->width, part, distances);
}

// Eight bytes of private memory are in two rows.
static void write_scattered_halves(const struct access_site *site, uint32_t component) {
  const uint32_t width = site->width;
  WRITE(site->writer, "{\nu32x%u low, high;\n", width);
  if (!site->is_read)
    WRITE(site->writer,
          "low = CONVERT(values[%u], u32x%u), high = CONVERT(values[%u] >> 32, u32x%u);\n",
          component, width, component, width);
  write_scattered_part(site, "low", component * 8, 4);
  write_scattered_part(site, "high", component * 8 + 4, 4);
  if (site->is_read)
    WRITE(site->writer, "values[%u] = CONVERT(low, u64x%u) | CONVERT(high, u64x%u) << 32;\n",
          component, width, width);
  WRITE(site->writer, "}\n");
}

static void write_scattered(const struct access_site *site) {
  struct c_writer *writer = site->writer;
  const uint32_t count = site->memory->count, bits = site->size * 8;
  if (site->is_read && site->plan.layout == LAYOUT_FLAT && count > 1 && site->memory->size <= 4) {
    writer->needs->accesses[width_number(site->width)][2] = true;
    WRITE(writer, "if (LIKELY(view.size >= 4 && %s)) {\n", locate_each(site));
    WRITE(writer, "gather_parts_u32x%u(frame, values, %u, %u, view, each);\n", site->width, count,
          site->size);
    return;
  }
  WRITE(writer, "if (LIKELY(%s)) {\n", locate_each(site));
  if (site->plan.layout == LAYOUT_FLAT && count > 1 && !(count & (count - 1))) {
    if (site->is_read)
      WRITE(writer, "gather_whole_u%ux%u(frame, values, %u, view.data, each);\n", bits, site->width,
            count);
    else
      WRITE(writer, "scatter_u%ux%u(frame, values, %u, view.data, each, mask);\n", bits,
            site->width, count);
    return;
  }
  for (uint32_t component = 0; component < count; component++)
    if (site->is_read && !site->memory->values[component].size)
      WRITE(writer, "values[%u] = 0;\n", component);
    else if (site->plan.layout == LAYOUT_PRIVATE && site->size == 8)
      write_scattered_halves(site, component);
    else
      write_scattered_part(site, FORMAT(site, "values[%u]", component), component * site->size,
                           site->size);
}

static const char *slot_in(const struct access_site *site, const char *row, uint32_t size,
                           bool is_uniform) {
  const char *type = variable_type(site->writer, size, !is_uniform && site->width > 1);
  return FORMAT(site, "AT(%s, (u8 *)frame->access.%s + first %% FRAME_ROW_LANES * %u)", type, row,
                is_uniform ? 0 : size);
}

static const char *value_slot(const struct access_site *site, uint32_t component) {
  return slot_in(site, FORMAT(site, "values[%u]", component), site->value_size,
                 site->is_read && site->memory->result.is_uniform);
}

static void write_interpreted(const struct access_site *site) {
  struct c_writer *writer = site->writer;
  const struct memory_op *memory = site->memory;
  if (memory->index.size)
    WRITE(writer, "%s = index;\n", slot_in(site, "index", memory->index.size, false));
  for (uint32_t component = 0; !site->is_read && component < memory->count; component++)
    WRITE(writer, "%s = values[%u];\n", value_slot(site, component), component);
  WRITE(writer, "interpret_access(frame, %u, first, mask, %s, %s, %s);\n", site->op, site->root,
        site->offset, site->bias);
  for (uint32_t component = 0; site->is_read && component < memory->count; component++)
    WRITE(writer, "values[%u] = %s;\n", component, value_slot(site, component));
  WRITE(writer, "KEEP_APART;\n");
}

static void write_operands(const struct access_site *site) {
  struct c_writer *writer = site->writer;
  const struct memory_op *memory = site->memory;
  const bool is_wide = site->width > 1;
  WRITE(writer, "%s values[%u];\n", variable_type(writer, site->value_size, site->has_vectors),
        memory->count);
  for (uint32_t component = 0; !site->is_read && component < memory->count; component++)
    WRITE(writer, "values[%u] = %s;\n", component,
          variable_read_as(writer, memory->values[component], site->has_vectors));
  if (memory->index.size)
    WRITE(writer, "const %s index = %s;\n", variable_type(writer, memory->index.size, is_wide),
          variable_read_as(writer, memory->index, is_wide));
  if (site->is_pointer)
    WRITE(writer, "const u64 root = pointer_to_object(pointer_object(index%s));\n",
          is_wide ? "[__builtin_ctz(mask)]" : "");
  WRITE(writer, "const struct view view = %s;\n", view_expression(site));
  WRITE(writer, "const u64 base = view.start + %s;\n", site->offset);
  if (site->plan.may_scatter)
    WRITE(writer, "u32x%u each;\n", site->width);
}

static struct access_site site_of(struct c_writer *writer, uint32_t op) {
  const struct memory_op *memory = writer->code->prologue[op].memory;
  const uint32_t width = writer->region->width, size = memory->access->size;
  const bool is_read = writer->code->steps[op].kind == STEP_READ;
  const struct access_plan plan = plan_access(writer->target, op, width);
  return (struct access_site){
      writer,
      op,
      width,
      memory,
      plan,
      is_read,
      .is_pointer = memory->index.size && memory->kind == IR_INDEX_POINTER,
      .has_vectors = width > 1 && !(is_read && memory->result.is_uniform),
      .size = size,
      .value_size = size == 8 ? 8 : 4,
      // No component may straddle two words of private memory.
      .alignment_mask =
          memory->alignment_mask | (plan.layout == LAYOUT_PRIVATE ? (size - 1) & 3 : 0),
      .root = variable_read(writer, (struct operand){memory->root, 8, true}),
      .offset = variable_read(writer, (struct operand){memory->offset, 8, true}),
      .bias = variable_read(writer, (struct operand){memory->bias, 4, true}),
  };
}

const char *accesses_view(struct c_writer *writer, uint32_t op) {
  const struct access_site site = site_of(writer, op);
  return view_expression(&site);
}

void accesses_check_atomic(struct c_writer *writer, uint32_t op) {
  struct access_site site = site_of(writer, op);
  site.plan = (struct access_plan){LAYOUT_FLAT, FORM_SCATTERED, .may_scatter = true};
  write_operands(&site);
  // `view` is the one for writing, and an atomic also reads.
  struct access_site reading = site;
  reading.is_read = true;
  WRITE(writer, "if (LIKELY(%s.size && !((u64)view.data & %u) && %s)) {\n",
        view_expression(&reading), site.size - 1, locate_each(&site));
}

// Both paths end in loads of single components, which the processor spreads over a vector for free.
static void write_uniform_vector(const struct access_site *site) {
  struct c_writer *writer = site->writer;
  WRITE(writer, "const u8 *from = (u8 *)frame->access.index;\n");
  write_check(site, site->memory->size);
  WRITE(writer, "from = view.data + at;\n} else {\n");
  write_interpreted(site);
  for (uint32_t component = 0; component < site->memory->count; component++)
    WRITE(writer, "AT(u%u, from + %u) = values[%u];\n", site->size * 8, component * site->size,
          component);
  WRITE(writer, "}\n__asm__(\"\" : \"+r\"(from));\n");
  for (uint32_t component = 0; component < site->memory->count; component++)
    WRITE(writer, "values[%u] = AT(u%u, from + %u);\n", component, site->size * 8,
          component * site->size);
}

static void write_forms(const struct access_site *site) {
  struct c_writer *writer = site->writer;
  if (site->plan.form != FORM_SCATTERED) {
    (site->plan.form == FORM_LINE ? write_line : write_one_place)(site);
    WRITE(writer, "} else ");
  }
  if (site->plan.spacing) {
    write_spaced(site);
    WRITE(writer, "} else ");
  }
  if (site->plan.may_scatter) {
    write_scattered(site);
    WRITE(writer, "} else ");
  }
  WRITE(writer, "{\n");
  write_interpreted(site);
  WRITE(writer, "}\n");
}

void accesses_write(struct c_writer *writer, uint32_t op) {
  const struct access_site site = site_of(writer, op);
  if (site.plan.form == FORM_LINE || site.plan.may_scatter)
    writer->needs->accesses[width_number(site.width)][__builtin_ctz(site.size)] = true;
  WRITE(writer, "{\n");
  write_operands(&site);
  if (site.width > 1 && !site.has_vectors && site.memory->count > 1)
    write_uniform_vector(&site);
  else
    write_forms(&site);
  const struct step_result *components = writer->code->steps[op].components;
  for (uint32_t component = 0; site.is_read && component < site.memory->count; component++)
    if (components[component].operand.size)
      variable_write(writer, components[component], FORMAT(&site, "values[%u]", component));
  WRITE(writer, "}\n");
}
