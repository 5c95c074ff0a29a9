// The objects that a kernel may address, and the check of each access.
#include "oracle/native/run/run.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PRIVATE_GAP = 64, SPIR_LOCAL = 3, NULL_PAGE_SIZE = 4096 };

// Where a 32-bit kernel sees a buffer, for as long as any launch uses it.
struct low_copy {
  struct low_copy *next;
  struct buffer *buffer;
  uint8_t *data;
  size_t users;
};

static size_t low_size(const struct buffer *buffer) {
  return buffer->size + BUFFER_ALIGNMENT;
}

static uint8_t *low_copy_of(struct run *run, struct buffer *buffer) {
  struct low_copy *copy = run->program->low_copies;
  while (copy && copy->buffer->data != buffer->data)
    copy = copy->next;
  VECTOR_RESERVE(run->arena, &run->low_copies, run->low_copies.count + 1);
  if (!copy) {
    copy = malloc(sizeof *copy);
    uint8_t *data = copy ? pages_map(low_size(buffer), true) : NULL;
    if (!data) {
      free(copy);
      arena_fail(run->arena, "the buffers do not fit in the 1 GiB that a 32-bit kernel can have");
    }
    memcpy(data, buffer->data, buffer->size);
    *copy = (struct low_copy){run->program->low_copies, buffer, data};
    run->program->low_copies = copy;
  }
  copy->users++;
  VECTOR_PUSH(run->arena, &run->low_copies, copy);
  return copy->data;
}

static void low_copy_release(struct native_program *program, struct low_copy *copy) {
  if (--copy->users)
    return;
  struct low_copy **link = &program->low_copies;
  while (*link != copy)
    link = &(*link)->next;
  *link = copy->next;
  memcpy(copy->buffer->data, copy->data, copy->buffer->size);
  pages_unmap(copy->data, low_size(copy->buffer));
  free(copy);
}

static uint8_t *take_pages(struct run *run, size_t size) {
  uint8_t *bytes = pages_take(run->arena, &run->pages, size, BUFFER_ALIGNMENT, false);
  if (!bytes)
    arena_fail(run->arena, "out of memory");
  return bytes;
}

static void add_region(struct run *run, struct region region) {
  VECTOR_PUSH(run->arena, &run->regions, region);
  if (region.space == SPACE_LOCAL) {
    VECTOR_PUSH(run->arena, &run->locals, region);
    run->local_bytes += region.size;
  }
}

static uint64_t add_buffer(struct run *run, size_t index, const char *name) {
  const struct argument *argument = &run->launch->arguments[index];
  struct buffer *buffer = argument->buffer;
  if (!buffer)
    return 0;
  const enum memory_space space = run->kernel->kernel.signature->parameters[index].space;
  const uintptr_t start =
      (uintptr_t)(run->program->address_bits == 32 ? low_copy_of(run, buffer) : buffer->data);
  add_region(run, (struct region){start, buffer->size, name, space,
                                  buffer->access ? buffer->access : ACCESS_READ_WRITE});
  const struct native_probe *probe = &run->program->probe;
  if (probe->watching && probe->watched_argument == index)
    run->watched = start + probe->watched_offset;
  return start + argument->offset;
}

// The handle of a pipe or an image is its position plus one.
static void place_argument(struct run *run, size_t index) {
  const struct argument *argument = &run->launch->arguments[index];
  const struct slot *slot = &run->kernel->entry->slots[index];
  const char *name = launch_argument_name(run->launch, run->kernel->kernel.signature, index);
  if (!name)
    name = arena_format(run->arena, "argument %zu", index);
  uint64_t word = index + 1;
  const void *value = &word;
  size_t size = sizeof word;
  if (argument->kind == PARAMETER_VALUE) {
    value = argument->value;
    size = argument->size;
  } else if (argument->kind == PARAMETER_BUFFER) {
    word = add_buffer(run, index, name);
  } else if (argument->kind == PARAMETER_LOCAL) {
    word = (uintptr_t)take_pages(run, argument->size);
    add_region(run, (struct region){word, argument->size, name, SPACE_LOCAL, ACCESS_READ_WRITE});
  } else if (argument->kind == PARAMETER_SAMPLER) {
    word = argument->sampler;
  }
  memcpy(run->block + slot->offset, value, size < slot->size ? size : slot->size);
}

static int compare_regions(const void *first, const void *second) {
  const struct region *a = first, *b = second;
  return (a->start > b->start) - (a->start < b->start);
}

