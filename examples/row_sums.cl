// Row i of a lower triangular matrix has i + 1 elements, so the work-items have unequal work.
kernel void row_sums(global const float *matrix, global float *sums) {
  int row = get_global_id(0), width = get_global_size(0);
  float sum = 0;
  for (int column = 0; column <= row; column++)
    sum += matrix[row * width + column];
  sums[row] = sum;
}
