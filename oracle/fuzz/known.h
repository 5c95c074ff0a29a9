// The causes that a user knows of already. fuzz keeps their operations out of its programs, and
// does not report a failure with their words. The file has one on each line:
//
//     VERDICT [on OPERATION...] [saying WORDS...]
#pragma once

#include "base/vector.h"
#include "oracle/diff.h"

enum { KNOWN_FILE_LIMIT = 1 << 20 };

struct known_cause {
  enum diff_verdict verdict;
  const char *operations; // separated by spaces; may be empty
  const char *words;      // the same
};

struct known_causes {
  VECTOR(struct known_cause) list;
};

// Adds the file's causes, in the arena.
bool known_read(struct arena *arena, const char *path, struct known_causes *known,
                struct error *error);

// Whether a failure with this verdict, and these plain words in its message, is one of them.
bool known_has(const struct known_causes *known, enum diff_verdict verdict, const char *words);

// Appends the cause's line, without its end.
void known_format(struct text *text, struct known_cause cause);
