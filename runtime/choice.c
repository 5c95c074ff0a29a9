#include "runtime/choice.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static uint64_t pick_anew(struct chooser *chooser, struct choice choice) {
  if (chooser->is_seeded && !choice.is_urged)
    return random_below(&chooser->random, choice.count);
  return choice.usual;
}

static uint64_t pick_again(struct chooser *chooser, struct choice choice) {
  struct decision *decision = &chooser->record->decisions.items[chooser->position++];
  if (decision->picked < choice.count)
    return decision->picked;
  chooser->has_diverged = true;
  return choice.usual;
}

uint64_t choose(struct chooser *chooser, struct choice choice) {
  if (choice.count == 1)
    return 0;
  struct choice_record *record = chooser->record;
  if (record && chooser->position < record->decisions.count)
    return pick_again(chooser, choice);
  const struct decision decision = {pick_anew(chooser, choice), choice.count, choice.last_is_lazy};
  if (record) {
    record->is_incomplete |= !VECTOR_TRY_PUSH(record->arena, &record->decisions, decision);
    chooser->position++;
  }
  return decision.picked;
}

void chooser_demand(struct chooser *chooser, size_t position) {
  if (chooser->record && position < chooser->record->decisions.count)
    chooser->record->decisions.items[position].last_is_lazy = false;
}

void choice_record_format(struct text *text, const struct choice_record *record) {
  size_t count = record->decisions.count;
  while (count > 0 && record->decisions.items[count - 1].picked == 0)
    count--;
  if (count == 0)
    text_append_string(text, "0");
  for (size_t i = 0; i < count; i++)
    text_format(text, "%s%" PRIu64, i ? "." : "", record->decisions.items[i].picked);
}

bool choice_record_parse(struct choice_record *record, const char *text, struct error *error) {
  for (const char *cursor = text; isdigit((unsigned char)*cursor);) {
    char *end;
    errno = 0;
    const struct decision decision = {.picked = strtoull(cursor, &end, 10)};
    if (errno)
      break;
    if (!VECTOR_TRY_PUSH(record->arena, &record->decisions, decision))
      return error_out_of_memory(error);
    if (*end == '\0')
      return true;
    if (*end != '.')
      break;
    cursor = end + 1;
  }
  return error_set(
      error, "a schedule is numbers with dots between them, such as 1.0.2, not '%.64s'", text);
}
