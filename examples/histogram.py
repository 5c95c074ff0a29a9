#!/usr/bin/python3
"""An ordinary PyOpenCL program, with a race that a device may well hide.

    lockstep exec --check races -- examples/histogram.py
    lockstep exec --check races -- examples/histogram.py count_atomically
"""
import sys

import numpy as np
import pyopencl as cl

SOURCE = """\
kernel void count(global const uchar *text, global uint *counts) {
  counts[text[get_global_id(0)]] += 1;
}

kernel void count_atomically(global const uchar *text, global uint *counts) {
  atomic_inc(&counts[text[get_global_id(0)]]);
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
kernel = cl.Kernel(cl.Program(context, SOURCE).build(), sys.argv[1] if sys.argv[1:] else "count")

text = np.frombuffer(b"mississippi", np.uint8)
counts = np.zeros(256, np.uint32)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=a) for a in (text, counts)]
kernel(queue, text.shape, None, *buffers)
cl.enqueue_copy(queue, counts, buffers[1])
print(" ".join(f"{chr(letter)}={counts[letter]}" for letter in counts.nonzero()[0]))
