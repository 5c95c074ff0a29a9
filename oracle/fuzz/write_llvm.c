// Writes a program as LLVM IR. Variables are values, joined by phis, as after an optimiser.
#include "oracle/fuzz/writer.h"
#include "runtime/scalar.h"

#include <inttypes.h>
#include <string.h>

enum { COUNTER = PROGRAM_VARIABLES, VALUE_COUNT = PROGRAM_VARIABLES + PROGRAM_DEPTH + 1 };

static const struct prologue prologue[] = {
    {"%id", "%id = call spir_func i64 @_Z13get_global_idj(i32 $'0')"},
    {"%local_id", "%local_id = call spir_func i64 @_Z12get_local_idj(i32 $'0')"},
    {"%inputs", "%inputs = getelementptr i64, $[i64,1] %in, i64 %id"},
    {"%start", "%start = mul i64 %id, " WRITER_NUMBER(PROGRAM_ROW_WORDS)},
    {"%row", "%row = getelementptr i64, $[i64,1] %out, i64 %start"},
};

static const struct value_type word = {32, 1};

// The variables, then a counter for each loop that is open.
struct values {
  const char *of[VALUE_COUNT];
};

struct written_block {
  const char *label;
  unsigned merged;        // the values that get a phi here, as bits
  struct values phis;     // their names
  struct values incoming; // and their lists so far
  struct words lines;
};

struct function {
  struct program_writer *writer;
  VECTOR(struct written_block *) blocks; // in the order that they were entered
  struct written_block *current, *break_target, *continue_target;
  struct values values;
  unsigned loop_depth;
  const char *record; // its type
};

static const char *type_name(struct arena *arena, struct value_type type) {
  const char *element = !type.is_float    ? arena_format(arena, "i%u", type.bits)
                        : type.bits == 16 ? "half"
                        : type.bits == 32 ? "float"
                                          : "double";
  return type.length > 1 ? arena_format(arena, "<%u x %s>", type.length, element) : element;
}

static const char *literal(struct arena *arena, struct value_type type, uint64_t bits) {
  const unsigned unused = type.bits < 64 ? 64 - type.bits : 0;
  return type.is_float    ? arena_format(arena, "%#.10g", scalar_to_double(SCALAR_F64, &bits))
         : type.bits == 1 ? (bits & 1 ? "true" : "false")
                          : arena_format(arena, "%" PRId64, (int64_t)(bits << unused) >> unused);
}

static const char *constant(struct arena *arena, struct value_type type, const uint64_t *lanes) {
  if (type.length == 1)
    return literal(arena, type, lanes[0]);
  const char *list = "",
             *element = type_name(arena, (struct value_type){type.bits, 1, type.is_float});
  for (unsigned lane = 0; lane < type.length; lane++)
    list = arena_format(arena, "%s%s%s %s", list, lane ? ", " : "", element,
                        literal(arena, type, lanes[lane]));
  return arena_format(arena, "<%s>", list);
}

#define APPLY(writer, text, result_type, ...)                                                      \
  writer_apply(writer, text, &(struct node){.type = (result_type)},                                \
               (const char *const[]){__VA_ARGS__})

static const char *word_after(struct program_writer *writer, const char *start, unsigned offset) {
  return offset ? APPLY(writer, "$r = getelementptr i64, $[i64,1] $0, i64 $1", word, start,
                        arena_format(writer->arena, "%u", offset))
                : start;
}

static const char *output_place(struct program_writer *writer, unsigned offset) {
  return word_after(writer, "%row", offset);
}

static const char *pointer_to(struct program_writer *writer, struct value_type type,
                              const char *words) {
  return !writer->dialect.typed_pointers || value_types_equal(type, (struct value_type){64, 1})
             ? words
             : APPLY(writer, "$r = bitcast $[i64,1] $0 to $[$T,1]", type, words);
}

static const char *convert(struct program_writer *writer, const char *opcode, const char *value,
                           struct value_type from, struct value_type to) {
  return value_types_equal(from, to)
             ? value
             : APPLY(writer, "$r = $0 $1 $2 to $T", to, opcode, writer_type(writer, from), value);
}

static const char *input(struct program_writer *writer, const struct node *node) {
  const struct value_type type = node->type, loaded = {64, type.length};
  const struct value_type integer = {type.is_float ? 16 : type.bits, type.length};
  const char *place = word_after(writer, node->variant ? "%in" : "%inputs", node->index);
  const char *value =
      APPLY(writer, "$r = load $T, $[$T,1] $0, align 8", loaded, pointer_to(writer, loaded, place));
  value = convert(writer, integer.bits > 64 ? "sext" : "trunc", value, loaded, integer);
  return convert(writer, "sitofp", value, integer, type);
}

