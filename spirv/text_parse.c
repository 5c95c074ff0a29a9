// Reads llvm-spirv's text form. An instruction is a line, and `;` starts a comment. People edit
// these files by hand, so word counts and the bound are worked out afresh, not trusted.
#include "base/map.h"
#include "base/vector.h"
#include "spirv/forms.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_LENGTH = 60, BOUND_WORD = 3 };

struct spirv_text_parser {
  struct arena *arena;
  const char *name, *start, *next;
  struct text *binary;
  struct map sets; // from the id of an import
  spirv_id last_id;
};

struct token {
  const char *start;
  size_t length; // 0 at the end of a line
};

static _Noreturn void fail_at(const struct spirv_text_parser *parser, struct token token,
                              const char *expected) {
  size_t line = 1;
  const char *line_start = parser->start;
  for (const char *next = parser->start; next < token.start; next++) {
    if (*next == '\n') {
      line++;
      line_start = next + 1;
    }
  }
  const size_t column = token.start - line_start + 1;
  if (!token.length)
    arena_fail(parser->arena, "%s:%zu:%zu: expected %s", parser->name, line, column, expected);
  arena_fail(parser->arena, "%s:%zu:%zu: expected %s, not '%.*s'", parser->name, line, column,
             expected, token.length < SHOWN_LENGTH ? (int)token.length : SHOWN_LENGTH, token.start);
}

static size_t backslashes_before(const char *start, const char *position) {
  size_t count = 0;
  while (position - count > start && *(position - count - 1) == '\\')
    count++;
  return count;
}

static struct token next_token(struct spirv_text_parser *parser) {
  parser->next += strspn(parser->next, " \t\r\f\v");
  if (*parser->next == ';')
    parser->next += strcspn(parser->next, "\n");
  const char *start = parser->next, *end = start;
  if (*start != '"') {
    end += strcspn(start, " \t\r\f\v\n;");
  } else {
    do
      end = strchr(end + 1, '"');
    while (end && backslashes_before(start, end) % 2);
    if (!end)
      fail_at(parser, (struct token){start}, "a quote to end this string");
    end++;
  }
  parser->next = end;
  return (struct token){start, end - start};
}

// Skips empty lines. The length is 0 at the end of the file.
static struct token first_token_of_line(struct spirv_text_parser *parser) {
  struct token token = next_token(parser);
  for (; !token.length && *parser->next; token = next_token(parser))
    parser->next++;
  return token;
}

static uint32_t *words_from(const struct spirv_text_parser *parser, size_t byte) {
  if (parser->binary->failed)
    arena_fail(parser->arena, "out of memory");
  return (uint32_t *)(parser->binary->data + byte);
}

static void add_word(struct spirv_text_parser *parser, uint32_t word) {
  text_append(parser->binary, &word, sizeof word);
}

static void add_string(struct spirv_text_parser *parser, struct token token) {
  const char *next = token.start + 1, *last = token.start + token.length - 1;
  for (;;) {
    const char *quote = memchr(next, '"', last + 1 - next);
    text_append(parser->binary, next, quote - next - (backslashes_before(next, quote) + 1) / 2);
    if (quote == last)
      break;
    text_append(parser->binary, "\"", 1);
    next = quote + 1;
  }
  text_append(parser->binary, &(uint32_t){0},
              sizeof(uint32_t) - parser->binary->size % sizeof(uint32_t));
}

static uint32_t parse_number(const struct spirv_text_parser *parser, struct token token) {
  char *end = NULL;
  const long long number = token.length ? strtoll(token.start, &end, 10) : 0;
  if (end != token.start + token.length || number < INT32_MIN || number > UINT32_MAX)
    fail_at(parser, token, "a number of 32 bits");
  return (uint32_t)number;
}

static enum spirv_kind named_parameter_of(uint32_t decoration) {
  if (decoration == SpvDecorationHostAccessINTEL)
    return SPIRV_KIND_HOST_ACCESS_QUALIFIER;
  return decoration == SpvDecorationInitModeINTEL ? SPIRV_KIND_INITIALIZATION_MODE_QUALIFIER
                                                  : SPIRV_KIND_LINKAGE_TYPE;
}

// Two decorations share their names with their drafts, whose first operand is written as a number.
static uint32_t decoration_or_draft(const struct spirv_text_parser *parser, uint32_t decoration) {
  if (!isdigit((unsigned char)parser->next[strspn(parser->next, " \t")]))
    return decoration;
  if (decoration == SpvDecorationHostAccessINTEL)
    return SpvDecorationDraftHostAccessINTEL;
  return decoration == SpvDecorationInitModeINTEL ? SpvDecorationDraftInitModeINTEL : decoration;
}

