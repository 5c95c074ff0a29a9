// What diff and fuzz put to the test beside a translator. All zeros is nothing, and nothing is
// owned.
#pragma once

#include <stdbool.h>

// The forms in which a driver takes a program.
enum driver_form { DRIVER_FROM_SOURCE, DRIVER_FROM_SPIRV, DRIVER_FORM_COUNT };

enum { SUBJECT_MAX_ULPS = 1 << 24 };

struct subject {
  const char *const *optimizer; // a command to which "INPUT -o OUTPUT" is added, or NULL
  bool optimizer_reads_spirv;   // otherwise LLVM IR

  const char *driver;                 // an .icd file, or NULL
  bool skips_form[DRIVER_FORM_COUNT]; // the driver is not given the program in this form

  unsigned ulps; // how far any float may be off, in units in the last place
};
