// The ARGs of the command line. Each is a head of fields between colons, then perhaps "=" and the
// contents: pipe:u32:16=iota.
#include "base/file.h"
#include "base/map.h"
#include "base/random.h"
#include "runner/job/names.h"
#include "runner/job/npy.h"
#include "runner/job/readers.h"
#include "runtime/library/image.h"
#include "runtime/library/pipe.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

struct argument_reader {
  struct job *job;
  struct arena *arena;
  uint64_t seed;  // for random contents
  char *head;     // the fields not yet read, or NULL
  char *contents; // or NULL
  struct job_object object;
};

static bool is(const char *word, const char *expected) {
  return strcasecmp(word, expected) == 0;
}

// The piece before the next separator, without the spaces around it. NULL when there are no more.
static char *next_piece(char **rest, const char *separators) {
  char *piece = strsep(rest, separators);
  if (!piece)
    return NULL;
  piece += strspn(piece, " \t\r\n");
  for (char *end = piece + strlen(piece); end > piece && isspace((unsigned char)end[-1]);)
    *--end = 0;
  return piece;
}

static char *next_field(struct argument_reader *reader, const char *wanted) {
  char *field = next_piece(&reader->head, ":");
  if (!field || !*field)
    arena_fail(reader->arena, "%s is missing", wanted);
  return field;
}

static void read_number(struct argument_reader *reader, enum scalar_type type, const char *text,
                        void *value) {
  struct error error;
  if (!scalar_parse(type, text, value, &error))
    arena_fail(reader->arena, "%s", error.message);
}

static size_t read_count(struct argument_reader *reader, const char *text, size_t least) {
  uint64_t count = 0;
  struct error ignored;
  if (!scalar_parse(SCALAR_U64, text, &count, &ignored) || count < least ||
      count > JOB_MAX_OBJECT_BYTES)
    arena_fail(reader->arena, "'%.64s' is not a count from %zu to %zu", text, least,
               JOB_MAX_OBJECT_BYTES);
  return count;
}

static struct element_type read_type(struct argument_reader *reader, const char *text) {
  struct element_type type;
  if (!element_parse(text, strlen(text), &type))
    arena_fail(reader->arena,
               "'%.64s' is not a type such as i32, u8, f16 or f32x4; an argument looks like i32=5, "
               "u32:64=iota, data.npy, local:1024 or pipe:u32:16",
               text);
  return type;
}

static const struct job_name *read_name(struct argument_reader *reader,
                                        const struct job_name *table, const char *word) {
  const char *known = "";
  for (const struct job_name *row = table; row->name; row++) {
    if (is(word, row->name))
      return row;
    known = arena_format(reader->arena, "%s%s %s", known, *known ? "," : "", row->name);
  }
  arena_fail(reader->arena, "'%.64s' is none of%s", word, known);
}

static void allocate(struct argument_reader *reader, size_t elements) {
  reader->object.size = elements * element_size(reader->object.element);
  reader->object.data = job_allocate_data(reader->job, reader->object.size);
}

static bool is_array_file(const char *text) {
  return is(file_suffix(text), ".npy");
}

static bool starts_as_number(const char *text) {
  return !isalpha((unsigned char)*text) || strncasecmp(text, "inf", 3) == 0 ||
         strncasecmp(text, "nan", 3) == 0;
}

static void fill_iota(const struct job_object *object) {
  const enum scalar_type type = object->element.scalar;
  for (size_t i = 0, count = job_object_scalar_count(object); i < count; i++)
    if (scalar_is_float(type))
      scalar_store_float(type, (double)i, job_object_scalar_at(object, i));
    else
      scalar_store(type, i, job_object_scalar_at(object, i));
}

// A float has only as many random bits as it holds exactly, so that none rounds up to 1.
static void fill_random(const struct job_object *object, uint64_t seed) {
  const enum scalar_type type = object->element.scalar;
  const int precision = type == SCALAR_F16 ? 11 : type == SCALAR_F32 ? 24 : 53;
  const double unit = ldexp(1, -precision);
  struct random random = {random_mix(seed)};
  for (size_t i = 0, count = job_object_scalar_count(object); i < count; i++) {
    const uint64_t bits = random_next(&random);
    if (scalar_is_float(type))
      scalar_store_float(type, (double)(bits >> (64 - precision)) * unit,
                         job_object_scalar_at(object, i));
    else
      scalar_store(type, bits, job_object_scalar_at(object, i));
  }
}

