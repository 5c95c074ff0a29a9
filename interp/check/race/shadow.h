// What the race detector remembers of memory.
//
// A region is one buffer or variable, in pages that are made when first touched. A page has one
// cell for each granule, of 16 bytes at first and smaller once an access splits one.
//
//   writes[cell]   the last plain write
//   others[cell]   the reads and atomics since: up to two stamps of one class, or a crowd
//
// A crowd has a list for each class. Its list of plain writes holds those that raced with the last
// and wrote the same value. So memory that is only written costs two bytes of shadow for each of
// its own, or less. A region owns its pages and crowds.
#pragma once

#include "interp/check/order/stamp.h"

enum { PAGE_SHIFT = 12, PAGE_BYTES = 1 << PAGE_SHIFT, LARGEST_GRANULE_SHIFT = 4 };

#define MANY_GROUPS UINT64_MAX

struct stamp_list {
  struct stamp_list *next;
  unsigned class;
  uint32_t count, capacity;
  uint32_t hint;    // where the last search ended
  uint64_t group;   // that made them all, or MANY_GROUPS
  uint64_t settled; // a barrier's time, if all are known to be ordered before that barrier's group
  stamp stamps[];
};

// No access has time 0, so this second stamp can mark a crowd.
enum { CROWD_MARK = STAMP_WRITE };

struct others {
  union {
    stamp first;
    struct stamp_list *crowd;
  };
  stamp second;
};

struct page {
  stamp *writes;         // NULL until the page is touched
  struct others *others; // NULL while all are empty
  unsigned granule_shift;
  unsigned size; // in bytes
};

struct region {
  uint64_t size;
  struct page pages[];
};

struct region *region_create(uint64_t size);
void region_destroy(struct region *region); // accepts NULL

// These are false when memory runs out. The first makes the page that holds `offset`, or splits its
// granules, so that each of `edges` is a multiple of their size.
bool region_prepare(struct region *region, uint64_t offset, uint64_t edges);
bool page_add_others(struct page *page);

static inline bool others_is_crowd(const struct others *others) {
  return others->second == CROWD_MARK;
}

void others_clear(struct others *others);

// Where the link to a class's list is, or to the NULL at the end. They must be a crowd.
struct stamp_list **others_find_list(struct others *others, unsigned class);

// Makes the list, or doubles its room. NULL when memory runs out.
struct stamp_list *stamp_list_grow(struct stamp_list **link, unsigned class);
