// The "objects" of a JSON launch file. Each is an ARG, or an ARG with keys that say more about it.
#include "runner/job/json.h"
#include "runner/job/npy.h"
#include "runner/job/readers.h"

#include <string.h>
#include <strings.h>

// Where a shared buffer may lie: clear of the null pointer, and of the interpreter's own pointers.
static const uint64_t lowest_shared = 2 * (uint64_t)BUFFER_MARGIN, highest_shared = 1ull << 47;

const char *const json_access_names[] = {"none", "read", "write", "read_write"};

static const char *const object_keys[] = {
    "arg",     "access",   "unwritten", "within",      "points_into", "offset", "shared",
    "address", "variable", "row_pitch", "slice_pitch", "mapped",      NULL};
static const char *const range_keys[] = {"offset", "size", "access", NULL};

static bool is_buffer(const struct job_object *object) {
  return object->kind == PARAMETER_BUFFER && !object->is_null;
}

static void require_for(const struct json_reader *reader, const json_t *entry, const char *key,
                        bool suits, const char *what) {
  if (!suits && json_object_get(entry, key))
    arena_fail(reader->arena, "\"%s\" is only for %s", key, what);
}

static void check_keys_suit(const struct json_reader *reader, const json_t *entry,
                            const struct job_object *object) {
  const bool is_pointer = json_object_get(entry, "points_into");
  const bool is_view = json_object_get(entry, "within"), is_image = object->kind == PARAMETER_IMAGE;
  const bool is_variable = json_object_get(entry, "variable");
  const bool is_memory = (is_buffer(object) || is_image) && !is_pointer && !is_variable;
  require_for(reader, entry, "points_into", is_buffer(object), "a buffer");
  require_for(reader, entry, "variable", is_buffer(object) && !is_pointer, "a buffer");
  require_for(reader, entry, "within", is_memory, "a buffer or an image");
  require_for(reader, entry, "access", is_memory, "a buffer or an image");
  require_for(reader, entry, "mapped", is_memory, "a buffer or an image");
  require_for(reader, entry, "unwritten", is_memory && !is_view,
              "a buffer or an image with bytes of its own");
  require_for(reader, entry, "shared", is_memory && !is_image, "a buffer");
  require_for(reader, entry, "address", object->kind == PARAMETER_BUFFER && !is_pointer,
              "a buffer, a variable or null");
  require_for(reader, entry, "offset", is_view || is_pointer,
              "an object with \"within\" or \"points_into\"");
  require_for(reader, entry, "row_pitch", is_image && is_view, "an image with \"within\"");
  require_for(reader, entry, "slice_pitch", is_image && is_view, "an image with \"within\"");
}

static enum access read_access(const struct json_reader *reader, const json_t *entry) {
  const char *word = json_string_member(reader, entry, "access");
  for (enum access access = ACCESS_READ; word && access <= ACCESS_READ_WRITE; access++)
    if (strcasecmp(word, json_access_names[access]) == 0)
      return access;
  if (word)
    arena_fail(reader->arena, "\"access\" must be \"read\", \"write\" or \"read_write\"");
  return ACCESS_READ_WRITE;
}

static void read_address(const struct json_reader *reader, const json_t *entry,
                         struct job_object *object) {
  const json_t *shared = json_object_get(entry, "shared");
  const char *address = json_string_member(reader, entry, "address");
  struct error error;
  if (shared && !json_is_boolean(shared))
    arena_fail(reader->arena, "\"shared\" must be true or false");
  if (address && !scalar_parse(SCALAR_U64, address, &object->address, &error))
    arena_fail(reader->arena, "\"address\": %s", error.message);
  object->is_shared = json_is_true(shared);
  if (object->is_shared &&
      (object->address < lowest_shared || object->address > highest_shared - object->size))
    arena_fail(reader->arena, "a shared buffer needs an \"address\" from 0x10000, and must end "
                              "below 0x800000000000");
}

static void read_unwritten(const struct json_reader *reader, const json_t *entry,
                           struct job_object *object) {
  const char *file = json_string_member(reader, entry, "unwritten");
  if (!file)
    return;
  const struct job_object marks = npy_read(reader->job, job_resolve_path(reader->job, file));
  if (marks.size != object->size || scalar_size(marks.element.scalar) != 1)
    arena_fail(reader->arena, "\"unwritten\" needs a u8 for each of the object's %zu bytes",
               object->size);
  for (size_t i = 0; i < marks.size; i++)
    if (marks.data[i] > BUFFER_BYTE_PADDING && marks.data[i] != BUFFER_BYTE_UNWRITTEN)
      arena_fail(reader->arena, "\"unwritten\" has %u at %zu, which is not 0, 1 or 255",
                 marks.data[i], i);
  object->unwritten = marks.data;
}

static void read_mapped(const struct json_reader *reader, const json_t *entry,
                        struct job_object *object) {
  const json_t *list = json_member(reader, entry, "mapped", JSON_ARRAY);
  if (!json_array_size(list))
    return;
  struct mapped_range *ranges =
      ARENA_ARRAY(reader->arena, struct mapped_range, json_array_size(list));
  for (size_t i = 0; i < json_array_size(list); i++) {
    json_t *range = json_array_get(list, i);
    json_allow_keys(reader, range, range_keys);
    ranges[i] = (struct mapped_range){json_number_member(reader, range, "offset", 0),
                                      json_number_member(reader, range, "size", 1),
                                      read_access(reader, range)};
  }
  object->mapped = ranges;
  object->mapped_count = json_array_size(list);
}

