// Writes a failing program as a file fit to send to the makers of the tool at fault. Comments open
// it: the verdict, the diff command that gives it, the tool's version, commands that show the fault
// without Lockstep, and expected against got.
#pragma once

#include "oracle/diff.h"

struct reproducer {
  const struct diff_request *request; // whose source is OpenCL C, LLVM's text or SPIR-V assembly
  const struct diff_result *result;
  const char *folder, *stem; // the files are FOLDER/STEM with a suffix
  const char *remark;        // one more line, or NULL
};

// Beside it go the files that its commands need: STEM.c, a host program, and STEM.spvasm.
bool reproducer_write(const struct reproducer *reproducer, struct error *error);

const char *reproducer_suffix(const struct source *source); // ".cl"

// Appends the diff command for `file`, with the request's options and no launch.
void reproducer_format_diff(struct text *text, const struct diff_request *request,
                            const char *file);

// Appends a line as a comment in that format. Nothing in it can end the comment.
void reproducer_format_comment(struct text *text, enum source_format format, const char *line);
