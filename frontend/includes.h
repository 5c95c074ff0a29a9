// Finds the headers that OpenCL C includes, so that it can be built again where they are missing.
#pragma once

#include "frontend/frontend.h"

// `name` is the header's path below a folder that an -I would name.
typedef void include_visitor(void *visitor, const char *name, const char *text);

// Visits each header once, even those behind an #if that is false. False if one folder cannot stand
// in for them all: a name comes from a macro, is absolute, has "..", or leads to two different
// files. Then none is visited.
bool includes_gather(const char *text, const char *build_options, include_visitor *visit,
                     void *visitor);

// The same for the source at `path`, wherever its headers lie. False if a name comes from a macro.
bool includes_visit(const char *path, const char *text, const char *build_options,
                    include_visitor *visit, void *visitor);
