"""A host's mistakes, each with a repaired twin: mistakes.py NAME... [repaired]."""
import ctypes
import mmap
import sys
import warnings

import numpy as np
import pyopencl as cl

warnings.simplefilter("ignore")
repaired = "repaired" in sys.argv
flags, map_flags = cl.mem_flags, cl.map_flags
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
IOTA = np.arange(8, dtype="u4")
INCREMENT = "kernel void k(global uint *a) { a[get_global_id(0)]++; }"


def buffer(array=IOTA):
    return cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=array)


def read(memory):
    result = np.zeros(8, "u4")
    cl.enqueue_copy(queue, result, memory)
    return list(result)


def increment(memory, **options):
    return cl.Program(context, INCREMENT).build().k(queue, (8,), None, memory, **options)


def source_changed():
    """The write has had time to run, but nothing has told the host so."""
    source = IOTA.copy()
    write = cl.enqueue_copy(queue, buffer(), source, is_blocking=False)
    cl.Program(context, INCREMENT).build()
    if repaired:
        write.wait()
    source[3] = 77
    queue.finish()


def source_changed_beside_mapping():
    """The mapping runs while the write is pending, and has nothing to do with it."""
    source = IOTA.copy()
    write = cl.enqueue_copy(queue, buffer(), source, is_blocking=False)
    mapped, _ = cl.enqueue_map_buffer(queue, buffer(), map_flags.READ, 0, 8, "u4",
                                      is_blocking=False)
    cl.Program(context, INCREMENT).build()
    if repaired:
        write.wait()
    source[3] = 77
    queue.finish()
    mapped.base.release()


def kernel_writes_while_mapped():
    memory = buffer()
    mapped, _ = cl.enqueue_map_buffer(queue, memory, map_flags.READ, 0, 8, "u4")
    increment(buffer() if repaired else memory).wait()
    mapped.base.release()


def source_freed():
    pages, gate = mmap.mmap(-1, 1 << 20), cl.UserEvent(context)
    address = np.frombuffer(pages, "u1").ctypes.data
    source = np.frombuffer((ctypes.c_uint32 * 8).from_address(address), "u4")
    source[:] = IOTA
    write = cl.enqueue_copy(queue, buffer(), source, is_blocking=False, wait_for=[gate])
    if not repaired:
        pages.close()
    gate.set_status(0)
    queue.finish()
    del write  # only now, since PyOpenCL then waits for it


def destination_changed():
    result = np.zeros(8, "u4")
    event = cl.enqueue_copy(queue, result, buffer(), is_blocking=False)
    if repaired:
        event.wait()
    result[0] = 9
    queue.finish()


def write_while_mapped():
    memory = buffer()
    mapped, _ = cl.enqueue_map_buffer(queue, memory, map_flags.READ, 0, 4, "u4")
    cl.enqueue_fill_buffer(queue, memory, np.uint32(1), 16 if repaired else 12, 16).wait()
    mapped.base.release()


def read_while_mapped():
    memory = buffer()
    how = map_flags.READ if repaired else map_flags.WRITE
    mapped, _ = cl.enqueue_map_buffer(queue, memory, how, 0, 8, "u4")
    read(memory)
    mapped.base.release()


def write_to_read_mapping():
    how = map_flags.READ | (map_flags.WRITE if repaired else 0)
    mapped, _ = cl.enqueue_map_buffer(queue, buffer(), how, 0, 8, "u4")
    ctypes.c_uint32.from_address(mapped.ctypes.data).value = 5
    mapped.base.release()


def svm_freed():
    allocation = cl.SVMAllocation(context, 32, 0, cl.svm_mem_flags.READ_WRITE)
    gate = cl.UserEvent(context)
    cl.enqueue_svm_memfill(queue, allocation, np.uint32(0), wait_for=[gate])
    if not repaired:
        allocation.release()
    gate.set_status(0)
    queue.finish()


def leak():
    memory = buffer()
    if not repaired:
        ctypes.CDLL("libOpenCL.so.1").clRetainMemObject(ctypes.c_void_p(memory.int_ptr))


def early_look():
    """It waits for the kernel, and not for the read behind it."""
    memory, result = buffer(), np.zeros(8, "u4")
    kernel = increment(memory)
    event = cl.enqueue_copy(queue, result, memory, is_blocking=False)
    cl.Program(context, INCREMENT + " ").build()
    (event if repaired else kernel).wait()
    print(*result)


def legal_orders():
    """Each way in which the host may learn of a read, or hand its bytes on without looking."""
    other = cl.CommandQueue(context)
    expected, events = list(IOTA), []

    def start():
        result = np.zeros(8, "u4")
        events.append(cl.enqueue_copy(queue, result, buffer(), is_blocking=False))
        return result

    result = start()
    read(buffer())
    assert list(result) == expected
    result = start()
    cl.enqueue_marker(other, wait_for=events[-1:]).wait()
    assert list(result) == expected
    result = start()
    while events[-1].command_execution_status != cl.command_execution_status.COMPLETE:
        pass
    assert list(result) == expected

    gate = cl.UserEvent(context)
    cl.enqueue_marker(queue, wait_for=[gate])
    result, target = start(), buffer(0 * IOTA)
    events.append(cl.enqueue_copy(queue, target, result, is_blocking=False))
    increment(target)
    events.append(cl.enqueue_copy(queue, result, target, is_blocking=False))
    gate.set_status(0)
    queue.finish()
    assert list(result) == list(IOTA + 1)

    host = np.zeros(8, "u4")
    in_place = cl.Buffer(context, flags.USE_HOST_PTR, hostbuf=host)
    events.append(cl.enqueue_copy(queue, host, buffer(), is_blocking=False))
    increment(in_place)
    assert read(in_place) == list(IOTA + 1)

    pinned = buffer(0 * IOTA)
    mapped, _ = cl.enqueue_map_buffer(queue, pinned, map_flags.WRITE, 0, 8, "u4")
    events.append(cl.enqueue_copy(queue, mapped, buffer(), is_blocking=False))
    mapped.base.release()
    assert read(pinned) == expected


for name in sys.argv[1:len(sys.argv) - repaired]:
    globals()[name]()
    queue.finish()
