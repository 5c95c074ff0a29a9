"""Keeps a pointer to a variable in a buffer, and follows it in a later launch."""
import numpy as np
import pyopencl as cl

SOURCE = """
global int variable = VALUE;
typedef struct { int *pointer; } cell;
kernel void keep_global(global cell *kept) { kept->pointer = &variable; }
kernel void keep_local(global cell *kept) { local int own; own = 5; kept->pointer = &own; }
kernel void keep_private(global cell *kept) { int own = 6; kept->pointer = &own; }
kernel void follow(global cell *kept, global int *out) { *out = *kept->pointer; }
kernel void follow_local(global cell *kept, global int *out) { *out = *kept->pointer; }
kernel void follow_private(global cell *kept, global int *out) { *out = *kept->pointer; }
"""
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
own, other = (cl.Program(context, SOURCE).build(f"-cl-std=CL3.0 -DVALUE={value}", cache_dir=False)
              for value in (11, 22))
for keep, where, follow in (("keep_global", "its own program", cl.Kernel(own, "follow")),
                            ("keep_global", "another program", cl.Kernel(other, "follow")),
                            ("keep_local", "a later launch", cl.Kernel(own, "follow_local")),
                            ("keep_private", "a later launch", cl.Kernel(own, "follow_private"))):
    kept, out = (cl.Buffer(context, cl.mem_flags.READ_WRITE, 8) for _ in range(2))
    cl.Kernel(own, keep)(queue, (1,), None, kept)
    follow(queue, (1,), None, kept, out)
    value = np.zeros(1, np.int32)
    cl.enqueue_copy(queue, value, out)
    print(f"{keep} in {where}: {value[0]}", flush=True)
