// The families of instructions that the interpreter can lower.
#pragma once

#include "interp/lower/lower.h"

extern lower_family *const instruction_families[]; // ends with NULL