static size_t fill_from_list(struct argument_reader *reader) {
  const struct job_object *object = &reader->object;
  const size_t room = job_object_scalar_count(object);
  size_t given = 0;
  for (const char *number; (number = next_piece(&reader->contents, ",")); given++) {
    if (given == room)
      arena_fail(reader->arena, "there is room for only %zu number%s", room, room == 1 ? "" : "s");
    read_number(reader, object->element.scalar, number, job_object_scalar_at(object, given));
  }
  return given;
}

static size_t fill_from_file(struct argument_reader *reader, bool takes_fewer) {
  struct job_object *object = &reader->object;
  const struct job_object array =
      npy_read(reader->job, job_resolve_path(reader->job, reader->contents));
  const size_t given = job_object_scalar_count(&array), room = job_object_scalar_count(object);
  if (array.element.scalar != object->element.scalar ||
      (takes_fewer ? given > room : given != room))
    arena_fail(reader->arena, "the file holds %zu of %s, not %zu of %s", given,
               scalar_name(array.element.scalar), room, scalar_name(object->element.scalar));
  if (object->element.count != 3) {
    memcpy(object->data, array.data, array.size);
    return given;
  }
  for (size_t i = 0; i < given; i++) // each vector has padding
    memcpy(job_object_scalar_at(object, i), job_object_scalar_at(&array, i),
           scalar_size(array.element.scalar));
  return given;
}

static void repeat(const struct job_object *object, size_t given) {
  const size_t size = scalar_size(object->element.scalar);
  for (size_t i = given, count = job_object_scalar_count(object); i < count; i++)
    memcpy(job_object_scalar_at(object, i), job_object_scalar_at(object, i - given), size);
}

// Returns how many numbers a list or a file gave, or all if the contents are a pattern. A file
// must give them all, unless the caller `takes_fewer`.
static size_t fill(struct argument_reader *reader, bool takes_fewer) {
  struct job_object *object = &reader->object;
  const char *contents = reader->contents;
  if (!contents) {
    object->is_blank = true;
  } else if (is(contents, "undefined") && object->kind != PARAMETER_PIPE) {
    object->is_blank = object->is_undefined = true;
  } else if (is(contents, "iota")) {
    fill_iota(object);
  } else if (is(contents, "random")) {
    fill_random(object, reader->seed);
  } else if (is_array_file(contents)) {
    return fill_from_file(reader, takes_fewer);
  } else if (!starts_as_number(contents)) {
    arena_fail(reader->arena, "'%.64s' is none of iota, random,%s numbers or a .npy file", contents,
               object->kind == PARAMETER_PIPE ? "" : " undefined,");
  } else {
    const size_t given = fill_from_list(reader);
    repeat(object, given);
    if (given > 1)
      return given;
  }
  return job_object_scalar_count(object);
}

static void read_value(struct argument_reader *reader) {
  if (!reader->contents)
    arena_fail(reader->arena, "a value needs '=' and a number, and a buffer needs ':' and a count");
  allocate(reader, 1);
  const size_t given = fill_from_list(reader);
  if (given != 1 && given != reader->object.element.count)
    arena_fail(reader->arena, "the vector needs %u numbers, or one for all",
               reader->object.element.count);
  repeat(&reader->object, given);
}

static void read_buffer(struct argument_reader *reader) {
  reader->object.kind = PARAMETER_BUFFER;
  allocate(reader, read_count(reader, next_field(reader, "the count"), 1));
  fill(reader, false);
}

static void read_local(struct argument_reader *reader) {
  reader->object.kind = PARAMETER_LOCAL;
  reader->object.size = read_count(reader, next_field(reader, "the size in bytes"), 1);
}

