#!/usr/bin/python3
"""Times one suite on the first OpenCL platform, and checks every result against NumPy.

    timer.py SUITE small|large [NAME...]

Prints JSON: for each workload its best launch in "steady", and in "first" the making of its kernel
and its first launch; and the time to build the program in "build". speed.py runs this for each
driver. WARM=SECONDS keeps launching each workload for that long.
"""
import json
import sys
import time
from pathlib import Path
from typing import Any, Callable, Mapping

HERE = Path(__file__).resolve().parent
SHARED = HERE.parents[1] / "shared/speed"
sys.path.insert(0, str(SHARED))
import cliffs  # noqa: E402
import measure  # noqa: E402
import pyopencl as cl  # noqa: E402
import tasks  # noqa: E402
import workloads  # noqa: E402


def pipeline(scale: int) -> workloads.Workload:
    x = measure.words(512 * scale)
    return (1,), (1,), [x, measure.OUT, measure.i32(x.size)], x.cumsum(dtype=x.dtype)


SUITES: dict[str, tuple[Path, Mapping[str, Callable[[int], workloads.Workload]]]] = {
    "shared": (SHARED / "kernels.cl", measure.WORKLOADS),
    "varied": (HERE / "kernels.cl", workloads.WORKLOADS),
    "cliffs": (HERE / "cliffs.cl", cliffs.WORKLOADS),
    "tasks": (SHARED / "tasks.cl",
              {task.__name__: task for task in (tasks.xorshift, tasks.chunks, tasks.product)}),
    "pipes": (HERE / "pipeline.cl", {"pipeline": pipeline}),
}


class Pipeline:
    """The stages run in turn, with pipes that hold the whole stream. Not every driver runs the
    kernels of several queues at the same time."""

    def __init__(self, program: cl.Program) -> None:
        self.stages = [cl.Kernel(program, name) for name in ("produce", "accumulate", "consume")]
        self.pipes: list[cl.Pipe] = []

    def __call__(self, queue: cl.CommandQueue, size: Any, local_size: Any, source: cl.Buffer,
                 out: cl.Buffer, count: Any) -> None:
        self.pipes = self.pipes or [
            cl.Pipe(queue.context, cl.mem_flags.READ_WRITE, 4, int(count), ()) for _ in range(2)]
        ends = [source, *self.pipes, out]
        for index, stage in enumerate(self.stages):
            stage(queue, size, local_size, ends[index], ends[index + 1], count)


class TimedKernel:
    """Stands for a kernel in measure.best_time, and keeps the time to its first result."""

    def __init__(self, program: cl.Program, name: str) -> None:
        start = time.perf_counter()
        self.kernel = Pipeline(program) if name == "pipeline" else cl.Kernel(program, name)
        self.function_name, self.has_run = name, False
        self.first = time.perf_counter() - start

    def __call__(self, queue: cl.CommandQueue, *arguments: Any) -> None:
        start = time.perf_counter()
        self.kernel(queue, *arguments)
        if not self.has_run:
            queue.finish()
            self.first += time.perf_counter() - start
        self.has_run = True


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in SUITES or sys.argv[2] not in ("small", "large"):
        sys.exit(__doc__)
    suite, scale = sys.argv[1], 1 if sys.argv[2] == "small" else 256
    source, makers = SUITES[suite]
    device = cl.get_platforms()[0].get_devices()[0]
    names = [name for name in makers if name in sys.argv[3:] or not sys.argv[3:]]
    times: dict[str, Any] = {"steady": {}, "first": {}, "build": 0}
    if names and (suite != "pipes" or device.max_pipe_args):
        context = cl.Context([device])  # Intel's queue does not keep it alive
        queue = cl.CommandQueue(context)
        start = time.perf_counter()
        program = cl.Program(context, source.read_text())
        program.build(["-cl-std=CL2.0"] if suite == "pipes" else [])
        times["build"] = time.perf_counter() - start
        for name in names:
            kernel = TimedKernel(program, name)
            times["steady"][name] = measure.best_time(queue, kernel, makers[name](scale))
            times["first"][name] = kernel.first
    print(json.dumps(times))


if __name__ == "__main__":
    main()
