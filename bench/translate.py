#!/usr/bin/python3
"""Times lockstep-spirv beside llvm-spirv-15, both ways, on modules of 2,000 and 20,000 functions.

Both programs read the same files: LLVM 15's bitcode, and the SPIR-V that lockstep-spirv makes of
it. Times are processor time, the least of the runs. Needs clang-15, llvm-15, llvm-spirv-15
and GNU time.
"""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PEER = "llvm-spirv-15"
FUNCTIONS = 2000
DIRECTIONS: list[tuple[str, str, list[str]]] = [
    ("to SPIR-V", ".bc", []), ("to LLVM", ".spv", ["-r"])]
SOURCE = """
typedef struct { float4 position; int links[3]; } node;
__attribute__((noinline)) float UNIT_distance(global const node *nodes, int from, int to) {
  return length(nodes[from].position - nodes[to].position) + nodes[to].links[from % 3];
}
kernel void UNIT_relax(global const node *nodes, global float *costs, int count) {
  size_t i = get_global_id(0);
  float best = costs[i];
  for (int j = 0; j < count; j++)
    if (nodes[i].links[j % 3] >= 0)
      best = fmin(best, costs[j] + UNIT_distance(nodes, i, j));
  costs[i] = best;
}
kernel void UNIT_reduce(global const int *in, global int *out, local int *partial) {
  size_t i = get_local_id(0);
  partial[i] = in[get_global_id(0)];
  for (size_t step = get_local_size(0) / 2; step; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step)
      partial[i] += partial[i + step];
  }
  if (i == 0)
    atomic_add(out, partial[0]);
}
kernel void UNIT_shade(global const uchar4 *in, global half *out, float gamma, uint mode) {
  size_t i = get_global_id(0);
  float4 colour = convert_float4(in[i]) / 255.0f;
  switch (mode) {
  case 0: colour = pow(colour, (float4)(gamma)); break;
  case 1: colour = mix(colour, colour.wzyx, gamma) * 2.0f + 1.0f; break;
  case 5: colour = clamp(sin(colour), 0.0f, 1.0f); break;
  }
  vstore_half4_rtz(colour, i, out);
}
"""


def write_module(path: Path, level: str, functions: int) -> None:
    text = subprocess.run(
        ["clang-15", "--target=spir64", level, "-S", "-emit-llvm", "-x", "cl", "-", "-o", "-"],
        input=SOURCE, text=True, capture_output=True, check=True).stdout
    pattern = re.compile(r"^define .*?^}\n", re.M | re.S)
    unit = pattern.findall(text)
    copies = ("".join(unit).replace("UNIT", f"unit{i}") for i in range(functions // len(unit)))
    subprocess.run(["llvm-as-15", "-o", path], input=pattern.sub("", text) + "".join(copies),
                   text=True, check=True)


def measure(command: list[str], runs: int) -> tuple[float, float]:
    """Milliseconds, and MiB at the peak."""
    results = []
    for _ in range(runs):
        # A child's peak starts at its parent's size, so the small time program stands between.
        process = subprocess.Popen(["/usr/bin/time", "-f", "%M", *command],
                                   stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        assert process.stderr
        report = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(command)} failed: {report}")
        results.append(((usage.ru_utime + usage.ru_stime) * 1e3, int(report.split()[-1]) / 1024))
    return min(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("translator", nargs="?", default="build/bin/lockstep-spirv")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    print("| input | direction | lockstep-spirv | llvm-spirv-15 | time | ten times the input |")
    print("|---|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as name:
        small, large, output = (Path(name, stem) for stem in ("small", "large", "output"))
        for level in "-O0", "-O2":
            for stem, functions in (small, FUNCTIONS), (large, 10 * FUNCTIONS):
                write_module(stem.with_suffix(".bc"), level, functions)
                subprocess.run([arguments.translator, stem.with_suffix(".bc")], check=True)
            for direction, suffix, flags in DIRECTIONS:
                ours, peer, scaled = (
                    measure([program, *flags, f"{stem}{suffix}", "-o", str(output)], arguments.runs)
                    for program, stem in ((arguments.translator, small), (PEER, small),
                                          (arguments.translator, large)))
                print(f"| {level} | {direction} | {ours[0]:.0f} ms, {ours[1]:.0f} MiB "
                      f"| {peer[0]:.0f} ms, {peer[1]:.0f} MiB | {ours[0] / peer[0]:.2f} "
                      f"| {scaled[0] / ours[0]:.1f} times as long |", flush=True)
                missed |= ours[0] > peer[0] / 2 or ours[1] > peer[1] or scaled[0] > 12 * ours[0]
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
