#include "interp/check/race/shadow.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 2 };

static size_t page_count(uint64_t size) {
  return (size + PAGE_BYTES - 1) / PAGE_BYTES;
}

static size_t cell_count(const struct page *page) {
  return (page->size + (1U << page->granule_shift) - 1) >> page->granule_shift;
}

struct region *region_create(uint64_t size) {
  struct region *region = calloc(1, sizeof *region + page_count(size) * sizeof(struct page));
  if (region)
    region->size = size;
  return region;
}

void others_clear(struct others *others) {
  for (struct stamp_list *list = others_is_crowd(others) ? others->crowd : NULL, *next; list;
       list = next) {
    next = list->next;
    free(list);
  }
  *others = (struct others){0};
}

static void free_page(struct page *page) {
  for (size_t cell = 0; page->others && cell < cell_count(page); cell++)
    if (others_is_crowd(&page->others[cell]))
      others_clear(&page->others[cell]);
  free(page->others);
  free(page->writes);
}

void region_destroy(struct region *region) {
  for (size_t i = 0; region && i < page_count(region->size); i++)
    free_page(&region->pages[i]);
  free(region);
}

bool page_add_others(struct page *page) {
  page->others = calloc(cell_count(page), sizeof *page->others);
  return page->others != NULL;
}

static size_t list_bytes(size_t capacity) {
  return sizeof(struct stamp_list) + capacity * sizeof(stamp);
}

static bool copy_others(struct others *to, const struct others *from) {
  *to = *from;
  if (!others_is_crowd(from))
    return true;
  struct stamp_list **link = &to->crowd;
  for (const struct stamp_list *list = from->crowd; list; list = list->next) {
    *link = malloc(list_bytes(list->capacity));
    if (!*link)
      return false;
    memcpy(*link, list, list_bytes(list->count));
    link = &(*link)->next;
  }
  return true;
}

static bool split_cells(struct page *finer, const struct page *page) {
  if (page->others && !page_add_others(finer))
    return false;
  const unsigned shift = page->granule_shift - finer->granule_shift;
  for (size_t cell = 0; cell < cell_count(finer); cell++) {
    finer->writes[cell] = page->writes[cell >> shift];
    if (page->others && !copy_others(&finer->others[cell], &page->others[cell >> shift]))
      return false;
  }
  return true;
}

bool region_prepare(struct region *region, uint64_t offset, uint64_t edges) {
  struct page *page = &region->pages[offset >> PAGE_SHIFT];
  const uint64_t rest = region->size - (offset - offset % PAGE_BYTES);
  struct page finer = {
      .granule_shift = (unsigned)__builtin_ctzll(edges | 1U << LARGEST_GRANULE_SHIFT),
      .size = rest < PAGE_BYTES ? (unsigned)rest : PAGE_BYTES,
  };
  finer.writes = calloc(cell_count(&finer), sizeof *finer.writes);
  if (!finer.writes || (page->writes && !split_cells(&finer, page))) {
    free_page(&finer);
    return false;
  }
  free_page(page);
  *page = finer;
  return true;
}

struct stamp_list **others_find_list(struct others *others, unsigned class) {
  struct stamp_list **link = &others->crowd;
  while (*link && (*link)->class != class)
    link = &(*link)->next;
  return link;
}

struct stamp_list *stamp_list_grow(struct stamp_list **link, unsigned class) {
  const bool is_new = *link == NULL;
  const size_t capacity = is_new ? FIRST_CAPACITY : 2 * (size_t)(*link)->capacity;
  struct stamp_list *list = capacity <= UINT32_MAX ? realloc(*link, list_bytes(capacity)) : NULL;
  if (!list)
    return NULL;
  if (is_new)
    *list = (struct stamp_list){.class = class};
  list->capacity = (uint32_t)capacity;
  return *link = list;
}
