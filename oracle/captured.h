// Checks the launches that a program made, which `exec --capture` has saved, on an OpenCL driver.
// Call from a process that has no other threads.
#pragma once

#include "oracle/diff.h"

#include <limits.h>

struct captured_launch {
  uint64_t number;
  char file[PATH_MAX]; // its launch file
  bool is_from_source;
  struct diff_result result;
};

struct captured_report {
  uint64_t agreed, without_verdict;
  struct captured_launch first_without_verdict;
  bool has_fault;
  struct captured_launch fault;
};

// Goes through the folder in the order of the launches, until one shows a fault or an interruption
// is pending. The driver gets each program in the form that the capture has.
bool captured_compare(const char *folder, struct subject subject, struct captured_report *report,
                      struct error *error);

// Removes the folder's captures except the one that shows a fault, and then the folder if it is
// empty.
void captured_remove_others(const char *folder, const struct captured_report *report);
