kernel void total(global const int *in, int count, global int *out) {
  local int part[4];
  int i = get_local_id(0);
  if (i < count) part[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i == 0) *out = part[0] + part[1] + part[2] + part[3];
}

kernel void repaired(global const int *in, int count, global int *out) {
  local int part[4];
  int i = get_local_id(0);
  part[i] = i < count ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i == 0) *out = part[0] + part[1] + part[2] + part[3];
}