static struct written_block *new_block(struct function *function, unsigned merged) {
  struct program_writer *writer = function->writer;
  struct written_block *block = ARENA_NEW(writer->arena, struct written_block);
  *block = (struct written_block){writer_name(writer, "b"), merged};
  return block;
}

// Gives the label for a terminator of the current block. Call it once for each edge.
static const char *edge_to(struct function *function, struct written_block *target) {
  for (unsigned i = 0; i < VALUE_COUNT; i++) {
    const char **list = &target->incoming.of[i];
    if (target->merged >> i & 1)
      *list = arena_format(function->writer->arena, "%s%s[%s, %%%s]", *list ? *list : "",
                           *list ? ", " : "", function->values.of[i], function->current->label);
  }
  return target->label;
}

static void enter(struct function *function, struct written_block *block) {
  struct program_writer *writer = function->writer;
  if (function->current)
    function->current->lines = writer->lines;
  writer->lines = (struct words){0};
  function->current = block;
  VECTOR_PUSH(writer->arena, &function->blocks, block);
  for (unsigned i = 0; i < VALUE_COUNT; i++)
    if (block->merged >> i & 1)
      function->values.of[i] = block->phis.of[i] = writer_name(writer, "%v");
}

static void jump(struct function *function, struct written_block *target) {
  writer_line(function->writer, "br label %%%s", edge_to(function, target));
}

static void branch(struct function *function, const char *condition, struct written_block *taken,
                   struct written_block *other) {
  const char *first = edge_to(function, taken);
  writer_line(function->writer, "br i1 %s, label %%%s, label %%%s", condition, first,
              edge_to(function, other));
}

static const char *expression(struct function *function, const struct node *node);

static const char *element(struct function *function, const struct node *node) {
  struct program_writer *writer = function->writer;
  const char *pointer = writer_pointer(writer, function->record, 0);
  const char *index =
      APPLY(writer, "$r = urem i32 $0, $1", word, expression(function, node->operands[0]),
            arena_format(writer->arena, "%u", writer->program->fields[node->index].length));
  const char *record = node->dice & 1 ? "%r1" : "%r0";
  if (node->operands[1])
    record = APPLY(writer, "$r = select i1 $0, $1 %r0, $1 %r1", word,
                   expression(function, node->operands[1]), pointer);
  return APPLY(writer, "$r = getelementptr inbounds $0, $1 $2, i32 0, i32 $3, i32 $4", word,
               function->record, pointer, record, arena_format(writer->arena, "%u", node->index),
               index);
}

static const char *field_alignment(const struct program_writer *writer) {
  return writer->program->packed ? ", align 1" : "";
}

static const char *call_outlined(struct program_writer *writer, const struct node *node,
                                 const char *const *values) {
  static const char *const names[NODE_OPERANDS] = {"%a", "%b", "%c", "%d"};
  struct arena *arena = writer->arena;
  const char *name = writer_name(writer, arena_format(arena, "@%s_f", writer->kernel));
  const char *type = writer_type(writer, node->type), *parameters = "", *arguments = "";
  for (size_t i = 0; i < NODE_OPERANDS && node->operands[i]; i++) {
    const char *operand = writer_type(writer, node->operands[i]->type);
    parameters = arena_format(arena, "%s%s%s %s", parameters, i ? ", " : "", operand, names[i]);
    arguments = arena_format(arena, "%s%s%s %s", arguments, i ? ", " : "", operand, values[i]);
  }
  const struct words caller = writer->lines;
  writer->lines = (struct words){0};
  writer_line(writer, "ret %s %s", type, writer_apply(writer, node->rule->text, node, names));
  words_add(arena, &writer->module,
            arena_format(arena, "define spir_func %s %s(%s) {\n%s}", type, name, parameters,
                         writer_join(arena, &writer->lines)));
  writer->lines = caller;
  const char *result = writer_name(writer, "%t");
  writer_line(writer, "%s = call spir_func %s %s(%s)", result, type, name, arguments);
  return result;
}

