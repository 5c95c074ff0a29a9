// Registers as C variables. Uniform values are loaded before the first vector of lanes and stored
// after the last, since each vector must find them as they were.
#include "interp/compiler/plan.h"
#include "interp/compiler/writer.h"

#include <inttypes.h>

typedef VECTOR(struct step_result) result_list;

static struct c_variable *variable_of(struct c_writer *writer, struct operand operand) {
  // A uniform register may hold values of both sizes in turn.
  uint64_t *number = map_slot(writer->arena, &writer->variable_numbers,
                              (uint64_t)operand.offset << 8 | operand.size);
  if (!*number) {
    VECTOR_PUSH(writer->arena, &writer->variables, (struct c_variable){operand});
    *number = writer->variables.count;
  }
  return &writer->variables.items[*number - 1];
}

static result_list results_of(const struct c_writer *writer) {
  result_list results = {0};
  for (uint32_t op = writer->region->first; op < writer->region->end; op++) {
    const struct step *step = &writer->code->steps[op];
    const bool is_read = step->kind == STEP_READ;
    const size_t count = is_read ? writer->code->prologue[op].memory->count : 1;
    for (size_t index = 0; index < count && step->kind != STEP_SHAPE; index++) {
      const struct step_result result = is_read ? step->components[index] : step->result;
      if (result.operand.size)
        VECTOR_PUSH(writer->arena, &results, result);
    }
  }
  return results;
}

static bool is_live_at(const struct c_writer *writer, struct live_span live, uint32_t op) {
  const uint32_t position = writer->code->steps[op].position;
  return live.from <= position && position <= live.until;
}

void variables_begin(struct c_writer *writer) {
  const result_list results = results_of(writer);
  VECTOR_FOR_EACH (result, &results) {
    struct c_variable *variable = variable_of(writer, result->operand);
    variable->is_written = writer->region->is_loop || result->operand.is_uniform;
    variable->is_output |=
        result->operand.is_uniform && is_live_at(writer, result->live, writer->region->end);
  }
}

bool variable_is_vector(const struct c_writer *writer, struct operand operand) {
  return writer->region->width > 1 && !operand.is_uniform;
}

const char *variable_type(const struct c_writer *writer, uint32_t size, bool is_vector) {
  if (is_vector)
    return arena_format(writer->arena, "u%ux%u", size * 8, writer->region->width);
  return arena_format(writer->arena, "u%u", size * 8);
}

bool variable_is_fixed(struct c_writer *writer, struct operand operand) {
  return plan_is_constant(writer->code, operand.offset) ||
         (operand.is_uniform && !variable_of(writer, operand)->is_written);
}

static const char *type_of(const struct c_writer *writer, struct operand operand) {
  return variable_type(writer, operand.size, variable_is_vector(writer, operand));
}

static const char *name_of(const struct c_writer *writer, struct operand operand) {
  return arena_format(writer->arena, "r%u_%u", operand.offset, operand.size);
}

static const char *place_of(const struct c_writer *writer, struct operand operand) {
  return arena_format(writer->arena, "AT(%s, registers + %u + first * %u)",
                      type_of(writer, operand), operand.offset, operand.size);
}

static const char *uniform_place_of(const struct c_writer *writer, struct operand operand) {
  return arena_format(writer->arena, "AT(u%u, registers + %u)", operand.size * 8, operand.offset);
}

const char *variable_place(const struct c_writer *writer, struct operand operand) {
  return operand.is_uniform ? uniform_place_of(writer, operand) : place_of(writer, operand);
}

void variable_hand_over(struct c_writer *writer, struct operand operand) {
  if (!plan_is_constant(writer->code, operand.offset) && variable_of(writer, operand)->is_written)
    WRITE(writer, "%s = %s;\n", variable_place(writer, operand), name_of(writer, operand));
}

