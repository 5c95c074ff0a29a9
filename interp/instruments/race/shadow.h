// What the race detector remembers of memory.
//
// A region is one buffer or variable, in pages that are made when first touched, as are the
// blocks that list them. A page has one cell for each granule, of 16 bytes at first and smaller
// once an access splits one.
//
//   writes[cell]   the last plain write
//   others[cell]   the reads and atomics since: up to two stamps of one class, or else lists
//
// There is a list for each class. The list of plain writes holds those that raced with the last
// and wrote the same value. So memory that is only written costs two bytes of shadow for each of
// its own, or less. A region owns its pages and lists.
#pragma once

#include "interp/instruments/order/stamp.h"

enum { PAGE_SHIFT = 12, PAGE_BYTES = 1 << PAGE_SHIFT, LARGEST_GRANULE_SHIFT = 4 };
enum { BLOCK_SHIFT = 20, BLOCK_BYTES = 1 << BLOCK_SHIFT, BLOCK_PAGES = BLOCK_BYTES / PAGE_BYTES };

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

// No access has time 0, so this second stamp can say that there are lists.
enum { LISTS_MARK = STAMP_WRITE };

struct others {
  union {
    stamp first;
    struct stamp_list *lists;
  };
  stamp second;
};

struct shadow_page {
  stamp *writes;         // NULL until the page is touched
  struct others *others; // NULL while all are empty
  unsigned granule_shift;
  unsigned size; // in bytes
  uint64_t user; // the first time of the work-group that touched it last
};

struct shadow_region {
  uint64_t size;
  bool is_per_group; // no work-group reaches the bytes of another
  // It can have no race in this launch. For the footprint, `writes` holds one access of any class.
  bool only_records;
  bool has_deferred_reads; // see deferred.c
  uint64_t written_at;     // the time of the last write or atomic
  struct shadow_page *blocks[];
};

// The page that holds an offset, or NULL if nothing has touched it.
static inline struct shadow_page *region_page(const struct shadow_region *region, uint64_t offset) {
  struct shadow_page *block = region->blocks[offset >> BLOCK_SHIFT];
  struct shadow_page *page = block ? &block[offset % BLOCK_BYTES >> PAGE_SHIFT] : NULL;
  return page && page->writes ? page : NULL;
}

static inline unsigned granule_shift_for(uint64_t edges) {
  return (unsigned)__builtin_ctzll(edges | 1U << LARGEST_GRANULE_SHIFT);
}

struct shadow_region *region_create(uint64_t size);
void region_destroy(struct shadow_region *region); // accepts NULL

// These are false when memory runs out. The first makes the page that holds `offset`, or splits its
// granules, so that each of `edges` is a multiple of their size.
bool region_prepare(struct shadow_region *region, uint64_t offset, uint64_t edges);
bool page_add_others(struct shadow_page *page);

void page_clear(struct shadow_page *page); // as if nothing had touched it

static inline bool others_has_lists(const struct others *others) {
  return others->second == LISTS_MARK;
}

void others_clear(struct others *others);

// Where the link to a class's list is, or to the NULL at the end. They must have lists.
struct stamp_list **others_find_list(struct others *others, unsigned class);

// Makes the list, or doubles its room. NULL when memory runs out.
struct stamp_list *stamp_list_grow(struct stamp_list **link, unsigned class);
