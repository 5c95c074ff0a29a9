#include "interp/instruments/transactions.h"

#include <sys/param.h>

// By insertion, since the addresses are few and nearly always in order already.
static void sort(uint64_t *addresses, size_t count) {
  for (size_t i = 1; i < count; i++) {
    const uint64_t address = addresses[i];
    size_t position = i;
    for (; position > 0 && addresses[position - 1] > address; position--)
      addresses[position] = addresses[position - 1];
    addresses[position] = address;
  }
}

// How many aligned units of `unit` bytes the sorted accesses touch.
static uint64_t count_units(const uint64_t *addresses, size_t count, uint32_t size, uint32_t unit) {
  uint64_t units = 0, next = 0; // the first unit that has not been counted
  for (size_t i = 0; i < count; i++) {
    const uint64_t end = howmany(addresses[i] + size, unit);
    units += end - MAX(addresses[i] / unit, next);
    next = end;
  }
  return units;
}

struct profile_transactions transactions_of_global(uint64_t *addresses, size_t count,
                                                   uint32_t size) {
  sort(addresses, count);
  const uint64_t bytes = count_units(addresses, count, size, 1);
  return (struct profile_transactions){count_units(addresses, count, size, PROFILE_SECTOR_BYTES),
                                       howmany(bytes, PROFILE_SECTOR_BYTES)};
}

struct profile_transactions transactions_of_local(uint64_t *addresses, size_t count,
                                                  uint32_t size) {
  sort(addresses, count);
  uint64_t words_in_bank[PROFILE_BANK_COUNT] = {0}, words = 0, passes = 0, next = 0;
  for (size_t i = 0; i < count; i++) {
    const uint64_t end = howmany(addresses[i] + size, PROFILE_BANK_BYTES);
    for (next = MAX(addresses[i] / PROFILE_BANK_BYTES, next); next < end; next++) {
      const uint64_t in_bank = ++words_in_bank[next % PROFILE_BANK_COUNT];
      passes = MAX(passes, in_bank);
      words++;
    }
  }
  return (struct profile_transactions){passes, howmany(words, PROFILE_BANK_COUNT)};
}
