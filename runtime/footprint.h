// The bytes of memory that one command touched, for finding races between commands that nothing
// orders (see history.h). A footprint owns copies of all that is added, and belongs to one thread
// at a time.
#pragma once

#include "base/map.h"
#include "runtime/findings.h"

enum { FOOTPRINT_PAGE_BYTES = 4096, FOOTPRINT_PAGE_WORDS = FOOTPRINT_PAGE_BYTES / 64 };

struct command;
struct history;

// Where a command touches an object, and how.
struct touch {
  const char *kernel; // NULL for a transfer, whose place has the name of its call as its file
  struct place place;
  const char *object; // or NULL
  const uint8_t *object_start;
  bool is_on_host; // the object is the host's own memory
  bool writes, is_atomic;
  bool has_assumed_scope;                 // an atomic that `is_atomic` or not only by an assumption
  bool precedes_release, follows_acquire; // of its own work-group: it may be ordered by them
};

// The bytes of one page that one touch reached, a bit for each.
struct page_access {
  struct page_access *next;
  struct touch touch;
  const struct touch *source;    // tells touches apart while the footprint is being filled
  struct command *command;       // set when the history takes it over
  unsigned first_word, end_word; // the others are zero
  uint64_t bits[FOOTPRINT_PAGE_WORDS];
};

struct footprint {
  struct arena *arena;
  struct map pages; // from page numbers to lists of page_access, each from malloc
  bool has_failed;  // memory ran out, and something is missing

  struct map channel_times; // the engine's, by work-group: when it released and acquired
  struct history *history;
  struct command *command;
};

struct footprint *footprint_create(void);
void footprint_destroy(struct footprint *footprint); // accepts NULL

// A copy that lasts as long as the footprint, or NULL when memory runs out.
const struct touch *footprint_keep(struct footprint *footprint, const struct touch *touch);

// `touch` comes from footprint_keep, and may be NULL.
void footprint_add(struct footprint *footprint, const struct touch *touch, const uint8_t *start,
                   size_t size);

// Sets the bits of the bytes from `begin` to `end` of the page.
void page_access_add(struct page_access *access, unsigned begin, unsigned end);

// Clears those that `removed` has. False if none is left.
bool page_access_remove(struct page_access *access, const struct page_access *removed);

// The first byte that both have, or FOOTPRINT_PAGE_BYTES.
unsigned page_access_first_common(const struct page_access *left, const struct page_access *right);
