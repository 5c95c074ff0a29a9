// The protocol's framing: a Content-Length header, an empty line, and that many bytes of JSON.
#include "debugger/dap/adapter.h"

#include "base/file.h"
#include "report/findings.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGE_LIMIT = 1 << 24, HEADER_LIMIT = 1 << 12, READ_SIZE = 1 << 16 };

static json_t *close_for(struct adapter *adapter, const char *cause) {
  adapter->is_closed = true;
  error_set(&adapter->failure, "--dap: %s", cause);
  return NULL;
}

static json_t *take_message(struct adapter *adapter) {
  static const char LENGTH[] = "Content-Length:";
  struct text *input = &adapter->input;
  const char *start = text_string(input), *crlf = strstr(start, "\r\n\r\n"),
             *lf = strstr(start, "\n\n");
  const char *body = crlf && (!lf || crlf < lf) ? crlf + 4 : lf ? lf + 2 : NULL;
  if (!body)
    return input->size > HEADER_LIMIT ? close_for(adapter, "a message's header has no end") : NULL;
  const char *field = strcasestr(start, LENGTH);
  const unsigned long long length =
      field && field < body ? strtoull(field + strlen(LENGTH), NULL, 10) : 0;
  if (length == 0 || length > MESSAGE_LIMIT)
    return close_for(adapter, "a message needs a Content-Length from 1 to 16777216");
  const size_t end = (size_t)(body - start) + length;
  if (input->size < end)
    return NULL;
  json_error_t problem;
  json_t *message = json_loadb(body, length, 0, &problem);
  input->size -= end;
  memmove(input->data, input->data + end, input->size + 1);
  if (message)
    return message;
  adapter->is_closed = true;
  error_set(&adapter->failure, "--dap: a message is not JSON: %s", problem.text);
  return NULL;
}

json_t *adapter_receive(struct adapter *adapter, bool waits) {
  while (!adapter->is_closed) {
    json_t *message = take_message(adapter);
    if (message || adapter->is_closed)
      return message;
    if (!waits && poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) <= 0)
      return NULL;
    char bytes[READ_SIZE];
    const ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count > 0)
      text_append(&adapter->input, bytes, (size_t)count);
    if (adapter->input.failed)
      return close_for(adapter, "out of memory");
    if (count < 0 && errno != EINTR)
      return close_for(adapter, strerror(errno));
    adapter->is_closed = count == 0;
  }
  return NULL;
}

static void send_message(struct adapter *adapter, json_t *message) {
  json_object_set_new(message, "seq", json_integer(++adapter->sequence));
  char *json = json_dumps(message, JSON_COMPACT);
  struct text framed = {0};
  if (json)
    text_format(&framed, "Content-Length: %zu\r\n\r\n%s", strlen(json), json);
  if (!json || framed.failed)
    close_for(adapter, "out of memory");
  else if (!file_write_descriptor(STDOUT_FILENO, framed.data, framed.size))
    close_for(adapter, strerror(errno));
  text_free(&framed);
  free(json);
  json_decref(message);
}

void adapter_respond(struct adapter *adapter, json_t *request, json_t *body, const char *problem) {
  const char *command = json_string_value(json_object_get(request, "command"));
  if (problem)
    json_object_clear(body);
  send_message(adapter, json_pack("{sssIsssbso*so*}", "type", "response", "request_seq",
                                  json_integer_value(json_object_get(request, "seq")), "command",
                                  command ? command : "", "success", !problem, "message",
                                  problem ? report_json_string(problem) : NULL, "body", body));
}

void adapter_send_event(struct adapter *adapter, const char *name, json_t *body) {
  send_message(adapter, json_pack("{ssssso*}", "type", "event", "event", name, "body", body));
}

void adapter_send_output(struct adapter *adapter, const char *category, const struct text *text) {
  if (text->size)
    adapter_send_event(
        adapter, "output",
        json_pack("{ssso}", "category", category, "output", report_json_string(text->data)));
}

json_t *adapter_string(struct text *text) {
  json_t *string = report_json_string(text_string(text));
  text_free(text);
  return string;
}
