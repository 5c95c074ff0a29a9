// Oclgrind's .sim files: the program's file, the kernel's name, three global and three local sizes,
// then for each argument a header in angle brackets and its values.
#include "runner/job/readers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SPACES " \t\r\n\v\f"

enum { WORD_CAPACITY = 256 };

struct sim_reader {
  struct job *job;
  struct sim_source *source;
  const char *subject; // the argument being read, for messages, or ""
  char word[WORD_CAPACITY];
};

struct sim_header {
  uint64_t size;
  bool has_size;
  enum scalar_type type;
  const char *fill, *range;
  bool hex, noinit, null, ro, wo, dump;
};

static _Noreturn PRINTF_LIKE(2) void fail(const struct sim_reader *reader, const char *format,
                                          ...) {
  struct error cause;
  va_list arguments;
  va_start(arguments, format);
  error_set_list(&cause, format, arguments);
  va_end(arguments);
  arena_fail(reader->job->arena, "%s:%u: %s%s", reader->job->file, reader->source->line,
             reader->subject, cause.message);
}

// Skips spaces and comments, and gives the character after them. The line stays that of the last
// word if the file has ended.
static char peek(struct sim_source *source) {
  unsigned line = source->line;
  for (const char **text = &source->text; **text; ++*text) {
    if (**text == '#')
      *text += strcspn(*text, "\r\n") - 1;
    else if (strchr(SPACES, **text))
      line += **text == '\n' || (**text == '\r' && (*text)[1] != '\n');
    else
      break;
  }
  if (*source->text)
    source->line = line;
  return *source->text;
}

static bool accept(struct sim_reader *reader, char mark) {
  const bool found = peek(reader->source) == mark;
  reader->source->text += found;
  return found;
}

// Valid until the next call.
static const char *next_word(struct sim_reader *reader, const char *wanted) {
  const char first = peek(reader->source);
  const size_t length = strcspn(reader->source->text, SPACES "#<>=");
  if (!first)
    fail(reader, "the file ends where %s should be", wanted);
  if (!length || length >= WORD_CAPACITY)
    fail(reader, "expected %s, not '%c'", wanted, first);
  memcpy(reader->word, reader->source->text, length);
  reader->word[length] = 0;
  reader->source->text += length;
  return reader->word;
}

// As in C++'s streams, a negative number wraps around in an unsigned type.
static void read_number(const struct sim_reader *reader, enum scalar_type type, bool hex,
                        const char *word, void *value) {
  const bool negative = *word == '-';
  char spelled[WORD_CAPACITY + 2];
  if (hex && !scalar_is_float(type) && strncasecmp(word + negative, "0x", 2) != 0) {
    snprintf(spelled, sizeof spelled, "%s0x%s", negative ? "-" : "", word + negative);
    word = spelled;
  }
  const bool wraps = negative && !scalar_is_float(type) && !scalar_is_signed(type);
  struct error error;
  if (!scalar_parse(type, word + wraps, value, &error))
    fail(reader, "%s", error.message);
  if (wraps)
    scalar_store(type, -scalar_load(type, value), value);
}

static uint64_t read_size(struct sim_reader *reader, const char *wanted, unsigned least) {
  uint64_t size = 0;
  struct error ignored;
  if (!scalar_parse(SCALAR_U64, next_word(reader, wanted), &size, &ignored) || size < least)
    fail(reader, "expected %s, a whole number from %u, not '%s'", wanted, least, reader->word);
  return size;
}

// A path may hold spaces, so it takes the whole line, unless a space follows ".cl".
static size_t path_length(const char *start) {
  static const char suffix[] = ".cl";
  const size_t line = strcspn(start, "#\r\n");
  for (size_t end = strlen(suffix); end < line; end++)
    if (strchr(SPACES, start[end]) &&
        strncasecmp(start + end - strlen(suffix), suffix, strlen(suffix)) == 0)
      return end;
  return line;
}

// Oclgrind looks in the current folder, and users run it from the file's own.
static const char *read_program(struct sim_reader *reader) {
  if (!peek(reader->source))
    fail(reader, "the file ends where the program's file should be");
  const char *start = reader->source->text;
  size_t length = path_length(start);
  reader->source->text += length;
  while (strchr(SPACES, start[length - 1]))
    length--;
  const char *path = arena_copy(reader->job->arena, start, length);
  const char *beside = job_resolve_path(reader->job, path);
  return access(beside, F_OK) != 0 && access(path, F_OK) == 0 ? path : beside;
}

