#include "twins.h"

#define X (cells + 2 * get_group_id(0))
#define Y (X + 1)
#define PUT(cell, value) store(cell, value, STORING, DEVICE)
#define GET(result, cell) out[2 * get_group_id(0) + result] = load(cell, LOADING, DEVICE)

// The barrier orders no memory. It only lets the second work-item's loads come later in time.
#define TEST(name, first, second)                                                                  \
  kernel void name(global atomic_int *cells, global int *out) {                                    \
    if (LOCAL_ID == 0) { first; }                                                                  \
    barrier(0);                                                                                    \
    if (LOCAL_ID == 1) { second; }                                                                 \
  }

TEST(message_passing, PUT(X, 1); PUT(Y, 1), GET(0, Y); GET(1, X))
TEST(fenced_message, PUT(X, 1); fence(GLOBAL, RELEASE, DEVICE); PUT(Y, 1),
     GET(0, Y); fence(GLOBAL, ACQUIRE, DEVICE); GET(1, X))
TEST(read_twice, PUT(X, 1); PUT(X, 2), GET(0, X); GET(1, X))
TEST(spin, PUT(X, 1), await(X, 1, LOADING, DEVICE); GET(0, X); GET(1, X))

kernel void store_buffering(global atomic_int *cells, global int *out) {
  PUT(X + LOCAL_ID, 1);
  GET(LOCAL_ID, Y - LOCAL_ID);
}

kernel void fenced_buffering(global atomic_int *cells, global int *out) {
  PUT(X + LOCAL_ID, 1);
  fence(GLOBAL, SEQ_CST, DEVICE);
  GET(LOCAL_ID, Y - LOCAL_ID);
}

kernel void read_after_barrier(global atomic_int *cells, global int *out) {
  PUT(X + LOCAL_ID, 1);
  barrier(GLOBAL);
  GET(LOCAL_ID, Y - LOCAL_ID);
}
