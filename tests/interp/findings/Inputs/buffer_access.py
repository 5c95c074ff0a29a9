import sys

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
READ, WRITE = cl.map_flags.READ, cl.map_flags.WRITE


def attempt(title, access=("READ_WRITE",) * 2, mapped=None, component=".y"):
    """`mapped` is an argument's position, the flags, and the first of four words."""
    print(title, file=sys.stderr, flush=True)
    source = f"""kernel void k{len(title)}(global int *in, global int4 *out) {{
                   out[get_global_id(0)]{component} = in[get_global_id(0)];
                 }}"""
    (kernel,) = cl.Program(context, source).build(cache_dir=False).all_kernels()
    buffers = [cl.Buffer(context, getattr(cl.mem_flags, flag), 64) for flag in access]
    if mapped:
        position, flags, word = mapped
        view, _ = cl.enqueue_map_buffer(queue, buffers[position], flags, 4 * word, (4,), np.int32)
    kernel(queue, (4,), None, *buffers)
    queue.finish()
    if mapped:
        view.base.release(queue)


attempt("read-only input, write-only output", ("READ_ONLY", "WRITE_ONLY"))
attempt("write-only component chosen at run time", ("READ_ONLY", "WRITE_ONLY"),
        component="[get_global_id(0)]")
attempt("read-only output", ("READ_ONLY", "READ_ONLY"))
attempt("write-only input", ("WRITE_ONLY", "WRITE_ONLY"))
attempt("input mapped for reading", mapped=(0, READ, 0))
attempt("unused end of the input mapped for writing", mapped=(0, WRITE, 4))
attempt("input mapped for writing", mapped=(0, WRITE, 0))
attempt("output mapped for reading", mapped=(1, READ, 0))
