#include "runtime/place.h"

#include "base/map.h"

#include <string.h>

static const char *file_of(const struct place *place) {
  return place->file ? place->file : "";
}

uint32_t place_position_in_line(const struct place *place) {
  return place->line ? place->column : place->instruction;
}

static uint64_t position_in_file(const struct place *place) {
  return (uint64_t)place->line << 32 | place_position_in_line(place);
}

int place_compare(const struct place *left, const struct place *right) {
  const int order = strcmp(file_of(left), file_of(right));
  const uint64_t first = position_in_file(left), second = position_in_file(right);
  return order ? order : (first > second) - (first < second);
}

uint64_t place_hash(uint64_t seed, const struct place *place) {
  const uint64_t position = position_in_file(place);
  return hash_bytes(hash_bytes(seed, file_of(place), strlen(file_of(place))), &position,
                    sizeof position);
}

struct place *place_try_copy(struct arena *arena, const struct place *place) {
  struct place *copy = arena_try_copy(arena, place, sizeof *place);
  if (!copy)
    return NULL;
  copy->file = arena_try_string(arena, file_of(place));
  copy->function = place->function ? arena_try_string(arena, place->function) : NULL;
  copy->caller = place->caller ? place_try_copy(arena, place->caller) : NULL;
  const bool is_whole =
      copy->file && !copy->function == !place->function && !copy->caller == !place->caller;
  return is_whole ? copy : NULL;
}

bool place_file_is_library(const char *file) {
  return strstr(file, "/include/sycl/") || strstr(file, "/include/c++/");
}
