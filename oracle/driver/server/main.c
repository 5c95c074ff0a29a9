// Reads requests until diff closes the socket.
#include "oracle/driver/server/server.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// It ends without exit handlers, which in a driver may wait for threads.
static void transfer(bool sends, void *bytes, size_t size) {
  for (char *next = bytes; size;) {
    const ssize_t count = sends ? write(STDIN_FILENO, next, size) : read(STDIN_FILENO, next, size);
    if (count < 0 && errno == EINTR)
      continue;
    if (count <= 0)
      _exit(EXIT_SUCCESS);
    next += count;
    size -= (size_t)count;
  }
}

void reply(enum driver_status status, const void *bytes, size_t size) {
  struct driver_reply head = {status, size};
  fflush(NULL); // what the kernel printed comes first
  transfer(true, &head, sizeof head);
  transfer(true, (void *)bytes, size);
}

void reply_failure(enum driver_status status, const char *call, cl_int code) {
  char message[DRIVER_TEXT_SIZE];
  snprintf(message, sizeof message, "%s gives error %d", call, code);
  reply(status, message, strlen(message));
}

static void serve(struct server *server, const struct driver_request *request, const char *bytes) {
  switch (request->command) {
  case DRIVER_BUILD: device_build(server, request, bytes); break;
  case DRIVER_ADD: objects_add(server, request, bytes); break;
  case DRIVER_LAUNCH: objects_launch(server, request, bytes); break;
  case DRIVER_READ: objects_read(server, request->index); break;
  case DRIVER_CLEAR: objects_clear(server); break;
  }
}

int main(void) {
  struct server server = {0};
  if (!device_open(&server))
    _exit(EXIT_FAILURE);
  for (;;) {
    struct driver_request request;
    transfer(false, &request, sizeof request);
    char *bytes = malloc(request.size + 1);
    if (!bytes)
      _exit(EXIT_FAILURE);
    transfer(false, bytes, request.size);
    bytes[request.size] = '\0';
    serve(&server, &request, bytes);
    free(bytes);
  }
}
