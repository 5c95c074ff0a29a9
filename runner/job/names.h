// The words of image and sampler ARGs, for reading them and for writing them back.
#pragma once

#include "runtime/scalar.h"

struct job_name {
  const char *name; // NULL ends a table
  uint32_t value;
  uint32_t detail; // a type's enum scalar_type, or a sampler word's mask
};

extern const struct job_name job_channel_orders[], job_channel_types[], job_sampler_words[];

// The numbers of one pixel in a supported format. A packed pixel is one number.
struct element_type job_pixel_element(uint32_t order, uint32_t type);
