// Numbers as their bits, extended with zeros to 64: the form in which scalars cross interfaces.
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint32_t bits_of_float(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline uint64_t bits_of_double(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline float bits_as_float(uint64_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline double bits_as_double(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// The low `width` bits set, for a width from 1 to 64.
static inline uint64_t bits_mask(unsigned width) {
  return UINT64_MAX >> (64 - width);
}

static inline int64_t bits_sign_extend(uint64_t bits, unsigned width) {
  return (int64_t)(bits << (64 - width)) >> (64 - width);
}

// An element of a packed array whose elements have 1, 2, 4 or 8 bytes. The sizes are spelled out
// so that each copy is one move.
static inline uint64_t bits_load(const void *array, size_t index, size_t size) {
  const uint8_t *element = (const uint8_t *)array + index * size;
  uint64_t bits = 0;
  switch (size) {
  case 1: return *element;
  case 2: memcpy(&bits, element, 2); return bits;
  case 4: memcpy(&bits, element, 4); return bits;
  default: memcpy(&bits, element, 8); return bits;
  }
}

static inline void bits_store(void *array, size_t index, size_t size, uint64_t bits) {
  uint8_t *element = (uint8_t *)array + index * size;
  switch (size) {
  case 1: *element = (uint8_t)bits; break;
  case 2: memcpy(element, &bits, 2); break;
  case 4: memcpy(element, &bits, 4); break;
  default: memcpy(element, &bits, 8); break;
  }
}