const char *variable_read(struct c_writer *writer, struct operand operand) {
  if (plan_is_constant(writer->code, operand.offset)) {
    const uint64_t bits = writer->code->constants[operand.offset / sizeof(uint64_t)];
    return arena_format(writer->arena, "0x%" PRIx64 "%s", bits & ir_ones(operand.size * 8U),
                        operand.size == 8 ? "UL" : "U");
  }
  // Outside loops a row is loaded where it is used, which leaves the processor's registers free.
  const bool is_written = variable_of(writer, operand)->is_written;
  if (!is_written && !operand.is_uniform && writer->region->reloads_rows)
    return arena_format(writer->arena, "AT(volatile %s, &%s)", type_of(writer, operand),
                        place_of(writer, operand));
  return is_written || operand.is_uniform || writer->region->is_loop ? name_of(writer, operand)
                                                                     : place_of(writer, operand);
}

const char *variable_read_as(struct c_writer *writer, struct operand operand, bool is_vector) {
  const char *value = variable_read(writer, operand);
  if (!is_vector || variable_is_vector(writer, operand))
    return value;
  return arena_format(writer->arena, "(%s)%s", variable_type(writer, operand.size, true), value);
}

void variable_write(struct c_writer *writer, struct step_result result, const char *expression) {
  const char *name = name_of(writer, result.operand);
  variable_of(writer, result.operand)->is_written = true;
  WRITE(writer, "%s = %s;\n", name, expression);
  if (writer->region->is_loop || !is_live_at(writer, result.live, writer->region->end))
    return;
  if (result.operand.is_uniform)
    WRITE(writer, "out_%s = %s;\n", name, name);
  else
    WRITE(writer, "%s = %s;\n", place_of(writer, result.operand), name);
}

// Lanes that are still in the loop have the uniform values that count, if there are any such.
void variables_store(struct c_writer *writer, uint32_t exit, bool is_last_lane) {
  const result_list results = results_of(writer);
  struct map stored = {0};
  VECTOR_FOR_EACH (result, &results) {
    const struct operand operand = result->operand;
    if (!is_live_at(writer, result->live, exit) ||
        (*map_slot(writer->arena, &stored, (uint64_t)operand.offset << 8 | operand.size))++)
      continue;
    const char *name = name_of(writer, operand);
    if (!operand.is_uniform)
      WRITE(writer, "%s = %s;\n", place_of(writer, operand), name);
    else if (is_last_lane)
      WRITE(writer, "%s = %s;\n", uniform_place_of(writer, operand), name);
    else
      WRITE(writer, "if (exit_0 || !(taken & 1)) out_%s = %s;\n", name, name);
  }
}

void variables_declare_uniform(struct c_writer *writer, struct text *source) {
  VECTOR_FOR_EACH (variable, &writer->variables) {
    const struct operand operand = variable->operand;
    const char *type = type_of(writer, operand), *name = name_of(writer, operand);
    if (operand.is_uniform)
      text_format(source, "const %s %s%s = %s;\n", type, variable->is_written ? "in_" : "", name,
                  uniform_place_of(writer, operand));
    if (variable->is_output)
      text_format(source, "%s out_%s = in_%s;\n", type, name, name);
  }
}

// The compiler drops the loads of those that are written before they are read.
void variables_declare_per_vector(struct c_writer *writer, struct text *source) {
  VECTOR_FOR_EACH (variable, &writer->variables) {
    const struct operand operand = variable->operand;
    const char *type = type_of(writer, operand), *name = name_of(writer, operand);
    if (!operand.is_uniform)
      text_format(source, "%s %s = %s;\n", type, name, place_of(writer, operand));
    else if (variable->is_written)
      text_format(source, "%s %s = in_%s;\n", type, name, name);
  }
}

void variables_finish(struct c_writer *writer) {
  VECTOR_FOR_EACH (variable, &writer->variables)
    if (variable->is_output)
      WRITE(writer, "%s = out_%s;\n", uniform_place_of(writer, variable->operand),
            name_of(writer, variable->operand));
}
