kernel void add_bias(global int *data, global const int *bias) {
  data[get_global_id(0)] += bias[0];
}

kernel void repaired(global int *data, global const int *bias) {
  data[get_global_id(0)] += bias ? bias[0] : 0;
}
