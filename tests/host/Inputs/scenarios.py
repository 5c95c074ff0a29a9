"""Small PyOpenCL programs, picked by name: scenarios.py NAME [ARG...]."""
import contextlib
import ctypes
import os
import sys
import threading
import warnings

import numpy as np
import pyopencl as cl

warnings.simplefilter("ignore")
flags = cl.mem_flags
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)

COPY = """\
kernel void k(global const int *in, global int *out) {
  size_t i = get_global_id(0);
  out[i] = in[i];
}"""
BRANCH = """\
kernel void k(global const int *in, global int *out) {
  if (in[get_global_id(0)]) *out = 0;
}"""
TAKE = """\
kernel void k(read_only pipe int p) {
  int v;
  while (read_pipe(p, &v)) {}
  printf("took %d\\n", v);
}"""


def kernel(source):
    return cl.Program(context, source).build("-cl-std=CL3.0").k


def ints(count, access=flags.READ_WRITE):
    return cl.Buffer(context, access | flags.COPY_HOST_PTR, hostbuf=np.zeros(count, np.int32))


def copy(size, launches="1", status="0"):
    k = kernel(COPY)
    for _ in range(int(launches)):
        k(queue, (int(size),), None, ints(8), ints(4))
    queue.finish()
    print("done", flush=True)
    if status == "crash":
        os.abort()
    sys.exit(int(status))


def dead_store():
    kernel("kernel void k(void) { int t[4]; for (int i = 0; i <= 4; i++) t[i] = i; }")(
        queue, (1,), None)


def abandon():
    kernel(COPY)(queue, (1 << 22,), None, ints(1 << 22), ints((1 << 22) - 1))
    ctypes.CDLL(None).exit(0)


def forked():
    """Only the child, which ends as those of multiprocessing do, runs a kernel."""
    if os.fork() == 0:
        kernel(COPY)(queue, (5,), None, ints(8), ints(4)).wait()
        os._exit(0)
    os.wait()


def daemon(first_closed, path):
    """Closes its descriptors, leaves its folder, and opens its own file under their numbers."""
    os.closerange(int(first_closed), 64)
    os.chdir("/")
    for _ in range(16):
        os.set_inheritable(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), True)
    copy(5)


def forked_late():
    """The parent's driver has threads by the time that the child, which only polls, needs some."""
    event = kernel(COPY)(queue, (4,), None, ints(4), ints(4))
    while event.command_execution_status > 0:
        pass
    if os.fork() == 0:
        event = kernel(COPY)(cl.CommandQueue(context), (5,), None, ints(8), ints(4))
        while event.command_execution_status > 0:
            pass
        os._exit(0)
    os.wait()


def replaced():
    """The program that takes the process over finds nothing."""
    kernel(COPY)(queue, (5,), None, ints(8), ints(4)).wait()
    os.execv(sys.executable, [sys.executable, __file__, "copy", "4"])


def read_only():
    kernel(COPY)(queue, (4,), None, ints(4), ints(4, flags.READ_ONLY))


def mapped(offset):
    out = ints(8)
    view, _ = cl.enqueue_map_buffer(queue, out, cl.map_flags.READ, int(offset), (4,), np.int32)
    kernel(COPY)(queue, (4,), None, ints(4), out)
    queue.finish()
    view.base.release(queue)


def defined_by(how):
    """Defines the second 128 bytes of a buffer, which a kernel reads through a sub-buffer."""
    whole, zeros = cl.Buffer(context, flags.READ_WRITE, 256), np.zeros(32, np.int32)
    if how in ("write", "short-write", "copy-of-nothing"):
        cl.enqueue_copy(queue, whole, zeros[:31] if how == "short-write" else zeros, dst_offset=128)
    if how == "fill":
        cl.enqueue_fill_buffer(queue, whole, np.int32(0), 128, 128)
    if how == "map":
        view, _ = cl.enqueue_map_buffer(queue, whole, cl.map_flags.WRITE, 128, (32,), np.int32)
        view[:] = 0
        view.base.release(queue)
    if how in ("copy", "copy-of-nothing"):
        source = ints(32) if how == "copy" else cl.Buffer(context, flags.READ_WRITE, 128)
        cl.enqueue_copy(queue, whole, source, byte_count=128, dst_offset=128)
    if how == "kernel":
        kernel(COPY)(queue, (64,), None, ints(64), whole)
    kernel(BRANCH)(queue, (32,), None, whole.get_sub_region(128, 128), ints(1))


def copied_unset(route):
    """Brings unset bytes into memory that started defined."""
    unset, zeros = cl.Buffer(context, flags.READ_WRITE, 128), np.zeros(32, np.int32)
    target = ints(32)
    if route == "host-pointer":
        target = cl.Buffer(context, flags.USE_HOST_PTR, hostbuf=zeros)
    if route == "image":
        layout = cl.ImageFormat(cl.channel_order.R, cl.channel_type.SIGNED_INT32)
        image = cl.Image(context, flags.COPY_HOST_PTR, layout, (8, 4), hostbuf=zeros)
        cl.enqueue_copy(queue, image, unset, offset=0, origin=(0, 0), region=(8, 4))
        cl.enqueue_copy(queue, target, image, offset=0, origin=(0, 0), region=(8, 4))
    else:
        cl.enqueue_copy(queue, target, unset)
    if route == "short-map":
        view, _ = cl.enqueue_map_buffer(queue, target, cl.map_flags.WRITE, 0, (32,), np.int32)
        view[:31] = 0
        view.base.release(queue)
    kernel(BRANCH)(queue, (32,), None, target, ints(1))


def kept_pointer(place):
    """The second launch follows a pointer that the first kept, with its arguments swapped."""
    kept, fetched = {"buffer": ("*(global int *global *)a = a + 5", "*(global int *global *)b"),
                     "number": ("*(global ulong *)a = (ulong)(a + 5)",
                                "(global int *)*(global ulong *)b"),
                     "variable": ("p = a + 5", "p")}[place.removesuffix("-elsewhere")]
    program = cl.Program(context, f"""{"global int *p;" if fetched == "p" else ""}
        kernel void keep(global int *a) {{ a[5] = 42; {kept}; }}
        kernel void follow(global int *a, global int *b) {{ printf("%d\\n", *({fetched})); }}
        """).build("-cl-std=CL3.0")
    first = ints(8)
    program.keep(queue, (1,), None, first)
    program.follow(queue, (1,), None, ints(8), ints(8) if place.endswith("elsewhere") else first)


def take(producer):
    pipe = cl.Pipe(context, flags.READ_WRITE, 4, 1, ())
    give = kernel("kernel void k(write_only pipe int p) { int v = 7; write_pipe(p, &v); }")
    if producer == "late":
        threading.Timer(1, give, (cl.CommandQueue(context), (1,), None, pipe)).start()
    kernel(TAKE)(queue, (1,), None, pipe)


def bad_argument():
    try:
        kernel("kernel void k(float scale) {}").set_arg(0, np.float64(1))
    except cl.LogicError:
        print("refused")


def recursion():
    with contextlib.suppress(cl.Error):
        kernel("int f(int n) { return n ? f(n - 1) : 0; } kernel void k(int n) { f(n); }")


def describe():
    kernel("""kernel void k(void) {
      printf("group %d, sub-group %d, %d\\n", (int)get_group_id(0), get_max_sub_group_size(), N);
    }""")(queue, (256,), (64,))


def gpus():
    print(len(cl.get_platforms()[0].get_devices(cl.device_type.GPU)), "GPU")


globals()[sys.argv[1]](*sys.argv[2:])
queue.finish()
