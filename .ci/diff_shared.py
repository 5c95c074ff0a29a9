"""diff_shared.py LOCKSTEP SHARED: checks that `lockstep diff` agrees on SHARED's kernels.

Prints what does not agree, and "SUITE: N of M" for each suite.
"""
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

import numpy as np

from tally import Result, report

lockstep, shared = sys.argv[1], Path(sys.argv[2])
CASES = sorted(path for path in (shared / "cases").iterdir() if path.suffix != ".expected")
SPEED = shared / "speed" / "kernels.cl"


def agrees(*arguments: object) -> Result:
    done = subprocess.run([lockstep, "diff", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        print(done.stdout, done.stderr)
    return str(arguments[0]), done.returncode == 0


def cases() -> Iterator[Result]:
    for path in CASES:
        yield agrees(path, "--global", 8, "--local", 4, "u32:64=iota", "u32:8")


def derived() -> Iterator[Result]:
    for name in "pipe_builtins.ll", "vstore_halfn.spvasm", "mem_fence.ll":
        yield agrees(shared / "translator" / "required" / name)
    yield agrees(SPEED)
    yield agrees(SPEED, "--optimize", "--address-bits", 32)
    yield from map(agrees, CASES)


def speed() -> Iterator[Result]:
    sys.path.insert(0, str(SPEED.parent))
    measure = importlib.import_module("measure")
    for name, workload in measure.WORKLOADS.items():
        global_size, local_size, arguments, expected = workload(1)
        with tempfile.TemporaryDirectory() as folder:
            words: list[str] = []
            for value in (np.zeros_like(expected) if a is measure.OUT else a for a in arguments):
                words.append(f"{folder}/{len(words)}.npy" if value.ndim else
                             f"{value.dtype.kind}{8 * value.itemsize}={value}")
                if value.ndim:
                    np.save(words[-1], value)
            yield agrees(SPEED, "--kernel", name, "--global", ",".join(map(str, global_size)),
                         "--local", ",".join(map(str, local_size)), *words)


sys.exit(report((cases, 14), (derived, 19), (speed, 12)))