// A struct is given by its size.
static struct element_type read_packet_type(struct argument_reader *reader, const char *text) {
  if (!isdigit((unsigned char)*text))
    return read_type(reader, text);
  const size_t bytes = read_count(reader, text, 1);
  if (bytes == 3 || bytes > UINT16_MAX) // three would be a vector, with its padding
    arena_fail(reader->arena, "a packet has 1, 2, or 4 to %d bytes, not %zu", UINT16_MAX, bytes);
  return (struct element_type){SCALAR_U8, (uint32_t)bytes};
}

static void read_pipe(struct argument_reader *reader) {
  struct job_object *object = &reader->object;
  object->kind = PARAMETER_PIPE;
  object->element = read_packet_type(reader, next_field(reader, "the packet type"));
  object->capacity = read_count(reader, next_field(reader, "the capacity"), 1);
  if (object->capacity > PIPE_MAX_BYTES / element_size(object->element))
    arena_fail(reader->arena, "a pipe holds at most %zu bytes", PIPE_MAX_BYTES);
  allocate(reader, object->capacity);
  if (reader->head) {
    const size_t packets = read_count(reader, next_field(reader, "the number of packets"), 0);
    if (packets > object->capacity)
      arena_fail(reader->arena, "%zu packets do not fit in %zu", packets, object->capacity);
    object->size = packets * element_size(object->element);
    fill(reader, false);
    return;
  }
  const size_t given = reader->contents ? fill(reader, true) : 0;
  if (given % object->element.count)
    arena_fail(reader->arena, "%zu numbers are not whole packets", given);
  object->size = given / object->element.count * element_size(object->element);
  object->is_blank = !given;
}

static void read_image(struct argument_reader *reader) {
  struct job_object *object = &reader->object;
  const struct job_name *order =
      read_name(reader, job_channel_orders, next_field(reader, "the channel order"));
  const struct job_name *type =
      read_name(reader, job_channel_types, next_field(reader, "the channel type"));
  if (!image_format_size((struct image_format){order->value, type->value}))
    arena_fail(reader->arena, "there is no image format of %s and %s", order->name, type->name);
  object->kind = PARAMETER_IMAGE;
  object->element = job_pixel_element(order->value, type->value);
  object->image = (struct job_image){order->value, type->value};
  char *extents = next_field(reader, "the size, such as 16x8,");
  size_t pixels = 1;
  for (const char *text; (text = next_piece(&extents, "xX"));) {
    const size_t extent = read_count(reader, text, 1);
    if (object->image.extent_count == 3 || extent > JOB_MAX_OBJECT_BYTES / pixels)
      arena_fail(reader->arena, "the image is too large, or has more than three sizes");
    object->image.extent[object->image.extent_count++] = extent;
    pixels *= extent;
  }
  allocate(reader, pixels);
  fill(reader, false);
}

static void read_sampler(struct argument_reader *reader) {
  reader->object.kind = PARAMETER_SAMPLER;
  reader->object.sampler = SAMPLER_NEAREST | SAMPLER_CLAMP_TO_EDGE;
  for (const char *word; (word = next_piece(&reader->head, ",:"));) {
    const struct job_name *row = read_name(reader, job_sampler_words, word);
    reader->object.sampler = (reader->object.sampler & ~row->detail) | row->value;
  }
}

static void read_null(struct argument_reader *reader) {
  reader->object.kind = PARAMETER_BUFFER;
  reader->object.is_null = true;
}

struct argument_layout {
  VECTOR(uint8_t) bytes;
  size_t alignment;
};

static void pad(struct argument_reader *reader, struct argument_layout *layout, size_t alignment) {
  while (layout->bytes.count % alignment)
    VECTOR_PUSH(reader->arena, &layout->bytes, 0);
  if (alignment > layout->alignment)
    layout->alignment = alignment;
}

