// Finds a job's objects, and the numbers in them.
#include "runner/job/job.h"

#include <stdlib.h>
#include <string.h>

static const struct job_launch *lone_launch(const struct job *job) {
  return job->launches.count == 1 ? job->launches.items : NULL;
}

static struct job_object *find_by_position(struct job *job, size_t position, struct error *error) {
  const struct job_launch *lone = lone_launch(job);
  const size_t count = lone ? lone->arguments.count : job->objects.count;
  if (position < count)
    return &job->objects.items[lone ? lone->arguments.items[position] : position];
  error_set(error, "there is no argument %zu: there are %zu, counted from 0", position, count);
  return NULL;
}

static struct job_object *find_by_name(struct job *job, const char *name, struct error *error) {
  VECTOR_FOR_EACH (object, &job->objects)
    if (object->name && strcmp(object->name, name) == 0)
      return object;
  struct text names = {0};
  VECTOR_FOR_EACH (object, &job->objects)
    if (object->name)
      text_format(&names, "%s%s", names.size ? ", " : "; the names are ", object->name);
  error_set(error, "no argument is named '%s'%s", name,
            names.size ? names.data : "; give a position from 0");
  text_free(&names);
  return NULL;
}

struct job_object *job_find_object(struct job *job, const char *key, struct error *error) {
  const bool is_number = *key && strspn(key, "0123456789") == strlen(key);
  return is_number ? find_by_position(job, strtoull(key, NULL, 10), error)
                   : find_by_name(job, key, error);
}

size_t job_object_position(const struct job *job, const struct job_object *object) {
  const struct job_launch *lone = lone_launch(job);
  const size_t index = (size_t)(object - job->objects.items);
  for (size_t i = 0; lone && i < lone->arguments.count; i++)
    if (lone->arguments.items[i] == index)
      return i;
  return index;
}

bool job_object_is_plain(const struct job_object *object) {
  return !object->parent && !object->address && !object->variable && !object->unwritten &&
         !object->mapped_count;
}

struct element_type job_object_element(const struct job_object *object) {
  return (struct element_type){job_object_scalar(object), object->element.count};
}

enum scalar_type job_object_scalar(const struct job_object *object) {
  return object->element.scalar ? object->element.scalar : SCALAR_U8;
}

size_t job_object_scalar_count(const struct job_object *object) {
  const size_t stored = object->data ? object->size / scalar_size(object->element.scalar) : 0;
  return object->element.count == 3 ? stored - stored / 4 : stored;
}

uint8_t *job_object_scalar_at(const struct job_object *object, size_t index) {
  const size_t padding = object->element.count == 3 ? index / 3 : 0;
  return object->data + (index + padding) * scalar_size(object->element.scalar);
}

void job_format_values(struct text *text, const struct job_object *object) {
  for (size_t i = 0, count = job_object_scalar_count(object); i < count; i++) {
    if (i)
      text_append(text, " ", 1);
    scalar_format(text, job_object_scalar(object), job_object_scalar_at(object, i));
  }
}
