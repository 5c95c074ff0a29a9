// A struct lockstep_pipe is the runtime's pipe under a public name.
#include "runtime/library/pipe.h"

#include "host/library/library.h"

struct lockstep_pipe *lockstep_pipe_create(size_t packet_size, size_t capacity,
                                           struct lockstep_error *error) {
  struct error cause;
  struct pipe *pipe = pipe_create(packet_size, capacity, &cause);
  return pipe ? (struct lockstep_pipe *)pipe : library_fail(error, &cause);
}

void lockstep_pipe_free(struct lockstep_pipe *pipe) {
  pipe_destroy((struct pipe *)pipe);
}

size_t lockstep_pipe_write(struct lockstep_pipe *pipe, const void *packets, size_t count) {
  return pipe_fill((struct pipe *)pipe, packets, count);
}

size_t lockstep_pipe_read(struct lockstep_pipe *pipe, void *packets, size_t count) {
  return pipe_drain((struct pipe *)pipe, packets, count);
}
