// The options of a run: settings by name, a trace, and cancelling.
#include "host/library/library.h"

#include <string.h>

struct lockstep_options *lockstep_options_create(struct lockstep_error *error) {
  struct lockstep_options *options = ARENA_CREATE_OWNER(struct lockstep_options);
  if (options)
    return options;
  struct error cause;
  error_out_of_memory(&cause);
  return library_fail(error, &cause);
}

void lockstep_options_free(struct lockstep_options *options) {
  if (options)
    arena_destroy(options->arena);
}

// A value that is refused changes nothing.
static bool set(struct lockstep_options *options, const char *name, const char *value,
                struct error *error) {
  if (!options || !name)
    return error_set(error, "the options or the name of the setting is NULL");
  const struct setting *setting = setting_find(name);
  if (!setting)
    return error_set(error, "there is no setting '%s'", name);
  if (!(setting->users & FOR_LIBRARY))
    return error_set(error, "'%s' is a setting of the command line, and not of the library", name);
  struct run_options changed = options->run;
  if (!setting_apply(options->arena, setting, name, value, &changed, error))
    return false;
  options->run = changed;
  return true;
}

bool lockstep_options_set(struct lockstep_options *options, const char *name, const char *value,
                          struct lockstep_error *error) {
  struct error cause;
  if (set(options, name, value, &cause))
    return true;
  library_fail(error, &cause);
  return false;
}

void lockstep_options_trace(struct lockstep_options *options, const size_t global_id[3]) {
  options->traces = global_id != NULL;
  if (global_id)
    memcpy(options->traced_id, global_id, sizeof options->traced_id);
}

void lockstep_cancel(struct lockstep_options *options) {
  atomic_store(&options->cancelled, true);
}
