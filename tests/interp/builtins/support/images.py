"""Image instructions reach the right place of the right image."""
import numpy as np
import pyopencl as cl
from device import context, expect, finish, queue, run


def image(order, kind, pixels, flags, **shape):
    return cl.Image(context, flags | cl.mem_flags.COPY_HOST_PTR, cl.ImageFormat(order, kind),
                    hostbuf=pixels, **shape)


colours = np.arange(2 * 3 * 4 * 4, dtype=np.float32).reshape(2, 3, 4, 4)
RGBA, READ = cl.channel_order.RGBA, cl.mem_flags.READ_ONLY
volume = image(RGBA, cl.channel_type.FLOAT, colours, READ, shape=(4, 3, 2))
layers = image(RGBA, cl.channel_type.FLOAT, colours, READ, shape=(4, 3, 2), is_array=True)
written = np.zeros((3, 4, 2), np.int8)
plane = image(cl.channel_order.RG, cl.channel_type.SIGNED_INT8, written, cl.mem_flags.WRITE_ONLY,
              shape=(4, 3))
repeat = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.NEAREST)
read, facts = np.zeros((3, 4, 4, 4), np.float32), np.zeros(8, np.int32)
run("""
constant sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
kernel void k(read_only image3d_t volume, read_only image2d_array_t layers,
              write_only image2d_t plane, sampler_t repeat, global float4 *read,
              global int8 *facts) {
  int x = get_global_id(0), y = get_global_id(1);
  read += 4 * (4 * y + x);
  read[0] = read_imagef(volume, (int4)(x, y, 1, 0));
  read[1] = read_imagef(volume, linear, (float4)(x + 0.5f, y + 0.5f, 1, 0));
  read[2] = read_imagef(layers, repeat, (float4)(x / 4.0f + 2, y / 3.0f - 0.9f, 1, 0));
  read[3] = convert_float4(read_imageh(layers, (int4)(x, y, 0, 0)));
  write_imagei(plane, (int2)(x, y), (int4)(-100 * x, y, 0, 0));
  if (x + y == 0)
    *facts = (int8)(get_image_dim(volume).xyz, get_image_dim(layers), get_image_array_size(layers),
                    get_image_channel_order(plane), get_image_channel_data_type(plane));
}""", [volume, layers, plane, repeat, read, facts], (4, 3))
cl.enqueue_copy(queue, written, plane, origin=(0, 0), region=(4, 3))

expect("reads", read, np.stack([colours[1], colours.mean(0), colours[1], colours[0]], 2))
expect("writes", written, [[(max(-100 * x, -128), y) for x in range(4)] for y in range(3)])
expect("queries", facts, [4, 3, 2, 4, 3, 2, cl.channel_order.RG, cl.channel_type.SIGNED_INT8])
finish()
