// The objects of a launch, and the addresses at which its kernel sees them.
//
// With 64-bit addressing an address is the pointer itself, with two exceptions. In SVM it is the
// host's. And a pointer's object number changes from launch to launch, so a module that may keep
// pointers sees each buffer at an address that lasts, above those of all object numbers.
// With 32-bit addressing objects are laid out in turn, with a gap so that an overrun that passes
// through an integer or through memory still points nearest to where it started.
#pragma once

#include "interp/machine/batch.h"

enum { OBJECT_ALIGNMENT = 128 };

struct object object_make(const char *name, enum memory_space space, uint8_t *data, uint64_t size);

// Gives the object the next 32-bit address. False if it does not fit.
bool object_place_32(struct object *object, uint64_t *next_address);

// An address that no object of another program or launch has, so that a kept pointer to a variable
// cannot reach one.
uint64_t object_fresh_address_64(const struct object *object);

// Fills in the run's objects and inputs from its code and launch.
bool objects_bind(struct run *run, struct error *error);

// Gives a worker its own table, and local memory from the arena. False if memory runs out.
bool objects_copy(struct worker *worker, struct arena *arena);
