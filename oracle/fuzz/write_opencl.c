// Writes a program as OpenCL C.
#include "oracle/fuzz/writer.h"
#include "runtime/scalar.h"

#include <inttypes.h>
#include <string.h>

static const struct prologue prologue[] = {
    {"id", "size_t id = get_global_id(0);"},
    {"local_id", "size_t local_id = get_local_id(0);"},
    {"row", "global ulong *row = out + " WRITER_NUMBER(PROGRAM_ROW_WORDS) " * id;"},
    {"shared", "local ulong shared[$g];"},
};

// The loops around a statement.
struct scope {
  const char *counter; // or NULL
  bool in_loop;
};

static const char *type_name(struct arena *arena, struct value_type type) {
  enum scalar_type scalar = type.is_float ? SCALAR_F16 : type.is_signed ? SCALAR_I8 : SCALAR_U8;
  while (8 * scalar_size(scalar) < type.bits)
    scalar++;
  return type.length > 1 ? arena_format(arena, "%s%u", scalar_opencl_name(scalar), type.length)
                         : scalar_opencl_name(scalar);
}

static const char *literal(struct arena *arena, struct value_type type, uint64_t bits) {
  if (type.is_float)
    return arena_format(arena, "%#.10gf", scalar_to_double(SCALAR_F64, &bits));
  const int64_t value = (int64_t)(bits << (64 - type.bits)) >> (64 - type.bits);
  return value > -1000 && value < 1000
             ? arena_format(arena, "%" PRId64, value)
             : arena_format(arena, "0x%" PRIx64, bits & UINT64_MAX >> (64 - type.bits));
}

static const char *constant(struct arena *arena, struct value_type type, const uint64_t *lanes) {
  const bool is_splat = memcmp(lanes, lanes + 1, (type.length - 1U) * sizeof *lanes) == 0;
  const char *list = literal(arena, type, lanes[0]);
  for (unsigned lane = 1; lane < type.length && !is_splat; lane++)
    list = arena_format(arena, "%s, %s", list, literal(arena, type, lanes[lane]));
  return arena_format(arena, type.length > 1 ? "(%s)(%s)" : "(%s)%s", type_name(arena, type), list);
}

static const char *output_place(struct program_writer *writer, unsigned offset) {
  return offset ? arena_format(writer->arena, "row + %u", offset) : "row";
}

static const char *input(struct program_writer *writer, const struct node *node) {
  struct arena *arena = writer->arena;
  const struct value_type type = node->type;
  const char *place = node->variant ? arena_format(arena, "%u", node->index)
                      : node->index ? arena_format(arena, "id + %u", node->index)
                                    : "id";
  const char *text = type.length == 1 ? (type.is_float ? "($T)(short)in[$0]" : "($T)in[$0]")
                     : type.is_float  ? "convert_$T(convert_short$n(vload$n(0, in + $0)))"
                                      : "convert_$T(vload$n(0, in + $0))";
  return writer_apply(writer, text, node, &place);
}

static const char *expression(struct program_writer *writer, const struct node *node,
                              struct scope scope);

static const char *element(struct program_writer *writer, const struct node *node,
                           struct scope scope) {
  const char *index = expression(writer, node->operands[0], scope);
  const char *record = node->operands[1]
                           ? arena_format(writer->arena, "(%s ? &r0 : &r1)->",
                                          expression(writer, node->operands[1], scope))
                       : node->dice & 1 ? "r1."
                                        : "r0.";
  // Without the outer parentheses, a cast to a vector would take the choice for a vector literal.
  return arena_format(writer->arena, "(%sf%u[%s %% %u])", record, node->index, index,
                      writer->program->fields[node->index].length);
}

static const char *keep(struct program_writer *writer, struct value_type type, const char *value) {
  if (!strpbrk(value, "(["))
    return value;
  const char *name = writer_name(writer, "t");
  writer_line(writer, "%s %s = %s;", writer_type(writer, type), name, value);
  return name;
}

