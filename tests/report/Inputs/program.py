"""Small PyOpenCL programs, picked by name: program.py NAME."""
import signal
import sys
import warnings

import numpy as np
import pyopencl as cl

warnings.simplefilter("ignore")
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 16)

STORE = "kernel void store(global int *a, int i) {\n  a[i] = 1;\n}\n"
ENDLESS = """kernel void endless(volatile global int *a, int i) {
  printf("started\\n");
  while (a[1] == 0) a[0] += i;
}"""


def build(source):
    return cl.Program(context, source).build().all_kernels()[0]


def launch(kernel, index, size=1):
    kernel(queue, (size,), (1,), buffer, np.int32(index))
    queue.finish()


def rebuilds():
    for _ in range(2):
        kernel = build(STORE)
        for index in 0, 4, 4:
            launch(kernel, index)


def edits():
    launch(build('#line 10 "cell.cl"\n' + STORE), 4)
    launch(build('#line 10 "cell.cl"\n' + STORE.replace("= 1", "= 2")), 4)


def profiles():
    launch(build(STORE.replace("store", "cold")), 0)
    for _ in range(2):
        launch(build(STORE), 0, size=8)


def hangs():
    kernel = build(ENDLESS)
    signal.signal(signal.SIGINT, getattr(signal, sys.argv[2]))
    shared = cl.fsvm_empty(context, 2, np.int32)
    shared[:] = 0
    kernel(queue, (1,), (1,), cl.SVM(shared), np.int32(1))
    while shared[0] == 0:
        pass
    try:
        print("running", flush=True)
        queue.finish()
    finally:  # the signal may come before the first wait has begun
        queue.finish()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