void job_read_sim(struct job *job, const char *text) {
  job->sim = ARENA_NEW(job->arena, struct sim_source);
  *job->sim = (struct sim_source){arena_string(job->arena, text), 1};
  struct sim_reader reader = {job, job->sim, ""};
  job->program = read_program(&reader);
  struct job_launch launch = {
      .kernel = arena_string(job->arena, next_word(&reader, "the kernel's name")),
      .range = {.dimensions = 3},
      .place = job->file,
  };
  for (size_t i = 0; i < 3; i++)
    launch.range.global[i] = read_size(&reader, "a global size", 1);
  for (size_t i = 0; i < 3; i++)
    launch.range.local[i] = read_size(&reader, "a local size", 1);
  job_push_launch(job, launch);
}

static const char *read_setting(struct sim_reader *reader, const char *key) {
  if (!accept(reader, '='))
    fail(reader, "expected '=' after '%s'", key);
  return arena_string(reader->job->arena, next_word(reader, "a value"));
}

static bool read_flag(struct sim_header *header, const char *word) {
  const struct {
    const char *name;
    bool *flag;
  } flags[] = {{"hex", &header->hex}, {"noinit", &header->noinit}, {"null", &header->null},
               {"ro", &header->ro},   {"wo", &header->wo},         {"dump", &header->dump}};
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (strcasecmp(word, flags[i].name) == 0)
      return *flags[i].flag = true;
  for (enum scalar_type type = SCALAR_I8; type <= SCALAR_F64; type++) {
    if (strcasecmp(word, scalar_opencl_name(type)) == 0) {
      header->type = type;
      return true;
    }
  }
  return false;
}

static struct sim_header read_header(struct sim_reader *reader) {
  struct sim_header header = {0};
  if (!accept(reader, '<'))
    fail(reader, "expected a header such as <size=4>, not '%s'", next_word(reader, "its header"));
  while (!accept(reader, '>')) {
    const char *word = next_word(reader, "'>'");
    if (strcasecmp(word, "size") == 0 && accept(reader, '=')) {
      header.size = read_size(reader, "a size in bytes", 0);
      header.has_size = true;
    } else if (strcasecmp(word, "fill") == 0) {
      header.fill = read_setting(reader, "fill");
    } else if (strcasecmp(word, "range") == 0) {
      header.range = read_setting(reader, "range");
    } else if (!read_flag(&header, word)) {
      fail(reader,
           "'%s' is none of size=, fill=, range=, hex, noinit, null, ro, wo, dump or a type", word);
    }
  }
  return header;
}

static void check_header(const struct sim_reader *reader, const struct sim_header *header,
                         const struct parameter *parameter) {
  const bool is_buffer = parameter->kind == PARAMETER_BUFFER;
  if (!is_buffer && parameter->kind != PARAMETER_VALUE && parameter->kind != PARAMETER_LOCAL)
    fail(reader, "a .sim file has no pipes, images or samplers; use a JSON launch file");
  if (header->null && (header->has_size || header->dump || header->fill || header->range))
    fail(reader, "'null' must stand alone");
  if (!header->null && !header->has_size)
    fail(reader, "size= is missing");
  if (!is_buffer && !header->null && !header->size)
    fail(reader, "only a global or constant buffer can have size=0");
  if (!is_buffer && (header->null || header->ro || header->wo || header->dump || header->noinit))
    fail(reader, "null, ro, wo, noinit and dump are only for global and constant buffers");
  if (header->ro && header->wo)
    fail(reader, "it cannot be both ro and wo");
  if (header->noinit + !!header->fill + !!header->range > 1)
    fail(reader, "only one of fill=, range= and noinit may be given");
  if (header->size > JOB_MAX_OBJECT_BYTES)
    fail(reader, "the size is larger than %zu bytes", JOB_MAX_OBJECT_BYTES);
}

// The bits of three numbers of the object's type. The step's sign is kept apart.
struct progression {
  uint64_t first, step, last;
  bool descends;
};

static struct progression read_progression(const struct sim_reader *reader,
                                           const struct sim_header *header, enum scalar_type type) {
  char *last = arena_string(reader->job->arena, header->range);
  const char *first = strsep(&last, ":"), *step = strsep(&last, ":");
  if (!last || strchr(last, ':'))
    fail(reader, "a range is first:step:last, not '%s'", header->range);
  struct progression progression = {.descends = *step == '-'};
  read_number(reader, type, header->hex, first, &progression.first);
  read_number(reader, type, header->hex, step + progression.descends, &progression.step);
  read_number(reader, type, header->hex, last, &progression.last);
  return progression;
}

