// Findings as a file of SARIF 2.1.0, from which code-hosting sites annotate a change.
#pragma once

#include "base/error.h"

#include <jansson.h>

// Takes the arrays of report_findings_json and report_notices_json. `is_complete` says that every
// kernel could be run.
bool sarif_save(const char *path, const json_t *findings, const json_t *notices, bool is_complete,
                struct error *error);
