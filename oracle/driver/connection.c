#include "oracle/driver/connection.h"

#include "base/file.h"
#include "base/process.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  TICK_MILLISECONDS = 100,
  START_SECONDS = 60,
  ICD_LIMIT = 1 << 16,
  PIECE_SIZE = 1 << 16,
  CANNOT_START = 127,
};

// An .icd file has the name of a library on its one line.
static const char *read_library_name(const char *icd, struct text *contents, struct error *error) {
  if (!file_read(icd, ICD_LIMIT, contents, error))
    return NULL;
  const char *name = text_string(contents);
  name += text_byte_order_mark(name, contents->size);
  name += strspn(name, " \t\r\n");
  const bool is_text = strlen(text_string(contents)) == contents->size;
  if (!*name || !is_text) {
    error_set(error, "%s: an .icd file holds the name of a driver's library, and this does not",
              icd);
    return NULL;
  }
  char *end = strchrnul(name, '\n');
  while (isspace((unsigned char)end[-1]))
    end--;
  *end = '\0';
  return name;
}

// The first variable is for Debian's loader, and the second for Khronos's.
static _Noreturn void become_server(const struct connection *connection, const char *server,
                                    const char *library, int socket) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setenv("OCL_ICD_VENDORS", library, true);
  setenv("OCL_ICD_FILENAMES", library, true);
  dup2(socket, STDIN_FILENO);
  dup2(connection->printed, STDOUT_FILENO);
  dup2(connection->said, STDERR_FILENO);
  execl(server, server, (char *)NULL);
  _exit(CANNOT_START);
}

static void close_files(const struct connection *connection) {
  close(connection->socket);
  close(connection->printed);
  close(connection->said);
}

static bool start(struct connection *connection, const char *server, const char *library,
                  struct error *error) {
  int ends[2];
  if (access(server, X_OK) != 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return error_set(error, "cannot run %s: %s", server, strerror(errno));
  connection->socket = ends[0];
  connection->printed = process_memory_file("", 0, error);
  connection->said = process_memory_file("", 0, error);
  const pid_t child = connection->printed < 0 || connection->said < 0 ? -1 : fork();
  if (child == 0)
    become_server(connection, server, library, ends[1]);
  const int cause = errno;
  close(ends[1]);
  if (child < 0) {
    close_files(connection);
    return error_set(error, "cannot run %s: %s", server, strerror(cause));
  }
  connection->process = child;
  return true;
}

// Returns how the process ended, which is by SIGKILL if it had not.
static int end_process(struct connection *connection) {
  int status = 0;
  process_end_descendants(connection->process);
  kill(connection->process, SIGKILL);
  while (waitpid(connection->process, &status, 0) < 0 && errno == EINTR) {
  }
  connection->process = 0;
  return status;
}

void connection_close(struct connection *connection) {
  if (!connection->process)
    return;
  end_process(connection);
  close_files(connection);
}

// Empties the file, which the process shares along with its position.
static void take_file(int file, struct text *text) {
  char piece[PIECE_SIZE];
  off_t position = 0;
  for (ssize_t count; text && (count = pread(file, piece, sizeof piece, position)) > 0;) {
    text_append(text, piece, (size_t)count);
    position += count;
  }
  if (ftruncate(file, 0) == 0)
    lseek(file, 0, SEEK_SET);
}

void connection_take_printed(struct connection *connection, struct text *text) {
  take_file(connection->printed, text);
}

struct exchange {
  struct connection *connection;
  double seconds_left;
  enum driver_status status; // other than done once the socket has failed
};

static void transfer(struct exchange *exchange, short event, void *bytes, size_t size) {
  const struct connection *connection = exchange->connection;
  struct pollfd end = {.fd = connection->socket, .events = event};
  for (char *next = bytes; size && exchange->status == DRIVER_DONE;) {
    if (connection->heartbeat)
      atomic_fetch_add(connection->heartbeat, 1);
    if (poll(&end, 1, TICK_MILLISECONDS) <= 0) {
      exchange->seconds_left -= TICK_MILLISECONDS / 1000.0;
      exchange->status = exchange->seconds_left < 0 ? DRIVER_HUNG : DRIVER_DONE;
      continue;
    }
    const ssize_t count = event == POLLOUT ? send(end.fd, next, size, MSG_NOSIGNAL | MSG_DONTWAIT)
                                           : recv(end.fd, next, size, MSG_DONTWAIT);
    if (count > 0) {
      next += count;
      size -= (size_t)count;
    } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
      exchange->status = DRIVER_CRASHED;
    }
  }
}

