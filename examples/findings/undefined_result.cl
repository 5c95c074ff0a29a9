kernel void average(global const int *total, global const int *count, global int *out) {
  size_t i = get_global_id(0);
  int mean = total[i] / count[i];
  out[i] = mean;
}

kernel void repaired(global const int *total, global const int *count, global int *out) {
  size_t i = get_global_id(0);
  int mean = total[i] / count[i];
  out[i] = count[i] ? mean : 0;
}
