#include "runtime/library/print.h"

#include "runtime/bits.h"
#include "runtime/scalar.h"

#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_FIELD = 1 << 16 }; // the largest width or precision

// %[flags][width][.precision][vN][length]letter
struct specifier {
  char flags[8];
  int width, precision; // the precision is -1 if there is none
  uint32_t count;       // of a vector's elements; 1 for a scalar
  unsigned size;        // in bytes, as the length says; 0 if there is none
  char letter;
  bool is_size_t; // the length is z, whose size depends on the device
};

static int parse_number(const char **cursor) {
  int number = 0;
  for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
    if (number <= MAX_FIELD)
      number = number * 10 + (**cursor - '0');
  return number;
}

static unsigned parse_length(const char **cursor) {
  static const struct {
    const char *spelling;
    unsigned size;
  } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"", 0}};
  size_t i = 0;
  while (!text_skip(cursor, lengths[i].spelling))
    i++;
  return lengths[i].size;
}

// The cursor starts just after the '%'.
static bool parse_specifier(const char **cursor, struct specifier *specifier) {
  *specifier = (struct specifier){0};
  for (; **cursor && strchr("-+ #0", **cursor); ++*cursor)
    if (!strchr(specifier->flags, **cursor))
      specifier->flags[strlen(specifier->flags)] = **cursor;
  specifier->width = parse_number(cursor);
  specifier->precision = text_skip(cursor, ".") ? parse_number(cursor) : -1;
  specifier->count = text_skip(cursor, "v") ? (uint32_t)parse_number(cursor) : 1;
  specifier->is_size_t = **cursor == 'z';
  specifier->size = parse_length(cursor);
  specifier->letter = **cursor;
  if (!specifier->letter || !strchr("diouxXfFeEgGaAcsp%", specifier->letter))
    return false;
  ++*cursor;
  return specifier->width <= MAX_FIELD && specifier->precision <= MAX_FIELD;
}

bool print_takes_string(const char *format, size_t index) {
  struct specifier specifier;
  for (format = strchr(format, '%'); format; format = strchr(format, '%')) {
    format++;
    if (!parse_specifier(&format, &specifier))
      return false;
    if (specifier.letter != '%' && index-- == 0)
      return specifier.letter == 's';
  }
  return false;
}

// The size that each number must have, or 0 if several will do.
static unsigned wanted_size(const struct specifier *specifier) {
  if (specifier->count > 1)
    return specifier->size;
  if (specifier->is_size_t || !strchr("diouxXc", specifier->letter))
    return 0;
  return specifier->size == sizeof(int64_t) ? sizeof(int64_t) : sizeof(int32_t);
}

// NULL if it has none.
static const char *specifier_fault(const struct specifier *specifier) {
  const bool is_number = !strchr("csp", specifier->letter);
  if (specifier->count > 1 && !specifier->size)
    return "a vector needs hh, h, hl or l";
  if (specifier->count == 1 && specifier->size == sizeof(int32_t))
    return "hl is only for vectors";
  if (!is_number && (specifier->size || specifier->count > 1))
    return "c, s and p take no length and no vector";
  if (strchr(specifier->flags, '#') && strchr("diucsp", specifier->letter))
    return "it cannot take the flag #";
  if (strchr(specifier->flags, '0') && !is_number)
    return "it cannot take the flag 0";
  if (specifier->precision >= 0 && strchr("cp", specifier->letter))
    return "it cannot take a precision";
  return NULL;
}

bool print_find_undefined(const char *format, const struct print_argument *arguments,
                          size_t argument_count, struct text *fault) {
  size_t used = 0;
  while (used < argument_count && (format = strchr(format, '%'))) {
    const char *start = format++;
    struct specifier specifier;
    if (!parse_specifier(&format, &specifier))
      return false;
    if (specifier.letter == '%')
      continue;
    const int length = (int)(format - start);
    const unsigned given = arguments[used++].element_size, wanted = wanted_size(&specifier);
    const char *reason = specifier_fault(&specifier);
    if (reason) {
      text_format(fault, "printf's %.*s is undefined: %s", length, start, reason);
      return true;
    }
    if (wanted && given != wanted) {
      text_format(fault, "printf's %.*s takes numbers of %u bits, and is given %u", length, start,
                  8 * wanted, 8 * given);
      return true;
    }
  }
  return false;
}

static uint64_t integer_element(const struct specifier *specifier,
                                const struct print_argument *argument, uint64_t bits) {
  unsigned size = specifier->size;
  if (!size)
    size = argument->count > 1 ? argument->element_size : sizeof(int32_t);
  const unsigned width = 8 * (size < argument->element_size ? size : argument->element_size);
  const bool is_signed = specifier->letter == 'd' || specifier->letter == 'i';
  return is_signed ? (uint64_t)bits_sign_extend(bits, width) : bits & bits_mask(width);
}

static void format_element(struct text *text, const struct specifier *specifier,
                           const struct print_argument *argument, uint64_t bits) {
  const int width = specifier->width, precision = specifier->precision;
  const int signed_width = strchr(specifier->flags, '-') ? -width : width;
  char format[32];
  if (specifier->letter == 's') {
    text_format(text, "%*.*s", signed_width, precision, bits ? argument->string : "(null)");
  } else if (specifier->letter == 'c') {
    text_format(text, "%*c", signed_width, (unsigned char)bits);
  } else if (specifier->letter == 'p') {
    snprintf(format, sizeof format, "0x%016llx", (unsigned long long)bits);
    text_format(text, "%*s", signed_width, format);
  } else if (argument->is_float) {
    snprintf(format, sizeof format, "%%%s*.*%c", specifier->flags, specifier->letter);
    text_format(text, format, width, precision,
                scalar_to_double(scalar_of_size(true, argument->element_size), &bits));
  } else {
    snprintf(format, sizeof format, "%%%s*.*ll%c", specifier->flags, specifier->letter);
    text_format(text, format, width, precision,
                (unsigned long long)integer_element(specifier, argument, bits));
  }
}

