// Reads an image between its first two pixels.
kernel void sample(read_only image2d_t image, sampler_t sampler, global float4 *colour) {
  *colour = read_imagef(image, sampler, (float2)(1.0f, 0.5f));
}
