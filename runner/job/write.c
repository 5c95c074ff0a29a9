#include "runner/job/write.h"

#include "base/file.h"
#include "base/map.h"
#include "runner/job/json.h"
#include "runner/job/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FILE_NAME = 100 };

struct job_writer {
  struct arena *arena;
  const struct job *job;
  const char *folder;
  const char **names;     // of the objects
  struct bytes_map files; // names that are taken
  struct text scratch;
  json_t *root; // owns every value as soon as it is made, so that a failure loses none
};

void job_format_file_name(struct text *text, const char *name) {
  for (size_t i = 0; name[i] && i < LONGEST_FILE_NAME; i++) {
    const bool is_safe = (unsigned char)name[i] < 0x80 && isalnum((unsigned char)name[i]);
    text_append(text, is_safe ? &name[i] : "_", 1);
  }
}

// Into an array if there is no key.
static json_t *put(const struct job_writer *writer, json_t *owner, const char *key, json_t *value) {
  if (key ? json_object_set_new(owner, key, value) : json_array_append_new(owner, value))
    arena_fail(writer->arena, "a name or an option is not UTF-8, or memory has run out");
  return value;
}

static void put_string(const struct job_writer *writer, json_t *owner, const char *key,
                       const char *string) {
  if (string)
    put(writer, owner, key, json_string(string));
}

static void put_number(const struct job_writer *writer, json_t *owner, const char *key,
                       size_t number) {
  if (number)
    put(writer, owner, key, json_integer((json_int_t)number));
}

static const char *take_scratch(struct job_writer *writer) {
  if (writer->scratch.failed)
    arena_fail(writer->arena, "out of memory");
  const char *string = arena_string(writer->arena, text_string(&writer->scratch));
  text_clear(&writer->scratch);
  return string;
}

// Gives the file's name.
static const char *save_array(struct job_writer *writer, const struct job_object *array,
                              const char *name, const char *suffix) {
  job_format_file_name(&writer->scratch, name);
  const char *stem = take_scratch(writer);
  const char *file = arena_format(writer->arena, "%s%s.npy", stem, suffix);
  const uint64_t uses = (*bytes_map_slot(writer->arena, &writer->files, file, strlen(file)))++;
  if (uses)
    file = arena_format(writer->arena, "%s-%" PRIu64 "%s.npy", stem, uses + 1, suffix);
  struct error error;
  if (!npy_write(array, arena_format(writer->arena, "%s/%s", writer->folder, file), &error))
    arena_fail(writer->arena, "%s", error.message);
  return file;
}