static bool format_argument(struct text *text, const struct specifier *specifier,
                            struct print_argument argument) {
  const bool wants_float = strchr("fFeEgGaA", specifier->letter) != NULL;
  if (argument.count != specifier->count || argument.is_float != wants_float)
    return false;
  if (specifier->letter == 's') {
    if (argument.count != 1 || (!argument.string && argument.elements[0]))
      return false;
    argument.elements[0] = argument.string != NULL;
  }
  for (uint32_t i = 0; i < argument.count; i++) {
    if (i)
      text_append_string(text, ",");
    format_element(text, specifier, &argument, argument.elements[i]);
  }
  return true;
}

static bool format_call(struct text *text, const char *format,
                        const struct print_argument *arguments, size_t argument_count) {
  for (size_t used = 0; text->size <= PRINT_BUFFER_LIMIT;) {
    const size_t plain = strcspn(format, "%");
    text_append(text, format, plain);
    format += plain;
    if (!text_skip(&format, "%"))
      return !text->failed;
    struct specifier specifier;
    if (!parse_specifier(&format, &specifier))
      return false;
    if (specifier.letter == '%')
      text_append_string(text, "%");
    else if (used < argument_count && format_argument(text, &specifier, arguments[used]))
      used++;
    else
      return false;
  }
  return false;
}

// What one call printed.
struct piece {
  uint64_t work_item;
  uint32_t offset, size;
};

struct print_buffer {
  pthread_mutex_t lock;
  struct text characters;
  struct text pieces; // of struct piece
  size_t settled;     // how many pieces are from launches that have ended
  atomic_bool has_lost_text;
};

struct print_buffer *print_buffer_create(void) {
  struct print_buffer *buffer = calloc(1, sizeof *buffer);
  if (buffer)
    pthread_mutex_init(&buffer->lock, NULL);
  return buffer;
}

void print_buffer_destroy(struct print_buffer *buffer) {
  if (!buffer)
    return;
  pthread_mutex_destroy(&buffer->lock);
  text_free(&buffer->characters);
  text_free(&buffer->pieces);
  free(buffer);
}

static bool keep(struct print_buffer *buffer, uint64_t work_item, const struct text *text) {
  pthread_mutex_lock(&buffer->lock);
  const struct piece piece = {work_item, (uint32_t)buffer->characters.size, (uint32_t)text->size};
  const bool fits =
      buffer->characters.size + buffer->pieces.size + text->size <= PRINT_BUFFER_LIMIT &&
      text_reserve(&buffer->characters, text->size) && text_reserve(&buffer->pieces, sizeof piece);
  if (fits) {
    text_append(&buffer->characters, text->data, text->size);
    text_append(&buffer->pieces, &piece, sizeof piece);
  }
  pthread_mutex_unlock(&buffer->lock);
  return fits;
}

// The host program's locale must not change the decimal point.
static bool format_plainly(struct text *text, const char *format,
                           const struct print_argument *arguments, size_t argument_count) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  if (!plain) {
    text->failed = true;
    return false;
  }
  locale_t previous = uselocale(plain);
  const bool is_formatted = format_call(text, format, arguments, argument_count);
  uselocale(previous);
  freelocale(plain);
  return is_formatted;
}

enum print_result print_buffer_add(struct print_buffer *buffer, uint64_t work_item,
                                   const char *format, const struct print_argument *arguments,
                                   size_t argument_count) {
  struct text text = {0};
  enum print_result result = PRINT_DONE;
  if (!format_plainly(&text, format, arguments, argument_count))
    result = text.failed || text.size > PRINT_BUFFER_LIMIT ? PRINT_NO_ROOM : PRINT_MALFORMED;
  else if (buffer && text.size && !keep(buffer, work_item, &text))
    result = PRINT_NO_ROOM;
  if (buffer && result == PRINT_NO_ROOM)
    buffer->has_lost_text = true;
  text_free(&text);
  return result;
}

static int compare_pieces(const void *left, const void *right) {
  const struct piece *a = left, *b = right;
  if (a->work_item != b->work_item)
    return a->work_item < b->work_item ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

static void settle(struct print_buffer *buffer) {
  struct piece *pieces = (void *)buffer->pieces.data;
  const size_t count = buffer->pieces.size / sizeof *pieces;
  if (count > buffer->settled)
    qsort(pieces + buffer->settled, count - buffer->settled, sizeof *pieces, compare_pieces);
  buffer->settled = count;
}

void print_buffer_end_launch(struct print_buffer *buffer) {
  if (!buffer)
    return;
  pthread_mutex_lock(&buffer->lock);
  settle(buffer);
  pthread_mutex_unlock(&buffer->lock);
}

bool print_buffer_take(struct print_buffer *buffer, struct text *output) {
  pthread_mutex_lock(&buffer->lock);
  settle(buffer);
  const struct piece *pieces = (void *)buffer->pieces.data;
  for (size_t i = 0; i < buffer->settled; i++)
    text_append(output, buffer->characters.data + pieces[i].offset, pieces[i].size);
  const bool complete = !buffer->has_lost_text;
  text_free(&buffer->characters);
  text_free(&buffer->pieces);
  buffer->settled = 0;
  buffer->has_lost_text = false;
  pthread_mutex_unlock(&buffer->lock);
  return complete;
}
