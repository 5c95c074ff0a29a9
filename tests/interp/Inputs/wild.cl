// Every form of access that compiled code has, at any distance from its buffer. Each work-item writes
// only zeros or its own result, so the order of the work-items changes nothing.
kernel void wild(global uint *in, global uint *zeros, global ulong *out, long distance) {
  size_t id = get_global_id(0);
  int near = (int)distance + (int)id;
  uint random = in[id], own[4] = {1, 2, 3, 4};
  ulong sum = in[near] + in[distance] + in[distance + id] + in[near * 4] + in[(uint)near];
  sum += ((global uint4 *)in)[near].w + ((global uchar *)in)[near] + vload3(near, in).z;
  sum += in[random] + in[(int)random >> 20] + in[(ulong)random * random] + own[near] + own[distance];
  sum += *(global uint *)((ulong)in + distance * 4 + (random & 0xf0000) * (ulong)random * 4);
  for (int step = 0; step < 40; step++)
    sum += in[near + step] + in[distance + step];
  for (int step = 0; step < 40; step++)
    zeros[distance + step] = 0;
  zeros[near] = zeros[random] = zeros[(int)random >> 20] = own[near] = 0;
  ((global uint4 *)zeros)[near] = 0;
  ((global uchar *)zeros)[distance + id] = 0;
  ((global ulong2 *)zeros)[(int)random >> 22] = 0;
  out[id] = sum + own[random & 3];
}
