#include "runner/job/names.h"

#include "runtime/library/image.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

const struct job_name job_channel_orders[] = {
    {"r", CL_R},
    {"a", CL_A},
    {"rg", CL_RG},
    {"ra", CL_RA},
    {"rgb", CL_RGB},
    {"rgba", CL_RGBA},
    {"bgra", CL_BGRA},
    {"argb", CL_ARGB},
    {"abgr", CL_ABGR},
    {"srgba", CL_sRGBA},
    {"sbgra", CL_sBGRA},
    {"intensity", CL_INTENSITY},
    {"luminance", CL_LUMINANCE},
    {"depth", CL_DEPTH},
    {0},
};

const struct job_name job_channel_types[] = {
    {"snorm8", CL_SNORM_INT8, SCALAR_I8},
    {"snorm16", CL_SNORM_INT16, SCALAR_I16},
    {"unorm8", CL_UNORM_INT8, SCALAR_U8},
    {"unorm16", CL_UNORM_INT16, SCALAR_U16},
    {"unorm565", CL_UNORM_SHORT_565, SCALAR_U16},
    {"unorm555", CL_UNORM_SHORT_555, SCALAR_U16},
    {"unorm101010", CL_UNORM_INT_101010, SCALAR_U32},
    {"unorm101010_2", CL_UNORM_INT_101010_2, SCALAR_U32},
    {"i8", CL_SIGNED_INT8, SCALAR_I8},
    {"i16", CL_SIGNED_INT16, SCALAR_I16},
    {"i32", CL_SIGNED_INT32, SCALAR_I32},
    {"u8", CL_UNSIGNED_INT8, SCALAR_U8},
    {"u16", CL_UNSIGNED_INT16, SCALAR_U16},
    {"u32", CL_UNSIGNED_INT32, SCALAR_U32},
    {"f16", CL_HALF_FLOAT, SCALAR_F16},
    {"f32", CL_FLOAT, SCALAR_F32},
    {0},
};

const struct job_name job_sampler_words[] = {
    {"nearest", SAMPLER_NEAREST, SAMPLER_NEAREST | SAMPLER_LINEAR},
    {"linear", SAMPLER_LINEAR, SAMPLER_NEAREST | SAMPLER_LINEAR},
    {"none", SAMPLER_ADDRESS_NONE, SAMPLER_ADDRESS_MASK},
    {"clamp_to_edge", SAMPLER_CLAMP_TO_EDGE, SAMPLER_ADDRESS_MASK},
    {"clamp", SAMPLER_CLAMP, SAMPLER_ADDRESS_MASK},
    {"repeat", SAMPLER_REPEAT, SAMPLER_ADDRESS_MASK},
    {"mirrored_repeat", SAMPLER_MIRRORED_REPEAT, SAMPLER_ADDRESS_MASK},
    {"normalized", SAMPLER_NORMALIZED, SAMPLER_NORMALIZED},
    {0},
};

struct element_type job_pixel_element(uint32_t order, uint32_t type) {
  const struct job_name *row = job_channel_types;
  while (row->name && row->value != type)
    row++;
  const size_t size = image_format_size((struct image_format){order, type});
  return (struct element_type){row->detail, (uint32_t)(size / scalar_size(row->detail))};
}
