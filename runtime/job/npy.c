// A file is a magic string, a version, the length of the header, the header, then the numbers.
// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
#include "runtime/job/npy.h"

#include "base/file.h"
#include "runtime/job/readers.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char magic[] = "\x93NUMPY";

enum { MAGIC_SIZE = 6, HEADER_LIMIT = 1 << 20, HEADER_ALIGNMENT = 64, RANK_LIMIT = 64 };

struct reader {
  struct job *job;
  struct arena *arena;
  FILE *file;
  size_t unread; // bytes, or SIZE_MAX for a stream
  bool swapped, fortran_order;
  size_t shape[RANK_LIMIT], count;
  unsigned rank;
  struct job_object object;
};

static void need(const struct reader *reader, size_t size) {
  if (size > reader->unread)
    arena_fail(reader->arena, "the file is cut short: %zu bytes are missing",
               size - reader->unread);
}

static void read_bytes(struct reader *reader, void *bytes, size_t size) {
  need(reader, size);
  if (fread(bytes, 1, size, reader->file) != size)
    arena_fail(reader->arena, "%s",
               ferror(reader->file) ? strerror(errno) : "the file is cut short");
  reader->unread -= reader->unread == SIZE_MAX ? 0 : size;
}

static const char *read_header(struct reader *reader) {
  uint8_t start[MAGIC_SIZE + 2] = {0};
  read_bytes(reader, start, reader->unread < sizeof start ? reader->unread : sizeof start);
  if (memcmp(start, magic, MAGIC_SIZE) != 0)
    arena_fail(reader->arena, "%s",
               memcmp(start, "PK", 2) == 0 ? "it is an archive from numpy.savez; use numpy.save"
                                           : "it is not a NumPy .npy file");
  const unsigned version = start[MAGIC_SIZE];
  if (version < 1 || version > 3)
    arena_fail(reader->arena, "its format has version %u, and only 1 to 3 are known", version);
  uint32_t size = 0;
  read_bytes(reader, &size, version == 1 ? 2 : 4);
  if (size > HEADER_LIMIT)
    arena_fail(reader->arena, "its header is larger than %d bytes", HEADER_LIMIT);
  char *header = arena_allocate(reader->arena, size + 1, 1);
  read_bytes(reader, header, size);
  return header;
}

// Where the value of a key of the outermost dictionary starts.
static const char *find_value(const struct reader *reader, const char *header, const char *key) {
  for (const char *found = header; (found = strstr(found, key)); found++) {
    const char *after = found + strlen(key);
    if (found == header || !strchr("'\"", found[-1]) || *after != found[-1])
      continue;
    after += 1 + strspn(after + 1, " ");
    if (*after == ':')
      return after + 1 + strspn(after + 1, " ");
  }
  arena_fail(reader->arena, "its header has no '%s'", key);
}

static void read_shape(struct reader *reader, const char *text) {
  reader->count = 1;
  if (*text++ != '(')
    arena_fail(reader->arena, "its shape is not a tuple");
  while (*(text += strspn(text, " ,L")) != ')') {
    char *end = NULL;
    const size_t extent = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || reader->rank == RANK_LIMIT)
      arena_fail(reader->arena, "its shape is not a tuple of at most %d sizes", RANK_LIMIT);
    if (extent > JOB_MAX_OBJECT_BYTES || (extent && reader->count > JOB_MAX_OBJECT_BYTES / extent))
      arena_fail(reader->arena, "its shape is too large");
    reader->shape[reader->rank++] = extent;
    reader->count *= extent;
    text = end;
  }
}

// Structs are taken as they lie in the file, which is right only if nothing needs turning round.
static void read_record_type(struct reader *reader, const char *type) {
  if (strstr(type, "'>") || strstr(type, "'|O") || (reader->fortran_order && reader->rank > 1) ||
      reader->unread == SIZE_MAX)
    arena_fail(reader->arena,
               "a structured array must be a little-endian file of numbers in C order");
  if (reader->count && (!reader->unread || reader->unread % reader->count))
    arena_fail(reader->arena, "the file is cut short");
  reader->object.element = (struct element_type){SCALAR_U8, 1};
  reader->count = reader->shape[0] = reader->unread;
  reader->rank = 1;
}

static char kind_of(enum scalar_type type) {
  return scalar_is_float(type) ? 'f' : scalar_is_signed(type) ? 'i' : 'u';
}

static void read_type(struct reader *reader, const char *type) {
  if (*type == '[') {
    read_record_type(reader, type);
    return;
  }
  type += *type != 0;
  const int length = (int)strcspn(type, "'\"");
  const char *code = type + (length && strchr("<>=|", *type));
  const uint32_t parts = *code == 'c' ? 2 : 1;
  const char kind = *code == 'c' ? 'f' : *code == 'b' ? 'u' : *code;
  const size_t size = kind ? strtoull(code + 1, NULL, 10) : 0;
  reader->swapped = *type == '>';
  for (enum scalar_type scalar = SCALAR_I8; scalar <= SCALAR_F64; scalar++)
    if (kind_of(scalar) == kind && scalar_size(scalar) * parts == size)
      reader->object.element = (struct element_type){scalar, parts};
  if (!reader->object.element.scalar)
    arena_fail(
        reader->arena,
        "its dtype '%.*s' is none that a kernel has: integers, and floats of 2, 4 or 8 bytes",
        length < 32 ? length : 32, type);
}

