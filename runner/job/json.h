// What the readers and the writer of JSON launch files share. The functions run under arena_guard
// on the job's arena, and fail through it.
#pragma once

#include "base/map.h"
#include "runner/job/job.h"

#include <jansson.h>

// Version 2 adds "sources", "sub_group_size", objects with keys, and -I relative to the file.
enum { JSON_FORMAT_VERSION = 2 };

struct json_reader {
  struct job *job;
  struct arena *arena;
  json_t *root;
  unsigned version;
  const char *place;      // the path to what is being read: "launches[1]"
  struct bytes_map names; // of objects, to their indexes plus one
};

extern const char *const json_access_names[ACCESS_READ_WRITE + 1];

// `keys` ends with NULL.
void json_allow_keys(const struct json_reader *reader, json_t *object, const char *const *keys);

// These two give NULL if the key is absent.
json_t *json_member(const struct json_reader *reader, const json_t *object, const char *key,
                    json_type type);
const char *json_string_member(const struct json_reader *reader, const json_t *object,
                               const char *key);

// A whole number from `least`, or 0 if the key is absent.
int64_t json_number_member(const struct json_reader *reader, const json_t *object, const char *key,
                           int64_t least);

void json_read_objects(struct json_reader *reader, json_t *objects); // accepts NULL
