// Pixels that are read before they are written, and texels that are written without a value.
#include "interp/check/undefined/undefined.h"

#include "interp/builtins/image_calls.h"

static const struct image *image_of(const struct call *call, struct operand handle, uint32_t lane) {
  const struct argument *argument =
      worker_argument(call->batch->worker, operand_get(call->batch, handle, lane), PARAMETER_IMAGE);
  return argument ? argument->image : NULL;
}

// The same read, from an image whose pixels are the shadow. A filter counts as its nearest pixel.
static bool reads_unwritten_pixel(const struct call *call, uint32_t lane) {
  const struct image_access *access = call->data;
  const struct image *image = image_of(call, call->operands[IMAGE], lane);
  if (!image || !image->buffer->undefined)
    return false;
  struct buffer bytes = {.data = image->buffer->undefined};
  struct image shadow = *image;
  shadow.buffer = &bytes;
  struct image_run run; // too large to clear for each lane
  run.count = 1;
  for (unsigned axis = 0; axis < COUNT_OF(run.coordinates); axis++)
    run.coordinates[axis].bits[0] =
        (uint32_t)operand_get(call->batch, call->operands[X + axis], lane);
  const uint32_t sampler = call->operand_count > SAMPLER
                               ? (uint32_t)operand_get(call->batch, call->operands[SAMPLER], lane)
                               : 0;
  image_serve(&shadow, access->method, sampler & ~(uint32_t)SAMPLER_LINEAR, &run);
  bool is_unwritten = false;
  for (unsigned component = 0; component < COUNT_OF(run.texels); component++)
    is_unwritten |= image_format_stores(image->format, component) && run.texels[component].bits[0];
  return is_unwritten;
}

void undefined_read_image(const struct call *call) {
  LANES_FOR_EACH (lane, &call->batch->active)
    operand_set(call->batch, call->result, lane,
                reads_unwritten_pixel(call, lane) ? UINT32_MAX : 0);
}

void undefined_write_image(const struct call *call) {
  const struct batch *batch = call->batch;
  const unsigned component = *(const unsigned *)call->data;
  if (check_row_is_clear(batch, call->operands[0]))
    return;
  union lane_mask stored = {0};
  LANES_FOR_EACH (lane, &batch->active) {
    const struct image *image = image_of(call, call->operands[2], lane);
    if (image && image_format_stores(image->format, component))
      stored.words[lane / 64] |= (uint64_t)1 << lane % 64;
  }
  undefined_report_lanes(call, &stored, "is written to an image");
}