void memory_begin(struct run *run) {
  const struct native_program *program = run->program;
  const struct entry *entry = run->kernel->entry;
  run->block = take_pages(run, entry->block_size);
  add_region(run, (struct region){(uintptr_t)run->block, entry->block_size, NULL, SPACE_PRIVATE,
                                  ACCESS_READ});
  for (size_t i = 0; i < entry->parameter_count; i++)
    place_argument(run, i);
  VECTOR_FOR_EACH (variable, &run->kernel->variables)
    add_region(run, (*variable)->region);
  qsort(run->regions.items, run->regions.count, sizeof(struct region), compare_regions);
  memset(program->fill, program->probe.choices.fill, FILL_BYTES);
}

void memory_end(struct run *run) {
  VECTOR_FOR_EACH (copy, &run->low_copies)
    low_copy_release(run->program, *copy);
  pages_free(&run->pages);
}

static void swap_locals(const struct worker *worker, bool in) {
  uint8_t *saved = worker->saved_locals;
  VECTOR_FOR_EACH (region, &worker->run->locals) {
    uint8_t *live = region_bytes(region);
    memcpy(in ? live : saved, in ? saved : live, region->size);
    saved += region->size;
  }
}

void memory_make_resident(struct worker *worker) {
  struct worker **resident = &worker->run->program->resident;
  if (*resident == worker)
    return;
  if (*resident && (*resident)->has_group)
    swap_locals(*resident, false);
  if (worker->has_group)
    swap_locals(worker, true);
  *resident = worker;
}

void memory_clear_locals(const struct run *run) {
  VECTOR_FOR_EACH (region, &run->locals)
    memset(region_bytes(region), run->program->probe.choices.fill, region->size);
}

// A pointer just past the end of an object still belongs to it.
static bool region_holds(const struct region *region, uint64_t address) {
  return address - region->start <= region->size;
}

static const struct region *find_sorted(const struct region *region, size_t count,
                                        uint64_t address) {
  while (count > 1) {
    const size_t half = count / 2;
    region += region[half].start <= address ? half : 0;
    count -= half;
  }
  return count && region_holds(region, address) ? region : NULL;
}

// One that the kernel does not name: another kernel may have left a pointer to it.
static const struct region *find_other_variable(const struct run *run, uint64_t address) {
  VECTOR_FOR_EACH (variable, &run->program->variables) {
    if (variable->region.space != SPACE_LOCAL && region_holds(&variable->region, address))
      return &variable->region;
  }
  return NULL;
}

const struct region *memory_find(const struct item *item, uint64_t address) {
  const struct strand *strand = item->strand;
  const struct run *run = item->worker->run;
  if (address >= strand->private_start && address < strand->private_end)
    return find_sorted(strand->variables, strand->variable_count, address);
  const struct region *region = find_sorted(run->regions.items, run->regions.count, address);
  return region ? region : find_other_variable(run, address);
}

struct request {
  uint64_t address, size, alignment, site;
  enum access access;
};

static bool is_inside(const struct region *region, const struct request *request) {
  const uint64_t offset = request->address - region->start;
  return offset <= region->size && request->size <= region->size - offset;
}

static bool is_aligned(const struct request *request) {
  return !(request->address & (request->alignment - 1));
}

static _Noreturn void refuse(struct item *item, const struct region *region,
                             const struct request *request) {
  const bool writes = request->access == ACCESS_WRITE;
  const char *verb = writes ? "write" : "read";
  const uint64_t offset = region ? request->address - region->start : 0;
  const char *name = region && region->name ? region->name : "its object";
  if (!region)
    item_report(item, FINDING_INVALID_ACCESS, request->site, NULL,
                "%s of %" PRIu64 " bytes through %s", verb, request->size,
                request->address < NULL_PAGE_SIZE ? "a null pointer" : "a pointer into no object");
  else if (!is_inside(region, request))
    item_report(item, FINDING_OUT_OF_BOUNDS, request->site, region->name,
                "%s of %" PRIu64 " bytes at offset %" PRId64 " of %s, which has %" PRIu64 " bytes",
                verb, request->size, (int64_t)offset, name, region->size);
  else if (!is_aligned(request))
    item_report(item, FINDING_MISALIGNED, request->site, region->name,
                "%s at offset %" PRIu64 " of %s needs an alignment of %" PRIu64, verb, offset, name,
                request->alignment);
  else
    item_report(item, FINDING_INVALID_ACCESS, request->site, region->name, "%s of %s, which is %s",
                verb, name, writes ? "read-only" : "write-only");
  item_halt(item, TASK_STOPPED);
}

