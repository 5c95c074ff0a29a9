#include "interp/instruments/race/shadow.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 2 };

static size_t block_count(uint64_t size) {
  return (size + BLOCK_BYTES - 1) / BLOCK_BYTES;
}

static size_t pages_in_block(const struct shadow_region *region, size_t block) {
  const uint64_t rest = region->size - (uint64_t)block * BLOCK_BYTES;
  return rest < BLOCK_BYTES ? (rest + PAGE_BYTES - 1) / PAGE_BYTES : BLOCK_PAGES;
}

static size_t cell_count(const struct shadow_page *page) {
  return (page->size + (1U << page->granule_shift) - 1) >> page->granule_shift;
}

struct shadow_region *region_create(uint64_t size) {
  struct shadow_region *region =
      calloc(1, sizeof *region + block_count(size) * sizeof(struct shadow_page *));
  if (region)
    region->size = size;
  return region;
}

void others_clear(struct others *others) {
  for (struct stamp_list *list = others_has_lists(others) ? others->lists : NULL, *next; list;
       list = next) {
    next = list->next;
    free(list);
  }
  *others = (struct others){0};
}

void page_clear(struct shadow_page *page) {
  for (size_t cell = 0; page->others && cell < cell_count(page); cell++)
    if (others_has_lists(&page->others[cell]))
      others_clear(&page->others[cell]);
  free(page->others);
  free(page->writes);
  *page = (struct shadow_page){0};
}

void region_destroy(struct shadow_region *region) {
  for (size_t block = 0; region && block < block_count(region->size); block++) {
    struct shadow_page *pages = region->blocks[block];
    for (size_t i = 0; pages && i < pages_in_block(region, block); i++)
      if (pages[i].writes)
        page_clear(&pages[i]);
    free(pages);
  }
  free(region);
}

bool page_add_others(struct shadow_page *page) {
  page->others = calloc(cell_count(page), sizeof *page->others);
  return page->others != NULL;
}

static size_t list_bytes(size_t capacity) {
  return sizeof(struct stamp_list) + capacity * sizeof(stamp);
}

static bool copy_others(struct others *to, const struct others *from) {
  *to = *from;
  if (!others_has_lists(from))
    return true;
  struct stamp_list **link = &to->lists;
  for (const struct stamp_list *list = from->lists; list; list = list->next) {
    *link = malloc(list_bytes(list->capacity));
    if (!*link)
      return false;
    memcpy(*link, list, list_bytes(list->count));
    link = &(*link)->next;
  }
  return true;
}

static bool split_cells(struct shadow_page *finer, const struct shadow_page *page) {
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

bool region_prepare(struct shadow_region *region, uint64_t offset, uint64_t edges) {
  struct shadow_page **block = &region->blocks[offset >> BLOCK_SHIFT];
  if (!*block)
    *block = calloc(pages_in_block(region, offset >> BLOCK_SHIFT), sizeof **block);
  if (!*block)
    return false;
  struct shadow_page *page = &(*block)[offset % BLOCK_BYTES >> PAGE_SHIFT];
  const uint64_t rest = region->size - (offset - offset % PAGE_BYTES);
  struct shadow_page finer = {
      .granule_shift = granule_shift_for(edges),
      .size = rest < PAGE_BYTES ? (unsigned)rest : PAGE_BYTES,
  };
  finer.writes = calloc(cell_count(&finer), sizeof *finer.writes);
  if (!finer.writes || (page->writes && !split_cells(&finer, page))) {
    page_clear(&finer);
    return false;
  }
  page_clear(page);
  *page = finer;
  return true;
}

struct stamp_list **others_find_list(struct others *others, unsigned class) {
  struct stamp_list **link = &others->lists;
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
