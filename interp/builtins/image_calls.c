#include "interp/builtins/image_calls.h"

#include "runtime/bits.h"

static uint32_t word_of(const struct call *call, size_t index, uint32_t lane) {
  return (uint32_t)operand_get(call->batch, call->operands[index], lane);
}

static const char *image_name(const struct call *call, const struct argument *argument) {
  const struct run *run = call->batch->worker->run;
  return launch_argument_name(run->launch, run->signature,
                              (size_t)(argument - run->launch->arguments));
}

static void report_outside(const struct call *call, uint32_t lane,
                           const struct argument *argument) {
  const enum image_method method = ((const struct image_access *)call->data)->method;
  const struct image *image = argument->image;
  const size_t extents[] = {image->width,
                            image->shape == IMAGE_1D_ARRAY ? image->layers : image->height,
                            image->shape == IMAGE_2D_ARRAY ? image->layers : image->depth};
  struct text place = {0}, size = {0};
  for (unsigned i = 0; i < image_coordinate_count(image->shape); i++) {
    const uint32_t word = word_of(call, X + i, lane);
    text_format(&place, "%s%.10g", i ? ", " : "",
                method == IMAGE_SAMPLES ? (double)bits_as_float(word) : (int32_t)word);
    text_format(&size, "%s%zu", i ? " by " : "", extents[i]);
  }
  batch_report(call->batch, lane, call->place, FINDING_OUT_OF_BOUNDS, image_name(call, argument),
               "%s at (%s) in an image of %s", method == IMAGE_WRITES ? "write" : "read",
               text_string(&place), text_string(&size));
  text_free(&place);
  text_free(&size);
}

static int64_t nearest_index(int64_t index, int64_t last) {
  return index < 0 ? 0 : index < last ? index : last;
}

// A read outside takes the nearest value, and a write outside is dropped.
static void move_blocks(const struct image_access *access, const struct image *image,
                        struct image_run *run) {
  const int64_t last_x =
      (int64_t)(image->width * image_format_size(image->format)) - access->block_size;
  for (size_t i = 0; last_x >= 0 && i < run->count; i++) {
    const int64_t x = run->coordinates[0].integer[i], y = run->coordinates[1].integer[i];
    const int64_t near_x = nearest_index(x, last_x),
                  near_y = nearest_index(y, (int64_t)image->height - 1);
    uint8_t *bytes = image->buffer->data + near_y * image->row_pitch + near_x;
    if (access->method == IMAGE_READS) {
      const uint64_t value = bits_load(bytes, 0, access->block_size);
      run->texels[0].bits[i] = (uint32_t)value;
      run->texels[1].bits[i] = (uint32_t)(value >> 32);
    } else if (x == near_x && y == near_y) {
      bits_store(bytes, 0, access->block_size,
                 (uint64_t)run->texels[1].bits[i] << 32 | run->texels[0].bits[i]);
      if (image->buffer->undefined)
        memset(image->buffer->undefined + (bytes - image->buffer->data), 0, access->block_size);
    }
  }
}

struct image_place image_call_place(const struct call *call, uint32_t lane) {
  const enum image_method method = ((const struct image_access *)call->data)->method;
  const bool has_sampler = method != IMAGE_READS && method != IMAGE_WRITES;
  return (struct image_place){
      method,
      has_sampler ? word_of(call, SAMPLER, lane) : 0,
      {word_of(call, X, lane), word_of(call, Y, lane), word_of(call, Z, lane)}};
}

static void check_texel(const struct call *call, uint32_t lane, const struct argument *argument) {
  const struct image_access *access = call->data;
  const bool writes = access->method == IMAGE_WRITES;
  const struct image_place pixel = image_call_place(call, lane);
  union texel texel = {0};
  for (unsigned i = 0; writes && TEXEL + i < call->operand_count; i++)
    texel.bits[i] = word_of(call, TEXEL + i, lane);
  const struct accessor by = {call->batch, lane, call->place};
  INSTRUMENTS_CALL(call->batch->worker->run->instruments, image_access, &by, argument,
                   access->block_size ? NULL : &pixel, writes ? &texel : NULL);
}

