kernel void reverse(global int *data, int count) {
  int i = get_local_id(0);
  if (i >= count) return;
  int value = data[i];
  barrier(CLK_GLOBAL_MEM_FENCE);
  data[count - 1 - i] = value;
}

kernel void repaired(global int *data, int count) {
  int i = get_local_id(0);
  int value = i < count ? data[i] : 0;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (i < count) data[count - 1 - i] = value;
}