static const char *expression(struct function *function, const struct node *node) {
  struct program_writer *writer = function->writer;
  switch (node->kind) {
  case NODE_CONSTANT: return writer_constant(writer, node);
  case NODE_INPUT: return input(writer, node);
  case NODE_COUNTER:
    return function->loop_depth ? function->values.of[COUNTER + function->loop_depth - 1] : "0";
  case NODE_VARIABLE: return function->values.of[node->index];
  case NODE_FIELD:
    return APPLY(writer, "$r = load $T, $[$T,0] $0$1", node->type, element(function, node),
                 field_alignment(writer));
  default: break;
  }
  const char *values[NODE_OPERANDS] = {0};
  for (size_t i = 0; i < NODE_OPERANDS && node->operands[i]; i++)
    values[i] = expression(function, node->operands[i]);
  return node->variant ? call_outlined(writer, node, values)
                       : writer_apply(writer, node->rule->text, node, values);
}

static void statements(struct function *function, const struct node *list);

static void write_output(struct function *function, const struct node *node) {
  struct program_writer *writer = function->writer;
  const struct value_type type = node->operands[0]->type;
  struct value_type stored = {8, type.length, type.is_float};
  while (stored.bits < type.bits)
    stored.bits *= 2;
  const char *value =
      convert(writer, "zext", expression(function, node->operands[0]), type, stored);
  if (type.is_float) // a NaN's bits are not defined
    value =
        APPLY(writer, "$a = fcmp ord $T $0, $0\n$r = select $B $a, $T $0, $T ${-7}", type, value);
  const char *place = writer_output_place(writer, (stored.bits * stored.length + 63U) / 64);
  APPLY(writer, "store $T $0, $[$T,1] $1, align 8", stored, value,
        pointer_to(writer, stored, place));
}

static void write_field_store(struct function *function, const struct node *node) {
  const char *place = element(function, node);
  APPLY(function->writer, "store $T $0, $[$T,0] $1$2", node->type,
        expression(function, node->operands[2]), place, field_alignment(function->writer));
}

static void write_copy(struct function *function, const struct node *node) {
  static const char by_value[] = "$a = load $0, $1 $3\nstore $0 $a, $1 $2";
  static const char by_bytes[] =
      "$a = bitcast $1 $2 to $[i8,0]\n$b = bitcast $1 $3 to $[i8,0]\n"
      "call void @llvm.memcpy.p0i8.p0i8.i64($[i8,0] $a, $[i8,0] $b, "
      "i64 $'ptrtoint ($1 getelementptr ($0, $1 null, i32 1) to i64)', i1 $'false')";
  APPLY(function->writer, node->variant ? by_bytes : by_value, word, function->record,
        writer_pointer(function->writer, function->record, 0), node->dice & 1 ? "%r1" : "%r0",
        node->dice & 1 ? "%r0" : "%r1");
}

static unsigned written_in(const struct node *node) {
  unsigned written = 0;
  for (size_t i = 0; i < NODE_BODIES; i++)
    written |= node_usage(node->bodies[i]).written;
  return written;
}

static void write_if(struct function *function, const struct node *node) {
  const char *condition = expression(function, node->operands[0]);
  struct written_block *arms[2], *join = new_block(function, written_in(node));
  for (size_t i = 0; i < 2; i++)
    arms[i] = node->bodies[i] ? new_block(function, 0) : join;
  branch(function, condition, arms[0], arms[1]);
  const struct values before = function->values;
  for (size_t i = 0; i < 2; i++) {
    if (!node->bodies[i])
      continue;
    function->values = before;
    enter(function, arms[i]);
    statements(function, node->bodies[i]);
    jump(function, join);
  }
  enter(function, join);
}

// Several cases share a block, so its phis name one predecessor more than once.
static void write_switch(struct function *function, const struct node *node) {
  static const struct {
    int value;
    unsigned body;
  } cases[] = {{0, 0}, {3, 0}, {1, 1}, {4, 1}, {7, 1}};
  struct program_writer *writer = function->writer;
  const struct value_type type = node->operands[0]->type;
  const bool negative = node->dice & 1;
  const char *selector = APPLY(writer, negative ? "$r = or $T $0, -8" : "$r = and $T $0, 7", type,
                               expression(function, node->operands[0]));
  struct written_block *join = new_block(function, written_in(node)), *arms[NODE_BODIES];
  for (size_t i = 0; i < NODE_BODIES; i++)
    arms[i] =
        !node->bodies[i] ? join : new_block(function, i == 1 && node->variant ? join->merged : 0);
  const char *list = "";
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    list =
        arena_format(writer->arena, "%s %s %d, label %%%s", list, writer_type(writer, type),
                     cases[i].value - (negative ? 8 : 0), edge_to(function, arms[cases[i].body]));
  writer_line(writer, "switch %s %s, label %%%s [%s ]", writer_type(writer, type), selector,
              edge_to(function, arms[2]), list);
  const struct values before = function->values;
  for (size_t i = 0; i < NODE_BODIES; i++) {
    if (!node->bodies[i])
      continue;
    function->values = before;
    enter(function, arms[i]);
    statements(function, node->bodies[i]);
    jump(function, !i && node->variant ? arms[1] : join);
  }
  enter(function, join);
}

