// Pixels that are read before they are written, and texels that are written without a value.
#include "interp/instruments/undefined/undefined.h"

#include "interp/builtins/image_calls.h"

static const struct image *image_of(const struct call *call, struct operand handle, uint32_t lane) {
  const struct argument *argument =
      worker_argument(call->batch->worker, operand_get(call->batch, handle, lane), PARAMETER_IMAGE);
  return argument ? argument->image : NULL;
}

static bool reads_unwritten_pixel(const struct call *call, uint32_t lane) {
  const struct image *image = image_of(call, call->operands[IMAGE], lane);
  const struct image_place place = image_call_place(call, lane);
  if (!image || !image->buffer->undefined)
    return false;
  size_t offsets[IMAGE_MOST_PIXELS];
  const size_t count = image_locate(image, &place, offsets);
  for (size_t i = 0; i < count; i++)
    if (memchr(image->buffer->undefined + offsets[i], BUFFER_BYTE_UNWRITTEN,
               image_format_size(image->format)))
      return true;
  return false;
}

void undefined_read_image(const struct call *call) {
  LANES_FOR_EACH (lane, &call->batch->active)
    operand_set(call->batch, call->result, lane,
                reads_unwritten_pixel(call, lane) ? UINT32_MAX : 0);
}

void undefined_write_image(const struct call *call) {
  const struct batch *batch = call->batch;
  const unsigned component = *(const unsigned *)call->data;
  if (row_is_clear(batch, call->operands[USE_BITS]))
    return;
  union lane_mask stored = {0};
  LANES_FOR_EACH (lane, &batch->active) {
    const struct image *image = image_of(call, call->operands[USE_IMAGE], lane);
    if (image && image_format_stores(image->format, component))
      stored.words[lane / 64] |= (uint64_t)1 << lane % 64;
  }
  undefined_report_lanes(call, &stored, "is written to an image");
}
