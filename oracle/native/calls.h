// The calls that compiled kernels make into the engine. This file is both C and OpenCL C.
//
// Every operand and result is a 64-bit integer: an address, a handle, or the bits of a number.
// So one calling convention serves 32-bit and 64-bit kernels. The symbol is __lockstep_NAME.
#pragma once

// X(name, operand count). Each is explained where it is defined.
#define NATIVE_CALLS(X)                                                                            \
  X(access, 5)                                                                                     \
  X(callee, 2)                                                                                     \
  X(stored_reals, 3)                                                                               \
  X(allocate, 3)                                                                                   \
  X(release, 1)                                                                                    \
  X(space_of, 1)                                                                                   \
  X(overruns, 2)                                                                                   \
  X(step, 1)                                                                                       \
  X(rejoin, 1)                                                                                     \
  X(undefined, 2)                                                                                  \
  X(relax, 3)                                                                                      \
  X(query, 2)                                                                                      \
  X(barrier, 3)                                                                                    \
  X(arrive, 2)                                                                                     \
  X(await_group, 2)                                                                                \
  X(fence, 3)                                                                                      \
  X(atomic, 5)                                                                                     \
  X(gather, 2)                                                                                     \
  X(gather_active, 1)                                                                              \
  X(peer, 2)                                                                                       \
  X(convert, 5)                                                                                    \
  X(widen_small, 2)                                                                                \
  X(round_small, 5)                                                                                \
  X(fma_bfloat, 3)                                                                                 \
  X(float_modes, 2)                                                                                \
  X(calculate, 5)                                                                                  \
  X(pipe_move, 5)                                                                                  \
  X(pipe_move_reserved, 5)                                                                         \
  X(pipe_reserve, 4)                                                                               \
  X(pipe_commit, 4)                                                                                \
  X(pipe_query, 2)                                                                                 \
  X(image_read, 3)                                                                                 \
  X(image_sample, 5)                                                                               \
  X(image_write, 3)                                                                                \
  X(image_query, 2)                                                                                \
  X(print_argument, 3)                                                                             \
  X(print, 1)

enum native_query {
  QUERY_DIMENSIONS,
  QUERY_GLOBAL_SIZE,
  QUERY_GLOBAL_ID,
  QUERY_GLOBAL_OFFSET,
  QUERY_LOCAL_SIZE,
  QUERY_ENQUEUED_LOCAL_SIZE,
  QUERY_LOCAL_ID,
  QUERY_GROUP_COUNT,
  QUERY_GROUP_ID,
  QUERY_SUB_GROUP_WIDTH, // of the launch, however small the work-group is
  QUERY_FILL,
  QUERY_SPLIT_FMULADD,
  QUERY_SPLIT_MAD,
  QUERY_FOURTH_HALF,
  QUERY_OTHER_ILOGB_OF_ZERO,
  QUERY_OTHER_ILOGB_OF_NAN,
};

enum native_image_query {
  IMAGE_QUERY_WIDTH,
  IMAGE_QUERY_HEIGHT,
  IMAGE_QUERY_DEPTH,
  IMAGE_QUERY_LAYERS,
  IMAGE_QUERY_ORDER,
  IMAGE_QUERY_TYPE,
  IMAGE_QUERY_EXTENT, // plus the number of a coordinate
};

// The fourth operand of `access` is the alignment times ACCESS_FORM_ALIGNMENT, plus this for a
// write.
enum { ACCESS_FORM_WRITES = 1, ACCESS_FORM_ALIGNMENT = 2 };

// The first operand of `print_argument` is the size of a lane times PRINT_FORM_SIZE, plus its kind.
enum { PRINT_FORM_REAL = 1, PRINT_FORM_POINTER = 2, PRINT_FORM_SIZE = 4 };

// A sampled image has its sampler above its image.
enum { SAMPLED_IMAGE_SHIFT = 16 };

// A cause is one of these, plus UNDEFINED_LIMIT times its site.
enum native_undefined {
  UNDEFINED_NONE,
  UNDEFINED_DIVISION,
  UNDEFINED_SHIFT,
  UNDEFINED_OVERFLOW,
  UNDEFINED_CONVERSION,
  UNDEFINED_INDEX,
  UNDEFINED_PROMISE,
  UNDEFINED_UNREACHABLE,
  UNDEFINED_BIT_FIELD,
  UNDEFINED_NOT_FINITE,
  UNDEFINED_TRAP,
  UNDEFINED_LIMIT = 16,
};

// What became of a value that is not defined.
enum native_use { USE_MATTERS, USE_LEAVES_OPEN, USE_BREAKS_PROMISE };

// What fast-math flags leave open about a result.
enum native_freedom { FREEDOM_SIGN_OF_ZERO = 1, FREEDOM_ROUNDING = 2, FREEDOM_ORDER = 4 };

// OpenCL C's memory_scope and memory_order.
enum native_scope {
  NATIVE_WORK_ITEM,
  NATIVE_WORK_GROUP,
  NATIVE_DEVICE,
  NATIVE_ALL_DEVICES,
  NATIVE_SUB_GROUP,
  NATIVE_LEGACY // of OpenCL C 1.2's atomics, which name none
};

enum native_order {
  NATIVE_RELAXED,
  NATIVE_ACQUIRE = 2,
  NATIVE_RELEASE,
  NATIVE_ACQUIRE_RELEASE,
  NATIVE_SEQUENTIAL
};

// The first operand of `atomic` is one of these plus the size in bytes.
enum { NATIVE_ATOMIC_LOAD = 0x100, NATIVE_ATOMIC_STORE = 0x200, NATIVE_ATOMIC_UPDATE = 0x300 };

enum { NATIVE_PIPE_READ, NATIVE_PIPE_WRITE };

// enum rounding, and then whichever of those is in force for the type.
enum { NATIVE_RTE, NATIVE_RTZ, NATIVE_RTP, NATIVE_RTN, NATIVE_ROUNDING_IN_FORCE };

// The last but one operand of `convert`. Only a conversion that says so is subject to flushing.
enum { NATIVE_SATURATES = 1, NATIVE_MAY_FLUSH = 2 };

// A work-item's float modes are a field each for half, float and double, from the lowest bit. A
// field is a rounding, plus FLOAT_MODE_FLUSHES if subnormals count as zero.
enum { FLOAT_MODE_ROUNDING = 3, FLOAT_MODE_FLUSHES = 4, FLOAT_MODE_BITS = 3 };

// The arithmetic that those modes govern.
enum native_calculation {
  CALCULATE_ADD,
  CALCULATE_SUBTRACT,
  CALCULATE_MULTIPLY,
  CALCULATE_DIVIDE,
  CALCULATE_FMA,
  CALCULATE_SQRT,
};

// enum scalar_type
enum {
  TYPE_char = 1,
  TYPE_short,
  TYPE_int,
  TYPE_long,
  TYPE_uchar,
  TYPE_ushort,
  TYPE_uint,
  TYPE_ulong,
  TYPE_half,
  TYPE_float,
  TYPE_double,
};