// Counts down the innermost counter, and gives whether it has reached zero.
static const char *count_down(struct function *function) {
  const char **counter = &function->values.of[COUNTER + function->loop_depth - 1];
  *counter = APPLY(function->writer, "$r = add i32 $0, -1", word, *counter);
  return APPLY(function->writer, "$r = icmp eq i32 $0, 0", word, *counter);
}

// Adds a hint to the branch that has just been written.
static void hint_loop(struct program_writer *writer, const struct node *loop) {
  static const char *const hints[] = {
      "unroll.disable\"",
      "unroll.enable\"",
      "unroll.count\", i32 2",
      "ii.count\", i32 3",
      "max_concurrency.count\", i32 4",
  };
  const size_t number = writer->module.count + 1;
  words_add(writer->arena, &writer->module,
            arena_format(writer->arena, "!%zu = distinct !{!%zu, !{!\"llvm.loop.%s}}", number,
                         number, hints[(loop->dice >> 8) % COUNT_OF(hints)]));
  const char **branch = &writer->lines.items[writer->lines.count - 1];
  *branch = arena_format(writer->arena, "%s, !llvm.loop !%zu", *branch, number);
}

static void write_loop(struct function *function, const struct node *node) {
  struct program_writer *writer = function->writer;
  const unsigned counter = COUNTER + function->loop_depth, written = written_in(node);
  const char *turns = node->operands[0] ? APPLY(writer, "$r = urem i32 $0, 5", word,
                                                expression(function, node->operands[0]))
                                        : arena_format(writer->arena, "%u", loop_turns(node));
  struct written_block *body = new_block(function, written | 1U << counter);
  struct written_block *latch = new_block(function, written), *exit = new_block(function, written);
  function->values.of[counter] = turns;
  if (node->operands[0])
    branch(function, APPLY(writer, "$r = icmp eq i32 $0, 0", word, turns), exit, body);
  else
    jump(function, body);
  const struct function outside = *function;
  function->break_target = exit;
  function->continue_target = latch;
  function->loop_depth++;
  enter(function, body);
  statements(function, node->bodies[0]);
  jump(function, latch);
  enter(function, latch);
  branch(function, count_down(function), exit, body);
  if (node->variant)
    hint_loop(writer, node);
  function->break_target = outside.break_target;
  function->continue_target = outside.continue_target;
  function->loop_depth--;
  enter(function, exit);
}

static void write_graph(struct function *function, const struct node *node) {
  struct program_writer *writer = function->writer;
  const unsigned counter = COUNTER + function->loop_depth;
  const char *condition = expression(function, node->operands[NODE_BODIES]);
  struct written_block *blocks[NODE_BODIES + 1];
  for (size_t i = 0; i <= NODE_BODIES; i++)
    blocks[i] = new_block(function, written_in(node) | (i < NODE_BODIES ? 1U << counter : 0));
  function->values.of[counter] = arena_format(writer->arena, "%d", GRAPH_TURNS);
  branch(function, condition, blocks[graph_target(node, NODE_BODIES)], blocks[0]);
  function->loop_depth++;
  for (unsigned i = 0; i < NODE_BODIES; i++) {
    struct written_block *choice = new_block(function, 0);
    enter(function, blocks[i]);
    statements(function, node->bodies[i]);
    branch(function, count_down(function), blocks[NODE_BODIES], choice);
    enter(function, choice);
    branch(function, expression(function, node->operands[i]), blocks[graph_target(node, i)],
           blocks[(i + 1) % NODE_BODIES]);
  }
  function->loop_depth--;
  enter(function, blocks[NODE_BODIES]);
}

static void write_jump(struct function *function, const struct node *node) {
  struct written_block *target = node->kind == NODE_RETURN  ? new_block(function, 0)
                                 : node->kind == NODE_BREAK ? function->break_target
                                                            : function->continue_target;
  if (!target)
    return;
  struct written_block *rest = new_block(function, 0);
  branch(function, expression(function, node->operands[0]), target, rest);
  if (node->kind == NODE_RETURN) {
    enter(function, target);
    writer_line(function->writer, "ret void");
  }
  enter(function, rest);
}

