// Uninitialised values are followed bit by bit, and reported where they decide something.
// RUN: %python %S/../support/twins.py %s
#include "twins.h"

// LAUNCH: --check uninit --global 4 --local 4 u32:8=iota u32:16 u32:8=undefined
// UNDER: --seed 1 | --address-bits 32 | --check all
#define ARGUMENTS global uint *in, global uint *out, global uint *fresh

// FINDS: uninitialized
// SAYS: an uninitialized value from 'sum' is written to 'out'
// SAYS: it comes from 'sum', which has no value on this path
kernel void sum_that_starts_nowhere(ARGUMENTS) {
  uint sum TWIN(, = 0);
  for (int i = 0; i < in[3]; i++) sum += in[i];
  out[ID] = sum;
}

// FINDS: uninitialized
// SAYS: from 'limit' decides this branch
// SAYS: work-item 2
kernel void set_on_one_path_only(ARGUMENTS) {
  uint limit;
  if (ID != TWIN(2, 9)) limit = 5;
  if (in[ID] < limit) out[ID] = 1;
}

// FINDS: uninitialized
// SAYS: from 'table' decides this address
// SAYS: this read of a part of 'table' that nothing has written
kernel void index_from_a_private_array(ARGUMENTS) {
  uint table[4];
  for (int i = 0; i < in[TWIN(3, 4)]; i++) table[i] = i;
  out[ID] = in[table[ID] & 7];
}

// FINDS: uninitialized
// SAYS: from 'first'
kernel void origin_survives_local_memory(ARGUMENTS) {
  local uint first[4], second[4];
  if (ID < TWIN(3, 4)) first[ID] = 1;
  barrier(LOCAL);
  second[ID] = first[3 - ID] + 1;
  barrier(LOCAL);
  out[ID] = second[ID ^ 1];
}

// FINDS: uninitialized
// SAYS: from 'fresh' is written to 'out'
kernel void buffer_that_was_never_written(ARGUMENTS) {
  fresh[ID] = 1;
  out[ID] = fresh[ID + TWIN(4, 0)] * 3;
}

// FINDS: uninitialized
kernel void one_bit(ARGUMENTS) {
  uint word;
  word = (word & ~0x10u) | (in[ID] & 0x10);
  if (word & in[1] << TWIN(3, 4)) out[ID] = 1;
}

// FINDS: uninitialized
kernel void bits_that_bitselect_replaces(ARGUMENTS) {
  uint word;
  out[ID] = bitselect(word, in[ID], in[TWIN(3, 7)]) & 7;
}

// FINDS: uninitialized
kernel void bits_shifted_out(ARGUMENTS) {
  uint word;
  ((uchar *)&word)[3] = 7;
  out[ID] = word >> (in[TWIN(3, 4)] + 20);
}

// FINDS: uninitialized
kernel void carry_into_known_bits(ARGUMENTS) {
  uint low;
  out[ID] = ((low & 0xf) + in[TWIN(1, 0)] + 0x20) >> 4;
}

// FINDS: uninitialized
kernel void comparison_that_known_bits_settle(ARGUMENTS) {
  uint low;
  if ((low & 3) < in[TWIN(3, 4)]) out[ID] = 1;
}

// FINDS: uninitialized
kernel void equality_that_one_known_bit_settles(ARGUMENTS) {
  uint word;
  if ((word | 1) == in[TWIN(3, 2)]) out[ID] = 1;
}

// FINDS: uninitialized
kernel void product_with_zero(ARGUMENTS) {
  uint word;
  out[ID] = word * in[TWIN(1, 0)];
}

// FINDS: uninitialized
kernel void value_that_is_not_chosen(ARGUMENTS) {
  float unset;
  out[ID] = select(1.0f, sin(unset), in[TWIN(1, 0)]);
}

// FINDS: uninitialized
kernel void one_component(ARGUMENTS) {
  uint4 vector;
  vector.xyz = in[ID];
  TWIN(, vector.w = 0);
  ((global uint4 *)out)[ID] = vector;
}

// FINDS: uninitialized
kernel void vector_of_three_has_padding(ARGUMENTS) {
  uint3 vector;
  vector.x = vector.y = in[ID];
  TWIN(, vector.z = 0);
  ((global uint3 *)out)[ID] = vector;
}

// FINDS: uninitialized
kernel void buffer_filled_one_component_at_a_time(ARGUMENTS) {
  global uint3 *vector = (global uint3 *)fresh;
  if (ID != 0) return;
  vector->x = 1;
  vector->z = vector->TWIN(y, x);
  vector->y = 2;
}

struct padded {
  uchar tag;
  uint value;
  ushort tail;
};

// FINDS: uninitialized
// SAYS: from 'record'
kernel void struct_copied_with_its_padding(ARGUMENTS) {
  struct padded record;
  record.tag = record.tail = 1;
  TWIN(, record.value = 2);
  ((global struct padded *)out)[ID] = record;
}