// Takes one scalar or vector from `*numbers`.
static void read_member_element(struct argument_reader *reader, struct argument_layout *layout,
                                struct element_type type, char **numbers) {
  pad(reader, layout, element_size(type));
  for (uint32_t i = 0; i < type.count; i++) {
    if (!*numbers)
      arena_fail(reader->arena, "a member is a vector of %u, and has too few numbers", type.count);
    uint8_t value[sizeof(uint64_t)];
    read_number(reader, type.scalar, next_piece(numbers, ","), value);
    for (size_t byte = 0; byte < scalar_size(type.scalar); byte++)
      VECTOR_PUSH(reader->arena, &layout->bytes, value[byte]);
  }
  pad(reader, layout, element_size(type));
}

// Members are laid out as OpenCL C does, and a longer list is an array.
static void read_struct(struct argument_reader *reader, char *members) {
  struct argument_layout layout = {.alignment = 1};
  for (char *numbers; (numbers = next_piece(&members, "/"));) {
    const struct element_type type = read_type(reader, next_piece(&numbers, "="));
    if (!numbers)
      arena_fail(reader->arena, "a member needs '=' and its numbers, as in struct:i32=1/f32=2.5");
    while (numbers)
      read_member_element(reader, &layout, type, &numbers);
  }
  pad(reader, &layout, layout.alignment);
  allocate(reader, layout.bytes.count);
  memcpy(reader->object.data, layout.bytes.items, layout.bytes.count);
}

static size_t read_same(struct argument_reader *reader, const char *text) {
  const size_t position = read_count(reader, text, 0), launches = reader->job->launches.count;
  const struct job_launch *launch = launches ? &reader->job->launches.items[launches - 1] : NULL;
  if (!launch || position >= launch->arguments.count)
    arena_fail(reader->arena, "no argument %zu comes before this one", position);
  return launch->arguments.items[position];
}

static const struct {
  const char *name;
  void (*read)(struct argument_reader *reader);
  bool has_contents;
} forms[] = {
    {"local", read_local, false},     {"pipe", read_pipe, true},  {"image", read_image, true},
    {"sampler", read_sampler, false}, {"null", read_null, false},
};

static void read_fields(struct argument_reader *reader) {
  const char *first = next_field(reader, "the type");
  for (size_t i = 0; i < COUNT_OF(forms); i++) {
    if (!is(first, forms[i].name))
      continue;
    if (reader->contents && !forms[i].has_contents)
      arena_fail(reader->arena, "%s takes no contents", forms[i].name);
    forms[i].read(reader);
    return;
  }
  reader->object.element = read_type(reader, first);
  if (reader->head)
    read_buffer(reader);
  else
    read_value(reader);
}

// A file's name may hold '=' and ':' too, so only a head that starts like one counts.
static bool has_head(const char *text) {
  struct element_type type;
  const size_t length = strcspn(text, ":");
  return text[length] && strchr(text, '=') &&
         (element_parse(text, length, &type) || strncasecmp(text, "pipe:", length + 1) == 0 ||
          strncasecmp(text, "image:", length + 1) == 0);
}

size_t job_read_argument(struct job *job, const char *text, const char *name) {
  static const char same[] = "same:", members[] = "struct:";
  // The order of a JSON object's keys means nothing, so a name counts where there is one.
  const uint64_t seed = name ? hash_bytes(0, name, strlen(name)) : job->objects.count;
  struct argument_reader reader = {job, job->arena, seed,
                                   .contents = arena_string(job->arena, text),
                                   .object = {.element = {SCALAR_NONE, 1}}};
  if (is_array_file(text) && !has_head(text)) {
    reader.object = npy_read(job, job_resolve_path(job, text));
  } else if (strncasecmp(text, same, strlen(same)) == 0) {
    return read_same(&reader, text + strlen(same));
  } else if (strncasecmp(text, members, strlen(members)) == 0) {
    read_struct(&reader, reader.contents + strlen(members));
  } else {
    reader.head = strsep(&reader.contents, "=");
    if (reader.contents)
      reader.contents = next_piece(&reader.contents, "");
    read_fields(&reader);
    if (reader.head)
      arena_fail(job->arena, "':%.64s' is one field too many", reader.head);
  }
  reader.object.name = name ? arena_string(job->arena, name) : NULL;
  reader.object.text = arena_string(job->arena, text);
  reader.object.access = ACCESS_READ_WRITE;
  return job_push_object(job, reader.object);
}
