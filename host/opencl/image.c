// The entry points that create and describe images.
#include "base/vector.h"
#include "host/opencl/driver.h"
#include "host/opencl/transfer.h"

#include <stdlib.h>

// The largest of each side, or 0 where the shape has none.
static const struct shape {
  cl_mem_object_type type;
  enum image_shape shape;
  size_t width, height, depth, layers;
} shapes[] = {
    {CL_MEM_OBJECT_IMAGE1D, IMAGE_1D, DRIVER_MAX_IMAGE_SIDE},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, IMAGE_1D_BUFFER, DRIVER_MAX_IMAGE_BUFFER_PIXELS},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, IMAGE_1D_ARRAY, DRIVER_MAX_IMAGE_SIDE, 0, 0,
     DRIVER_MAX_IMAGE_LAYERS},
    {CL_MEM_OBJECT_IMAGE2D, IMAGE_2D, DRIVER_MAX_IMAGE_SIDE, DRIVER_MAX_IMAGE_SIDE},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, IMAGE_2D_ARRAY, DRIVER_MAX_IMAGE_SIDE, DRIVER_MAX_IMAGE_SIDE, 0,
     DRIVER_MAX_IMAGE_LAYERS},
    {CL_MEM_OBJECT_IMAGE3D, IMAGE_3D, DRIVER_MAX_3D_IMAGE_SIDE, DRIVER_MAX_3D_IMAGE_SIDE,
     DRIVER_MAX_3D_IMAGE_SIDE},
};

static const struct shape *find_shape(cl_mem_object_type type) {
  for (size_t i = 0; i < COUNT_OF(shapes); i++)
    if (shapes[i].type == type)
      return &shapes[i];
  return NULL;
}

static bool is_supported(struct image_format format, const struct shape *shape) {
  const bool may_be_depth = shape->height && !shape->depth;
  return image_format_size(format) && (format.order != CL_DEPTH || may_be_depth);
}

// Whether the specification defines the pair at all.
static bool is_well_formed(cl_image_format format) {
  const cl_channel_order order = format.image_channel_order;
  const cl_channel_type type = format.image_channel_data_type;
  if (order < CL_R || order > CL_ABGR || type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2)
    return false;
  const bool is_packed =
      type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010;
  return (!is_packed || order == CL_RGB || order == CL_RGBx) &&
         (type != CL_UNORM_INT_101010_2 || order == CL_RGBA);
}