static void statements(struct function *function, const struct node *list) {
  for (const struct node *node = list; node; node = node->next) {
    switch (node->kind) {
    case NODE_ASSIGN:
      function->values.of[node->index] = expression(function, node->operands[0]);
      break;
    case NODE_OUTPUT: write_output(function, node); break;
    case NODE_EFFECT: expression(function, node->operands[0]); break;
    case NODE_SET_FIELD: write_field_store(function, node); break;
    case NODE_COPY: write_copy(function, node); break;
    case NODE_IF: write_if(function, node); break;
    case NODE_SWITCH: write_switch(function, node); break;
    case NODE_LOOP: write_loop(function, node); break;
    case NODE_GRAPH: write_graph(function, node); break;
    default: write_jump(function, node);
    }
  }
}

static void write_records(struct function *function) {
  struct program_writer *writer = function->writer;
  const struct program *program = writer->program;
  const char *fields = "";
  for (unsigned i = 0; i < PROGRAM_FIELDS; i++)
    fields = arena_format(writer->arena, "%s%s[%u x %s]", fields, i ? ", " : "",
                          program->fields[i].length, writer_type(writer, program->fields[i].type));
  function->record = arena_format(writer->arena, "%%%s.record", writer->kernel);
  words_add(writer->arena, &writer->module,
            arena_format(writer->arena, program->packed ? "%s = type <{%s}>" : "%s = type {%s}",
                         function->record, fields));
  APPLY(writer,
        "%r0 = alloca $0\n%r1 = alloca $0\n"
        "store $0 zeroinitializer, $1 %r0\nstore $0 zeroinitializer, $1 %r1",
        word, function->record, writer_pointer(writer, function->record, 0));
}

// Gathers the blocks into the writer's lines.
static void lay_out(struct function *function) {
  struct program_writer *writer = function->writer;
  const size_t count = function->blocks.count;
  function->current->lines = writer->lines;
  writer->lines = (struct words){0};
  for (size_t position = 0; position < count; position++) {
    const struct written_block *block =
        function->blocks
            .items[position && writer->program->blocks_reversed ? count - position : position];
    if (position)
      words_add(writer->arena, &writer->lines, arena_format(writer->arena, "%s:", block->label));
    for (unsigned i = 0; i < VALUE_COUNT; i++)
      if (block->merged >> i & 1)
        writer_line(writer, "%s = phi %s %s", block->phis.of[i],
                    writer_type(writer, i < COUNTER ? writer->program->variables[i] : word),
                    block->incoming.of[i]);
    words_add_all(writer->arena, &writer->lines, block->lines.items);
  }
}

static void write_kernel(struct program_writer *writer) {
  const struct program *program = writer->program;
  const struct usage usage = node_usage(program->body);
  struct function function = {writer};
  enter(&function,
        arena_copy(writer->arena, &(struct written_block){"entry"}, sizeof(struct written_block)));
  if (usage.records)
    write_records(&function);
  const struct words allocations = writer->lines; // they come before the prologue
  writer->lines = (struct words){0};
  for (unsigned i = 0; i < PROGRAM_VARIABLES; i++)
    if ((usage.read | usage.written) >> i & 1)
      function.values.of[i] =
          input(writer, &(struct node){NODE_INPUT, program->variables[i], .index = i});
  statements(&function, program->body);
  writer_line(writer, "ret void");
  lay_out(&function);
  writer_add_prologue(writer, prologue, COUNT_OF(prologue));
  const char *words = writer_pointer(writer, "i64", 1);
  words_add(
      writer->arena, &writer->module,
      arena_format(writer->arena,
                   "define spir_kernel void @%s(%s %%in, %s %%out, %s %%cells) {\nentry:\n%s%s}",
                   writer->kernel, words, words, writer_pointer(writer, "i32", 1),
                   writer_join(writer->arena, &allocations),
                   writer_join(writer->arena, &writer->lines)));
}

static const char *preamble(struct program_writer *writer) {
  (void)writer;
  return "target datalayout = "
         "\"e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024\"\n"
         "target triple = \"spir64-unknown-unknown\"\n"
         "!opencl.ocl.version = !{!0}\n!0 = !{i32 2, i32 0}\n";
}

const struct output_language language_llvm = {type_name,        constant,     output_place, "%t",
                                              definitions_llvm, write_kernel, preamble};