static void swap_bytes(const struct job_object *object) {
  const size_t size = scalar_size(object->element.scalar);
  for (uint8_t *number = object->data; number < object->data + object->size; number += size)
    for (size_t i = 0; i < size / 2; i++) {
      const uint8_t byte = number[i];
      number[i] = number[size - 1 - i];
      number[size - 1 - i] = byte;
    }
}

// The file's first index runs fastest, and the buffer's last.
static void read_transposed(struct reader *reader) {
  const size_t size = element_size(reader->object.element);
  size_t stride[RANK_LIMIT], index[RANK_LIMIT] = {0}, offset = 0;
  for (size_t axis = reader->rank, step = size; axis-- > 0; step *= reader->shape[axis])
    stride[axis] = step;
  for (size_t i = 0; i < reader->count; i++) {
    read_bytes(reader, reader->object.data + offset, size);
    for (unsigned axis = 0; axis < reader->rank; axis++) {
      offset += stride[axis];
      if (++index[axis] < reader->shape[axis])
        break;
      offset -= stride[axis] * index[axis];
      index[axis] = 0;
    }
  }
}

static void read_array(void *context) {
  struct reader *reader = context;
  struct job_object *object = &reader->object;
  const char *header = read_header(reader);
  reader->fortran_order = *find_value(reader, header, "fortran_order") == 'T';
  read_shape(reader, find_value(reader, header, "shape"));
  read_type(reader, find_value(reader, header, "descr"));
  object->size = reader->count * element_size(object->element);
  need(reader, object->size);
  object->data = job_allocate_data(reader->job, object->size);
  if (reader->fortran_order)
    read_transposed(reader);
  else
    read_bytes(reader, object->data, object->size);
  if (reader->swapped)
    swap_bytes(object);
  const bool keeps_shape = reader->rank <= JOB_MAX_RANK;
  object->rank = keeps_shape ? reader->rank : 1;
  memcpy(object->shape, keeps_shape ? reader->shape : &reader->count,
         object->rank * sizeof(size_t));
}

struct job_object npy_read(struct job *job, const char *path) {
  struct reader reader = {job, job->arena, fopen(path, "rbe"), SIZE_MAX,
                          .object = {.kind = PARAMETER_BUFFER, .from_array = true}};
  if (!reader.file)
    arena_fail(job->arena, "%s: cannot open: %s", path, strerror(errno));
  struct stat status;
  if (fstat(fileno(reader.file), &status) == 0 && S_ISREG(status.st_mode))
    reader.unread = (size_t)status.st_size;
  struct error error;
  const bool complete = arena_guard(job->arena, read_array, &reader, &error);
  fclose(reader.file);
  if (!complete)
    arena_fail(job->arena, "%s: %s", path, error.message);
  return reader.object;
}

static void write_shape(struct text *header, const struct job_object *object) {
  if (object->from_array) {
    for (unsigned axis = 0; axis < object->rank; axis++)
      text_format(header, "%zu,", object->shape[axis]);
    return;
  }
  const size_t width = object->element.count ? object->element.count : 1;
  for (unsigned axis = object->image.extent_count; axis-- > 0;)
    text_format(header, "%zu,", object->image.extent[axis]);
  if (object->kind != PARAMETER_IMAGE)
    text_format(header, "%zu,", job_object_scalar_count(object) / width);
  if (width > 1)
    text_format(header, "%zu,", width);
}

static void write_header(struct text *header, const struct job_object *object) {
  const enum scalar_type scalar = job_object_scalar(object);
  const bool is_complex = object->from_array && object->element.count == 2;
  text_append(header, magic, MAGIC_SIZE);
  text_append(header, "\1\0\0\0", 4);
  const size_t start = header->size;
  text_format(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
              scalar_size(scalar) == 1 ? '|' : '<', is_complex ? 'c' : kind_of(scalar),
              scalar_size(scalar) << is_complex);
  write_shape(header, object);
  text_append_string(header, "), }");
  text_format(header, "%*s\n", (int)(-(header->size + 1) % HEADER_ALIGNMENT), "");
  if (!header->failed)
    scalar_store(SCALAR_U16, header->size - start, header->data + start - 2);
}

bool npy_write(const struct job_object *object, const char *path, struct error *error) {
  struct text contents = {0};
  write_header(&contents, object);
  const bool padded = object->element.count == 3;
  for (size_t i = 0; padded && i < job_object_scalar_count(object); i++)
    text_append(&contents, job_object_scalar_at(object, i), scalar_size(object->element.scalar));
  const struct file_part parts[] = {{contents.data, contents.size}, {object->data, object->size}};
  const bool written = contents.failed ? error_out_of_memory(error)
                                       : file_write_parts(path, parts, padded ? 1 : 2, error);
  text_free(&contents);
  return written;
}
