// Memory ops one lane at a time: exact, and with findings for the lanes that are not sound.
#pragma once

#include "interp/machine/code.h"

void access_read(const struct memory_op *memory, struct batch *batch);
void access_write(const struct memory_op *memory, struct batch *batch);
void access_update(const struct memory_op *memory, struct batch *batch);
