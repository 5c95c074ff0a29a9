// Asks a tool what it is.
#pragma once

#include "base/error.h"

enum { VERSION_SIZE = 256 };

// Gives the line of `COMMAND --version` that has a version number, or "" if none has. False if the
// command cannot be started.
bool version_ask(const char *const *command, char version[VERSION_SIZE], struct error *error);
