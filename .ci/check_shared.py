"""check_shared.py LOCKSTEP SHARED: `--check all` on SHARED's kernels, whole and broken.

Prints a line for each failure, and "SUITE: N of M" for each suite.
"""
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from tally import Result, report

lockstep, shared = sys.argv[1], Path(sys.argv[2])


def run(*words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([lockstep, *map(str, words)], capture_output=True, text=True, timeout=600)


def measure(folder: Path, *workloads: str) -> subprocess.CompletedProcess[str]:
    return run("exec", "--check", "all", "--", sys.executable, "-B", folder / "measure.py", "small",
               *workloads)


def clean() -> Iterator[Result]:
    launch = "--kernel k --global 8 --local 4 u32:64=iota u32:8 --check all".split()
    for source in sorted((shared / "cases").glob("*.[cl]l")):
        yield source.name, run("run", source, *launch).returncode == 0
        if source.suffix == ".cl":
            yield f"{source.name} at -O2", run("run", source, *launch, "--optimize").returncode == 0
    yield "speed", measure(shared / "speed").returncode == 0


def barriers() -> Iterator[Result]:
    """Every barrier in these kernels is needed, so deleting any one must give a race."""
    source = (shared / "speed/kernels.cl").read_text()
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(shared / "speed/measure.py", folder)
        for barrier in re.finditer(r"barrier\(\w+\)", source):
            before, after = source[:barrier.start()], source[barrier.end():]
            kernel = re.findall(r"kernel void (\w+)", before)[-1]
            Path(folder, "kernels.cl").write_text(before + after)
            yield (f"{kernel}, line {len(before.splitlines())}",
                   "error: data-race" in measure(Path(folder), kernel).stderr)


sys.exit(report((clean, 21), (barriers, 5)))
