#!/usr/bin/python3
"""Measure what OpenCL drivers cost before any real work: an empty launch, and a first result.

    bench/fixed_costs.py [PEER.icd...]      Lockstep beside each peer; by default Debian's PoCL

The first result is the whole life of a process that builds a kernel from source and runs it,
first with an empty cache of compiled programs and then again with that cache. Every figure is a
median, and the drivers take turns. Exits with 1 if Lockstep's empty launch or cold first result
is slower than a peer's.
"""
import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
COLUMNS = ("empty launch (us)", "first result, cold (ms)", "first result, cached (ms)")


def measure(program: Path, icd: Path) -> tuple[float, float, float]:
    """One figure for each of COLUMNS."""
    with tempfile.TemporaryDirectory() as cache:
        environment = dict(os.environ, OCL_ICD_VENDORS=str(icd.resolve()), XDG_CACHE_HOME=cache,
                           POCL_CACHE_DIR=cache)

        def first_result() -> float:
            start = time.perf_counter()
            subprocess.run([program, "first"], env=environment, check=True)
            return (time.perf_counter() - start) * 1e3

        cold, cached = first_result(), first_result()
        launch = int(subprocess.check_output([program, "launch"], env=environment)) / 1e3
    return launch, cold, cached


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", nargs="*", type=Path,
                        default=[Path("/etc/OpenCL/vendors/pocl.icd")])
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    drivers = [options.build / "vendors/lockstep.icd", *options.peers]
    for icd in drivers:
        if not icd.is_file():
            parser.error(f"{icd} does not exist")

    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "fixed_costs")
        subprocess.run(["clang-22", "-O2", HERE / "fixed_costs.c", "-lOpenCL", "-o", program],
                       check=True)
        rounds = [[measure(program, icd) for icd in drivers] for _ in range(options.rounds)]
    medians = [[statistics.median(column) for column in zip(*samples)] for samples in zip(*rounds)]

    print(*(f"{title:>26}" for title in COLUMNS), " driver")
    for icd, row in zip(drivers, medians):
        print(*(f"{figure:26.1f}" for figure in row), "", icd)
    ours, *peers = medians
    return any(ours[column] > peer[column] for peer in peers for column in (0, 1))


if __name__ == "__main__":
    sys.exit(main())
