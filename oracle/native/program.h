// A compiled module: what the compiler leaves for the workers. Its arena owns all of it.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "oracle/native.h"
#include "oracle/native/calls.h"
#include "oracle/native/pages.h"
#include "runtime/scheduler/lifetime.h"

#include <pthread.h>

// An instruction that calls the engine. Within a function, sites are numbered in an order in which
// work-items that have parted meet again. Site 0 is that of the call into the library.
struct site {
  struct place place;
  const char *name; // of the variable that it allocates, or NULL
};

// An object that a kernel may address.
struct region {
  uint64_t start, size;
  const char *name; // or NULL
  enum memory_space space;
  enum access access;
};

static inline uint8_t *region_bytes(const struct region *region) {
  return (uint8_t *)(uintptr_t)region->start;
}

struct variable {
  struct region region;
  const void *initial; // its first value, or NULL if it has none
  bool is_export;      // see struct native_export
};

// What one function does by itself.
struct function_notes {
  VECTOR(const struct function_notes *) callees;
  VECTOR(size_t) variables; // indexes of those that it names
  VECTOR(int64_t) integers;
  VECTOR(double) reals;
  VECTOR(struct native_operation) operations;
  unsigned dimensions;
  size_t packet_sizes[2];
  bool reads_local_id, reads_global_id, has_collectives, exposes_addresses;
  size_t first_block, block_count; // in the program's coverage
  size_t private_bytes;
  const char *refusal; // why it cannot run, or NULL
};

// Where a parameter goes in the block that a kernel's entry reads.
struct slot {
  size_t offset, size;
  bool is_pointer;
};

struct entry {
  const char *name;
  const struct function_notes *notes;
  struct slot *slots;
  int32_t *buffer_locations;
  size_t parameter_count, block_size;
  void (*code)(uint64_t block);
};

enum { FILL_BYTES = 1024 };

struct low_copy;
struct fiber;
struct native_worker;

struct native_program {
  struct arena *arena;
  const char *file;
  unsigned address_bits;
  VECTOR(struct entry) entries;
  size_t joined_kernel_count; // the last entries, which run the initializers and the finalizers
  struct lifetime lifetime;
  VECTOR(const struct site *) sites;
  VECTOR(struct variable) variables;
  struct bytes_map entry_numbers, export_numbers; // by name: an index plus one
  struct bytes_map outlines;                      // by the name of the function

  // Compiled code uses these three.
  uint8_t *fill; // what undefined values are read from
  uint32_t *current_site;
  uint8_t *coverage; // a byte for each block
  size_t block_count;

  struct pages pages;
  struct jit *jit;
  struct native_probe probe;

  // Local variables have one address, so one work-group runs at a time.
  pthread_mutex_t lock;
  struct native_worker *resident; // the one whose local memory is in place
  struct fiber *idle_fibers;
  struct low_copy *low_copies;
};

struct native_kernel {
  struct kernel kernel;
  struct native_program *program;
  const struct entry *entry;
  VECTOR(const struct function_notes *) functions; // it, and all that it may call
  VECTOR(const struct variable *) variables;       // that those name
  struct native_facts facts;
  uint8_t *covered; // a byte for each block of those functions
};

extern const struct engine native_engine;

// kernel.c
struct kernel *kernel_open(struct native_program *program, const struct signature *signature,
                           struct error *error);
const struct native_facts *kernel_facts(const struct kernel *kernel);
unsigned kernel_cover_blocks(struct kernel *kernel);
void kernel_reset(struct kernel *kernel);
void variable_reset(const struct variable *variable, uint8_t fill);
