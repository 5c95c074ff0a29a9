"""Prints what the device says of itself, and which launches it refuses."""
import numpy as np
import pyopencl as cl

platform = cl.get_platforms()[0]
device = platform.get_devices()[0]
types = {name: getattr(cl.device_type, name) for name in ("CPU", "GPU", "ACCELERATOR")}
print("is", *(name for name, bit in types.items() if device.type & bit))
print("found as", *(name for name, bit in types.items() if platform.get_devices(bit)))
print(device.max_work_group_size, device.max_work_item_sizes, device.max_constant_buffer_size)
print("driver", device.driver_version)
print("units", device.max_compute_units)

context = cl.Context([device])
queue = cl.CommandQueue(context)
program = cl.Program(context, """
kernel void k(constant int *table, global int *out) {
  if (!get_global_id(0)) *out = get_local_size(0);
}
kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void fixed(constant int *table, global int *out) {}
""").build()
out = cl.Buffer(context, 0, 4)


def launch(label, kernel, local, table_bytes):
    size = np.zeros(1, "i4")
    try:
        kernel(queue, (1024,), local, cl.Buffer(context, 0, table_bytes), out)
        cl.enqueue_copy(queue, size, out)
        print(label, size[0])
    except cl.Error as error:
        print(label, cl.status_code.to_string(error.code))


launch("chosen", program.k, None, 256)
launch("given", program.k, (128,), 256)
launch("required", program.fixed, None, 256)
launch("table", program.k, (64,), 257)
