"""Runs many small expressions in one kernel, and compares them with values computed in Python."""
import sys

import numpy as np
import pyopencl as cl

TYPES = {"char": np.int8, "uchar": np.uint8, "short": np.int16, "ushort": np.uint16,
         "int": np.int32, "uint": np.uint32, "long": np.int64, "ulong": np.uint64,
         "half": np.float16, "float": np.float32, "double": np.float64}
INTEGERS, FLOATS = list(TYPES)[:8], list(TYPES)[8:]

np.seterr(all="ignore")
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
failures = []


def run(source, arguments, size, local=None):
    """Arrays are copied in and back; other arguments are passed as they are."""
    program = cl.Program(context, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + source)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    passed = [cl.Buffer(context, flags, hostbuf=a) if isinstance(a, np.ndarray) else a
              for a in arguments]
    program.build("-cl-std=CL3.0", cache_dir=False).k(queue, size, local, *passed)
    for argument, buffer in zip(arguments, passed):
        if isinstance(argument, np.ndarray):
            cl.enqueue_copy(queue, argument, buffer)


def expect(what, got, wanted, tolerance=0):
    wanted = np.array(wanted, got.dtype)
    same = (got == wanted) & (np.signbit(got) == np.signbit(wanted))
    same |= (got != got) & (wanted != wanted)
    if tolerance:
        same |= np.isclose(got, wanted, rtol=tolerance, atol=0)
    if not same.all():
        at = tuple(np.argwhere(~same)[0])
        failures.append(f"{what} at {at}: got {got[at]}, wanted {wanted[at]}")


def check(kind, inputs, cases, local=None, tolerance=0):
    """Each work-item takes a, b and c from `inputs`. A case is (type, expression, values)."""
    size = len(inputs[0])
    arrays = [np.array(values, TYPES[kind]) for values in inputs]
    results = [np.zeros(size, TYPES[case[0]]) for case in cases]
    parameters = [f"global {kind} *in_{name}" for name in "abc"[:len(inputs)]]
    parameters += [f"global {case[0]} *out{n}" for n, case in enumerate(cases)]
    body = [f"{kind} {name} = in_{name}[i];" for name in "abc"[:len(inputs)]]
    body += [f"out{n}[i] = ({case[1]});" for n, case in enumerate(cases)]
    run(f"kernel void k({', '.join(parameters)}) {{ size_t i = get_global_id(0);\n"
        + "\n".join(body) + "}", arrays + results, (size,), local)
    for got, (_, expression, wanted) in zip(results, cases):
        expect(f"{kind}: {expression}", got, wanted, tolerance)


def limits(kind):
    return int(np.iinfo(TYPES[kind]).min), int(np.iinfo(TYPES[kind]).max)


def wrap(kind, value):
    low, high = limits(kind)
    return (value - low) % (high - low + 1) + low


def saturate(kind, value):
    low, high = limits(kind)
    return min(max(value, low), high)


def finish():
    sys.exit("\n".join(failures) or None)