// Serves lanes from `first` on, whose operands are in the run.
static void serve(const struct call *call, uint32_t first, struct image_run *run) {
  const struct image_access *access = call->data;
  struct batch *batch = call->batch;
  const struct argument *argument = worker_argument(
      batch->worker, operand_get(batch, call->operands[IMAGE], first), PARAMETER_IMAGE);
  if (!argument) {
    batch_report(batch, first, call->place, FINDING_INVALID_ACCESS, NULL,
                 "the image is not one of the kernel's arguments");
    return;
  }
  for (uint32_t i = 0; batch->worker->checks && i < run->count; i++)
    check_texel(call, first + i, argument);
  if (access->block_size) {
    move_blocks(access, argument->image, run);
    return;
  }

  const bool is_real = image_format_kind(argument->image->format) == TEXEL_REAL;
  for (uint32_t i = 0; is_real != access->is_real && i < run->count; i++)
    batch_report(batch, first + i, call->place, FINDING_INVALID_ACCESS, image_name(call, argument),
                 "an image of %s is used as one of %s", is_real ? "floats" : "integers",
                 is_real ? "integers" : "floats");
  image_serve(argument->image, access->method, image_call_place(call, first).sampler, run);
  if (memchr(run->is_outside, true, run->count))
    for (uint32_t i = 0; i < run->count; i++)
      if (run->is_outside[i])
        report_outside(call, first + i, argument);
}

// How many of `count` lanes from `first` on share an operand.
static uint32_t alike(const struct call *call, size_t index, uint32_t first, uint32_t count) {
  const struct operand operand = call->operands[index];
  for (uint32_t i = 1; !operand.is_uniform && i < count; i++)
    if (operand_get(call->batch, operand, first + i) != operand_get(call->batch, operand, first))
      return i;
  return count;
}

// How many lanes from `first` on are active, and use the same image and sampler.
static uint32_t run_length(const struct call *call, uint32_t first) {
  _Static_assert(IMAGE_RUN_LENGTH == 64, "a run lies in one word of the mask");
  const uint64_t gaps = ~(call->batch->active.words[first / 64] >> first % 64);
  const uint32_t count = alike(call, IMAGE, first, gaps ? (uint32_t)__builtin_ctzll(gaps) : 64);
  const bool writes = ((const struct image_access *)call->data)->method == IMAGE_WRITES;
  return !writes && call->operand_count > SAMPLER ? alike(call, SAMPLER, first, count) : count;
}

// An operand that the call lacks is zero.
static void take_column(const struct call *call, size_t index, uint32_t first, size_t count,
                        uint32_t *column) {
  if (index < call->operand_count && !call->operands[index].is_uniform) {
    memcpy(column, (const uint32_t *)operand_lanes(call->batch, call->operands[index]) + first,
           count * sizeof *column);
    return;
  }
  const uint32_t value = index < call->operand_count ? word_of(call, index, first) : 0;
  for (size_t i = 0; i < count; i++)
    column[i] = value;
}

void image_call_run(const struct call *call) {
  const bool writes = ((const struct image_access *)call->data)->method == IMAGE_WRITES;
  struct worker *worker = call->batch->worker;
  struct image_run run;
  for (uint32_t first = 0; (first = lanes_next(&call->batch->active, first)) < MAX_LANES;
       first += run.count) {
    const uint32_t count = run.count = run_length(call, first);
    for (unsigned k = 0; k < 3; k++)
      take_column(call, X + k, first, count, run.coordinates[k].bits);
    for (unsigned k = 0; k < 4; k++)
      take_column(call, writes ? TEXEL + k : MAX_OPERANDS, first, count, run.texels[k].bits);
    serve(call, first, &run);
    for (unsigned k = 0; !writes && k < 4; k++)
      for (size_t i = 0; i < count; i++)
        worker->extra_results[k][first + i] = run.texels[k].bits[i];
  }
  if (writes)
    worker_note_change(worker);
}
