#include "runtime/job/names.h"

#include "runtime/image.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

const struct job_name job_channel_orders[] = {
    {"r", CL_R, 1},
    {"a", CL_A, 1},
    {"rg", CL_RG, 2},
    {"ra", CL_RA, 2},
    {"rgba", CL_RGBA, 4},
    {"bgra", CL_BGRA, 4},
    {"argb", CL_ARGB, 4},
    {"abgr", CL_ABGR, 4},
    {"srgba", CL_sRGBA, 4},
    {"sbgra", CL_sBGRA, 4},
    {"intensity", CL_INTENSITY, 1},
    {"luminance", CL_LUMINANCE, 1},
    {"depth", CL_DEPTH, 1},
    {0},
};

const struct job_name job_channel_types[] = {
    {"snorm8", CL_SNORM_INT8, SCALAR_I8},
    {"snorm16", CL_SNORM_INT16, SCALAR_I16},
    {"unorm8", CL_UNORM_INT8, SCALAR_U8},
    {"unorm16", CL_UNORM_INT16, SCALAR_U16},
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
