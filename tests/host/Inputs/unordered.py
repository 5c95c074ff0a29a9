"""Commands on two queues, with the findings that each scenario should give."""
import sys
import time
from collections.abc import Callable

import numpy as np
import pyopencl as cl

SOURCE = """
global int variable;
#define FLAG ((global atomic_int *)flag)
kernel void set_variable(void) { variable += 1; }
kernel void set(global int *cell) { cell[0] = 1; }
kernel void set_even(global int *even) { even[2 * get_global_id(0)] = 1; }
kernel void set_shared(global int *shared) { shared[0] = 1; }
kernel void set_overlap(global int *overlap) { overlap[0] = 1; }
kernel void set_two(global int *low, global int *high) {
  if (get_global_id(0)) high[0] = 1; else low[32] = 2;
}
kernel void count(global int *counted, global int *flag) {
  counted[0] = 1;
  atomic_fetch_add(FLAG, 1);
}
kernel void publish(global int *data, global int *flag) {
  data[0] = 1;
  atomic_store_explicit(FLAG, 1, memory_order_release);
}
kernel void publish_early(global int *data, global int *flag) {
  atomic_store_explicit(FLAG, 1, memory_order_release);
  data[0] = 1;
}
kernel void receive(global int *data, global int *flag) {
  while (!atomic_load_explicit(FLAG, memory_order_acquire)) {}
  data[0] += 1;
}
kernel void receive_relaxed(global int *data, global int *flag) {
  while (!atomic_load_explicit(FLAG, memory_order_relaxed)) {}
  data[0] += 2;
}
kernel void publish_and_reread(global int *reread, global int *flag) {
  reread[0] = 1;
  atomic_store_explicit(FLAG, 1, memory_order_release);
  reread[1] = reread[0];
}
kernel void write_around(global int *around, global int *flag) {
  around[0] = 3;
  while (!atomic_load_explicit(FLAG, memory_order_acquire)) {}
  around[0] = 4;
}
kernel void read_around(global int *twice, global int *flag) {
  for (int i = 0; i < 2; i++) {
    twice[1] += twice[0];
    while (!atomic_load_explicit(FLAG, memory_order_acquire)) {}
  }
}
kernel void add(global int *sum) { atomic_inc(sum); }
kernel void peek_and_add(global int *sum, global int *seen) { seen[0] = sum[0]; atomic_inc(sum); }
kernel void paint(write_only image2d_t canvas, int x) { write_imagei(canvas, (int2)(x, 1), 1); }
kernel void give(write_only pipe int p) { int token = 0; write_pipe(p, &token); }
kernel void take(read_only pipe int p) { int token; while (read_pipe(p, &token)) {} }
"""
context = cl.Context(cl.get_platforms()[0].get_devices())
program = cl.Program(context, SOURCE).build("-cl-std=CL3.0", cache_dir=False)
kernels = {kernel.function_name: kernel for kernel in program.all_kernels()}
first = cl.CommandQueue(context)


def ints(count: int = 1) -> cl.Buffer:
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(count, np.int32))


def run(name: str, queue: cl.CommandQueue, *arguments: object, size: int = 1,
        offset: int = 0) -> cl.Event:
    return kernels[name](queue, (size,), None, *arguments, global_offset=(offset,))


def scenario(commands: Callable[[cl.Buffer, cl.Buffer], None]) -> None:
    print(commands.__name__, file=sys.stderr, flush=True)
    data, flag = ints(), ints()
    commands(data, flag)
    first.finish()
    second.finish()


def pause() -> None:
    """Lets what is enqueued run, in a way that orders nothing."""
    time.sleep(0.2)


# The first command has ended before the program has a second queue.
early = ints()
run("set", first, early)
pause()
second = cl.CommandQueue(context)


@scenario
def long_ago(data: cl.Buffer, flag: cl.Buffer) -> None:
    for _ in range(200):
        run("set", first, data)
    pause()
    run("set", second, early)


