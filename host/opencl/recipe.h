// How to build a program again from its source. A recipe travels among a binary's files, so it
// survives a host's cache of binaries. Its entries have names that start with '<':
//
//   <options>        the build options; present only if the recipe is complete
//   <include>/NAME   a header
#pragma once

#include "host/opencl/binary.h"
#include "runner/job/job.h"

// For a binary whose one file so far is the whole program's source.
void recipe_record(struct binary *binary, const char *build_options);

// Saves the program in an existing folder: as source with its headers if the binary has a recipe,
// and else as SPIR-V with the sources that findings quote. Sets the job's program, options and
// sources, with paths that are relative to the folder.
bool recipe_save(const struct binary *binary, const char *folder, struct job *job,
                 struct error *error);
