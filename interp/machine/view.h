// Where each lane's bytes of an object are. There are three layouts:
//
//   flat      data + offset
//   private   data + offset / 4 * lanes * 4 + lane * 4 + offset % 4
//   copies    data + copy_of[lane] * copy size + offset
//
// Private memory is laid out lane by lane, so that an index that is the same in all lanes is one
// row. With PACKING_IN_TURN each work-group has a copy of local memory.
//
// A handler names the layout as a constant, and so gets a loop of its own for each.
#pragma once

#include "interp/machine/batch.h"

enum lane_layout { LAYOUT_FLAT, LAYOUT_PRIVATE, LAYOUT_COPIES };

struct object_view {
  enum lane_layout layout;
  uint8_t *data;
  size_t stride;          // LAYOUT_PRIVATE: lanes in a row. LAYOUT_COPIES: bytes in a copy
  const uint8_t *copy_of; // LAYOUT_COPIES: by lane
};

INLINE enum lane_layout layout_of(const struct object *object) {
  return object->data ? LAYOUT_FLAT : object->copies ? LAYOUT_COPIES : LAYOUT_PRIVATE;
}

INLINE struct object_view view_of(const struct batch *batch, const struct object *object,
                                  enum lane_layout layout) {
  const struct run *run = batch->worker->run;
  if (layout == LAYOUT_PRIVATE)
    return (struct object_view){
        layout, batch->private_memory + (size_t)object->private_offset * run->lanes, run->lanes};
  if (layout == LAYOUT_COPIES)
    return (struct object_view){layout, object->copies, object_copy_size(object),
                                run->group_of_item + batch->first_item};
  return (struct object_view){layout, object->data};
}

// In private memory, `size` bytes must not straddle two words.
INLINE uint8_t *view_address(struct object_view view, uint64_t offset, size_t lane, size_t size) {
  const uint64_t within = size < 4 ? offset & 3 : 0;
  if (view.layout == LAYOUT_PRIVATE)
    return view.data + (offset - within) * view.stride + within + lane * 4;
  return view.data + offset + (view.layout == LAYOUT_COPIES ? view.copy_of[lane] * view.stride : 0);
}
