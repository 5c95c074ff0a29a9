// An OpenCL driver in a child process, so that its crash or hang is only an answer.
#pragma once

#include "base/text.h"
#include "oracle/driver/protocol.h"

#include <stdatomic.h>
#include <sys/types.h>

// Set the first three members. It may be opened again after it has been closed.
struct connection {
  const char *icd;
  double timeout_seconds; // for one request
  atomic_uint *heartbeat; // optional: it beats while the driver works

  struct driver_description description;
  pid_t process; // 0 while it is closed
  int socket;
  int printed, said; // files in memory: the process's standard output and standard error
};

bool connection_open(struct connection *connection, struct error *error);
void connection_close(struct connection *connection);

// Appends the reply's bytes to `answer`. Unless it is done, `error` says why, in words that follow
// the driver's name. A crash or a hang closes the connection.
enum driver_status connection_ask(struct connection *connection, struct driver_request request,
                                  const void *bytes, struct text *answer, struct error *error);

// Appends what has been printed since the last call.
void connection_take_printed(struct connection *connection, struct text *text);

// Opens the driver only to ask what it is.
bool driver_describe(const char *icd, struct driver_description *description, struct error *error);
