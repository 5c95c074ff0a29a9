// `exec --compare-with`: the program's launches are captured, and checked on a driver when it ends.
#pragma once

#include "oracle/captured.h"
#include "tools/lockstep/cli.h"

struct compare_with {
  const char *driver; // NULL if there is nothing to do
  uint64_t ulps;
  const char *folder;
  bool is_temporary;
  uint64_t launches; // that the program made
  struct captured_report report;
};

// Before the program starts: checks the driver, and sets the options that capture.
bool compare_with_prepare(struct cli *cli, struct compare_with *comparison);

// Compares, and says on standard error how that went.
bool compare_with_run(struct cli *cli, struct compare_with *comparison, uint64_t launches);

json_t *compare_with_json(const struct compare_with *comparison); // NULL with no driver
enum status compare_with_status(const struct compare_with *comparison);
void compare_with_finish(const struct compare_with *comparison);
