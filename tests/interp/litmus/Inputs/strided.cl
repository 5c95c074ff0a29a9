// Accesses whose addresses follow from ids and arguments, for strided.py.
#define INDEX(first) (first + across * (int)get_global_id(0) + down * (int)get_global_id(1) + \
                      by_group * (int)get_group_id(0))
#define ARGUMENTS global int *out, global int *in, int across, int down, int by_group, int first, int second

kernel void twice(ARGUMENTS) {
  out[INDEX(first)] = 1;
  out[INDEX(second)] = 2;
}

kernel void copy(ARGUMENTS) { out[INDEX(first)] = in[INDEX(second)]; }

kernel void ordered_copy(ARGUMENTS) {
  int value = in[INDEX(second)];
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[INDEX(first)] = value;
}

kernel void pair(ARGUMENTS) { vstore2((int2)(1, 2), 0, out + INDEX(first)); }

kernel void wrapped(ARGUMENTS) { out[(uchar)INDEX(first)] = 1; }