// With pitches, an image spans from its first pixel to its last.
static void read_pitches(const struct json_reader *reader, const json_t *entry,
                         struct job_object *object) {
  struct job_image *image = &object->image;
  image->row_pitch = json_number_member(reader, entry, "row_pitch", 1);
  image->slice_pitch = json_number_member(reader, entry, "slice_pitch", 1);
  if (!image->row_pitch && !image->slice_pitch)
    return;
  if (!image->row_pitch || !image->slice_pitch)
    arena_fail(reader->arena, "\"row_pitch\" and \"slice_pitch\" go together");
  // The second size counts rows or, in an array of 1D images, layers, whose pitch is the same.
  const size_t pitches[] = {element_size(object->element), image->row_pitch, image->slice_pitch};
  object->size = pitches[0];
  for (unsigned i = 0; i < image->extent_count; i++) {
    if (pitches[i] > JOB_MAX_OBJECT_BYTES / image->extent[i])
      arena_fail(reader->arena, "the pitches are too large");
    object->size += (image->extent[i] - 1) * pitches[i];
  }
}

static size_t read_entry(struct json_reader *reader, const char *name, json_t *entry) {
  struct job *job = reader->job;
  json_allow_keys(reader, entry, object_keys);
  const char *text = json_string_member(reader, entry, "arg");
  if (!text && !json_object_get(entry, "points_into"))
    arena_fail(reader->arena, "\"arg\" is missing");
  const size_t index =
      text ? job_read_argument(job, text, name)
           : job_push_object(job,
                             (struct job_object){PARAMETER_BUFFER, arena_string(job->arena, name),
                                                 .element = {SCALAR_NONE, 1}});
  struct job_object *object = &job->objects.items[index];
  check_keys_suit(reader, entry, object);
  object->access = read_access(reader, entry);
  object->variable = json_string_member(reader, entry, "variable");
  read_address(reader, entry, object);
  read_unwritten(reader, entry, object);
  read_mapped(reader, entry, object);
  read_pitches(reader, entry, object);
  return index;
}

static struct job_object *object_named(const struct json_reader *reader, const char *name) {
  const uint64_t number = bytes_map_get(&reader->names, name, strlen(name));
  if (!number)
    arena_fail(reader->arena, "\"objects\" has no \"%.64s\"", name);
  return &reader->job->objects.items[number - 1];
}

static void read_parent(const struct json_reader *reader, const json_t *objects, const char *name,
                        const json_t *entry) {
  struct job_object *object = object_named(reader, name);
  object->is_pointer = json_object_get(entry, "points_into");
  const char *parent_name =
      json_string_member(reader, entry, object->is_pointer ? "points_into" : "within");
  if (!parent_name)
    return;
  const struct job_object *parent = object_named(reader, parent_name);
  const json_t *parent_entry = json_object_get(objects, parent_name);
  if (!is_buffer(parent) || parent->variable || json_object_get(parent_entry, "points_into") ||
      (!object->is_pointer && json_object_get(parent_entry, "within")))
    arena_fail(reader->arena, "\"%.64s\" is not a buffer with bytes of its own", parent_name);
  if (object->text && strchr(object->text, '='))
    arena_fail(reader->arena, "its contents are those of \"%.64s\", so its ARG can give none",
               parent_name);
  object->parent = parent - reader->job->objects.items + 1;
  const bool may_stray = object->is_pointer && !object->size && parent->is_shared;
  object->origin = json_number_member(reader, entry, "offset", may_stray ? -BUFFER_MARGIN * 2 : 0);
  if (!may_stray && (object->origin > parent->size || object->size > parent->size - object->origin))
    arena_fail(reader->arena, "%zu bytes at offset %zu do not fit in \"%.64s\", which has %zu",
               object->size, object->origin, parent_name, parent->size);
  if (!object->is_pointer && object->kind == PARAMETER_BUFFER &&
      (object->is_shared != parent->is_shared ||
       (object->is_shared && object->address != parent->address + object->origin)))
    arena_fail(reader->arena, "its \"shared\" and \"address\" must follow from those of \"%.64s\"",
               parent_name);
  object->is_blank = parent->is_blank;
}

void json_read_objects(struct json_reader *reader, json_t *objects) {
  const char *name;
  json_t *entry;
  json_object_foreach(objects, name, entry) {
    reader->place = arena_format(reader->arena, "objects.%.64s", name);
    const bool has_keys = json_is_object(entry);
    if (has_keys ? reader->version < 2 : !json_is_string(entry))
      arena_fail(reader->arena, "expected an ARG in a string, such as \"u32:64=iota\"%s",
                 has_keys ? "; an object with keys needs \"version\": 2" : "");
    const size_t index = has_keys ? read_entry(reader, name, entry)
                                  : job_read_argument(reader->job, json_string_value(entry), name);
    *bytes_map_slot(reader->arena, &reader->names, name, strlen(name)) = index + 1;
  }
  json_object_foreach(objects, name, entry) { // the order of keys means nothing
    reader->place = arena_format(reader->arena, "objects.%.64s", name);
    read_parent(reader, objects, name, entry);
  }
  job_link_views(reader->job);
}
