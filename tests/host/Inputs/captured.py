"""Launches with every kind of argument: captured.py NAME FOLDER [ARG...].

What the program reads back goes to FOLDER/N-OBJECT.npy, for N the number of the launch.
"""
import ctypes
import sys
import warnings
from pathlib import Path

import numpy as np
import pyopencl as cl

warnings.simplefilter("ignore")
flags = cl.mem_flags
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
seen = Path(sys.argv[2])
seen.mkdir(parents=True, exist_ok=True)
random = np.random.default_rng(1)
launches = 0


def build(source, *options):
    return cl.Program(context, source).build(["-cl-std=CL3.0", *options])


def buffer(array, access=flags.READ_WRITE):
    return cl.Buffer(context, access | flags.COPY_HOST_PTR, hostbuf=array)


def numbers(count):
    return random.integers(0, 1000, count, dtype="i4")


def launch(kernel, size, *arguments, local=None, offset=None, **outputs):
    global launches
    launches += 1
    kernel(queue, size, local, *arguments, global_offset=offset).wait()
    for name, output in outputs.items():
        if isinstance(output, cl.Image):
            result = np.zeros(output.width * output.height * output.element_size, "u1")
            cl.enqueue_copy(queue, result, output, origin=(0, 0), region=output.shape)
        elif isinstance(output, cl.Buffer):
            result = np.zeros(output.size, "u1")
            cl.enqueue_copy(queue, result, output)
        else:
            result = output
        np.save(seen / f"{launches}-{name}.npy", result)


def values():
    program = build("""
    typedef struct { char tag; float scale; } options;
    kernel void values(global float3 *out, constant int *in, options o, float4 v, global int *none,
                       local int *scratch) {
      size_t i = get_global_id(0) - get_global_offset(0);
      scratch[get_local_id(0)] = in[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i].xy = o.scale * scratch[3 - get_local_id(0)] + v.xw + o.tag + !none + N;
      out[i].y += get_sub_group_id() + get_global_id(0);
    }""", "-DN='x'")
    out = buffer(numbers(32).astype("f4"))
    options = np.array([(3, 0.1)], np.dtype([("tag", "i1"), ("scale", "f4")], align=True))
    launch(program.values, (8,), out, buffer(numbers(8), flags.READ_ONLY), options,
           np.array([1, np.nan, 3, -0.3], "f4"), None, cl.LocalMemory(16), local=(4,),
           offset=(5,), out=out)


def overlaps():
    kernel = build("""
    kernel void overlaps(global int *a, global int *b) { a[32] += 5; b[1] += b[0] + a[0]; }
    """).overlaps
    whole = buffer(numbers(128))
    first, second, apart = whole[:256], whole[128:384], whole[384:]
    launch(kernel, (1,), whole, whole, a=whole, b=whole)
    launch(kernel, (1,), whole, second, a=whole, b=second)
    launch(kernel, (1,), first, second, a=first, b=second)
    launch(kernel, (1,), first, apart, a=first, b=apart)


def array_of_rows(pixels):
    """PyOpenCL cannot make a 1D image array with more than one layer."""
    create = ctypes.CDLL("libOpenCL.so.1").clCreateImage
    create.restype = ctypes.c_void_p
    layers, width = pixels.shape
    form = (ctypes.c_uint32 * 2)(cl.channel_order.R, cl.channel_type.SIGNED_INT32)
    description = (ctypes.c_size_t * 9)(cl.mem_object_type.IMAGE1D_ARRAY, width, 0, 0, layers)
    return cl.Image.from_int_ptr(create(
        ctypes.c_void_p(context.int_ptr), ctypes.c_uint64(flags.COPY_HOST_PTR), form, description,
        ctypes.c_void_p(pixels.ctypes.data), None), retain=False)


def images():
    program = build("""
    kernel void sampled(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(out, at, read_imagef(in, s, convert_float2(at) * 0.37f));
    }
    kernel void layered(read_only image2d_array_t a, read_only image1d_array_t b,
                        read_only image3d_t c, global int *out) {
      *out = read_imagei(a, (int4)(2, 1, 1, 0)).x + read_imagei(b, (int2)(1, 2)).x +
             read_imagei(c, (int4)(1)).x;
    }
    kernel void over_buffer(read_only image2d_t in, global int *whole) {
      whole[0] = read_imagei(in, (int2)(1, 2)).x;
    }
    """)
    order, kind = cl.channel_order, cl.channel_type
    pitched = cl.Image(context, flags.USE_HOST_PTR, cl.ImageFormat(order.RGBA, kind.UNORM_INT8),
                       (3, 4), (16,), hostbuf=random.integers(0, 256, 64, dtype="u1"))
    out = cl.Image(context, flags.WRITE_ONLY, cl.ImageFormat(order.RGB, kind.UNORM_SHORT_565),
                   (5, 2))
    sampler = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
    launch(program.sampled, (5, 2), pitched, sampler, out, out=out)

    integers = cl.ImageFormat(order.R, kind.SIGNED_INT32)
    result = buffer(numbers(1))
    layers = cl.Image(context, flags.COPY_HOST_PTR, integers, (3, 2, 2), hostbuf=numbers(12),
                      is_array=True)
    rows = array_of_rows(numbers(6).reshape(3, 2))
    cube = cl.Image(context, flags.USE_HOST_PTR, integers, (2, 2, 2), (12, 36), hostbuf=numbers(18))
    launch(program.layered, (1,), layers, rows, cube, result, out=result)
    host = numbers(24)
    whole = cl.Buffer(context, flags.USE_HOST_PTR, hostbuf=host)
    view = cl.Image(context, flags.USE_HOST_PTR, integers, (2, 3), (20,), hostbuf=host[4:])
    launch(program.over_buffer, (1,), view, whole, whole=whole)


