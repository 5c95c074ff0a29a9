float at(global const float *p, int i) { return p[i]; }

kernel void pairs(global const float *in, global float *out) {
  int i = get_global_id(0);
  out[i] = at(in, i) + at(in, i + 1);
}
