#include "tests/fuzz/support/fuzzer.h"

enum { MEMORY_LIMIT = 1 << 20 };

struct reading {
  const uint8_t *data;
  size_t size;
  void (*read)(struct job *job, char *input, size_t size);
};

static void run_reader(struct job *job, void *context) {
  const struct reading *reading = context;
  reading->read(job, arena_copy(job->arena, reading->data, reading->size), reading->size);
}

static void use(struct job *job) {
  const struct element_type word = {SCALAR_U32, 1}, vector = {SCALAR_F32, 3};
  struct parameter parameters[] = {
      {PARAMETER_BUFFER, "in", "uint*", "", SPACE_GLOBAL, .element = word, .size = 4},
      {PARAMETER_BUFFER, "out", "float3*", "", SPACE_GLOBAL, .element = vector, .size = 16},
      {PARAMETER_VALUE, "n", "uint", "", .element = word, .size = 4},
      {PARAMETER_LOCAL, "scratch", "uint*", "", SPACE_LOCAL, .element = word, .size = 4},
      {PARAMETER_PIPE, "pipe", "uint", "", .access = ACCESS_READ, .element = word, .size = 4},
  };
  const struct signature signatures[] = {
      {"one", parameters, 1, 64, .vector_type_hint = ""},
      {"k", parameters, 4, 64, .vector_type_hint = ""},
      {"all", parameters, COUNT_OF(parameters), 32, .vector_type_hint = ""},
  };
  struct error error;
  struct text text = {0};
  if (job_bind(job, signatures, COUNT_OF(signatures), &error)) {
    job_format_command(&text, job);
    job_format_dumps(&text, job);
  }
  VECTOR_FOR_EACH (object, &job->objects)
    if (object->data && object->size <= MEMORY_LIMIT / 256)
      job_format_values(&text, object);
  text_free(&text);
  job_destroy(job_copy(job, &error));
}

void fuzz_job(const uint8_t *data, size_t size,
              void (*read)(struct job *job, char *input, size_t size)) {
  struct error error;
  struct job *job = job_create("program.cl", &error);
  arena_set_limit(job->arena, MEMORY_LIMIT);
  if (job_guard(job, run_reader, &(struct reading){data, size, read}, &error))
    use(job);
  job_destroy(job);
}
