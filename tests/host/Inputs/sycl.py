"""Does what DPC++'s runtime does, by name: sycl.py NAME [ARG...]."""
import ctypes
import struct
import sys
import warnings
from ctypes import c_int, c_size_t, c_void_p
from typing import Any

import numpy as np
import pyopencl as cl

warnings.simplefilter("ignore")
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
loader = ctypes.CDLL("libOpenCL.so.1")
loader.clGetExtensionFunctionAddressForPlatform.restype = c_void_p
INDIRECT_DEVICE_ACCESS = 0x4201
NO_EVENTS = (0, None, None)

SOURCE = """\
struct span { global int *data; int index; };
kernel void direct(global int *data) { *data = 1; }
kernel void in_struct(struct span span) { span.data[span.index] = 1; }
kernel void branch(global int *data) { if (*data) *data = 0; }"""


def handle(thing: Any) -> c_void_p:
    return c_void_p(thing.int_ptr)


def call(name: str, *arguments: Any, result: Any = c_int) -> Any:
    platform = handle(context.devices[0].platform)
    address = loader.clGetExtensionFunctionAddressForPlatform(platform, f"cl{name}INTEL".encode())
    return ctypes.CFUNCTYPE(result)(address)(*arguments)


def allocate(kind: str = "Device") -> c_void_p:
    owners = handle(context), handle(context.devices[0])
    return c_void_p(call(f"{kind}MemAlloc", *owners, None, c_size_t(16), 0, None, result=c_void_p))


def launch(kernel: cl.Kernel, on: cl.CommandQueue = queue) -> cl.Event:
    return cl.enqueue_nd_range_kernel(on, kernel, (1,), None)


def pass_directly(name: str, pointer: c_void_p) -> None:
    kernel = cl.Kernel(cl.Program(context, SOURCE).build("-cl-std=CL3.0"), name)
    call("SetKernelArgMemPointer", handle(kernel), 0, pointer)
    launch(kernel).wait()


def pass_in_struct(pointer: c_void_p, index: int, declares: bool = True) -> None:
    kernel = cl.Program(context, SOURCE).build("-cl-std=CL3.0").in_struct
    kernel.set_arg(0, struct.pack("Pi4x", pointer.value, index))
    flag = ctypes.byref(c_int(declares))
    loader.clSetKernelExecInfo(handle(kernel), INDIRECT_DEVICE_ACCESS, c_size_t(4), flag)
    launch(kernel).wait()


def correct() -> None:
    device = allocate()
    pass_in_struct(device, 0)
    pass_directly("branch", device)
    pass_directly("branch", allocate("Shared"))


def faults() -> None:
    live, stale = allocate(), allocate()
    call("MemFree", handle(context), stale)
    allocate()
    pass_in_struct(live, 4)
    pass_directly("direct", stale)
    pass_directly("branch", live)
    call("EnqueueMemcpy", handle(queue), 1, live, stale, c_size_t(4), *NO_EVENTS)
    call("EnqueueMemFill", handle(queue), live, b"x", c_size_t(1), c_size_t(17), *NO_EVENTS)
    call("MemBlockingFree", handle(context), stale)
    gate = cl.UserEvent(context)
    wait_list = ctypes.byref(handle(gate))
    call("EnqueueMemFill", handle(queue), live, b"x", c_size_t(1), c_size_t(4), 1, wait_list, None)
    call("MemFree", handle(context), live)
    gate.set_status(cl.command_execution_status.COMPLETE)


def undeclared() -> None:
    pass_in_struct(allocate(), 0, declares=False)


def plain() -> None:
    memory = c_int()
    pass_directly("direct", c_void_p(ctypes.addressof(memory)))


def mangled() -> None:
    program = cl.Program(context, "kernel void _ZTSZ4mainE4Task(global int *p) { *p = 1; }").build()
    program.all_kernels()[0](queue, (1,), None, None).wait()


def build(path: str) -> cl.Program:
    with open(path, "rb") as file:
        return cl.Program(context, file.read()).build()


def split(idle: str, producer: str, consumer: str) -> None:
    """Sets the count through a program that does not use it, before the one that does is built."""
    first = build(idle)
    place = handle(queue), handle(first), b"count", 1, c_size_t(4), c_size_t(0)
    assert call("EnqueueWriteGlobalVariable", *place, ctypes.byref(c_int(100)), *NO_EVENTS) == 0
    unordered = cl.CommandQueue(
        context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    total = np.zeros(1, np.int32)
    out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
    give, take = build(producer).all_kernels()[0], build(consumer).all_kernels()[0]
    take.set_arg(0, out)
    launch(take, unordered)
    launch(give, unordered)
    unordered.finish()
    cl.enqueue_copy(queue, total, out)
    count = c_int()
    assert call("EnqueueReadGlobalVariable", *place, ctypes.byref(count), *NO_EVENTS) == 0
    print("total", total[0], "count", count.value)


globals()[sys.argv[1]](*sys.argv[2:])
