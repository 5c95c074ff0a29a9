// A job: launches of one program's kernels, and the values, buffers, pipes and images that they
// share. It is plain data, so it can be copied, compared and sent to another process. Running it
// changes the objects' contents in place. A job owns everything that it points to.
#pragma once

#include "base/vector.h"
#include "runner/specialize.h"
#include "runtime/scheduler/device.h"

enum { JOB_MAX_OBJECTS = 1 << 20, JOB_MAX_LAUNCHES = 1 << 16 };
#define JOB_MAX_OBJECT_BYTES ((size_t)1 << 36)

struct job_image {
  uint32_t order, type; // the CL_ constants of cl_image_format
  size_t extent[3];     // width, then height, depth and layers where the shape has them
  unsigned extent_count;
  size_t row_pitch, slice_pitch; // zeros if there are no gaps
};

struct job_object {
  enum parameter_kind kind;
  const char *name;            // its own, else that of the first parameter that it is bound to
  const char *text;            // the ARG that made it; set it to NULL after changing `data`
  struct element_type element; // SCALAR_NONE for a struct

  uint8_t *data; // the value, buffer or pixels, or the packets in the pipe, oldest first
  size_t size;   // of those in bytes, or of local memory

  size_t capacity; // of a pipe, in packets; `data` has room for as many
  struct job_image image;
  uint32_t sampler;
  enum access access; // of a buffer
  bool is_null;       // a null pointer
  bool is_undefined;  // a buffer that counts as never written
  bool is_blank;      // no contents were given, so it is probably an output

  uint8_t *unwritten; // an enum buffer_byte for each byte of a buffer or an image, or NULL
  const struct mapped_range *mapped; // what counts as mapped by a host
  size_t mapped_count;

  // A view is a buffer or an image whose `data` lies `origin` bytes into that of a buffer. A view
  // that `is_pointer` has the bounds of its parent, and has no `data` if it points outside.
  size_t parent; // an index plus one, or 0
  size_t origin;
  bool is_pointer;

  // Kernels see a shared buffer at its `address`, and reach it without its being an argument. So a
  // pointer to it is just that number, in any buffer or value. For any other buffer, see struct
  // buffer. For a variable it is where pointers take it to be, and for `is_null` the pointer
  // itself.
  uint64_t address;
  bool is_shared;
  const char *variable; // the program-scope variable whose contents this buffer gives, or NULL

  const size_t *shape; // of the .npy file that it came from, or NULL
  unsigned rank;
  bool dump, hex; // as a .sim file asks
};

struct job_launch {
  const char *kernel;       // NULL stands for the program's only kernel, until job_bind
  size_t kernel_index;      // set by job_bind
  struct range range;       // a local size of zeros leaves the choice to the runtime
  VECTOR(size_t) arguments; // indexes of objects
  bool with_previous;       // it runs at the same time as the launch before it
  const char *place;        // for messages: where it was written, or NULL
};

// Where to find the text of a file that a program's line information names.
struct job_source {
  const char *name, *path;
};

struct job {
  struct arena *arena;
  const char *file;          // the launch file, or NULL
  const char *program;       // the file that holds the kernels, or NULL
  const char *build_options; // or NULL
  unsigned sub_group_size;   // or 0, if the job does not depend on it
  VECTOR(struct job_source) sources;
  VECTOR(struct job_object) objects;
  VECTOR(struct job_launch) launches;
  VECTOR(struct specialization) specializations;
  struct sim_source *sim; // the arguments of a .sim file, which wait for job_bind
  struct text warnings;   // lines from job_bind
};

struct job *job_create(const char *program, struct error *error);
struct job *job_copy(const struct job *job, struct error *error);
void job_destroy(struct job *job); // accepts NULL

// A .json or .sim file.
bool job_is_launch_file(const char *path);
bool job_is_simulation(const char *path); // a .sim file; accepts NULL
struct job *job_read(const char *path, struct error *error);

// Pointers to launches and objects last until the next one is added.
struct job_launch *job_add_launch(struct job *job, const char *kernel, struct range range,
                                  struct error *error);

// Adds an object, and makes it the next argument of the last launch. An ARG is as on the command
// line. `object` is copied, and given `size` zero bytes if its `data` is NULL.
struct job_object *job_parse_argument(struct job *job, const char *text, struct error *error);
struct job_object *job_add_argument(struct job *job, const struct job_object *object,
                                    struct error *error);

// The same for an object that is no argument, such as a shared buffer.
struct job_object *job_add_object(struct job *job, const struct job_object *object,
                                  struct error *error);

// Gives the text of the job's sources to a collection.
bool job_load_sources(const struct job *job, struct sources *sources, struct error *error);

// Finds each launch's kernel, and checks its arguments. May be repeated with another program's
// signatures.
bool job_bind(struct job *job, const struct signature *signatures, size_t count,
              struct error *error);

// By name, or by position from 0: among the arguments of a lone launch, else among the objects.
struct job_object *job_find_object(struct job *job, const char *key, struct error *error);
size_t job_object_position(const struct job *job, const struct job_object *object);

// Runs a bound job up to the first launch that does not finish. `kernels` has one entry for each
// launch. Every launch takes all but its range and arguments from `model`.
enum launch_outcome job_run(struct job *job, struct device *device, struct kernel *const *kernels,
                            const struct launch *model, struct error *error);

// Whether an ARG on the command line can say all there is to say of the object.
bool job_object_is_plain(const struct job_object *object);

// What one element of an object is. A struct counts as bytes.
struct element_type job_object_element(const struct job_object *object);

// The numbers in an object, without the padding of three-element vectors.
enum scalar_type job_object_scalar(const struct job_object *object);
size_t job_object_scalar_count(const struct job_object *object);
uint8_t *job_object_scalar_at(const struct job_object *object, size_t index);

// Appends those numbers, in decimal and separated by spaces.
void job_format_values(struct text *text, const struct job_object *object);

// Appends the buffers that a .sim file marks with `dump`, in the form that Oclgrind gives them.
void job_format_dumps(struct text *text, const struct job *job);

// Appends the object's ARG, without the contents of a buffer, an image or a pipe.
void job_format_head(struct text *text, const struct job_object *object);

// Appends an ARG that the parameter would take.
void job_format_example(struct text *text, const struct parameter *parameter);

// Appends one word of a command, in quotes if a shell needs them.
void job_format_word(struct text *text, const char *word);

// The same with quotes alone, for text that Lockstep splits into words itself.
void job_quote_word(struct text *text, const char *word);

// Appends what follows the program's file in a command that makes this job again, quoted for a
// shell: "--kernel k --global 8 u32:4=1,2,3,4". Call it on a job that has not run. For a job from
// a launch file, whose name says it all, it appends nothing.
void job_format_command(struct text *text, const struct job *job);
