#!/usr/bin/python3
"""What the race and uninitialised-value checks cost, on the shared workloads.

    bench/checks.py speed     the small ones, beside Oclgrind with both of its own checks
    bench/checks.py memory    the large ones: time, and the peak memory of the whole process

Each result is checked against NumPy, and any finding of Lockstep's is an error.
"""
import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parents[1]
MEASURE = ROOT.parent / "shared/speed/measure.py"
LOCKSTEP = [str(ROOT / "build/bin/lockstep"), "exec", "--check", "all", "--"]
OCLGRIND = ["oclgrind", "--data-races", "--uninitialized"]

# Runs the timer with the clock that its first argument names.
WITH_CLOCK = """import runpy, sys, time
time.perf_counter = getattr(time, sys.argv[1])
sys.argv = sys.argv[2:]
runpy.run_path(sys.argv[0], run_name="__main__")"""


def measure(prefix: list[str], clock: str, *words: str) -> tuple[dict[str, float], int]:
    """Seconds for each workload, and the peak resident memory in KiB."""
    command = [*prefix, "/usr/bin/python3", "-B", "-c", WITH_CLOCK, clock, str(MEASURE), *words]
    quiet = subprocess.DEVNULL if prefix is OCLGRIND else None
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=quiet) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{prefix[0]} failed on {' '.join(words)}")
    return json.loads(output), usage.ru_maxrss


def compare_speed(clock: str, workloads: list[str]) -> None:
    ours, _ = measure(LOCKSTEP, clock, "small", *workloads)
    theirs, _ = measure(OCLGRIND, clock, "small", *workloads)
    ratios = {name: theirs[name] / ours[name] for name in ours}
    print("| workload | Lockstep, ms | Oclgrind, ms | times as fast |\n|---|--:|--:|--:|")
    for name, ratio in ratios.items():
        print(f"| {name} | {ours[name] * 1e3:.2f} | {theirs[name] * 1e3:,.0f} | {ratio:,.0f} |")
    print(f"| **geometric mean** | | | **{geometric_mean(ratios.values()):,.0f}** |")


def show_memory(clock: str, workloads: list[str]) -> None:
    print("| workload | seconds | peak MiB |\n|---|--:|--:|")
    for name in workloads or measure(LOCKSTEP, clock, "small")[0]:
        seconds, peak = measure(LOCKSTEP, clock, "large", name)
        print(f"| {name} | {seconds[name]:.2f} | {peak / 1024:,.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("figure", choices=["speed", "memory"])
    parser.add_argument("--workloads", nargs="+", default=[], help="only these")
    parser.add_argument("--cpu-time", action="store_true",
                        help="sum the time of all threads, for a busy machine")
    arguments = parser.parse_args()
    clock = "process_time" if arguments.cpu_time else "perf_counter"
    (compare_speed if arguments.figure == "speed" else show_memory)(clock, arguments.workloads)


if __name__ == "__main__":
    main()
