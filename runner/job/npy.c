// A file is a magic string, a version, the length of the header, the header, then the numbers.
#include "runner/job/npy.h"

#include "base/file.h"
#include "runner/job/npy_header.h"
#include "runner/job/readers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char magic[] = "\x93NUMPY";

enum { MAGIC_SIZE = 6, HEADER_LIMIT = 1 << 20, HEADER_ALIGNMENT = 64 };

struct npy_reader {
  struct job *job;
  struct arena *arena;
  FILE *file;
  size_t unread; // bytes, or SIZE_MAX for a stream
  struct job_object object;
};

static void need(const struct npy_reader *reader, size_t size) {
  if (size > reader->unread)
    arena_fail(reader->arena, "the file is cut short: %zu bytes are missing",
               size - reader->unread);
}

static void read_bytes(struct npy_reader *reader, void *bytes, size_t size) {
  need(reader, size);
  if (fread(bytes, 1, size, reader->file) != size)
    arena_fail(reader->arena, "%s",
               ferror(reader->file) ? strerror(errno) : "the file is cut short");
  reader->unread -= reader->unread == SIZE_MAX ? 0 : size;
}

static const char *read_header(struct npy_reader *reader) {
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
static void read_transposed(struct npy_reader *reader, const struct npy_header *header) {
  const struct npy_shape *shape = &header->shape;
  size_t stride[NPY_MAX_RANK], index[NPY_MAX_RANK] = {0}, offset = 0;
  for (size_t axis = shape->rank, step = header->item_size; axis-- > 0;
       step *= shape->extents[axis])
    stride[axis] = step;
  for (size_t done = 0; done < reader->object.size; done += header->item_size) {
    read_bytes(reader, reader->object.data + offset, header->item_size);
    for (unsigned axis = 0; axis < shape->rank; axis++) {
      offset += stride[axis];
      if (++index[axis] < shape->extents[axis])
        break;
      offset -= stride[axis] * index[axis];
      index[axis] = 0;
    }
  }
}

// Structs become one row of bytes.
static void describe_object(struct npy_reader *reader, const struct npy_header *header) {
  struct job_object *object = &reader->object;
  const bool is_struct = !header->element.scalar;
  object->size = header->shape.count * header->item_size;
  object->element = is_struct ? (struct element_type){SCALAR_U8, 1} : header->element;
  object->rank = is_struct ? 1 : header->shape.rank;
  object->shape = arena_copy(reader->arena, is_struct ? &object->size : header->shape.extents,
                             object->rank * sizeof *object->shape);
}

static void read_array(void *context) {
  struct npy_reader *reader = context;
  struct job_object *object = &reader->object;
  const struct npy_header header =
      npy_parse_header(reader->arena, read_header(reader), JOB_MAX_OBJECT_BYTES);
  describe_object(reader, &header);
  need(reader, object->size);
  object->data = job_allocate_data(reader->job, object->size);
  if (header.fortran_order)
    read_transposed(reader, &header);
  else
    read_bytes(reader, object->data, object->size);
  if (header.big_endian)
    swap_bytes(object);
}

struct job_object npy_read(struct job *job, const char *path) {
  struct npy_reader reader = {job, job->arena, fopen(path, "rbe"), SIZE_MAX,
                              .object = {.kind = PARAMETER_BUFFER}};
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
  if (object->shape) {
    for (unsigned axis = 0; axis < object->rank; axis++)
      text_format(header, "%zu,", object->shape[axis]);
    return;
  }
  const size_t width = object->element.count ? object->element.count : 1;
  if (object->image.row_pitch) { // with the gaps between its rows
    text_format(header, "%zu,", job_object_scalar_count(object));
    return;
  }
  for (unsigned axis = object->image.extent_count; axis-- > 0;)
    text_format(header, "%zu,", object->image.extent[axis]);
  if (object->kind != PARAMETER_IMAGE)
    text_format(header, "%zu,", job_object_scalar_count(object) / width);
  if (width > 1)
    text_format(header, "%zu,", width);
}

static void write_header(struct text *header, const struct job_object *object) {
  const enum scalar_type scalar = job_object_scalar(object);
  const bool is_complex = object->shape && object->element.count == 2;
  text_append(header, magic, MAGIC_SIZE);
  text_append(header, (const uint8_t[]){1, 0, 0, 0}, 4); // version 1.0, and room for the length
  const size_t start = header->size;
  text_format(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
              scalar_size(scalar) == 1 ? '|' : '<', is_complex ? 'c' : npy_kind_of(scalar),
              scalar_size(scalar) * (is_complex ? 2 : 1));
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
