// The objects that a kernel may address, and the check of each access.
#include "oracle/native/run/run.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { PRIVATE_GAP = 64, SPIR_LOCAL = 3, NULL_PAGE_SIZE = 4096 };

// Where a kernel sees a buffer that it cannot use in place, for as long as any launch uses it. A
// 32-bit kernel needs low addresses, and a shared buffer has an address of its own.
struct low_copy {
  struct low_copy *next;
  struct buffer *buffer;
  uint8_t *pages, *data;
  size_t pages_size, users;
};

static bool holds(const struct buffer *whole, const struct buffer *part) {
  return part->data >= whole->data && part->data + part->size <= whole->data + whole->size;
}

static struct low_copy *low_copy_create(struct native_run *run, struct buffer *buffer) {
  const size_t skipped = buffer->is_shared ? buffer->address % (size_t)sysconf(_SC_PAGESIZE) : 0;
  const size_t size = skipped + buffer->size + BUFFER_ALIGNMENT;
  struct low_copy *copy = malloc(sizeof *copy);
  uint8_t *pages = !copy               ? NULL
                   : buffer->is_shared ? pages_map_at(buffer->address - skipped, size)
                                       : pages_map(size, true);
  if (!pages) {
    free(copy);
    if (buffer->is_shared)
      arena_fail(run->arena, "the address 0x%" PRIx64 " of a shared buffer is in use",
                 buffer->address);
    arena_fail(run->arena, "the buffers do not fit in the 1 GiB that a 32-bit kernel can have");
  }
  *copy = (struct low_copy){run->program->low_copies, buffer, pages, pages + skipped, size};
  memcpy(copy->data, buffer->data, buffer->size);
  run->program->low_copies = copy;
  return copy;
}

static uint8_t *low_copy_of(struct native_run *run, struct buffer *buffer) {
  struct low_copy *copy = run->program->low_copies;
  for (; copy && !holds(copy->buffer, buffer); copy = copy->next)
    if (buffer->data < copy->buffer->data + copy->buffer->size &&
        copy->buffer->data < buffer->data + buffer->size)
      arena_fail(run->arena, "a 32-bit kernel cannot have buffers that overlap in part");
  VECTOR_RESERVE(run->arena, &run->low_copies, run->low_copies.count + 1);
  if (!copy)
    copy = low_copy_create(run, buffer);
  copy->users++;
  VECTOR_PUSH(run->arena, &run->low_copies, copy);
  return copy->data + (buffer->data - copy->buffer->data);
}

static void low_copy_release(struct native_program *program, struct low_copy *copy) {
  if (--copy->users)
    return;
  struct low_copy **link = &program->low_copies;
  while (*link != copy)
    link = &(*link)->next;
  *link = copy->next;
  memcpy(copy->buffer->data, copy->data, copy->buffer->size);
  pages_unmap(copy->pages, copy->pages_size);
  free(copy);
}

static uint8_t *take_pages(struct native_run *run, size_t size) {
  uint8_t *bytes = pages_take(run->arena, &run->pages, size, BUFFER_ALIGNMENT, false);
  if (!bytes)
    arena_fail(run->arena, "out of memory");
  return bytes;
}

static void add_region(struct native_run *run, struct region region) {
  VECTOR_PUSH(run->arena, &run->regions, region);
  if (region.space == SPACE_LOCAL) {
    VECTOR_PUSH(run->arena, &run->locals, region);
    run->local_bytes += region.size;
  }
}

static uint64_t add_buffer(struct native_run *run, size_t index, const char *name) {
  const struct argument *argument = &run->launch->arguments[index];
  struct buffer *buffer = argument->buffer;
  if (!buffer)
    return argument->offset;
  const enum memory_space space = run->kernel->kernel.signature->parameters[index].space;
  const bool is_copied = run->program->address_bits == 32 || buffer->is_shared;
  const uintptr_t start = (uintptr_t)(is_copied ? low_copy_of(run, buffer) : buffer->data);
  add_region(run, (struct region){start, buffer->size, name, space,
                                  buffer->access ? buffer->access : ACCESS_READ_WRITE});
  const struct native_probe *probe = &run->program->probe;
  if (probe->watching && probe->watched_argument == index)
    run->watched = start + argument->offset + probe->watched_offset;
  return start + argument->offset;
}

static void add_shared(void *context, struct buffer *buffer, const char *name) {
  struct native_run *run = context;
  add_region(run, (struct region){(uintptr_t)low_copy_of(run, buffer), buffer->size, name,
                                  SPACE_GLOBAL, buffer->access});
}

