#!/usr/bin/python3
"""What it costs to reach a breakpoint in the last of a million work-items, and to step back.

    bench/debugger.py [--repeats N]

Each figure is the processor time of a whole process, the least of N runs. The breakpoint is found
in three ways: by `work-item`, by a condition on the id, and by a condition on a variable. The last
has to follow every work-group. Exits with 1 if a figure is a second or more above the plain run.
"""
import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

LOCKSTEP = Path(__file__).resolve().parents[1] / "build/bin/lockstep"
COUNT = 1 << 20
LAST = COUNT - 1

# The breakpoint is on the line that is marked.
SOURCE = """
kernel void saxpy(global float *x, global float *y) {
  int i = get_global_id(0);
  float scaled = 2 * x[i];
  y[i] += scaled; // saxpy
}
kernel void reduce(global float *x, global float *y) {
  local float partial[256];
  int i = get_global_id(0), l = get_local_id(0);
  partial[l] = x[i];
  for (int d = 128; d > 0; d /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < d)
      partial[l] += partial[l + d];
  }
  if (l == 0) // reduce
    y[get_group_id(0)] = partial[0];
}
kernel void histogram(global float *x, global int *y) {
  int i = get_global_id(0);
  int bin = (int)x[i] % 256;
  atomic_inc(&y[bin]); // histogram
}
kernel void matmul(global float *x, global float *y) {
  int i = get_global_id(0), row = i / 1024, column = i % 1024;
  float sum = 0;
  for (int k = 0; k < 256; k++)
    sum += x[row * 256 + k] * x[k * 1024 + column];
  y[i] = sum; // matmul
}
"""
KERNELS = {"saxpy": "f32", "reduce": "f32", "histogram": "i32", "matmul": "f32"}


def seconds(command: list[str], script: str, repeats: int) -> float:
    times = []
    for _ in range(repeats + 1):  # the first fills the build cache
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output = subprocess.check_output(command, input=script, text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
        if script and not output.endswith(f"i = {LAST}\n"):
            sys.exit(f"the debugger did not reach the last work-item:\n{output}")
    return min(times[1:])


def measure(source: Path, kernel: str, repeats: int) -> list[float]:
    launch = [str(source), "--kernel", kernel, "--global", str(COUNT), "--local", "256",
              f"f32:{COUNT}=iota", f"{KERNELS[kernel]}:{COUNT}"]
    line = next(n for n, text in enumerate(SOURCE.splitlines(), 1) if text.endswith(f"// {kernel}"))
    by_id = f"work-item {LAST}\nbreak {line}\nrun\n"
    scripts = [by_id, f"break {line} if get_global_id(0) == {LAST}\nrun\n",
               f"break {line} if i == {LAST}\nrun\n", by_id + "reverse-step\n"]
    plain = seconds([str(LOCKSTEP), "run", *launch], "", repeats)
    *breaks, with_step = (seconds([str(LOCKSTEP), "debug", *launch], script + "print i\n", repeats)
                          for script in scripts)
    return [plain, *breaks, with_step - breaks[0]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    print("| kernel | `run`, ms | `work-item` | `if get_global_id(0) == N` | `if i == N` "
          "| then `reverse-step` |\n|---|--:|--:|--:|--:|--:|")
    is_slow = False
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "million.cl"
        source.write_text(SOURCE)
        for kernel in KERNELS:
            times = measure(source, kernel, repeats)
            print(f"| {kernel} | " + " | ".join(f"{time * 1000:.0f}" for time in times) + " |")
            is_slow |= max(times) >= times[0] + 1
    sys.exit(is_slow)


if __name__ == "__main__":
    main()
