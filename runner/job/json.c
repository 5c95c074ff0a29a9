// JSON launch files, as docs/launch-files.md describes them.
#include "runner/job/json.h"

#include "frontend/words.h"
#include "runner/job/readers.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define LARGEST_EXACT_NUMBER 0x1p53

static const char *const root_keys_1[] = {
    "version", "program", "build_options", "specializations", "objects", "launches", NULL};
static const char *const root_keys[] = {"version",         "program",        "build_options",
                                        "specializations", "objects",        "launches",
                                        "sources",         "sub_group_size", NULL};
static const char *const together_keys[] = {"together", NULL};
static const char *const launch_keys[] = {"kernel", "global", "local", "offset", "arguments", NULL};

static const char *list_keys(const struct json_reader *reader, const char *const *keys) {
  const char *list = "";
  for (; *keys; keys++)
    list = arena_format(reader->arena, "%s \"%s\"", list, *keys);
  return list;
}

static bool is_among(const char *key, const char *const *keys) {
  while (*keys && strcmp(*keys, key) != 0)
    keys++;
  return *keys;
}

void json_allow_keys(const struct json_reader *reader, json_t *object, const char *const *keys) {
  if (!json_is_object(object))
    arena_fail(reader->arena, "expected an object with the keys%s", list_keys(reader, keys));
  const char *key;
  const json_t *value;
  json_object_foreach(object, key, value) {
    if (!is_among(key, keys))
      arena_fail(reader->arena, "unknown key \"%.64s\"; the keys are%s", key,
                 list_keys(reader, keys));
  }
}