static const char *call_outlined(struct program_writer *writer, const struct node *node,
                                 const char *const *values) {
  static const char *const names[NODE_OPERANDS] = {"a", "b", "c", "d"};
  struct arena *arena = writer->arena;
  const char *function = writer_name(writer, arena_format(arena, "%s_f", writer->kernel));
  const char *parameters = "void", *arguments = "";
  for (size_t i = 0; i < NODE_OPERANDS && node->operands[i]; i++) {
    parameters = arena_format(arena, "%s%s%s %s", i ? parameters : "", i ? ", " : "",
                              writer_type(writer, node->operands[i]->type), names[i]);
    arguments = arena_format(arena, "%s%s%s", arguments, i ? ", " : "", values[i]);
  }
  const struct program_writer caller = *writer;
  writer->lines = (struct words){0};
  writer->indent = 1;
  writer_line(writer, "return %s;", writer_apply(writer, node->rule->text, node, names));
  words_add(arena, &writer->module,
            arena_format(arena, "__attribute__((noinline)) %s %s(%s) {\n%s}",
                         writer_type(writer, node->type), function, parameters,
                         writer_join(arena, &writer->lines)));
  writer->lines = caller.lines;
  writer->indent = caller.indent;
  return arena_format(arena, "%s(%s)", function, arguments);
}

static const char *operation(struct program_writer *writer, const struct node *node,
                             struct scope scope) {
  const char *values[NODE_OPERANDS] = {0};
  for (size_t i = 0; i < NODE_OPERANDS && node->operands[i]; i++) {
    const char mark[] = {'$', (char)('0' + i), 0};
    values[i] = expression(writer, node->operands[i], scope);
    if (!node->variant && strstr(strstr(node->rule->text, mark) + 1, mark))
      values[i] = keep(writer, node->operands[i]->type, values[i]);
  }
  return node->variant ? call_outlined(writer, node, values)
                       : writer_apply(writer, node->rule->text, node, values);
}

// The result binds at least as tightly as a cast.
static const char *expression(struct program_writer *writer, const struct node *node,
                              struct scope scope) {
  switch (node->kind) {
  case NODE_CONSTANT: return writer_constant(writer, node);
  case NODE_INPUT: return input(writer, node);
  case NODE_COUNTER: return scope.counter ? scope.counter : "0u";
  case NODE_VARIABLE: return arena_format(writer->arena, "v%u", node->index);
  case NODE_FIELD: return element(writer, node, scope);
  default: return operation(writer, node, scope);
  }
}

static void statements(struct program_writer *writer, const struct node *list, struct scope scope);

static void indented(struct program_writer *writer, const struct node *list, struct scope scope) {
  writer->indent++;
  statements(writer, list, scope);
  writer->indent--;
}

static void write_output(struct program_writer *writer, const struct node *node,
                         struct scope scope) {
  const struct value_type type = node->operands[0]->type;
  const char *values[] = {expression(writer, node->operands[0], scope),
                          writer_output_place(writer, (type.bits * type.length + 63U) / 64)};
  if (type.is_float) { // a NaN's bits are not defined
    values[0] = keep(writer, type, values[0]);
    values[0] =
        writer_apply(writer, "($0 == $0 ? $0 : ${-7})", &(struct node){.type = type}, values);
  }
  writer_apply(writer,
               type.length > 1 ? "vstore$n($0, 0, (global $E *)($1));" : "*(global $T *)($1) = $0;",
               &(struct node){.type = type}, values);
}

static void write_if(struct program_writer *writer, const struct node *node, struct scope scope) {
  writer_line(writer, "if (%s) {", expression(writer, node->operands[0], scope));
  indented(writer, node->bodies[0], scope);
  if (node->bodies[1]) {
    writer_line(writer, "} else {");
    indented(writer, node->bodies[1], scope);
  }
  writer_line(writer, "}");
}

static void write_switch(struct program_writer *writer, const struct node *node,
                         struct scope scope) {
  static const char *const labels[NODE_BODIES] = {"case 0: case 3", "case 1: case 4: case 7",
                                                  "default"};
  writer_line(writer, "switch (%s & 7) {", expression(writer, node->operands[0], scope));
  for (size_t i = 0; i < NODE_BODIES; i++) {
    writer_line(writer, "%s: {", labels[i]);
    indented(writer, node->bodies[i], scope);
    writer_line(writer, i || !node->variant ? "} break;" : "}");
  }
  writer_line(writer, "}");
}

static void write_loop(struct program_writer *writer, const struct node *node, struct scope scope) {
  const char *turns = node->operands[0] ? arena_format(writer->arena, "%s %% 5",
                                                       expression(writer, node->operands[0], scope))
                                        : arena_format(writer->arena, "%u", loop_turns(node));
  const char *counter = writer_name(writer, "i");
  static const char *const hints[] = {"nounroll", "unroll", "unroll 2"};
  if (node->variant)
    writer_line(writer, "#pragma %s", hints[(node->dice >> 8) % COUNT_OF(hints)]);
  writer_line(writer, "for (uint %s = %s; %s > 0; %s--) {", counter, turns, counter, counter);
  indented(writer, node->bodies[0], (struct scope){counter, true});
  writer_line(writer, "}");
}

