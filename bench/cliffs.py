"""The launches of cliffs.cl with NumPy's answers."""
import numpy as np
from measure import OUT, floats, words
from workloads import Workload, u32


def local_table(scale: int) -> Workload:
    source = x = words(1024 * scale)
    table = (np.arange(64, dtype=u32) * 167 + 13) % 256
    for _ in range(40):
        x = (x << 8 | x >> 24) ^ table[x & 63]
    return (x.size,), (256,), [source, OUT], x


def large_struct(scale: int) -> Workload:
    x, weights = words(8192 * scale), floats(250)
    return (x.size,), (256,), [x, OUT, np.void(weights.tobytes())], weights[x % 250]


def async_tiles(scale: int) -> Workload:
    x = words(16384 * scale)
    return (x.size,), (256,), [x, OUT], x * u32(3)


def float_sum(scale: int) -> Workload:
    x = (words(1024 * scale) & 7).astype(np.float32)
    return (x.size,), (256,), [x, OUT], x.sum(keepdims=True)


def thin_range(scale: int) -> Workload:
    x = floats(8192 * scale)
    return (2, x.size // 2), (1, 1), [x, OUT], 2 * x + 1


WORKLOADS = {workload.__name__: workload
             for workload in [local_table, large_struct, async_tiles, float_sum, thin_range]}
