"""Builds and runs one kernel on Lockstep and on PoCL in one process, in either order."""
import sys

import numpy as np
import pyopencl as cl

SOURCE = "kernel void k(global int *a) { a[get_global_id(0)] *= 3; }"

platforms = sorted(cl.get_platforms(), key=lambda p: p.name, reverse=sys.argv[1] == "reversed")
assert {p.name for p in platforms} == {"Lockstep", "Portable Computing Language"}, platforms
queues = [cl.CommandQueue(cl.Context(p.get_devices()[:1])) for p in platforms]
kernels = [cl.Program(queue.context, SOURCE).build().k for queue in queues]

data = np.arange(1000, dtype=np.int32)
for queue, kernel in 2 * list(zip(queues, kernels)):
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
    kernel(queue, data.shape, None, buffer)
    cl.enqueue_copy(queue, data, buffer)
assert (data == 81 * np.arange(1000)).all()
print(*(p.name for p in platforms), sep=", then ")