static bool read_format(struct api_call *call, const cl_image_format *format,
                        const struct shape *shape, struct image *image) {
  if (!REQUIRE(call, format && is_well_formed(*format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
               "image_format is NULL, or its order and type do not make a format"))
    return false;
  image->format =
      (struct image_format){format->image_channel_order, format->image_channel_data_type};
  return REQUIRE(call, is_supported(image->format, shape), CL_IMAGE_FORMAT_NOT_SUPPORTED,
                 "order 0x%X with type 0x%X is not supported", image->format.order,
                 image->format.type);
}

static bool read_side(struct api_call *call, const char *name, size_t given, size_t limit,
                      size_t *side) {
  *side = limit ? given : 1;
  return REQUIRE(call, !limit || (given && given <= limit), CL_INVALID_IMAGE_SIZE,
                 "the %s is %zu, and must be from 1 to %zu", name, given, limit);
}

static bool read_sides(struct api_call *call, const cl_image_desc *description,
                       const struct shape *shape, struct image *image) {
  return read_side(call, "width", description->image_width, shape->width, &image->width) &&
         read_side(call, "height", description->image_height, shape->height, &image->height) &&
         read_side(call, "depth", description->image_depth, shape->depth, &image->depth) &&
         read_side(call, "array size", description->image_array_size, shape->layers,
                   &image->layers);
}

static size_t storage_size(const struct image *image) {
  return image->slice_pitch * image->depth * image->layers;
}

// The functions of OpenCL 1.1 have no descriptor, and call a bad pitch a bad size.
static bool read_pitches(struct api_call *call, const cl_image_desc *description, bool has_storage,
                         bool is_legacy, struct image *image) {
  const struct shape *shape = find_shape(description->image_type);
  const size_t pixel = image_format_size(image->format), limit = driver_get()->max_allocation;
  const size_t row = description->image_row_pitch;
  const size_t slice = shape->depth || shape->layers ? description->image_slice_pitch : 0;
  image->row_pitch = row ? row : image->width * pixel;
  image->slice_pitch = slice ? slice : image->row_pitch * image->height;

  const char *fault = NULL;
  if (!has_storage && (row || slice))
    fault = "the pitches must be 0 without host_ptr";
  else if (image->row_pitch < image->width * pixel || row % pixel || row > limit)
    fault = "the row pitch must be a multiple of the pixel size that holds a row";
  else if (image->slice_pitch < image->row_pitch * image->height || slice % image->row_pitch ||
           slice > limit)
    fault = "the slice pitch must be a multiple of the row pitch that holds a slice";
  return REQUIRE(call, !fault || !is_legacy, CL_INVALID_IMAGE_SIZE, "%s", fault) &&
         REQUIRE(call, !fault, CL_INVALID_IMAGE_DESCRIPTOR, "%s", fault) &&
         REQUIRE(call, storage_size(image) <= limit, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                 "the image needs %zu bytes, and the most is %zu", storage_size(image), limit);
}

static bool check_parent(struct api_call *call, cl_context context, cl_mem parent,
                         struct image *image) {
  const bool may_have_parent = image->shape == IMAGE_1D_BUFFER || image->shape == IMAGE_2D;
  if (!REQUIRE(call,
               may_have_parent && object_is_live(&memory_class, parent) &&
                   parent->context == context,
               CL_INVALID_IMAGE_DESCRIPTOR,
               "mem_object is not one of this context, or this type of image takes none"))
    return false;
  if (parent->type == CL_MEM_OBJECT_BUFFER)
    return REQUIRE(call, storage_size(image) <= parent->buffer.size, CL_INVALID_IMAGE_SIZE,
                   "the image needs %zu bytes, and its buffer has %zu", storage_size(image),
                   parent->buffer.size);
  const struct image *other = &parent->image;
  if (!REQUIRE(call,
               parent->type == CL_MEM_OBJECT_IMAGE2D && image->shape == IMAGE_2D &&
                   other->width == image->width && other->height == image->height,
               CL_INVALID_IMAGE_DESCRIPTOR,
               "mem_object is neither a buffer nor a 2D image of the same size"))
    return false;
  image->row_pitch = other->row_pitch;
  image->slice_pitch = other->slice_pitch;
  return REQUIRE(call,
                 other->format.type == image->format.type &&
                     image_format_size(other->format) == image_format_size(image->format),
                 CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                 "the format differs from that of mem_object in more than its order");
}

static bool give_storage(struct api_call *call, cl_mem memory, cl_mem parent, void *host_pointer) {
  struct image *image = &memory->image;
  image->buffer = &memory->buffer;
  if (parent) {
    memory->parent = object_retain(parent);
    memory_view(memory, parent, 0, storage_size(image));
    return true;
  }
  if (memory->flags & CL_MEM_USE_HOST_PTR)
    return memory_use_host(call, memory, host_pointer, storage_size(image));
  const struct box host = {NULL, host_pointer, image->row_pitch, image->slice_pitch};
  image->row_pitch = image->width * image_format_size(image->format);
  image->slice_pitch = image->row_pitch * image->height;
  if (!memory_allocate(call, memory, storage_size(image), BUFFER_ALIGNMENT, host_pointer != NULL))
    return false;
  if (host_pointer)
    box_copy((struct box){memory, memory->buffer.data, image->row_pitch, image->slice_pitch}, host,
             (struct extent){image->row_pitch, image->height, image->depth * image->layers});
  return true;
}

static cl_mem create(struct api_call call, cl_context context, const cl_mem_properties *properties,
                     cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *description, void *host_pointer, bool is_legacy) {
  const struct shape *shape = description ? find_shape(description->image_type) : NULL;
  if (!memory_check_creation(&call, context, properties, flags, host_pointer) ||
      !REQUIRE(&call, shape && !description->num_mip_levels && !description->num_samples,
               CL_INVALID_IMAGE_DESCRIPTOR,
               "image_desc is NULL, or has an unknown type, mip levels or samples"))
    return NULL;
  cl_mem parent = description->buffer;
  struct image image = {.shape = shape->shape};
  if (!read_format(&call, format, shape, &image) ||
      !read_sides(&call, description, shape, &image) ||
      !REQUIRE(&call, !is_legacy || !shape->depth || image.depth > 1, CL_INVALID_IMAGE_SIZE,
               "the depth must be more than 1") ||
      !read_pitches(&call, description, host_pointer || parent, is_legacy, &image))
    return NULL;
  if ((parent || image.shape == IMAGE_1D_BUFFER) &&
      (!check_parent(&call, context, parent, &image) ||
       !memory_inherit_flags(&call, parent, &flags)))
    return NULL;

  cl_mem memory = memory_create(&call, context, shape->type, flags, properties);
  if (!memory)
    return NULL;
  memory->image = image;
  if (give_storage(&call, memory, parent, host_pointer))
    return object_give(memory);
  object_release(memory);
  return NULL;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret) {
  return create(CALL(errcode_ret), context, NULL, flags, image_format, image_desc, host_ptr, false);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *image_format,
                                   const cl_image_desc *image_desc, void *host_ptr,
                                   cl_int *errcode_ret) {
  return create(CALL(errcode_ret), context, properties, flags, image_format, image_desc, host_ptr,
                false);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch,
                       void *host_ptr, cl_int *errcode_ret) {
  const cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, image_width, image_height,
                                     .image_row_pitch = image_row_pitch};
  return create(CALL(errcode_ret), context, NULL, flags, image_format, &description, host_ptr,
                true);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_depth,
                       size_t image_row_pitch, size_t image_slice_pitch, void *host_ptr,
                       cl_int *errcode_ret) {
  const cl_image_desc description = {CL_MEM_OBJECT_IMAGE3D,
                                     image_width,
                                     image_height,
                                     image_depth,
                                     .image_row_pitch = image_row_pitch,
                                     .image_slice_pitch = image_slice_pitch};
  return create(CALL(errcode_ret), context, NULL, flags, image_format, &description, host_ptr,
                true);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                  cl_mem_object_type image_type, cl_uint num_entries,
                                  cl_image_format *formats, cl_uint *num_image_formats) {
  struct api_call call = CALL(NULL);
  const struct shape *shape = find_shape(image_type);
  if (!object_check(&call, &context_class, context) ||
      !memory_check_flags(&call, flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE) ||
      !REQUIRE(&call, shape, CL_INVALID_VALUE, "0x%X is not a type of image", image_type) ||
      !REQUIRE(&call, num_entries || !formats, CL_INVALID_VALUE, "num_entries is 0"))
    return call.status;
  const size_t total = image_formats(NULL, 0);
  struct image_format *all = call_allocate(&call, total, sizeof *all);
  if (!all)
    return call.status;
  image_formats(all, total);
  cl_uint count = 0;
  for (size_t i = 0; i < total; i++) {
    if (!is_supported(all[i], shape))
      continue;
    if (formats && count < num_entries)
      formats[count] = (cl_image_format){all[i].order, all[i].type};
    count++;
  }
  free(all);
  if (num_image_formats)
    *num_image_formats = count;
  return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem image, cl_image_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!memory_check(&call, image, MEMORY_IMAGE))
    return call.status;
  const struct image *self = &image->image;
  const struct shape *has = find_shape(image->type);
  switch (param_name) {
  case CL_IMAGE_FORMAT:
    return ANSWER(&call, cl_image_format, self->format.order, self->format.type);
  case CL_IMAGE_ELEMENT_SIZE: return ANSWER(&call, size_t, image_format_size(self->format));
  case CL_IMAGE_ROW_PITCH: return ANSWER(&call, size_t, self->row_pitch);
  case CL_IMAGE_SLICE_PITCH:
    return ANSWER(&call, size_t, has->depth || has->layers ? self->slice_pitch : 0);
  case CL_IMAGE_WIDTH: return ANSWER(&call, size_t, self->width);
  case CL_IMAGE_HEIGHT: return ANSWER(&call, size_t, has->height ? self->height : 0);
  case CL_IMAGE_DEPTH: return ANSWER(&call, size_t, has->depth ? self->depth : 0);
  case CL_IMAGE_ARRAY_SIZE: return ANSWER(&call, size_t, has->layers ? self->layers : 0);
  case CL_IMAGE_BUFFER: return ANSWER(&call, cl_mem, image->parent);
  case CL_IMAGE_NUM_MIP_LEVELS:
  case CL_IMAGE_NUM_SAMPLES: return ANSWER(&call, cl_uint, 0);
  default: return call_unknown_query(&call, param_name);
  }
}
