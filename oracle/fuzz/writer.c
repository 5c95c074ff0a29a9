#include "oracle/fuzz/writer.h"

#include "base/random.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LENGTH = 16, TEMPORARIES = 5, HALF_STORE_WORDS = 8 };

void writer_line(struct program_writer *writer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *whole = arena_allocate(writer->arena, 2 * writer->indent + (size_t)length + 1, 1);
  memset(whole, ' ', 2 * writer->indent);
  va_start(arguments, format);
  vsnprintf(whole + 2 * writer->indent, (size_t)length + 1, format, arguments);
  va_end(arguments);
  words_add(writer->arena, &writer->lines, whole);
}

const char *writer_join(struct arena *arena, const struct words *lines) {
  size_t size = 1;
  VECTOR_FOR_EACH (line, lines)
    size += strlen(*line) + 1;
  char *joined = arena_allocate(arena, size, 1), *end = joined;
  VECTOR_FOR_EACH (line, lines)
    end = stpcpy(stpcpy(end, *line), "\n");
  return joined;
}

const char *writer_name(struct program_writer *writer, const char *prefix) {
  return arena_format(writer->arena, "%s%u", prefix, ++writer->name_count);
}

const char *writer_type(const struct program_writer *writer, struct value_type type) {
  return writer->language->type_name(writer->arena, type);
}

const char *writer_pointer(const struct program_writer *writer, const char *pointee,
                           unsigned space) {
  const char *where = space ? arena_format(writer->arena, " addrspace(%u)", space) : "";
  return writer->dialect.typed_pointers ? arena_format(writer->arena, "%s%s*", pointee, where)
                                        : arena_format(writer->arena, "ptr%s", where);
}

