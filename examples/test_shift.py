"""Two tests whose assertions pass, of which the second overruns its buffer.

lockstep exec -- python3 -m pytest examples/test_shift.py
"""
import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

SOURCE = "kernel void shift(global int *a) { a[get_global_id(0) + 1] = 1; }"


@pytest.mark.parametrize("count", [4, 8])
def test_shift(count: int) -> None:
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    array = pyopencl.array.to_device(queue, np.zeros(8, np.int32))
    cl.Program(queue.context, SOURCE).build().shift(queue, (count,), None, array.data)
    assert array.get()[1] == 1
