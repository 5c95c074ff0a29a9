// The files of --suppress, --write-suppressions and --sarif, for each command that has findings.
// Each function is false, with the cli's error filled, if it fails.
#pragma once

#include "report/suppressions.h"
#include "tools/lockstep/cli.h"

// Before the run, so that a mistake costs no run. The caller destroys the suppressions, which are
// NULL if none were given.
bool finding_files_prepare(struct cli *cli, struct suppressions **suppressions);

// Takes the arrays of report_findings_json and report_notices_json, and leaves them the caller's.
bool finding_files_write(struct cli *cli, const struct suppressions *suppressions,
                         const json_t *findings, const json_t *notices, bool is_complete);
