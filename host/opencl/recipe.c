#include "host/opencl/recipe.h"

#include "base/file.h"
#include "frontend/includes.h"
#include "runner/job/readers.h"

#include <string.h>

#define OPTIONS_ENTRY "<options>"
#define HEADER_ENTRY "<include>/"
#define HEADER_FOLDER "include"

struct recipe_entry {
  const char *name, *text; // NULL past the last
};

static struct recipe_entry entry_at(const struct binary *binary, const char *start) {
  if (!binary->files.size || start >= binary->files.data + binary->files.size)
    return (struct recipe_entry){0};
  return (struct recipe_entry){start, start + strlen(start) + 1};
}

static struct recipe_entry first_entry(const struct binary *binary) {
  return entry_at(binary, binary->files.data);
}

static struct recipe_entry next_entry(const struct binary *binary, struct recipe_entry entry) {
  return entry_at(binary, entry.text + strlen(entry.text) + 1);
}

static void add_header(void *entries, const char *name, const char *text) {
  text_format(entries, HEADER_ENTRY "%s%c%s%c", name, 0, text, 0);
}

void recipe_record(struct binary *binary, const char *build_options) {
  const char *source = first_entry(binary).text;
  struct text headers = {0};
  if (source && includes_gather(source, build_options, add_header, &headers) && !headers.failed) {
    text_append(&binary->files, text_string(&headers), headers.size);
    binary_add_file(binary, OPTIONS_ENTRY, build_options);
  }
  text_free(&headers);
}

struct saving {
  const struct binary *binary;
  const char *folder;
};

// A binary may come from anywhere, so its names are not trusted to stay inside the folder.
static void save_file(struct job *job, const char *folder, const char *name, const void *bytes,
                      size_t size) {
  if (strstr(name, "../"))
    arena_fail(job->arena, "the program's binary names a file outside its folder: %s", name);
  const char *path = arena_format(job->arena, "%s/%s", folder, name);
  const char *parent = arena_copy(job->arena, path, strrchr(path, '/') - path);
  struct error error;
  if (!file_make_folders(parent, 0777, &error) || !file_write(path, bytes, size, &error))
    arena_fail(job->arena, "%s", error.message);
}

static void save_source(struct job *job, const struct saving *saving, const char *options) {
  const struct binary *binary = saving->binary;
  const struct recipe_entry source = first_entry(binary);
  job->program = arena_string(job->arena, source.name);
  job->build_options = arena_string(job->arena, options);
  save_file(job, saving->folder, source.name, source.text, strlen(source.text));
  for (struct recipe_entry entry = source; entry.name; entry = next_entry(binary, entry)) {
    const char *name = entry.name;
    if (!text_skip(&name, HEADER_ENTRY))
      continue;
    save_file(job, saving->folder, arena_format(job->arena, HEADER_FOLDER "/%s", name), entry.text,
              strlen(entry.text));
    job->build_options = arena_format(job->arena, "-I " HEADER_FOLDER " %s", options);
  }
}

static void save_spirv(struct job *job, const struct saving *saving) {
  const struct binary *binary = saving->binary;
  job->program = "program.spv";
  save_file(job, saving->folder, job->program, binary->code.data, binary->code.size);
  for (struct recipe_entry entry = first_entry(binary); entry.name;
       entry = next_entry(binary, entry)) {
    const char *name = arena_string(job->arena, entry.name);
    save_file(job, saving->folder, name, entry.text, strlen(entry.text));
    VECTOR_PUSH(job->arena, &job->sources, (struct job_source){name, name});
  }
}

static void save(struct job *job, void *context) {
  const struct saving *saving = context;
  struct recipe_entry entry = first_entry(saving->binary);
  while (entry.name && strcmp(entry.name, OPTIONS_ENTRY) != 0)
    entry = next_entry(saving->binary, entry);
  if (entry.name)
    save_source(job, saving, entry.text);
  else
    save_spirv(job, saving);
}

bool recipe_save(const struct binary *binary, const char *folder, struct job *job,
                 struct error *error) {
  return job_guard(job, save, &(struct saving){binary, folder}, error);
}