static void write_graph(struct program_writer *writer, const struct node *node,
                        struct scope scope) {
  const char *label = writer_name(writer, "block"), *counter = writer_name(writer, "i");
  writer_line(writer, "uint %s = %d;", counter, GRAPH_TURNS);
  writer_line(writer, "if (%s) goto %s_%u;", expression(writer, node->operands[NODE_BODIES], scope),
              label, graph_target(node, NODE_BODIES));
  scope.counter = counter;
  for (unsigned i = 0; i < NODE_BODIES; i++) {
    writer_line(writer, "%s_%u: {", label, i);
    indented(writer, node->bodies[i], scope);
    writer->indent++;
    writer_line(writer, "if (--%s == 0) goto %s_%d;", counter, label, NODE_BODIES);
    writer_line(writer, "if (%s) goto %s_%u;", expression(writer, node->operands[i], scope), label,
                graph_target(node, i));
    writer->indent--;
    writer_line(writer, "}");
  }
  writer_line(writer, "goto %s_0;", label);
  writer_line(writer, "%s_%d:;", label, NODE_BODIES);
}

static void write_jump(struct program_writer *writer, const struct node *node, struct scope scope) {
  if (scope.in_loop || node->kind == NODE_RETURN)
    writer_line(writer, "if (%s) %s;", expression(writer, node->operands[0], scope),
                node_label(node));
}

static void write_field_store(struct program_writer *writer, const struct node *node,
                              struct scope scope) {
  const char *place = element(writer, node, scope);
  writer_line(writer, "%s = %s;", place, expression(writer, node->operands[2], scope));
}

static void statements(struct program_writer *writer, const struct node *list, struct scope scope) {
  for (const struct node *node = list; node; node = node->next) {
    switch (node->kind) {
    case NODE_ASSIGN:
      writer_line(writer, "v%u = %s;", node->index, expression(writer, node->operands[0], scope));
      break;
    case NODE_OUTPUT: write_output(writer, node, scope); break;
    case NODE_EFFECT: expression(writer, node->operands[0], scope); break;
    case NODE_SET_FIELD: write_field_store(writer, node, scope); break;
    case NODE_COPY: writer_line(writer, node->dice & 1 ? "r1 = r0;" : "r0 = r1;"); break;
    case NODE_IF: write_if(writer, node, scope); break;
    case NODE_SWITCH: write_switch(writer, node, scope); break;
    case NODE_LOOP: write_loop(writer, node, scope); break;
    case NODE_GRAPH: write_graph(writer, node, scope); break;
    default: write_jump(writer, node, scope);
    }
  }
}

static void write_records(struct program_writer *writer) {
  const struct program *program = writer->program;
  const char *fields = "";
  for (unsigned i = 0; i < PROGRAM_FIELDS; i++)
    fields =
        arena_format(writer->arena, "%s %s f%u[%u];", fields,
                     writer_type(writer, program->fields[i].type), i, program->fields[i].length);
  writer_line(writer, "struct %s{%s } r0 = {0}, r1 = {{1}, {2}, {3}};",
              program->packed ? "__attribute__((packed)) " : "", fields);
}

static void write_kernel(struct program_writer *writer) {
  const struct program *program = writer->program;
  const struct usage usage = node_usage(program->body);
  for (unsigned i = 0; i < PROGRAM_VARIABLES; i++)
    if ((usage.read | usage.written) >> i & 1)
      writer_line(writer, "%s v%u = %s;", writer_type(writer, program->variables[i]), i,
                  input(writer, &(struct node){NODE_INPUT, program->variables[i], .index = i}));
  if (usage.records)
    write_records(writer);
  statements(writer, program->body, (struct scope){0});
  writer_add_prologue(writer, prologue, COUNT_OF(prologue));
  words_add(
      writer->arena, &writer->module,
      arena_format(
          writer->arena,
          "kernel void %s(global const ulong *in, global ulong *out, global uint *cells%s) {\n%s}",
          writer->kernel,
          writer->dialect.has_pipes ? ",\n    read_only pipe uint source, write_only pipe uint sink"
                                    : "",
          writer_join(writer->arena, &writer->lines)));
}

static const char *preamble(struct program_writer *writer) {
  VECTOR_FOR_EACH (function, &writer->module)
    if (strstr(*function, "half"))
      return "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  return "";
}

const struct output_language language_opencl = {type_name,          constant,     output_place, "t",
                                                definitions_opencl, write_kernel, preamble};