@scenario
def in_a_variable(data: cl.Buffer, flag: cl.Buffer) -> None:
    run("set_variable", first)
    run("set_variable", second)


@scenario
def after_many_gaps(data: cl.Buffer, flag: cl.Buffer) -> None:
    wide = ints(140000)
    run("set_even", first, wide, size=70000)
    run("set_even", second, wide, offset=69999)


@scenario
def in_shared_memory(data: cl.Buffer, flag: cl.Buffer) -> None:
    shared = cl.SVMAllocation(context, 4, 0, cl.svm_mem_flags.READ_WRITE)
    for event in run("set_shared", first, shared), run("set_shared", second, shared):
        event.wait()


@scenario
def over_one_array(data: cl.Buffer, flag: cl.Buffer) -> None:
    array = np.zeros(64, np.int32)
    whole, half, again = (cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=part)
                          for part in (array, array[32:], array[32:]))
    for event in run("set_overlap", first, half), run("set_overlap", second, again):
        event.wait()
    run("set_two", first, whole, half, size=2).wait()


@scenario
def before_an_atomic(data: cl.Buffer, flag: cl.Buffer) -> None:
    run("count", first, data, flag)
    run("count", second, data, flag)


@scenario
def by_release_and_acquire(data: cl.Buffer, flag: cl.Buffer) -> None:
    run("receive", second, data, flag)
    run("publish", first, data, flag)


@scenario
def by_a_pipe_between_other_kernels(data: cl.Buffer, flag: cl.Buffer) -> None:
    pipe = cl.Pipe(context, cl.mem_flags.READ_WRITE, 4, 1, ())
    run("take", second, pipe)
    run("set_even", second, data)
    run("set", first, data)
    run("give", first, pipe)


@scenario
def released_too_soon(data: cl.Buffer, flag: cl.Buffer) -> None:
    run("receive", second, data, flag)
    run("publish_early", first, data, flag)


@scenario
def not_acquired(data: cl.Buffer, flag: cl.Buffer) -> None:
    run("receive_relaxed", second, data, flag)
    run("publish", first, data, flag)


@scenario
def read_after_the_release(data: cl.Buffer, flag: cl.Buffer) -> None:
    pair = ints(2)
    for event in run("receive", second, pair, flag), run("publish_and_reread", first, pair, flag):
        event.wait()


@scenario
def read_beside_an_atomic(data: cl.Buffer, flag: cl.Buffer) -> None:
    run("peek_and_add", first, data, flag)
    run("add", second, data)


@scenario
def written_around_the_acquire(data: cl.Buffer, flag: cl.Buffer) -> None:
    run("write_around", second, data, flag)
    run("publish", first, data, flag)


@scenario
def read_around_the_acquire(data: cl.Buffer, flag: cl.Buffer) -> None:
    pair = ints(2)
    for event in run("read_around", second, pair, flag), run("publish", first, pair, flag):
        event.wait()


@scenario
def beside_the_unmap_of_a_read(data: cl.Buffer, flag: cl.Buffer) -> None:
    mapped = cl.enqueue_map_buffer(first, data, cl.map_flags.READ, 0, (1,), np.int32)[0]
    mapped.base.release(first)
    pause()
    run("set_even", second, data)


def paint_and_map(x: int) -> None:
    """Paints pixel (x, 1), and maps the two left columns."""
    canvas = cl.Image(context, cl.mem_flags.READ_WRITE,
                      cl.ImageFormat(cl.channel_order.R, cl.channel_type.SIGNED_INT32), (4, 4))
    painted = run("paint", first, canvas, np.int32(x))
    pause()
    pixels = cl.enqueue_map_image(second, canvas, cl.map_flags.READ, (0, 0), (2, 4), (4, 2),
                                  np.int32)[0]
    pixels.base.release(second).wait()
    painted.wait()


@scenario
def between_mapped_rows(data: cl.Buffer, flag: cl.Buffer) -> None:
    paint_and_map(2)


@scenario
def in_mapped_rows(data: cl.Buffer, flag: cl.Buffer) -> None:
    paint_and_map(1)
