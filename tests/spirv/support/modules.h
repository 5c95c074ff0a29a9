// Modules for tests to look at. Each call asserts that it succeeds.
#pragma once

#include "base/random.h"
#include "spirv/builder.h"
#include "spirv/write.h"

#define PREAMBLE                                                                                   \
  "OpCapability Addresses\nOpCapability Linkage\nOpCapability Kernel\n"                            \
  "OpMemoryModel Physical64 OpenCL\n"

struct spirv_module *assembled(const char *assembly);

// Asserts that reading fails, with `cause` in the message.
void assert_refused(enum spirv_form form, const char *source, const char *cause);

// Gives `build` a builder that already has a memory model. Returns NULL if building fails.
struct spirv_module *built(const struct spirv_target *target,
                           void (*build)(struct spirv_builder *, void *), void *context,
                           struct error *error);

// A valid module with odd strings, constants of every width, switches and extended instructions.
struct spirv_module *random_module(struct random *random);