static void explain_ending(struct connection *connection, enum driver_status status,
                           struct error *error) {
  const int ending = end_process(connection);
  struct process_result result = {PROCESS_EXITED, WEXITSTATUS(ending)};
  if (WIFSIGNALED(ending))
    result = (struct process_result){PROCESS_SIGNALLED, WTERMSIG(ending)};
  if (status == DRIVER_HUNG)
    result.ending = PROCESS_TIMED_OUT;
  struct text message = {0};
  process_describe(&result, &message);
  text_append_string(&message, "\n");
  take_file(connection->said, &message);
  while (message.size && message.data[message.size - 1] == '\n')
    message.data[--message.size] = '\0';
  error_set(error, "%s", text_string(&message));
  text_free(&message);
  close_files(connection);
}

static enum driver_status receive(struct exchange *exchange, struct text *answer,
                                  struct error *error) {
  struct driver_reply reply = {0};
  struct text message = {0};
  transfer(exchange, POLLIN, &reply, sizeof reply);
  struct text *text = reply.status == DRIVER_DONE && answer ? answer : &message;
  char *room = text_reserve(text, reply.size);
  if (room) {
    transfer(exchange, POLLIN, room, reply.size);
    room[reply.size] = '\0';
    text->size += reply.size;
  }
  if (exchange->status != DRIVER_DONE) {
    reply.status = exchange->status;
    explain_ending(exchange->connection, reply.status, error);
  } else if (!room) {
    reply.status = DRIVER_UNABLE;
    error_out_of_memory(error);
    connection_close(exchange->connection);
  } else if (reply.status != DRIVER_DONE) {
    error_set(error, "says: %s", text_string(&message));
  }
  if (reply.status == DRIVER_CRASHED)
    connection_close(exchange->connection);
  text_free(&message);
  return reply.status;
}

enum driver_status connection_ask(struct connection *connection, struct driver_request request,
                                  const void *bytes, struct text *answer, struct error *error) {
  struct exchange exchange = {connection, connection->timeout_seconds};
  take_file(connection->said, NULL);
  transfer(&exchange, POLLOUT, &request, sizeof request);
  transfer(&exchange, POLLOUT, (void *)bytes, request.size);
  return receive(&exchange, answer, error);
}

static bool receive_description(struct connection *connection, const char *library,
                                struct error *error) {
  struct text answer = {0};
  struct error cause;
  const bool has_answered =
      receive(&(struct exchange){connection, START_SECONDS}, &answer, &cause) == DRIVER_DONE;
  if (has_answered)
    memcpy(&connection->description, answer.data, sizeof connection->description);
  else
    connection_close(connection);
  text_free(&answer);
  return has_answered || error_set(error, "%s: %s offers no OpenCL device; the loader %s",
                                   connection->icd, library, cause.message);
}

bool connection_open(struct connection *connection, struct error *error) {
  struct text contents = {0}, server = {0};
  const char *library = read_library_name(connection->icd, &contents, error);
  const bool is_open = library && file_own_path("lib/lockstep-driver-server", &server, error) &&
                       start(connection, server.data, library, error) &&
                       receive_description(connection, library, error);
  text_free(&contents);
  text_free(&server);
  return is_open;
}

bool driver_describe(const char *icd, struct driver_description *description, struct error *error) {
  struct connection connection = {icd};
  const bool is_open = connection_open(&connection, error);
  *description = connection.description;
  connection_close(&connection);
  return is_open;
}