// The handle of a pipe or an image is its position plus one.
static void place_argument(struct native_run *run, size_t index) {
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

// An address does not tell which of two overlapping buffers it came from, so it may use both.
static void merge_overlaps(struct native_run *run) {
  struct region *regions = run->regions.items;
  size_t kept = 0;
  for (size_t i = 1; i < run->regions.count; i++) {
    struct region *last = &regions[kept];
    if (regions[i].start >= last->start + last->size) {
      regions[++kept] = regions[i];
      continue;
    }
    last->size = MAX(last->size, regions[i].start + regions[i].size - last->start);
    last->access |= regions[i].access;
    if (regions[i].space == SPACE_GLOBAL)
      last->space = SPACE_GLOBAL;
  }
  run->regions.count = kept + 1;
}

void memory_begin(struct native_run *run) {
  const struct native_program *program = run->program;
  const struct entry *entry = run->kernel->entry;
  run->block = take_pages(run, entry->block_size);
  add_region(run, (struct region){(uintptr_t)run->block, entry->block_size, NULL, SPACE_PRIVATE,
                                  ACCESS_READ});
  struct shared_memory *shared = run->launch->shared;
  if (shared && !shared->visit_all(shared, add_shared, run))
    arena_fail(run->arena, "out of memory");
  for (size_t i = 0; i < entry->parameter_count; i++)
    place_argument(run, i);
  VECTOR_FOR_EACH (variable, &run->kernel->variables)
    add_region(run, (*variable)->region);
  qsort(run->regions.items, run->regions.count, sizeof(struct region), compare_regions);
  merge_overlaps(run);
  kept_pointers_move(run);
  memset(program->fill, program->probe.choices.fill, FILL_BYTES);
}

void memory_end(struct native_run *run) {
  kept_pointers_restore(run);
  VECTOR_FOR_EACH (copy, &run->low_copies)
    low_copy_release(run->program, *copy);
  pages_free(&run->pages);
}

static void swap_locals(const struct native_worker *worker, bool in) {
  uint8_t *saved = worker->saved_locals;
  VECTOR_FOR_EACH (region, &worker->run->locals) {
    uint8_t *live = region_bytes(region);
    memcpy(in ? live : saved, in ? saved : live, region->size);
    saved += region->size;
  }
}

void memory_make_resident(struct native_worker *worker) {
  struct native_worker **resident = &worker->run->program->resident;
  if (*resident == worker)
    return;
  if (*resident && (*resident)->has_group)
    swap_locals(*resident, false);
  if (worker->has_group)
    swap_locals(worker, true);
  *resident = worker;
}

void memory_clear_locals(const struct native_run *run) {
  VECTOR_FOR_EACH (region, &run->locals)
    memset(region_bytes(region), run->program->probe.choices.fill, region->size);
  VECTOR_FOR_EACH (variable, &run->kernel->variables) {
    if ((*variable)->region.space == SPACE_LOCAL && (*variable)->initial)
      variable_reset(*variable, 0);
  }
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
static const struct region *find_other_variable(const struct native_run *run, uint64_t address) {
  VECTOR_FOR_EACH (variable, &run->program->variables) {
    if (variable->region.space != SPACE_LOCAL && region_holds(&variable->region, address))
      return &variable->region;
  }
  return NULL;
}

const struct region *memory_find(const struct item *item, uint64_t address) {
  const struct fiber *fiber = item->fiber;
  const struct native_run *run = item->worker->run;
  if (address >= fiber->private_start && address < fiber->private_end)
    return find_sorted(fiber->variables, fiber->variable_count, address);
  const struct region *region = find_sorted(run->regions.items, run->regions.count, address);
  return region ? region : find_other_variable(run, address);
}

struct native_memory_request {
  uint64_t address, size, alignment, site;
  enum access access;
};

static bool is_inside(const struct region *region, const struct native_memory_request *request) {
  const uint64_t offset = request->address - region->start;
  return offset <= region->size && request->size <= region->size - offset;
}

static bool is_aligned(const struct native_memory_request *request) {
  return !(request->address & (request->alignment - 1));
}

static void report_out_of_bounds(const struct item *item, const struct region *region,
                                 const struct native_memory_request *request, const char *verb,
                                 const char *name) {
  const struct finding finding = {.kind = FINDING_OUT_OF_BOUNDS,
                                  .object = region->name,
                                  .offset = (int64_t)(request->address - region->start)};
  struct error text;
  error_set(&text,
            "%s of %" PRIu64 " bytes at offset %" PRId64 " of %s, which has %" PRIu64 " bytes",
            verb, request->size, finding.offset, name, region->size);
  item_add_finding(item, finding, request->site, text.message);
}

static _Noreturn void refuse(struct item *item, const struct region *region,
                             const struct native_memory_request *request) {
  const bool writes = request->access == ACCESS_WRITE;
  const char *verb = writes ? "write" : "read";
  const uint64_t offset = region ? request->address - region->start : 0;
  const char *name = region && region->name ? region->name : "its object";
  if (!region)
    item_report(item, FINDING_INVALID_ACCESS, request->site, NULL,
                "%s of %" PRIu64 " bytes through %s", verb, request->size,
                request->address < NULL_PAGE_SIZE ? "a null pointer" : "a pointer into no object");
  else if (!is_inside(region, request))
    report_out_of_bounds(item, region, request, verb, name);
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
                    const struct native_memory_request *request) {
  const struct native_run *run = item->worker->run;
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
static void check(uint64_t root, const struct native_memory_request *request) {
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

static void note_access(uint64_t address, bool writes) {
  struct item *item = item_current();
  item->has_written |= item->is_writing;
  item->is_writing =
      writes && (address < item->fiber->private_start || address >= item->fiber->private_end);
}

void memory_check(uint64_t address, uint64_t size, enum access access) {
  note_access(address, access & ACCESS_WRITE);
  check(address, &(struct native_memory_request){address, size, .alignment = 1, .access = access});
}

uint64_t call_access(uint64_t root, uint64_t address, uint64_t size, uint64_t form, uint64_t site) {
  note_access(address, form & ACCESS_FORM_WRITES);
  check(root,
        &(struct native_memory_request){address, size, form / ACCESS_FORM_ALIGNMENT, site,
                                        form & ACCESS_FORM_WRITES ? ACCESS_WRITE : ACCESS_READ});
  return 0;
}

// Comes before a call through a pointer. `fits` says that a function of the call's type is there.
uint64_t call_callee(uint64_t address, uint64_t fits) {
  struct item *item = item_current();
  if (fits)
    return 0;
  item_report(item, FINDING_INVALID_ACCESS, 0, NULL, "call through %s",
              address ? "a pointer to no function of this type" : "a null pointer");
  item_halt(item, TASK_STOPPED);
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

static bool reserve_variable(struct fiber *fiber) {
  if (fiber->variable_count < fiber->variable_capacity)
    return true;
  const size_t capacity = 2 * fiber->variable_capacity + 16;
  struct region *variables = realloc(fiber->variables, capacity * sizeof *variables);
  if (variables) {
    fiber->variables = variables;
    fiber->variable_capacity = capacity;
  }
  return variables != NULL;
}

// A private variable. With no size, only an address that `release` takes.
uint64_t call_allocate(uint64_t size, uint64_t alignment, uint64_t site) {
  struct item *item = item_current();
  const struct native_program *program = item->worker->run->program;
  struct fiber *fiber = item->fiber;
  if (!size)
    return fiber->private_top;
  const uint64_t start = align_up(fiber->private_top + PRIVATE_GAP, alignment);
  if (start >= fiber->private_end || size >= fiber->private_end - start ||
      !reserve_variable(fiber)) {
    error_set(&item->worker->error, "%s: in function %s: private memory has run out", program->file,
              item_place(item, site)->function);
    item_halt(item, TASK_FAILED);
  }
  memset((void *)(uintptr_t)start, program->probe.choices.fill, size);
  fiber->variables[fiber->variable_count++] = (struct region){
      start, size, program->sites.items[site]->name, SPACE_PRIVATE, ACCESS_READ_WRITE};
  fiber->private_top = start + size;
  return start;
}

// Frees the private variables above an address.
uint64_t call_release(uint64_t top) {
  struct item *item = item_current();
  struct fiber *fiber = item->fiber;
  if (top < fiber->private_start || top > fiber->private_end) {
    item_report(item, FINDING_INVALID_ACCESS, 0, NULL,
                "the stack is restored to a pointer that was never saved");
    item_halt(item, TASK_STOPPED);
  }
  while (fiber->variable_count && fiber->variables[fiber->variable_count - 1].start > top)
    fiber->variable_count--;
  fiber->private_top = top;
  return 0;
}

// Whether `size` bytes from the address would leave the object that it is in.
uint64_t call_overruns(uint64_t address, uint64_t size) {
  const struct region *region = memory_find(item_current(), address);
  return region && !is_inside(region, &(struct native_memory_request){address, size});
}

// SPIR's number for the address space that a pointer is in.
uint64_t call_space_of(uint64_t address) {
  const struct region *region = memory_find(item_current(), address);
  if (!region)
    return SPACE_GENERIC;
  _Static_assert(SPACE_GLOBAL == 1 && SPACE_LOCAL == (int)SPIR_LOCAL, "the numbers are SPIR's");
  return region->space;
}
