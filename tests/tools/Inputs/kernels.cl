kernel void nothing(global void *data) {}

kernel void copy(global const uchar *in, global uchar *out) {
  out[get_global_id(0)] = in[get_global_id(0)];
}

kernel void add(global int *values, int amount) {
  values[get_global_id(0)] += amount;
}

kernel void values(global double *out, char a, ulong b, float3 c, double d) {
  out[0] = a, out[1] = b, out[2] = c.x, out[3] = c.z, out[4] = d;
}

typedef struct {
  char tag;
  float2 point;
  short counts[3];
} record;

kernel void members(global float *out, record given) {
  out[0] = given.tag, out[1] = given.point.y, out[2] = given.counts[2];
}

kernel void pointers(global int *out, global int *first, global int *second) {
  *out = first ? first == second : -1;
}

kernel void ids(global int *out) {
  out[get_global_linear_id()] = 100 * get_global_id(1) + 10 * get_global_id(0) + get_local_size(1);
}

kernel void drain(read_only pipe int queue, global int *out) {
  read_pipe(queue, out);
}

kernel void paint(write_only image2d_t image) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imageui(image, at, (uint4)(at.x, at.y, 0, 0));
}

kernel void speak(global int *out) {
  printf("item %d\n", *out = 4);
}

kernel void spin(global volatile int *count) {
  while (*count >= 0)
    *count = (*count + 1) % 1000000007;
}