// FINDS: uninitialized
// SAYS: from 'record'
kernel void struct_copied_byte_by_byte(ARGUMENTS) {
  struct padded record;
  record.tag = record.tail = 1;
  TWIN(, record.value = 2);
  global uchar *to = (global uchar *)((global struct padded *)out + ID);
  for (int i = 0; i < sizeof record; i++) to[i] = ((uchar *)&record)[i];
}

void copy_bytes(uchar *to, const uchar *from, uint count) {
  while (count--) *to++ = *from++;
}

// FINDS: uninitialized
kernel void struct_copied_by_a_loop_of_unknown_length(ARGUMENTS) {
  struct padded record;
  record.tag = record.tail = 1;
  TWIN(, record.value = 2);
  copy_bytes((uchar *)(out + 3 * ID), (uchar *)&record, in[6] * 2);
}

// FINDS: uninitialized
kernel void local_struct_copied_byte_by_byte(ARGUMENTS) {
  local struct padded records[4];
  records[ID].tag = records[ID].value = records[ID].tail = 1;
  copy_bytes((uchar *)(out + 3 * ID), (uchar *)&records[ID], sizeof *records);
  if (((global uchar *)(out + 3 * ID))[0] == ((local uchar *)&records[ID])[TWIN(1, 0)]) out[12 + ID] = 1;
}

// FINDS: uninitialized
kernel void array_of_bytes_is_not_padding(ARGUMENTS) {
  uchar bytes[4];
  for (int i = 0; i < in[TWIN(3, 4)]; i++) bytes[i] = i;
  ((global uchar *)out)[ID] = bytes[ID];
}

// FINDS: uninitialized
kernel void padding_stays_uninitialised_when_copied(ARGUMENTS) {
  local struct padded records[4];
  records[ID].tag = records[ID].value = records[ID].tail = 1;
  if (ID != 0) return;
  *(global struct padded *)fresh = records[0];
  if (((global uchar *)fresh)[TWIN(1, 0)]) out[0] = 1;
}

// FINDS: uninitialized
// SAYS: from 'fresh' is written to 'out'
kernel void struct_in_a_buffer_copied_byte_by_byte(ARGUMENTS) {
  global struct padded *record = (global struct padded *)fresh;
  if (ID != 0) return;
  record->tag = record->tail = 1;
  TWIN(, record->value = 2);
  copy_bytes((uchar *)out, (uchar *)fresh, in[6] * 2);
}

struct spaced {
  uchar name[3];
  uint value __attribute__((aligned(8)));
};

// FINDS: uninitialized
kernel void padding_spelled_as_an_array_copied_byte_by_byte(ARGUMENTS) {
  struct spaced record;
  for (int i = 0; i < in[TWIN(2, 3)]; i++) record.name[i] = i;
  record.value = 2;
  copy_bytes((uchar *)(out + 4 * ID), (uchar *)&record, in[4] * 4);
}

// FINDS: uninitialized
// SAYS: from 'records'
kernel void local_struct_copied_whole(ARGUMENTS) {
  local struct padded records[4];
  records[ID].tag = records[ID].value = 1;
  TWIN(, records[ID].tail = 2);
  ((global struct padded *)out)[ID] = records[ID];
}

// FINDS: uninitialized
kernel void struct_in_memory_that_is_declared_as_words(ARGUMENTS) {
  local uint scratch[12];
  local struct padded *record = (local struct padded *)scratch + ID;
  record->value = record->tail = 1;
  TWIN(, record->tag = 2);
  ((global struct padded *)out)[ID] = *record;
}

// FINDS: uninitialized
// SAYS: from 'step'
kernel void variable_starts_afresh_in_each_iteration(ARGUMENTS) {
  for (int round = 0; round < in[3]; round++) {
    uint step;
    if (TWIN(round == 0, true)) step = 5;
    if (round == in[7]) break;
    out[ID] += step;
  }
}

// FINDS: uninitialized
// SAYS: from 'window'
kernel void array_starts_afresh_in_each_iteration(ARGUMENTS) {
  for (int round = 0; round < 2; round++) {
    uint window[4];
    for (int i = 0; i < in[4] - TWIN(round, 0); i++) window[i] = i;
    out[ID] += window[ID];
  }
}

// FINDS: uninitialized
kernel void component_chosen_at_run_time(ARGUMENTS) {
  global uint4 *vector = (global uint4 *)fresh;
  (*vector)[ID] = 1;
  out[ID] = vector[TWIN(1, 0)][ID];
}

uint next(bool sets) {
  uint kept[2];
  if (sets) kept[get_work_dim() - 1] = 1;
  return kept[0];
}

// FINDS: uninitialized
kernel void variable_starts_afresh_in_each_call(ARGUMENTS) {
  for (int round = 0; round < in[2]; round++) out[ID] += next(TWIN(round == 0, true));
}

// FINDS: uninitialized
// SAYS: from 'count'
kernel void local_counter_that_is_not_cleared(ARGUMENTS) {
  local uint count;
  if (TWIN(false, ID == 0)) count = 0;
  barrier(LOCAL);
  atomic_inc(&count);
  barrier(LOCAL);
  out[ID] = count;
}

