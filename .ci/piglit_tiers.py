#!/usr/bin/python3
"""Runs piglit's OpenCL program tests on both tiers, which must give the same bytes and findings.

piglit allows a tolerance, so print_reads.c adds all that a test reads back to its output.
"""
import argparse
import importlib
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("BUILD", HERE.parent / "build")).resolve()
SHARED = Path(os.environ.get("SHARED", HERE.parent.parent / "shared"))
TIMEOUT_SECONDS = 900

sys.dont_write_bytecode = True
sys.path.append(str(SHARED / "opencl"))
piglit = importlib.import_module("piglit")


class Outcome(NamedTuple):
    status: int
    output: bytes
    findings: bytes


def run(name: str, tier: str, scratch: Path) -> Outcome:
    environment = {key: value for key, value in os.environ.items()
                   if key not in ("LOCKSTEP_INTERPRET", "LOCKSTEP_COMPILE")}
    environment |= {f"LOCKSTEP_{tier}": "1", "LOCKSTEP_THREADS": "1",
                    "OCL_ICD_VENDORS": str(BUILD / "vendors"), "XDG_CACHE_HOME": str(scratch),
                    "LD_PRELOAD": str(scratch / "print_reads.so")}
    done = subprocess.run([piglit.TESTER, piglit.ROOT / name], cwd=piglit.ROOT, env=environment,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS)
    return Outcome(done.returncode, done.stdout, done.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", default="", metavar="REGEX")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth test")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N")
    options = parser.parse_args()
    names = [name for name in piglit.find_tests() if re.search(options.filter, name)]
    names = names[::options.every]
    reads = differing = 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        scratch = Path(folder)
        subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o",
                        scratch / "print_reads.so", HERE / "print_reads.c"], check=True)
        outcomes = pool.map(lambda name: (run(name, "INTERPRET", scratch),
                                          run(name, "COMPILE", scratch)), names)
        for name, (interpreted, compiled) in zip(names, outcomes):
            reads += interpreted.output.count(b"read with status 0")
            differing += interpreted != compiled
            parts = [part for part, one, other in zip(Outcome._fields, interpreted, compiled)
                     if one != other]
            if parts:
                print(f"{name}: the tiers differ in their {', '.join(parts)}", flush=True)
    print(f"{len(names)} tests, {reads} reads of results, {differing} differ")
    return 1 if differing or not reads else 0


if __name__ == "__main__":
    sys.exit(main())
