"""The launches of kernels.cl with NumPy's answers."""
import math
from typing import Any

import numpy as np
import pyopencl as cl
from measure import OUT, floats, i32, rng, words

# The global size, the local size, the arguments and the expected output.
Workload = tuple[tuple[int, ...], tuple[int, ...], list[Any], Any]
u32, f32 = np.uint32, np.float32


class Local(cl.LocalMemory):
    ndim = 0  # measure.py then passes it on as it is


def mandelbrot(scale: int) -> Workload:
    width, height = 512, 16 * max(1, scale // 4)
    step = f32(2 / height)
    cr = (np.arange(width, dtype=f32) * f32(3 / 512) - 2)[None, :]
    ci = (np.arange(height, dtype=f32) * step - 1)[:, None]
    zr, zi = np.zeros((2, height, width), f32)
    counts, alive = np.zeros(zr.shape, u32), np.ones(zr.shape, bool)
    for _ in range(64):
        alive &= zr * zr + zi * zi <= 4
        zr, zi = (zr * zr - zi * zi + cr) * alive, (2 * zr * zi + ci) * alive
        counts += alive
    return (width, height), (16, 16), [OUT, i32(width), step], counts


def bytecode(scale: int) -> Workload:
    source = words(4096 * scale)
    v = source
    for step in range(10):
        ones = np.unpackbits(v.view(np.uint8)).reshape(-1, 32).sum(1, dtype=u32)
        load = v - source[v & 1023]
        v = np.choose(source >> 3 * step & 7, [
            v + 17, v ^ v >> 7, v * u32(2654435761), v % 1009 + v // 3, ones + (v << 5),
            np.where(v & 1, ~v, v), load, load])
    return (v.size,), (256,), [source, OUT], v


def gcd(scale: int) -> Workload:
    pairs = words(8192 * scale)
    return (pairs.size // 2,), (256,), [pairs, OUT], np.gcd(pairs[::2], pairs[1::2])


def search(scale: int) -> Workload:
    table, keys = np.sort(words(50000)), words(4096 * scale)
    return ((keys.size,), (256,), [table, keys, OUT, u32(table.size)],
            np.searchsorted(table, keys).astype(u32))


def chase(scale: int) -> Workload:
    n, links = 2048 * scale, rng.permutation(16384).astype(u32)
    ends = np.arange(16384, dtype=u32)
    for _ in range(40):
        ends = links[ends]
    return (n,), (256,), [links, OUT, i32(40)], ends[np.arange(n) & 16383]


def transpose(scale: int) -> Workload:
    width, height = 1040, 16 * scale
    x = floats(height, width)
    return (width, height), (16, 16), [x, OUT, i32(width), i32(height)], x.T.copy()


def row_sums(scale: int) -> Workload:
    x = floats(512 * scale, 100)
    return (len(x),), (64,), [x, OUT, i32(100)], x.sum(1)


def tiny_map(scale: int) -> Workload:
    x = floats(16384 * scale)
    return (x.size,), (4,), [x, OUT], x * x + (np.arange(x.size) % 4).astype(f32)


def tiny_reduce(scale: int) -> Workload:
    x = words(8192 * scale)
    return (x.size,), (8,), [x, OUT, Local(32)], x.reshape(-1, 8).sum(1, dtype=u32)


def scan(scale: int) -> Workload:
    x = words(4096 * scale)
    return (x.size,), (1024,), [x, OUT], x.reshape(-1, 1024).cumsum(1, dtype=u32)


def bitonic(scale: int) -> Workload:
    x = words(1024 * scale)
    return (x.size,), (256,), [x, OUT], np.sort(x.reshape(-1, 256))


def strided_dot(scale: int) -> Workload:
    a, b = floats(8 * scale, 4096), floats(8 * scale, 4096)
    return (4096,), (256,), [a, b, OUT, i32(a.size)], (a * b).sum(0)


def swap_add(scale: int) -> Workload:
    x = words(2048 * scale)
    return (x.size,), (256,), [x, OUT], np.bincount(x & 63, minlength=64).astype(f32)


def sort_private(scale: int) -> Workload:
    x = words(15 * 1024 * scale).reshape(15, -1)
    return (x.shape[1],), (256,), [x, OUT, i32(15)], np.sort(x, 0)[7]


def count_private(scale: int) -> Workload:
    source = word = words(1024 * scale)
    counts = np.zeros((word.size, 16), u32)
    for _ in range(64):
        counts[np.arange(word.size), word >> 28] += 1
        word = word * u32(1664525) + u32(1013904223)
    return (word.size,), (256,), [source, OUT], counts.max(1)


def blocked_matmul(scale: int) -> Workload:
    a, b = floats(32 * scale, 128), floats(128, 128)
    return (32, len(a) // 4), (32, 8), [a, b, OUT, i32(128)], a @ b


def transform(scale: int) -> Workload:
    x, matrix = floats(8192 * scale, 4), floats(4, 4)
    return (len(x),), (256,), [x, matrix, OUT], x @ matrix


def brighten(scale: int) -> Workload:
    x = words(16384 * scale).view(np.uint8)
    return (x.size // 4,), (256,), [x, OUT], np.minimum(x * f32(1.5) + 4, 255).astype(np.uint8)


def wide_axpy(scale: int) -> Workload:
    x, y = floats(2048 * scale, 16), floats(2048 * scale, 16)
    return (len(x),), (256,), [x, y, OUT], x * 2 + y


def wide_chain(scale: int) -> Workload:
    source = x = floats(256 * scale, 16)
    y = x[:, ::-1]
    for _ in range(50):
        x = (x * y + 0.25) * 0.5
        y = (y * x + 0.5) * 0.5
    return (len(x),), (256,), [source, OUT, i32(50)], x + y


def horner(scale: int) -> Workload:
    x, terms = rng.random(4096 * scale), rng.random(40)
    return (x.size,), (256,), [x, terms, OUT, i32(40)], np.polyval(terms, x)


def option_price(scale: int) -> Workload:
    x = rng.random(2048 * scale)
    spot, spread, erfc = x * 50 + 75, 0.3 * 2**0.5, np.vectorize(math.erfc)
    d = (np.log(spot / 100) + 0.13) / spread
    price = (spot * erfc(-d / 2**0.5) - 100 * math.exp(-0.04) * erfc((spread - d) / 2**0.5)) / 2
    return (x.size,), (256,), [x, OUT], price


def hash64(scale: int) -> Workload:
    source = z = words(4096 * scale).view(np.uint64)
    for r in range(40):
        z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(r)
    return (z.size,), (256,), [source, OUT, i32(40)], z


WORKLOADS = {workload.__name__: workload for workload in [
    mandelbrot, bytecode, gcd, search, chase, transpose, row_sums, tiny_map, tiny_reduce, scan,
    bitonic, strided_dot, swap_add, sort_private, count_private, blocked_matmul, transform,
    brighten, wide_axpy, wide_chain, horner, option_price, hash64]}
