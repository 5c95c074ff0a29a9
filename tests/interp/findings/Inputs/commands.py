"""Pairs of commands, ordered in each way that OpenCL offers, or not ordered at all."""
import sys
import threading

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void fill(global int *out) { out[get_global_id(0)] = 1; }
kernel void count(global int *out) { atomic_inc(out); }
kernel void twice(global const int *in, global int *out) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
kernel void triple(global const int *in, global int *out) {
  out[get_global_id(0)] = 3 * in[get_global_id(0)];
}
"""
context = cl.Context(cl.get_platforms()[0].get_devices())
kernels = {kernel.function_name: kernel
           for kernel in cl.Program(context, SOURCE).build(cache_dir=False).all_kernels()}
first, second = cl.CommandQueue(context), cl.CommandQueue(context)
loose = cl.CommandQueue(context,
                        properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
ones = np.ones(16, np.int32)


def run(name, queue, *buffers, **options):
    return kernels[name](queue, (8,), None, *buffers, **options)


def scenario(commands):
    print(commands.__name__, file=sys.stderr, flush=True)
    commands(*(cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=ones) for _ in range(2)))
    for queue in first, second, loose:
        queue.finish()


@scenario
def by_one_queue(data, out):
    run("fill", first, data)
    run("twice", first, data, out)


@scenario
def by_an_event_and_a_marker(data, out):
    marker = cl.enqueue_marker(loose, wait_for=[run("fill", first, data)])
    run("twice", second, data, out, wait_for=[marker])


@scenario
def by_a_barrier(data, out):
    run("fill", loose, data)
    cl.enqueue_barrier(loose)
    run("twice", loose, data, out)


@scenario
def by_a_blocking_read(data, out):
    run("fill", first, data)
    cl.enqueue_copy(first, ones.copy(), out)
    run("twice", second, data, out)


@scenario
def by_polling(data, out):
    event = run("fill", first, data)
    while event.command_execution_status != cl.command_execution_status.COMPLETE:
        pass
    run("twice", second, data, out)


@scenario
def by_a_callback(data, out):
    done = threading.Event()
    run("fill", first, data).set_callback(cl.command_execution_status.COMPLETE,
                                          lambda _: done.set())
    done.wait()
    run("twice", second, data, out)


@scenario
def by_a_user_event(data, out):
    gate = cl.UserEvent(context)
    run("twice", second, data, out, wait_for=[gate])
    run("fill", first, data).wait()
    gate.set_status(cl.command_execution_status.COMPLETE)


@scenario
def halves_reads_and_atomics(data, out):
    run("twice", first, data, out)
    run("twice", second, data, out, global_offset=(8,))
    first.finish()
    second.finish()
    run("count", first, data)
    run("count", second, data)


@scenario
def two_queues(data, out):
    run("fill", first, data)
    run("twice", second, data, out)


@scenario
def transfer_out_of_order(data, out):
    cl.enqueue_fill_buffer(loose, data, np.int32(5), 16, 16)
    run("triple", loose, data, out)