// FINDS: uninitialized
// SAYS: from 'word'
kernel void bits_that_atomics_clear_and_set(ARGUMENTS) {
  local uint word;
  atomic_and(&word, 0xff);
  atomic_or(&word, TWIN(0x7f, 0xff));
  barrier(LOCAL);
  out[ID] = word;
}

// FINDS: uninitialized
kernel void global_word_cleared_by_an_atomic(ARGUMENTS) {
  atomic_and(&fresh[ID], TWIN(1, 0));
  out[ID] = fresh[ID];
}

// FINDS: uninitialized
kernel void global_counter_that_is_not_cleared(ARGUMENTS) {
  atomic_inc(TWIN(fresh, out));
}

// FINDS: uninitialized
// SAYS: from 'leader'
kernel void broadcast(ARGUMENTS) {
  uint leader;
  if (ID == 1) leader = 5;
  out[ID] = work_group_broadcast(leader, TWIN(0, 1));
}

// FINDS: uninitialized
kernel void scan(ARGUMENTS) {
  uint term;
  if (ID < 3) term = 5;
  out[ID] = TWIN(work_group_scan_inclusive_add, work_group_scan_exclusive_add)(term);
}

// FINDS: uninitialized
kernel void cluster(ARGUMENTS) {
  uint term;
  if (ID >= TWIN(3, 2)) term = 5;
  const uint sum = sub_group_clustered_reduce_add(term, 2);
  if (ID >= 2) out[ID] = sum;
}

// FINDS: uninitialized
kernel void ballot(ARGUMENTS) {
  int vote;
  if (ID < 3) vote = in[ID];
  out[ID] = sub_group_ballot(vote).x & TWIN(15, 7);
}

// FINDS: uninitialized
// SAYS: from 'tile' is written to 'out'
kernel void async_copy_of_a_part_filled_tile(ARGUMENTS) {
  local uint tile[8];
  tile[ID] = 1;
  barrier(LOCAL);
  event_t event = async_work_group_copy(out, tile, TWIN(5, 4), 0);
  wait_group_events(1, &event);
}

// FINDS: uninitialized
// SAYS: is passed to printf
kernel void printed(ARGUMENTS) {
  uint unset;
  if (ID == TWIN(0, 9)) printf("%u\n", unset);
}

// LAUNCH: --check uninit --global 4 u8:48=undefined u8:48
// UNDER: --address-bits 32
// FINDS: uninitialized
// SAYS: from 'records'
kernel void buffer_of_structs_copied_whole(global struct padded *records, global struct padded *out) {
  records[ID].tag = records[ID].tail = 1;
  TWIN(, records[ID].value = 2);
  out[ID] = records[ID];
}

// LAUNCH: --check uninit --global 8 --local 4 --threads 1 u32:8
// FINDS: uninitialized
// SAYS: of group 1
kernel void local_memory_starts_afresh_in_each_group(global uint *out) {
  local uint cell;
  if (TWIN(ID, LOCAL_ID) == 0) cell = 1;
  barrier(LOCAL);
  out[ID] = cell;
}

// LAUNCH: --check uninit --global 1 pipe:u32:4
// FINDS: uninitialized
// SAYS: from 'packet'
kernel void written_to_a_pipe(write_only pipe uint out) {
  uint packet TWIN(, = 1);
  write_pipe(out, &packet);
}

// FINDS: uninitialized
// SAYS: this commits a packet that nothing has written
kernel void reserved_in_a_pipe_and_not_written(write_only pipe uint out) {
  uint packet = 1;
  reserve_id_t id = reserve_write_pipe(out, TWIN(2, 1));
  write_pipe(out, id, 0, &packet);
  commit_write_pipe(out, id);
}

// LAUNCH: --check uninit --global 4 --local 4 image:rg:f32:8=undefined f32:4
// FINDS: uninitialized
// SAYS: this read of a pixel that nothing has written
kernel void pixel_that_was_never_written(read_write image1d_t image, global float *out) {
  write_imagef(image, (int)ID, (float4)(1));
  barrier(IMAGE);
  out[ID] = read_imagef(image, (int)ID + TWIN(1, 0)).y;
}

// FINDS: uninitialized
// SAYS: from 'colour' is written to an image
kernel void channels_that_the_image_lacks(write_only image1d_t image, global float *out) {
  float4 colour;
  colour.x = colour.TWIN(z, y) = 1;
  write_imagef(image, (int)ID, colour);
}

// FINDS: uninitialized
kernel void sample_of_an_empty_image_or_of_its_border(read_only image1d_t image, global float *out) {
  const sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  out[ID] = read_imagef(image, sampler, TWIN(2.5f, -2.5f)).x;
}

uint *dangling(uint value, uint *outer) {
  uint inner = *outer = value;
  return TWIN(&inner, outer);
}

// LAUNCH: --check uninit --global 4 --local 4 u32:8=iota u32:16 u32:8=undefined
// FINDS: uninitialized
// SAYS: from 'inner'
kernel void variable_of_a_call_that_has_returned(ARGUMENTS) {
  uint outer;
  out[ID] = *dangling(in[ID], &outer);
}