// A double would round a 64-bit integer.
static long double exact_value(enum scalar_type type, uint64_t bits) {
  if (scalar_is_float(type))
    return scalar_to_double(type, &bits);
  return scalar_is_signed(type) ? (long double)(int64_t)scalar_load(type, &bits)
                                : (long double)bits;
}

static void fill_range(const struct sim_reader *reader, const struct sim_header *header,
                       const struct job_object *object) {
  const enum scalar_type type = object->element.scalar;
  const size_t count = job_object_scalar_count(object);
  const struct progression range = read_progression(reader, header, type);
  const long double step = exact_value(type, range.step) * (range.descends ? -1 : 1);
  const long double given =
      (exact_value(type, range.last) - exact_value(type, range.first)) / step + 1;
  const long double tolerance = scalar_is_float(type) ? 0.25L : 0; // a step of 0.1 is not exact
  if (isnan(given) || fabsl(given - (long double)count) > tolerance)
    fail(reader, "the range has %.10Lg values, and the size has room for %zu", given, count);
  uint64_t next = range.first;
  for (size_t i = 0; i < count; i++) {
    scalar_store(type, next, job_object_scalar_at(object, i));
    if (scalar_is_float(type))
      scalar_store_float(type, scalar_to_double(type, &next) + (double)step, &next);
    else
      next += range.descends ? -range.step : range.step;
  }
}

static void fill_repeated(const struct sim_reader *reader, const struct sim_header *header,
                          const struct job_object *object) {
  const enum scalar_type type = object->element.scalar;
  uint64_t bits = 0;
  read_number(reader, type, header->hex, header->fill, &bits);
  for (size_t i = 0, count = job_object_scalar_count(object); i < count; i++)
    scalar_store(type, bits, job_object_scalar_at(object, i));
}

static void fill_listed(struct sim_reader *reader, const struct sim_header *header,
                        const struct job_object *object) {
  for (size_t i = 0, count = job_object_scalar_count(object); i < count; i++) {
    const char next = peek(reader->source);
    if (!next || next == '<')
      fail(reader, "%zu values follow the header, and its size needs %zu", i, count);
    read_number(reader, object->element.scalar, header->hex, next_word(reader, "a value"),
                job_object_scalar_at(object, i));
  }
}

static void read_contents(struct sim_reader *reader, const struct sim_header *header,
                          struct job_object *object) {
  const enum scalar_type type = object->element.scalar;
  if (!type && !header->noinit && header->size)
    fail(reader, "the type of its numbers is not known; add one such as 'float' to the header");
  if (header->size % scalar_size(type))
    fail(reader, "%" PRIu64 " bytes are not a whole number of %s", header->size,
         scalar_opencl_name(type));
  object->data = job_allocate_data(reader->job, object->size);
  if (header->range)
    fill_range(reader, header, object);
  else if (header->fill)
    fill_repeated(reader, header, object);
  else if (!header->noinit)
    fill_listed(reader, header, object);
}

static struct job_object read_argument(struct sim_reader *reader,
                                       const struct parameter *parameter) {
  struct sim_header header = read_header(reader);
  check_header(reader, &header, parameter);
  struct job_object object = {
      .kind = parameter->kind,
      .element = {header.type ? header.type : parameter->element.scalar, 1},
      .size = header.size,
      .access = header.ro   ? ACCESS_READ
                : header.wo ? ACCESS_WRITE
                            : ACCESS_READ_WRITE,
      .is_null = header.null,
      .is_undefined = header.noinit,
      .dump = header.dump,
      .hex = header.hex,
  };
  if (parameter->kind != PARAMETER_LOCAL && !header.null)
    read_contents(reader, &header, &object);
  if (parameter->kind == PARAMETER_VALUE) // only its size has to match
    object.element.scalar = SCALAR_NONE;
  return object;
}

void job_read_sim_arguments(struct job *job, const struct signature *signature) {
  struct sim_reader reader = {job, job->sim};
  for (size_t i = 0; i < signature->parameter_count; i++) {
    reader.subject =
        arena_format(job->arena, "argument %zu (%s): ", i, signature->parameters[i].name);
    const size_t index = job_push_object(job, read_argument(&reader, &signature->parameters[i]));
    VECTOR_PUSH(job->arena, &job->launches.items[0].arguments, index);
  }
  if (peek(job->sim))
    text_format(&job->warnings,
                "%s:%u: warning: the kernel takes no more, so the rest is ignored\n", job->file,
                job->sim->line);
  job->sim = NULL;
}