json_t *json_member(const struct json_reader *reader, const json_t *object, const char *key,
                    json_type type) {
  static const char *const type_names[] = {
      [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string"};
  json_t *value = json_object_get(object, key);
  if (value && json_typeof(value) != type)
    arena_fail(reader->arena, "\"%s\" must be %s", key, type_names[type]);
  return value;
}

const char *json_string_member(const struct json_reader *reader, const json_t *object,
                               const char *key) {
  const json_t *value = json_member(reader, object, key, JSON_STRING);
  return value ? arena_string(reader->arena, json_string_value(value)) : NULL;
}

static bool is_whole(const json_t *value, int64_t least) {
  const double number = json_number_value(value);
  return json_is_number(value) && number >= (double)least && number <= LARGEST_EXACT_NUMBER &&
         number == floor(number);
}

int64_t json_number_member(const struct json_reader *reader, const json_t *object, const char *key,
                           int64_t least) {
  const json_t *value = json_object_get(object, key);
  if (value && !is_whole(value, least))
    arena_fail(reader->arena, "\"%s\" must be a whole number from %" PRId64, key, least);
  return (int64_t)json_number_value(value);
}

// A number or an array of them. Returns how many there are.
static unsigned read_sizes(const struct json_reader *reader, const json_t *launch, const char *key,
                           int least, size_t sizes[3]) {
  const json_t *value = json_object_get(launch, key);
  const size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;
  if (value && (count < 1 || count > 3))
    arena_fail(reader->arena, "\"%s\" must have one, two or three sizes", key);
  for (size_t i = 0; i < count; i++) {
    const json_t *size = json_is_array(value) ? json_array_get(value, i) : value;
    if (!is_whole(size, least))
      arena_fail(reader->arena, "\"%s\" must hold whole numbers from %d", key, least);
    sizes[i] = (size_t)json_number_value(size);
  }
  return (unsigned)count;
}

static struct range read_range(const struct json_reader *reader, const json_t *launch) {
  struct range range = {.global = {1, 1, 1}};
  range.dimensions = read_sizes(reader, launch, "global", 1, range.global);
  if (!range.dimensions)
    arena_fail(reader->arena, "\"global\" is missing");
  const unsigned locals = read_sizes(reader, launch, "local", 1, range.local);
  if (locals > range.dimensions ||
      read_sizes(reader, launch, "offset", 0, range.offset) > range.dimensions)
    arena_fail(reader->arena, "\"local\" and \"offset\" may not have more sizes than \"global\"");
  for (unsigned i = locals; locals && i < 3; i++)
    range.local[i] = 1;
  return range;
}

static size_t read_argument(const struct json_reader *reader, const json_t *argument) {
  const char *text = json_string_value(argument);
  if (!text)
    arena_fail(reader->arena, "expected a string: an object's name, or an ARG such as \"i32=5\"");
  const size_t named = bytes_map_get(&reader->names, text, strlen(text));
  if (named)
    return named - 1;
  const bool looks_like_name =
      !strpbrk(text, ":=.") && strcasecmp(text, "null") != 0 && strcasecmp(text, "sampler") != 0;
  if (looks_like_name)
    arena_fail(reader->arena, "\"objects\" has no \"%.64s\"", text);
  return job_read_argument(reader->job, text, NULL);
}

static void read_launch(struct json_reader *reader, json_t *launch, bool with_previous) {
  const char *place = reader->place;
  json_allow_keys(reader, launch, launch_keys);
  const size_t index = job_push_launch(
      reader->job, (struct job_launch){
                       .kernel = json_string_member(reader, launch, "kernel"),
                       .range = read_range(reader, launch),
                       .with_previous = with_previous,
                       .place = arena_format(reader->arena, "%s: %s", reader->job->file, place),
                   });
  const json_t *arguments = json_member(reader, launch, "arguments", JSON_ARRAY);
  for (size_t i = 0; i < json_array_size(arguments); i++) {
    reader->place = arena_format(reader->arena, "%s.arguments[%zu]", place, i);
    const size_t object = read_argument(reader, json_array_get(arguments, i));
    VECTOR_PUSH(reader->arena, &reader->job->launches.items[index].arguments, object);
  }
}

static void read_step(struct json_reader *reader, json_t *step, size_t position) {
  reader->place = arena_format(reader->arena, "launches[%zu]", position);
  const json_t *together = json_member(reader, step, "together", JSON_ARRAY);
  if (!together) {
    read_launch(reader, step, false);
    return;
  }
  json_allow_keys(reader, step, together_keys);
  if (!json_array_size(together))
    arena_fail(reader->arena, "\"together\" is empty");
  for (size_t i = 0; i < json_array_size(together); i++) {
    reader->place = arena_format(reader->arena, "launches[%zu].together[%zu]", position, i);
    read_launch(reader, json_array_get(together, i), i > 0);
  }
}

static const char *constant_text(const struct json_reader *reader, const json_t *value) {
  if (json_is_integer(value))
    return arena_format(reader->arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
  if (json_is_real(value))
    return arena_format(reader->arena, "%.17g", json_real_value(value));
  if (json_is_boolean(value))
    return json_is_true(value) ? "true" : "false";
  if (!json_is_string(value))
    arena_fail(reader->arena, "expected a number, true or false");
  return arena_string(reader->arena, json_string_value(value));
}

static void read_specializations(struct json_reader *reader, json_t *constants) {
  const char *key;
  const json_t *value;
  json_object_foreach(constants, key, value) {
    reader->place = arena_format(reader->arena, "specializations.%.64s", key);
    struct specialization constant = {.value = constant_text(reader, value)};
    struct error error;
    if (!scalar_parse(SCALAR_U32, key, &constant.id, &error))
      arena_fail(reader->arena, "a key must be a constant's id: %s", error.message);
    VECTOR_PUSH(reader->arena, &reader->job->specializations, constant);
  }
}

static void read_version(struct json_reader *reader) {
  const double version = json_number_value(json_object_get(reader->root, "version"));
  if (version > JSON_FORMAT_VERSION)
    arena_fail(reader->arena, "its version is newer than this Lockstep, which reads %d",
               JSON_FORMAT_VERSION);
  json_allow_keys(reader, reader->root, version == 1 ? root_keys_1 : root_keys);
  if (version != 1 && version != 2)
    arena_fail(reader->arena, "a launch file needs \"version\": 1 or 2");
  reader->version = (unsigned)version;
}

static void read_sources(struct json_reader *reader, json_t *sources) {
  const char *name;
  const json_t *value;
  json_object_foreach(sources, name, value) {
    const char *path = json_string_member(reader, sources, name);
    VECTOR_PUSH(reader->arena, &reader->job->sources,
                (struct job_source){arena_string(reader->arena, name),
                                    job_resolve_path(reader->job, path)});
  }
}

// Puts each relative folder of an -I in front again, as it is seen from the launch file.
static const char *resolve_includes(struct job *job, const char *options) {
  struct words words = {0};
  words_split(job->arena, &words, options);
  struct text resolved = {0};
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    const char *folder = strncmp(word, "-I", 2) != 0 ? NULL : word[2] ? word + 2 : words.items[++i];
    if (!folder || *folder == '/')
      continue;
    text_append_string(&resolved, "-I ");
    job_quote_word(&resolved, job_resolve_path(job, folder));
    text_append_string(&resolved, " ");
  }
  char *all = resolved.failed
                  ? NULL
                  : arena_try_format(job->arena, "%s%s", text_string(&resolved), options);
  text_free(&resolved);
  return arena_require(job->arena, all);
}

static void read_root(void *context) {
  struct json_reader *reader = context;
  struct job *job = reader->job;
  read_version(reader);
  const char *program = json_string_member(reader, reader->root, "program");
  const json_t *steps = json_member(reader, reader->root, "launches", JSON_ARRAY);
  json_t *constants = json_member(reader, reader->root, "specializations", JSON_OBJECT);
  if (!program || !json_array_size(steps))
    arena_fail(job->arena, "\"%s\" is missing or empty", program ? "launches" : "program");
  job->program = job_resolve_path(job, program);
  job->build_options = json_string_member(reader, reader->root, "build_options");
  if (job->build_options && reader->version >= 2)
    job->build_options = resolve_includes(job, job->build_options);
  const int64_t sub_group_size = json_number_member(reader, reader->root, "sub_group_size", 1);
  if (sub_group_size > LAUNCH_MAX_SUB_GROUP_SIZE)
    arena_fail(job->arena, "\"sub_group_size\" is at most %d", LAUNCH_MAX_SUB_GROUP_SIZE);
  job->sub_group_size = (unsigned)sub_group_size;
  read_sources(reader, json_member(reader, reader->root, "sources", JSON_OBJECT));
  json_read_objects(reader, json_member(reader, reader->root, "objects", JSON_OBJECT));
  read_specializations(reader, constants);
  for (size_t i = 0; i < json_array_size(steps); i++)
    read_step(reader, json_array_get(steps, i), i);
}

void job_read_json(struct job *job, const char *text, size_t size) {
  json_error_t syntax;
  struct json_reader reader = {job, job->arena,
                               json_loadb(text, size, JSON_REJECT_DUPLICATES, &syntax)};
  if (!reader.root)
    arena_fail(job->arena, "%s:%d:%d: %s", job->file, syntax.line, syntax.column, syntax.text);
  struct error error;
  const bool complete = arena_guard(job->arena, read_root, &reader, &error);
  json_decref(reader.root);
  if (!complete && reader.place)
    error_prefix(&error, "%s", reader.place);
  if (!complete)
    arena_fail(job->arena, "%s: %s", job->file, error.message);
}
