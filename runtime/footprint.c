#include "runtime/footprint.h"

#include <stdlib.h>
#include <sys/param.h>

enum { WORD_BITS = 64 };

struct footprint *footprint_create(void) {
  return ARENA_CREATE_OWNER(struct footprint);
}

void footprint_destroy(struct footprint *footprint) {
  if (!footprint)
    return;
  for (size_t i = 0; i < footprint->pages.capacity; i++) {
    const struct map_entry entry = footprint->pages.entries[i];
    struct page_access *access = entry.key ? (struct page_access *)(uintptr_t)entry.value : NULL;
    for (struct page_access *next; access; access = next) {
      next = access->next;
      free(access);
    }
  }
  arena_destroy(footprint->arena);
}

static void keep_string(struct footprint *footprint, const char **string) {
  if (!*string)
    return;
  *string = arena_try_string(footprint->arena, *string);
  footprint->has_failed |= !*string;
}

const struct touch *footprint_keep(struct footprint *footprint, const struct touch *touch) {
  struct touch copy = *touch;
  keep_string(footprint, &copy.kernel);
  keep_string(footprint, &copy.object);
  keep_string(footprint, &copy.place.file);
  keep_string(footprint, &copy.place.function);
  copy.place.caller = NULL; // the history outlasts the code, and keeps no chains of calls
  const struct touch *kept = arena_try_copy(footprint->arena, &copy, sizeof copy);
  footprint->has_failed |= !kept;
  return footprint->has_failed ? NULL : kept;
}

static struct page_access *access_for(struct footprint *footprint, const struct touch *touch,
                                      uint64_t page) {
  uint64_t *slot = map_try_slot(footprint->arena, &footprint->pages, page);
  if (!slot)
    return NULL;
  struct page_access *first = (struct page_access *)(uintptr_t)*slot;
  for (struct page_access *access = first; access; access = access->next)
    if (access->source == touch)
      return access;
  struct page_access *added = malloc(sizeof *added);
  if (added) {
    *added = (struct page_access){.next = first, .touch = *touch, .source = touch};
    *slot = (uintptr_t)added;
  }
  return added;
}

void footprint_add(struct footprint *footprint, const struct touch *touch, const uint8_t *start,
                   size_t size) {
  for (uintptr_t address = (uintptr_t)start; touch && size > 0;) {
    const unsigned offset = address % FOOTPRINT_PAGE_BYTES;
    const unsigned count = (unsigned)MIN(size, FOOTPRINT_PAGE_BYTES - offset);
    struct page_access *access = access_for(footprint, touch, address / FOOTPRINT_PAGE_BYTES);
    if (!access) {
      footprint->has_failed = true;
      return;
    }
    page_access_add(access, offset, offset + count);
    address += count;
    size -= count;
  }
}

void page_access_add(struct page_access *access, unsigned begin, unsigned end) {
  const unsigned first = begin / WORD_BITS, last = (end - 1) / WORD_BITS;
  for (unsigned word = first; word <= last; word++) {
    const uint64_t from_begin = word == first ? UINT64_MAX << begin % WORD_BITS : UINT64_MAX;
    const uint64_t to_end = word == last ? UINT64_MAX >> -end % WORD_BITS : UINT64_MAX;
    access->bits[word] |= from_begin & to_end;
  }
  access->first_word = access->end_word ? MIN(access->first_word, first) : first;
  access->end_word = MAX(access->end_word, last + 1);
}

bool page_access_remove(struct page_access *access, const struct page_access *removed) {
  uint64_t left = 0;
  for (unsigned word = access->first_word; word < access->end_word; word++) {
    access->bits[word] &= ~removed->bits[word];
    left |= access->bits[word];
  }
  return left != 0;
}

unsigned page_access_first_common(const struct page_access *left, const struct page_access *right) {
  const unsigned end = MIN(left->end_word, right->end_word);
  for (unsigned word = MAX(left->first_word, right->first_word); word < end; word++) {
    const uint64_t common = left->bits[word] & right->bits[word];
    if (common)
      return word * WORD_BITS + (unsigned)__builtin_ctzll(common);
  }
  return FOOTPRINT_PAGE_BYTES;
}