// `operands` are the `count` words so far after the opcode.
static uint32_t parse_name(const struct spirv_text_parser *parser, struct token token, SpvOp opcode,
                           const uint32_t *operands, size_t count) {
  const struct spirv_entry *entry = spirv_opcode_entry(opcode);
  const char *expected = "a number or a string";
  const struct spirv_entry *found = NULL;
  if (opcode == SpvOpExtInst && count == 3) {
    expected = "an instruction of the imported set";
    found = spirv_extended_named(map_get(&parser->sets, operands[2]), token.start, token.length);
  } else if (opcode == SpvOpSpecConstantArchitectureINTEL) {
    expected = "a number or a comparison";
    found = spirv_opcode_named(token.start, token.length);
  } else if (opcode == SpvOpCapability || opcode == SpvOpConditionalCapabilityINTEL ||
             opcode == SpvOpSpecConstantCapabilitiesINTEL) {
    expected = "a capability";
    found = spirv_enumerant_named(SPIRV_KIND_CAPABILITY, token.start, token.length);
  } else if (entry->instruction_class == SPIRV_CLASS_ANNOTATION) {
    const bool is_kind = count + 1 == entry->operand_count;
    expected = is_kind ? "a decoration" : "a number, a string or a linkage type";
    const uint32_t decoration = opcode == SpvOpDecorate && count > 1 ? operands[1] : 0;
    found = spirv_enumerant_named(is_kind ? SPIRV_KIND_DECORATION : named_parameter_of(decoration),
                                  token.start, token.length);
    if (found && is_kind)
      return decoration_or_draft(parser, found->value);
  }
  if (!found)
    fail_at(parser, token, expected);
  return found->value;
}

static void note_result(struct spirv_text_parser *parser, const struct spirv_entry *entry,
                        const uint32_t *words, size_t count) {
  const size_t position = 1 + entry->has_type;
  if (!entry->has_result || position >= count)
    return;
  if (words[position] > parser->last_id)
    parser->last_id = words[position];
  if (entry->value == SpvOpExtInstImport && count > 2)
    *map_slot(parser->arena, &parser->sets, words[1]) = spirv_set_named(spirv_string_at(words + 2));
}

static void parse_instruction(struct spirv_text_parser *parser) {
  const struct token name = next_token(parser);
  const struct spirv_entry *entry = spirv_opcode_named(name.start, name.length);
  if (!entry)
    fail_at(parser, name, "the name of an instruction");
  const size_t start = parser->binary->size;
  add_word(parser, entry->value);
  size_t count = 1;
  for (struct token token; (token = next_token(parser)).length;) {
    if (*token.start == '"')
      add_string(parser, token);
    else if (isalpha((unsigned char)*token.start))
      add_word(parser,
               parse_name(parser, token, entry->value, words_from(parser, start) + 1, count - 1));
    else
      add_word(parser, parse_number(parser, token));
    count = (parser->binary->size - start) / sizeof(uint32_t);
    if (count > UINT16_MAX)
      fail_at(parser, token, "at most 65535 words in an instruction");
  }
  uint32_t *words = words_from(parser, start);
  words[0] |= (uint32_t)count << SpvWordCountShift;
  note_result(parser, entry, words, count);
}

static void parse_module(void *context) {
  struct spirv_text_parser *parser = context;
  const struct token magic = first_token_of_line(parser);
  if (strtoll(magic.start, NULL, 10) != SpvMagicNumber)
    fail_at(parser, magic, "SPIR-V's magic number, 119734787");
  add_word(parser, parse_number(parser, magic));
  for (unsigned index = 1; index < SPIRV_HEADER_WORDS; index++)
    add_word(parser, parse_number(parser, first_token_of_line(parser)));
  for (struct token count; (count = first_token_of_line(parser)).length;) {
    parse_number(parser, count);
    parse_instruction(parser);
  }
  uint32_t *bound = words_from(parser, 0) + BOUND_WORD;
  if (*bound <= parser->last_id)
    *bound = parser->last_id + 1;
}

bool spirv_parse_text(const char *name, const struct text *source, struct text *binary,
                      struct error *error) {
  struct spirv_text_parser parser = {arena_create(), name, text_string(source), text_string(source),
                                     binary};
  if (!parser.arena)
    return error_out_of_memory(error);
  const bool is_parsed = arena_guard(parser.arena, parse_module, &parser, error);
  arena_destroy(parser.arena);
  return is_parsed;
}