static uint64_t bits_of(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static uint64_t edge_value(struct value_type type, uint64_t dice) {
  // Each is exact in every float type.
  static const double floats[] = {0,     -0.0, 1,    -1,    0.5,     2.5,
                                  -3.75, 7,    1024, 65504, 0x1p-12, 0.3330078125};
  const uint64_t sign = (uint64_t)1 << (type.bits < 64 ? type.bits - 1 : 63),
                 random = random_mix(dice);
  const uint64_t integers[] = {0,
                               1,
                               UINT64_MAX,
                               sign,
                               sign - 1,
                               random % 9,
                               type.bits,
                               random % 300,
                               -(random % 9),
                               random,
                               (uint64_t)1 << random % 64};
  return type.is_float ? bits_of(floats[dice % COUNT_OF(floats)])
                       : integers[dice % COUNT_OF(integers)];
}

const char *writer_constant(const struct program_writer *writer, const struct node *node) {
  uint64_t lanes[MAX_LENGTH];
  for (unsigned lane = 0; lane < node->type.length; lane++)
    lanes[lane] =
        edge_value(node->type, lane && !node->variant ? random_mix(node->dice + lane) : node->dice);
  return writer->language->constant(writer->arena, node->type, lanes);
}

const char *writer_output_place(struct program_writer *writer, unsigned words) {
  const unsigned alignment = words < 4 ? 1 : 4; // as vstorea_half16 needs
  unsigned offset = (writer->output_words + alignment - 1) / alignment * alignment;
  offset = offset + words > PROGRAM_ROW_WORDS ? 0 : offset;
  writer->output_words = offset + words;
  return writer->language->output_place(writer, offset);
}

// One use of a text.
struct template_expansion {
  struct program_writer *writer;
  const struct node *node;
  const char *const *values;
  const char *temporaries[TEMPORARIES], *result;
  struct random dice;
  bool declaring;
};

static const char *expand(struct template_expansion *expansion, const char *text, size_t length);

static struct value_type operand_type(const struct template_expansion *expansion) {
  const struct node *node = expansion->node;
  return node->operands[0] ? node->operands[0]->type : node->type;
}

static const char *splat(const struct template_expansion *expansion, const char *spelled) {
  const struct value_type result = expansion->node->type;
  const struct value_type type = *spelled == ':' ? operand_type(expansion) : result;
  spelled += *spelled == ':';
  int64_t number = strtoll(spelled, NULL, 10);
  if (strcmp(spelled, "bits") == 0)
    number = type.bits;
  else if (strcmp(spelled, "limit") == 0) // a half has to hold it too
    number = 1 << (result.bits < 15 ? result.bits - 1 : 14);
  uint64_t lanes[MAX_LENGTH];
  for (unsigned lane = 0; lane < type.length; lane++)
    lanes[lane] = type.is_float ? bits_of((double)number) : (uint64_t)number;
  return expansion->writer->language->constant(expansion->writer->arena, type, lanes);
}

static const char *choose(struct template_expansion *expansion, const char *choices) {
  size_t count = 1;
  for (const char *bar = choices; (bar = strchr(bar, '|')); bar++)
    count++;
  for (uint64_t skipped = random_below(&expansion->dice, count); skipped; skipped--)
    choices = strchr(choices, '|') + 1;
  return arena_copy(expansion->writer->arena, choices, strcspn(choices, "|"));
}

static const char *intrinsic_suffix(struct arena *arena, struct value_type type) {
  const char *element = arena_format(arena, "%c%u", type.is_float ? 'f' : 'i', type.bits);
  return type.length > 1 ? arena_format(arena, "v%u%s", type.length, element) : element;
}

static const char *lane_name(struct template_expansion *expansion) {
  return arena_format(expansion->writer->arena,
                      expansion->writer->dialect.language == FUZZ_LLVM ? "%" PRIu64 : "%" PRIx64,
                      random_below(&expansion->dice, operand_type(expansion).length));
}

static const char *shuffle_mask(struct template_expansion *expansion) {
  struct program_writer *writer = expansion->writer;
  const struct value_type type = {32, expansion->node->type.length};
  uint64_t lanes[MAX_LENGTH];
  const char *swizzle = "";
  for (unsigned lane = 0; lane < type.length; lane++) {
    lanes[lane] = random_below(&expansion->dice, 2 * (uint64_t)operand_type(expansion).length);
    swizzle = arena_format(writer->arena, "%s%" PRIx64, swizzle, lanes[lane] / 2);
  }
  return writer->dialect.language == FUZZ_OPENCL
             ? swizzle
             : arena_format(writer->arena, "%s %s", writer_type(writer, type),
                            writer->language->constant(writer->arena, type, lanes));
}

static const char *length_name(struct arena *arena, struct value_type type) {
  return type.length > 1 ? arena_format(arena, "%u", type.length) : "";
}

static const char *value_escape(struct template_expansion *expansion, char letter) {
  if (expansion->declaring)
    return NULL;
  if (isdigit((unsigned char)letter))
    return expansion->values[letter - '0'];
  const char **name = letter == 'r' ? &expansion->result : &expansion->temporaries[letter - 'a'];
  if (!*name)
    *name = writer_name(expansion->writer, expansion->writer->language->temporary);
  return *name;
}

// NULL stands for an argument that a declaration leaves out.
static const char *letter_escape(struct template_expansion *expansion, char letter) {
  struct program_writer *writer = expansion->writer;
  const struct value_type type = expansion->node->type;
  switch (letter) {
  case 'o': return expansion->node->name;
  case 'T': return writer_type(writer, type);
  case 'A': return writer_type(writer, operand_type(expansion));
  case 'E':
    return writer_type(writer, (struct value_type){type.bits, 1, type.is_float, type.is_signed});
  case 'B': return writer_type(writer, (struct value_type){1, type.length});
  case 'U': return writer_type(writer, (struct value_type){type.bits, type.length});
  case 'P':
    return writer_type(
        writer,
        (struct value_type){type.bits < 32 && type.length == 1 ? 32 : type.bits, type.length});
  case 'M': return intrinsic_suffix(writer->arena, type);
  case 'N': return intrinsic_suffix(writer->arena, operand_type(expansion));
  case 'n': return length_name(writer->arena, type);
  case 'l': return length_name(writer->arena, operand_type(expansion));
  case 'k': return lane_name(expansion);
  case 'm': return shuffle_mask(expansion);
  case 's': return writer_output_place(writer, HALF_STORE_WORDS);
  case 'g': return arena_format(writer->arena, "%d", PROGRAM_GROUP_SIZE);
  default: return value_escape(expansion, letter);
  }
}

static const char *bracket_escape(struct template_expansion *expansion, char opening,
                                  const char *inside) {
  if (opening == '(')
    return choose(expansion, inside);
  if (opening != '[')
    return expansion->declaring ? NULL : opening == '{' ? splat(expansion, inside) : inside;
  const char *comma = strrchr(inside, ',');
  return writer_pointer(expansion->writer,
                        arena_copy(expansion->writer->arena, inside, (size_t)(comma - inside)),
                        (unsigned)(comma[1] - '0'));
}

// `*text` starts after the dollar sign, and ends after the escape.
static const char *escape(struct template_expansion *expansion, const char **text) {
  static const char openings[] = "({['", closings[] = ")}]'";
  const char opening = *(*text)++;
  const char *bracket = strchr(openings, opening), *start = *text;
  if (!bracket)
    return letter_escape(expansion, opening);
  for (int depth = 1; depth; ++*text)
    depth += **text == closings[bracket - openings] ? -1 : **text == opening;
  return bracket_escape(expansion, opening, expand(expansion, start, (size_t)(*text - 1 - start)));
}

static const char *expand(struct template_expansion *expansion, const char *text, size_t length) {
  struct arena *arena = expansion->writer->arena;
  const char *done = "", *end = text + length;
  for (const char *dollar; (dollar = memchr(text, '$', (size_t)(end - text)));) {
    const char *plain = text;
    text = dollar + 1;
    const char *piece = escape(expansion, &text);
    const bool drops_space = !piece && dollar > plain && dollar[-1] == ' '; // with the argument
    const int kept = (int)(dollar - plain) - drops_space;
    done = arena_format(arena, "%s%.*s%s", done, kept, plain, piece ? piece : "");
  }
  return arena_format(arena, "%s%.*s", done, (int)(end - text), text);
}

static bool needs_declaration(const struct program_writer *writer, const char *call,
                              size_t length) {
  for (const struct definition *row = writer->language->definitions; row->name; row++)
    if (memmem(call, length, row->name, strlen(row->name)))
      return false;
  return memchr(call, '@', length); // an indirect call names no function
}

static void declare_callee(struct template_expansion expansion, const char *line, size_t length) {
  static const char call[] = "call ";
  struct program_writer *writer = expansion.writer;
  const char *found = memmem(line, length, call, strlen(call));
  if (!found || !needs_declaration(writer, line, length))
    return;
  expansion.declaring = true;
  found += strlen(call);
  const char *callee = expand(&expansion, found, length - (size_t)(found - line));
  // Without the attribute, an optimiser may give each side of a branch its own barrier.
  const char *declaration = arena_format(writer->arena, "declare %s%s", callee,
                                         strstr(callee, "barrier") ? " convergent" : "");
  if (!(*bytes_map_slot(writer->arena, &writer->declared, declaration, strlen(declaration)))++)
    words_add(writer->arena, &writer->declarations, declaration);
}

const char *writer_apply(struct program_writer *writer, const char *text, const struct node *node,
                         const char *const *values) {
  struct template_expansion expansion = {writer, node, values, .dice = {node->dice}};
  const bool is_llvm = writer->dialect.language == FUZZ_LLVM;
  for (;; text += strcspn(text, "\n") + 1) {
    const size_t length = strcspn(text, "\n");
    const char *line = expand(&expansion, text, length);
    const bool is_last = !text[length];
    if (!is_llvm && is_last && !strchr(";}", text[length - 1])) // an expression
      return line;
    writer_line(writer, "%s", line);
    if (is_llvm)
      declare_callee(expansion, text, length);
    if (is_last)
      return expansion.result;
  }
}

static bool is_name_part(char letter) {
  return isalnum((unsigned char)letter) || letter == '_';
}

static bool mentions(const struct words *lines, const char *name) {
  VECTOR_FOR_EACH (line, lines)
    for (const char *found = *line; (found = strstr(found, name)); found++)
      if ((found == *line || !is_name_part(found[-1])) && !is_name_part(found[strlen(name)]))
        return true;
  return false;
}

void writer_add_prologue(struct program_writer *writer, const struct prologue *rows, size_t count) {
  while (count--) {
    const struct words rest = writer->lines;
    if (!mentions(&rest, rows[count].name))
      continue;
    writer->lines = (struct words){0};
    writer_apply(writer, rows[count].text, &(struct node){0}, NULL);
    words_add_all(writer->arena, &writer->lines, rest.items);
  }
}

unsigned graph_target(const struct node *graph, unsigned block) {
  const unsigned dice = (unsigned)(graph->dice >> 8 * block) & 0xff;
  return block == NODE_BODIES ? 1 + dice % (NODE_BODIES - 1) : dice % (NODE_BODIES + 1);
}

unsigned loop_turns(const struct node *loop) {
  return 1 + loop->dice % 3;
}

// Puts the needed ones before the module so far.
static void add_definitions(struct program_writer *writer) {
  const struct definition *first = writer->language->definitions, *row = first;
  while (row->name)
    row++;
  writer->indent = 0;
  while (row > first) {
    row--;
    if (!mentions(&writer->module, row->name))
      continue;
    writer->lines = (struct words){0};
    writer_apply(writer, row->text, &(struct node){0}, NULL);
    words_add_all(writer->arena, &writer->lines, writer->module.items);
    writer->module = writer->lines;
  }
}

const char *program_write_module(struct arena *arena, struct program *const *programs,
                                 size_t count) {
  struct program_writer writer = {arena, .dialect = programs[0]->dialect};
  writer.language = writer.dialect.language == FUZZ_LLVM ? &language_llvm : &language_opencl;
  for (size_t i = 0; i < count; i++) {
    writer.program = programs[i];
    writer.kernel = count == 1 ? "k" : arena_format(arena, "k%" PRIu64, programs[i]->number);
    writer.lines = (struct words){0};
    writer.indent = 1;
    writer.name_count = writer.output_words = 0;
    writer.language->write_kernel(&writer);
  }
  add_definitions(&writer);
  const char *preamble = writer.language->preamble(&writer);
  return arena_format(arena, "%s%s%s", preamble, writer_join(arena, &writer.module),
                      writer_join(arena, &writer.declarations));
}