static void observe(const struct item *item, const struct region *region,
                    const struct request *request) {
  const struct run *run = item->worker->run;
  const struct launch *launch = run->launch;
  const bool writes = request->access == ACCESS_WRITE;
  if (writes && run->watched - request->address < request->size) {
    run->program->probe.writer = item_place(item, request->site);
    run->program->probe.writer_work_item = item_global_id(item);
  }
  if (launch->observe_memory && (region->space == SPACE_GLOBAL || region->space == SPACE_LOCAL))
    launch->observe_memory(launch->observer, item_global_id(item),
                           &(struct memory_event){region->name, region->space,
                                                  request->address - region->start, request->size,
                                                  writes});
}

// `root` is what the address was computed from.
static void check(uint64_t root, const struct request *request) {
  struct item *item = item_current();
  if (!request->size)
    return;
  const struct region *region = memory_find(item, root);
  if (!region)
    region = memory_find(item, request->address);
  if (!region || !is_inside(region, request) || !is_aligned(request) ||
      !(region->access & request->access))
    refuse(item, region, request);
  observe(item, region, request);
}

void memory_check(uint64_t address, uint64_t size, enum access access) {
  check(address, &(struct request){address, size, .alignment = 1, .access = access});
}

uint64_t call_access(uint64_t root, uint64_t address, uint64_t size, uint64_t form, uint64_t site) {
  check(root, &(struct request){address, size, form / ACCESS_FORM_ALIGNMENT, site,
                                form & ACCESS_FORM_WRITES ? ACCESS_WRITE : ACCESS_READ});
  return 0;
}

// Follows a store of `count` floats that have `size` bytes each.
uint64_t call_stored_reals(uint64_t address, uint64_t size, uint64_t count) {
  if (!item_current()->worker->run->program->probe.choices.marks_nans)
    return 0;
  const enum scalar_type type = size == 2 ? SCALAR_F16 : size == 4 ? SCALAR_F32 : SCALAR_F64;
  for (uint8_t *real = (uint8_t *)(uintptr_t)address; count--; real += size)
    if (isnan(scalar_to_double(type, real)))
      scalar_store(type, native_nan_mark(size), real);
  return 0;
}

static bool reserve_variable(struct strand *strand) {
  if (strand->variable_count < strand->variable_capacity)
    return true;
  const size_t capacity = 2 * strand->variable_capacity + 16;
  struct region *variables = realloc(strand->variables, capacity * sizeof *variables);
  if (variables) {
    strand->variables = variables;
    strand->variable_capacity = capacity;
  }
  return variables != NULL;
}

// A private variable. With no size, only an address that `release` takes.
uint64_t call_allocate(uint64_t size, uint64_t alignment, uint64_t site) {
  struct item *item = item_current();
  const struct native_program *program = item->worker->run->program;
  struct strand *strand = item->strand;
  if (!size)
    return strand->private_top;
  const uint64_t start = align_up(strand->private_top + PRIVATE_GAP, alignment);
  if (start >= strand->private_end || size >= strand->private_end - start ||
      !reserve_variable(strand)) {
    error_set(&item->worker->error, "%s: in function %s: private memory has run out", program->file,
              item_place(item, site)->function);
    item_halt(item, TASK_FAILED);
  }
  memset((void *)(uintptr_t)start, program->probe.choices.fill, size);
  strand->variables[strand->variable_count++] = (struct region){
      start, size, program->sites.items[site]->name, SPACE_PRIVATE, ACCESS_READ_WRITE};
  strand->private_top = start + size;
  return start;
}

// Frees the private variables above an address.
uint64_t call_release(uint64_t top) {
  struct strand *strand = item_current()->strand;
  while (strand->variable_count && strand->variables[strand->variable_count - 1].start > top)
    strand->variable_count--;
  strand->private_top = top;
  return 0;
}

// SPIR's number for the address space that a pointer is in.
uint64_t call_space_of(uint64_t address) {
  const struct region *region = memory_find(item_current(), address);
  if (!region)
    return SPACE_GENERIC;
  _Static_assert(SPACE_GLOBAL == 1 && SPACE_LOCAL == (int)SPIR_LOCAL, "the numbers are SPIR's");
  return region->space;
}
