// Saves a job as a folder: launch.json, and a .npy file for each buffer, image and pipe.
#pragma once

#include "runner/job/job.h"

#define JOB_FILE_NAME "launch.json"

// The folder must exist. The paths of the program and the sources are written as they are, so they
// must be absolute, or relative to the folder. An object with no name is given one in the file.
bool job_write(const struct job *job, const char *folder, struct error *error);

// Appends a form of the name that is safe as a file's, in an ARG and in a shell.
void job_format_file_name(struct text *text, const char *name);
