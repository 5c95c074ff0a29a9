// What the two kinds of launch file have in common.
#include "base/file.h"
#include "runner/job/readers.h"
#include "runtime/sources.h"

#include <string.h>
#include <strings.h>

// Parsed JSON can take eighty times the room of its text.
enum { SIM_FILE_LIMIT = 256 << 20, JSON_FILE_LIMIT = 32 << 20, SOURCE_FILE_LIMIT = 64 << 20 };

bool job_is_simulation(const char *path) {
  return path && strcasecmp(file_suffix(path), ".sim") == 0;
}

bool job_is_launch_file(const char *path) {
  return job_is_simulation(path) || strcasecmp(file_suffix(path), ".json") == 0;
}

const char *job_resolve_path(struct job *job, const char *path) {
  const char *slash = job->file && path[0] != '/' ? strrchr(job->file, '/') : NULL;
  return arena_format(job->arena, "%.*s%s", slash ? (int)(slash - job->file) + 1 : 0,
                      slash ? job->file : "", path);
}

struct launch_file {
  const char *path;
  struct text contents;
};

static void read_launch_file(struct job *job, void *context) {
  const struct launch_file *file = context;
  const size_t mark = text_byte_order_mark(text_string(&file->contents), file->contents.size);
  const char *text = text_string(&file->contents) + mark;
  const size_t size = file->contents.size - mark;
  job->file = arena_string(job->arena, file->path);
  if (strlen(text) != size)
    arena_fail(job->arena, "%s: it holds zero bytes; if it is UTF-16, save it as UTF-8", job->file);
  if (job_is_simulation(file->path))
    job_read_sim(job, text);
  else
    job_read_json(job, text, size);
}

struct job *job_read(const char *path, struct error *error) {
  struct launch_file file = {path};
  const size_t limit = job_is_simulation(path) ? SIM_FILE_LIMIT : JSON_FILE_LIMIT;
  struct job *job = file_read(path, limit, &file.contents, error)
                        ? job_make(read_launch_file, &file, error)
                        : NULL;
  text_free(&file.contents);
  return job;
}

bool job_load_sources(const struct job *job, struct sources *sources, struct error *error) {
  VECTOR_FOR_EACH (source, &job->sources) {
    struct text text = {0};
    const bool is_loaded = file_read(source->path, SOURCE_FILE_LIMIT, &text, error) &&
                           (sources_add(sources, source->name, text_string(&text), text.size) ||
                            error_out_of_memory(error));
    text_free(&text);
    if (!is_loaded)
      return false;
  }
  return true;
}
