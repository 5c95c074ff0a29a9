// Images, samplers, pipes, events and the other opaque handles, under each of their names:
//
//   SPIR-V                 OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
//   OpenCL C               image2d_t
//   mangled                ocl_image2d_ro, or __spirv_Image__void_1_0_0_0_0_0_0
//   pointer to a struct    %opencl.image2d_ro_t, or %spirv.Image._void_1_0_0_0_0_0_0
//   target extension type  target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)
#pragma once

#include "base/text.h"
#include "translator/address_space.h"

enum handle_texel {
  TEXEL_VOID,
  TEXEL_HALF,
  TEXEL_FLOAT,
  TEXEL_INT,
  TEXEL_UINT,
  TEXEL_LONG,
  TEXEL_COUNT
};

// The literal operands of OpTypeImage. A pipe has only HANDLE_ACCESS.
enum handle_field {
  HANDLE_DIM,
  HANDLE_DEPTH,
  HANDLE_ARRAYED,
  HANDLE_MULTISAMPLED,
  HANDLE_SAMPLED,
  HANDLE_FORMAT,
  HANDLE_ACCESS,
  HANDLE_FIELD_COUNT,
};

struct handle_type {
  SpvOp opcode; // OpTypeImage, OpTypePipe...; a sampled image has the fields of its image
  enum handle_texel texel;
  uint32_t fields[HANDLE_FIELD_COUNT];
  bool access_unknown; // the name that was parsed does not say
};

enum handle_spelling {
  HANDLE_OPENCL_C,       // image2d_t
  HANDLE_OPENCL_MANGLED, // ocl_image2d_ro
  HANDLE_OPENCL_STRUCT,  // opencl.image2d_ro_t
  HANDLE_SPIRV_MANGLED,  // __spirv_Image__void_1_0_0_0_0_0_0
  HANDLE_SPIRV_STRUCT,   // spirv.Image._void_1_0_0_0_0_0_0
  HANDLE_TARGET_NAME,    // spirv.Image
};

// Reads any of those spellings. False if the name is not a handle's.
bool handle_type_parse(const char *name, size_t length, struct handle_type *handle);

// Appends one. What OpenCL C has no name for is spelled SPIR-V's way.
void handle_type_spell(const struct handle_type *handle, enum handle_spelling spelling,
                       struct text *name);

bool handle_type_is(SpvOp opcode);
bool handle_type_has_image(SpvOp opcode);  // an image, or a type that wraps one
bool handle_type_has_access(SpvOp opcode); // those, pipes and buffer surfaces

// Of the pointer that stands for it where LLVM has no target extension types.
unsigned handle_type_address_space(SpvOp opcode);
