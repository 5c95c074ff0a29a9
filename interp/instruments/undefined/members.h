// Names the member of a struct that an uninitialised value comes from. An origin has no room for an
// offset, so a variable in registers gives it with its source, and a load notes it in the worker.
#pragma once

#include "interp/instruments/undefined/shadow.h"

// As a load finds uninitialised `bits` at the span, which have this origin.
void members_note_load(const struct worker *worker, struct shadow_span span, uint64_t bits,
                       uint32_t origin);

// Whether the object that a load's origin names is known to hold structs.
bool members_are_in(const struct worker *worker, uint32_t origin);

// Appends "member 'a.b' of " if the origin lies in a known part of a struct.
void members_describe(struct text *text, const struct worker *worker, uint32_t origin);
