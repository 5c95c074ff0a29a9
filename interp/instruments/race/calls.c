// Accesses that C code makes for a kernel, where no load or store in the IR shows them.
#include "interp/instruments/race/races.h"

#include "runtime/library/image.h"

enum { LARGEST_PIXEL = 16 };

// A write's bytes may be NULL if they are not at hand.
static struct race_access describe(const struct accessor *by, enum access_kind kind,
                                   const void *written, uint64_t size, bool writes) {
  const struct worker *worker = by->batch->worker;
  struct race_worker *races = worker->checks->race;
  const uint32_t item = by->batch->first_item + by->lane;
  const bool is_copy = kind == KIND_ASYNC_COPY;
  const uint64_t time = is_copy ? races->copy_time : races->group->now;
  return (struct race_access){
      .worker = races,
      .size = size,
      .item = is_copy && worker->item_count > 1 ? WHOLE_GROUP : item,
      .stamp = stamp_make(time, item, race_site(races->run, by->place), kind, writes),
      .written = written};
}

void race_check_call(const struct accessor *by, uint64_t pointer, const void *written,
                     size_t size) {
  race_check_pointer(by->batch->worker, pointer,
                     describe(by, KIND_PLAIN, written, size, written != NULL));
}

void race_begin_copy(struct worker *worker, uint64_t event) {
  struct race_worker *races = worker->checks->race;
  races->copy_time = order_begin_copy(races->group, event);
}

void race_check_copy(const struct accessor *by, uint64_t to, uint64_t from, uint64_t size) {
  const struct worker *worker = by->batch->worker;
  const struct object *source = worker_object(worker, from);
  const uint8_t *bytes = source->data ? source->data + pointer_offset(from) : NULL;
  race_check_pointer(worker, from, describe(by, KIND_ASYNC_COPY, NULL, size, false));
  race_check_pointer(worker, to, describe(by, KIND_ASYNC_COPY, bytes, size, true));
}

void race_check_image(const struct accessor *by, const struct argument *argument,
                      const struct image_place *pixel, const union texel *written) {
  const struct run *run = by->batch->worker->run;
  const struct image *image = argument->image;
  const struct watched *watched = &run->checks->race->images[argument - run->launch->arguments];
  if (!watched->region || !pixel)
    return;
  uint8_t bytes[LARGEST_PIXEL];
  if (written)
    image_pack(image->format, written, bytes);
  struct race_access access = describe(by, KIND_PLAIN, written ? bytes : NULL,
                                       image_format_size(image->format), written != NULL);
  access.object = watched;
  size_t offsets[IMAGE_MOST_PIXELS];
  const size_t count = image_locate(image, pixel, offsets);
  for (size_t i = 0; i < count; i++) {
    struct race_access of_pixel = access;
    of_pixel.offset = offsets[i];
    race_check(&of_pixel);
  }
}
