#include "runner/job/npy_header.h"

#include "base/vector.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 32, UNICODE_CHARACTER_SIZE = 4 };

struct npy_header_parser {
  struct arena *arena;
  const char *start, *next;
  size_t size_limit;
};

// A type in a string, such as '<f4'.
struct type_code {
  const char *text;
  char kind;
  size_t size;
  bool big_endian;
};

char npy_kind_of(enum scalar_type type) {
  return scalar_is_float(type) ? 'f' : scalar_is_signed(type) ? 'i' : 'u';
}

static _Noreturn void fail_syntax(const struct npy_header_parser *parser, const char *wanted) {
  arena_fail(parser->arena, "its header should have %s at byte %td", wanted,
             parser->next - parser->start);
}

// Commas tell nothing that the other marks do not, so they count as spaces.
static char peek(struct npy_header_parser *parser) {
  parser->next += strspn(parser->next, " \t\r\n,");
  return *parser->next;
}

static bool accept(struct npy_header_parser *parser, const char *word) {
  return peek(parser) && text_skip(&parser->next, word);
}

static void expect(struct npy_header_parser *parser, const char *mark) {
  if (!accept(parser, mark))
    fail_syntax(parser, arena_format(parser->arena, "'%s'", mark));
}

// Escapes stay as they are written.
static const char *read_string(struct npy_header_parser *parser) {
  const char quote = peek(parser);
  if (quote != '\'' && quote != '"')
    fail_syntax(parser, "a string");
  const char *first = ++parser->next;
  while (*parser->next != quote) {
    parser->next += *parser->next == '\\';
    if (!*parser->next)
      fail_syntax(parser, "the end of a string");
    parser->next++;
  }
  const size_t length = (size_t)(parser->next++ - first);
  return arena_copy(parser->arena, first, length);
}

static size_t multiply(const struct npy_header_parser *parser, size_t left, size_t right) {
  size_t product = 0;
  if (__builtin_mul_overflow(left, right, &product) || product > parser->size_limit)
    arena_fail(parser->arena, "the array is too large: the limit is %zu bytes", parser->size_limit);
  return product;
}

static struct npy_shape read_shape(struct npy_header_parser *parser) {
  struct npy_shape shape = {.count = 1};
  expect(parser, "(");
  while (!accept(parser, ")")) {
    if (!isdigit((unsigned char)*parser->next))
      fail_syntax(parser, "a size");
    if (shape.rank == NPY_MAX_RANK)
      arena_fail(parser->arena, "its shape has more than %d sizes", NPY_MAX_RANK);
    char *end = NULL;
    const size_t extent = strtoull(parser->next, &end, 10);
    parser->next = end + (*end == 'L'); // as Python 2 wrote it
    shape.extents[shape.rank++] = extent;
    shape.count = multiply(parser, shape.count, extent);
  }
  return shape;
}

static struct type_code read_type_code(struct npy_header_parser *parser) {
  const char *text = read_string(parser);
  const char *kind = text + (*text && strchr("<>=|", *text));
  return (struct type_code){text, *kind, *kind ? strtoull(kind + 1, NULL, 10) : 0, *text == '>'};
}

static size_t read_fields(struct npy_header_parser *parser, unsigned depth);

// Structs are taken as they lie in the file, so nothing in them may need turning round.
static size_t read_field_type(struct npy_header_parser *parser, unsigned depth) {
  if (peek(parser) == '[')
    return read_fields(parser, depth + 1);
  const struct type_code code = read_type_code(parser);
  if (code.kind == 'O')
    arena_fail(parser->arena, "a field of its structs holds Python objects");
  if (code.big_endian)
    arena_fail(parser->arena,
               "a field of its structs is big-endian ('%.32s'); save it as "
               "array.astype(array.dtype.newbyteorder('<'))",
               code.text);
  return multiply(parser, code.size, code.kind == 'U' ? UNICODE_CHARACTER_SIZE : 1);
}

// Gives its size.
static size_t read_field(struct npy_header_parser *parser, unsigned depth) {
  expect(parser, "(");
  const bool has_title = accept(parser, "(");
  read_string(parser);
  if (has_title) {
    read_string(parser);
    expect(parser, ")");
  }
  const size_t size = read_field_type(parser, depth);
  const size_t count = peek(parser) == '(' ? read_shape(parser).count : 1;
  expect(parser, ")");
  return multiply(parser, size, count);
}

// Gives their size. NumPy writes padding as fields too.
static size_t read_fields(struct npy_header_parser *parser, unsigned depth) {
  if (depth == MAX_NESTING)
    arena_fail(parser->arena, "its structs are nested more than %d deep", MAX_NESTING);
  size_t size = 0;
  expect(parser, "[");
  while (!accept(parser, "]"))
    size += read_field(parser, depth);
  return size;
}

static struct element_type element_of(const struct npy_header_parser *parser,
                                      struct type_code code) {
  const uint32_t parts = code.kind == 'c' ? 2 : 1;
  const int kind = code.kind == 'c' ? 'f' : code.kind == 'b' ? 'u' : code.kind;
  for (enum scalar_type scalar = SCALAR_I8; scalar <= SCALAR_F64; scalar++)
    if (npy_kind_of(scalar) == kind && scalar_size(scalar) * parts == code.size)
      return (struct element_type){scalar, parts};
  arena_fail(parser->arena,
             "its dtype '%.32s' is none that a kernel has: integers, and floats of 2, 4 or 8 bytes",
             code.text);
}

static void parse_type(struct npy_header_parser *parser, struct npy_header *header) {
  if (peek(parser) == '[') {
    header->item_size = read_fields(parser, 0);
    return;
  }
  const struct type_code code = read_type_code(parser);
  header->element = element_of(parser, code);
  header->item_size = code.size;
  header->big_endian = code.big_endian;
}

static void parse_order(struct npy_header_parser *parser, struct npy_header *header) {
  header->fortran_order = accept(parser, "True");
  if (!header->fortran_order && !accept(parser, "False"))
    fail_syntax(parser, "True or False");
}

static void parse_shape(struct npy_header_parser *parser, struct npy_header *header) {
  header->shape = read_shape(parser);
}

static const struct {
  const char *name;
  void (*parse)(struct npy_header_parser *parser, struct npy_header *header);
} keys[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};

static size_t read_key(struct npy_header_parser *parser) {
  const char *name = read_string(parser);
  expect(parser, ":");
  for (size_t key = 0; key < COUNT_OF(keys); key++)
    if (strcmp(name, keys[key].name) == 0)
      return key;
  arena_fail(parser->arena, "its header has the unknown key '%.32s'", name);
}

struct npy_header npy_parse_header(struct arena *arena, const char *text, size_t size_limit) {
  struct npy_header_parser parser = {arena, text, text, size_limit};
  struct npy_header header = {0};
  bool given[COUNT_OF(keys)] = {0};
  expect(&parser, "{");
  while (!accept(&parser, "}")) {
    const size_t key = read_key(&parser);
    if (given[key])
      arena_fail(arena, "its header has '%s' twice", keys[key].name);
    given[key] = true;
    keys[key].parse(&parser, &header);
  }
  for (size_t key = 0; key < COUNT_OF(keys); key++)
    if (!given[key])
      arena_fail(arena, "its header has no '%s'", keys[key].name);
  multiply(&parser, header.shape.count, header.item_size);
  return header;
}