static bool is_filled_with(const uint8_t *bytes, size_t size, uint8_t value) {
  return !size || (*bytes == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static bool is_all_unwritten(const struct job_object *object) {
  const bool is_unwritten =
      object->is_undefined ||
      (object->unwritten && is_filled_with(object->unwritten, object->size, BUFFER_BYTE_UNWRITTEN));
  return is_unwritten && is_filled_with(object->data, object->size, 0);
}

static const char *describe(struct job_writer *writer, const struct job_object *object,
                            const char *name) {
  const bool has_contents =
      object->data && !object->parent && !object->is_null && object->kind != PARAMETER_VALUE;
  const char *contents = NULL;
  if (has_contents && is_all_unwritten(object))
    contents = "undefined";
  else if (has_contents && !is_filled_with(object->data, object->size, 0))
    contents = save_array(writer, object, name, "");
  job_format_head(&writer->scratch, object);
  if (contents)
    text_format(&writer->scratch, "=%s", contents);
  return take_scratch(writer);
}

static void put_unwritten(struct job_writer *writer, json_t *entry, const struct job_object *object,
                          const char *name) {
  if (!object->unwritten || is_all_unwritten(object))
    return;
  const struct job_object marks = {PARAMETER_BUFFER, .element = {SCALAR_U8, 1},
                                   .data = object->unwritten, .size = object->size};
  put_string(writer, entry, "unwritten", save_array(writer, &marks, name, ".unwritten"));
}

static void put_mapped(const struct job_writer *writer, json_t *entry,
                       const struct job_object *object) {
  json_t *list = object->mapped_count ? put(writer, entry, "mapped", json_array()) : NULL;
  for (size_t i = 0; i < object->mapped_count; i++) {
    const struct mapped_range *range = &object->mapped[i];
    put(writer, list, NULL,
        json_pack("{sIsIss}", "offset", (json_int_t)range->offset, "size", (json_int_t)range->size,
                  "access", json_access_names[range->access]));
  }
}

static void put_object(struct job_writer *writer, json_t *objects, size_t index) {
  const struct job_object *object = &writer->job->objects.items[index];
  const char *name = writer->names[index];
  json_t *entry = put(writer, objects, name, json_object());
  if (!object->is_pointer || object->size)
    put_string(writer, entry, "arg", describe(writer, object, name));
  if (object->access && object->access != ACCESS_READ_WRITE)
    put_string(writer, entry, "access", json_access_names[object->access]);
  put_unwritten(writer, entry, object, name);
  if (object->parent)
    put_string(writer, entry, object->is_pointer ? "points_into" : "within",
               writer->names[object->parent - 1]);
  put_number(writer, entry, "offset", object->origin);
  put_number(writer, entry, "row_pitch", object->image.row_pitch);
  put_number(writer, entry, "slice_pitch", object->image.slice_pitch);
  put_string(writer, entry, "variable", object->variable);
  if (object->is_shared)
    put(writer, entry, "shared", json_true());
  if (object->address)
    put_string(writer, entry, "address",
               arena_format(writer->arena, "0x%" PRIx64, object->address));
  put_mapped(writer, entry, object);
  json_t *argument = json_object_get(entry, "arg");
  if (argument && json_object_size(entry) == 1)
    put(writer, objects, name, json_incref(argument));
}

static void put_sizes(const struct job_writer *writer, json_t *launch, const char *key,
                      const size_t *sizes, unsigned count) {
  json_t *list = put(writer, launch, key, json_array());
  for (unsigned i = 0; i < count; i++)
    put(writer, list, NULL, json_integer((json_int_t)sizes[i]));
}

static void put_launch(const struct job_writer *writer, json_t *list,
                       const struct job_launch *launch) {
  const struct range *range = &launch->range;
  json_t *entry = put(writer, list, NULL, json_object());
  put_string(writer, entry, "kernel", launch->kernel);
  put_sizes(writer, entry, "global", range->global, range->dimensions);
  if (range->local[0])
    put_sizes(writer, entry, "local", range->local, range->dimensions);
  if (range->offset[0] || range->offset[1] || range->offset[2])
    put_sizes(writer, entry, "offset", range->offset, range->dimensions);
  json_t *arguments = put(writer, entry, "arguments", json_array());
  VECTOR_FOR_EACH (index, &launch->arguments)
    put_string(writer, arguments, NULL, writer->names[*index]);
}

static void put_launches(const struct job_writer *writer) {
  const struct job_launch *launches = writer->job->launches.items;
  const size_t count = writer->job->launches.count;
  json_t *steps = put(writer, writer->root, "launches", json_array()), *list = steps;
  for (size_t i = 0; i < count; i++) {
    const bool has_company = i + 1 < count && launches[i + 1].with_previous;
    if (!launches[i].with_previous && has_company)
      list = put(writer, put(writer, steps, NULL, json_object()), "together", json_array());
    else if (!launches[i].with_previous)
      list = steps;
    put_launch(writer, list, &launches[i]);
  }
}

static void put_program(const struct job_writer *writer) {
  const struct job *job = writer->job;
  json_t *root = writer->root;
  put_number(writer, root, "version", JSON_FORMAT_VERSION);
  put_string(writer, root, "program", job->program);
  put_string(writer, root, "build_options", job->build_options);
  put_number(writer, root, "sub_group_size", job->sub_group_size);
  json_t *sources = job->sources.count ? put(writer, root, "sources", json_object()) : NULL;
  VECTOR_FOR_EACH (source, &job->sources)
    put_string(writer, sources, source->name, source->path);
  json_t *constants =
      job->specializations.count ? put(writer, root, "specializations", json_object()) : NULL;
  VECTOR_FOR_EACH (constant, &job->specializations)
    put_string(writer, constants, arena_format(writer->arena, "%" PRIu32, constant->id),
               constant->value);
}

static void name_objects(struct job_writer *writer) {
  const struct job *job = writer->job;
  struct bytes_map taken = {0};
  writer->names = ARENA_ARRAY(writer->arena, const char *, job->objects.count);
  for (size_t i = 0; i < job->objects.count; i++) {
    const char *name = job->objects.items[i].name ? job->objects.items[i].name : "object";
    while ((*bytes_map_slot(writer->arena, &taken, name, strlen(name)))++)
      name = arena_format(writer->arena, "%s_%zu", name, i);
    writer->names[i] = name;
  }
}

static void fill_root(void *context) {
  struct job_writer *writer = context;
  name_objects(writer);
  put_program(writer);
  json_t *objects = put(writer, writer->root, "objects", json_object());
  for (size_t i = 0; i < writer->job->objects.count; i++)
    put_object(writer, objects, i);
  put_launches(writer);
}

static bool save_root(const struct job_writer *writer, struct error *error) {
  char *json = json_dumps(writer->root, JSON_INDENT(2));
  const char *path = arena_try_format(writer->arena, "%s/" JOB_FILE_NAME, writer->folder);
  const struct file_part parts[] = {{json, json ? strlen(json) : 0}, {"\n", 1}};
  const bool is_saved = json && path ? file_write_parts(path, parts, COUNT_OF(parts), error)
                                     : error_out_of_memory(error);
  free(json);
  return is_saved;
}

bool job_write(const struct job *job, const char *folder, struct error *error) {
  struct job_writer writer = {arena_create(), job, folder, .root = json_object()};
  const bool is_written =
      writer.arena && writer.root
          ? arena_guard(writer.arena, fill_root, &writer, error) && save_root(&writer, error)
          : error_out_of_memory(error);
  json_decref(writer.root);
  text_free(&writer.scratch);
  arena_destroy(writer.arena);
  return is_written;
}