def pipes():
    program = build("""
    kernel void put(write_only pipe int p) { for (int i = 1; i < 4; i++) write_pipe(p, &i); }
    kernel void take(read_only pipe int p, global int *out) {
      for (int v; !read_pipe(p, &v);) *out = *out * 10 + v;
    }
    """)
    pipe, out = cl.Pipe(context, flags.READ_WRITE, 4, 8), buffer(numbers(1))
    launch(program.put, (1,), pipe)
    launch(program.take, (1,), pipe, out, out=out)


def shared():
    kernel = build("""
    typedef struct node { global struct node *next; long value; } node;
    kernel void shared(global node *first, global long *out) {
      for (global node *n = first; n; n = n->next) { out[0] += n->value++; out[1] = (long)n; }
    }""").shared
    *nodes, unused = (cl.fsvm_empty(context, 4, np.int64) for _ in range(4))
    for node, following in zip(nodes, [*nodes[1:], None]):
        node[:] = [0, 0, 0 if following is None else following[2:].ctypes.data, *numbers(1)]
    out = buffer(np.zeros(2, "i8"))
    launch(kernel, (1,), cl.SVM(nodes[0][2:]), out, out=out, first=nodes[0][2:])


def variables():
    program = build("""
    global int count = 3, table[4], other;
    global int *global cursor = table;
    global int *global kept;
    kernel void elsewhere(void) { other++; }
    kernel void variables(global int *out) {
      static global int calls;
      *cursor++ = ++count + calls++;
      out[0] = table[0] + 10 * table[1] + 100 * (cursor - table);
    }
    kernel void keeps(global int *a) { if (kept) a[0] = *kept; kept = a + 1; }
    """)
    out, pair = buffer(numbers(1)), buffer(numbers(2))
    for _ in range(2):
        launch(program.variables, (1,), out, out=out)
    for _ in range(2):
        launch(program.keeps, (1,), pair, a=pair)


def headers():
    """From a binary, as a host's cache gives it, and then from parts that are linked."""
    folder = seen / "my headers"
    (folder / "inner").mkdir(parents=True)
    (folder / "inner/outer.h").write_text(
        '#include "near.h"\nint twice(int x) { return FACTOR * x; }\n')
    (folder / "inner/near.h").write_text("#define FACTOR 2\n")
    source = "#include <inner/outer.h>\nkernel void headers(global int *a) { *a = twice(*a) + N; }"
    options = ["-I", f'"{folder}"', "-DN=4"]
    binaries = cl._cl._Program(context, source)
    binaries.build(" ".join(options).encode())
    stored = binaries.get_info(cl.program_info.BINARIES)
    cached = cl.Program(context, context.devices, stored).build()
    linked = cl.link_program(context, [cl.Program(context, source).compile(options)])
    for header in folder.glob("inner/*"):
        header.unlink()
    a = buffer(numbers(1))
    for program in cached, linked:
        launch(program.headers, (1,), a, a=a)


def everything():
    for scenario in values, overlaps, images, pipes, shared, variables, headers:
        scenario()


def faulty():
    """Launches 2, 4 and 5 have findings."""
    program = build("""
    kernel void fill(global int *out) { out[get_global_id(0)] = 1; }
    kernel void test(global const int *in, global int *out) { if (in[get_global_id(0)]) *out = 0; }
    """)
    half, out = cl.Buffer(context, flags.READ_WRITE, 32), buffer(numbers(1))
    launch(program.fill, (4,), half)
    launch(program.test, (8,), half, out)
    launch(program.test, (4,), half, out)
    launch(program.fill, (1,), buffer(numbers(1), flags.READ_ONLY))
    mapped, _ = cl.enqueue_map_buffer(queue, out, cl.map_flags.READ, 0, 1, "i4")
    launch(program.test, (1,), half, out)
    mapped.base.release()


globals()[sys.argv[1]]()
