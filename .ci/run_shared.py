"""run_shared.py LOCKSTEP SHARED [small|large]: runs SHARED's kernels through `lockstep run`.

Prints a line for each failure, and "SUITE: N of M" for each suite.
"""
import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

import numpy as np

from tally import Result, report

lockstep, shared = sys.argv[1], Path(sys.argv[2])


def run(*arguments: object, command: str = "run") -> subprocess.CompletedProcess[str]:
    words = [lockstep, command, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=300)


def cases() -> Iterator[Result]:
    for expected in sorted((shared / "cases").glob("*.expected")):
        source = next(p for p in map(expected.with_suffix, (".cl", ".ll")) if p.exists())
        result = run(source, *"--kernel k --global 8 --local 4 u32:64=iota u32:8 --print 1".split())
        yield source.name, result.returncode == 0 and result.stdout == expected.read_text()


def required_launches() -> Iterator[tuple[str, str, str, list[str]]]:
    """The file, the kernel, its launch, and the sorted numbers that it must print."""
    def numbers(*values: int) -> list[str]:
        return sorted(map(str, values))

    yield ("fpga_buffer_location.ll", "test",
           "--global 1 i32:1=3 f32:1 i32:1 i32=1 i32=2 --print 0", ["3"])
    yield "mem_fence.ll", "test", "--global 4", []
    for mode in "", "RTE", "RTZ", "RTP", "RTN":
        launch = "--global 1 f16:17=1 --print 0"
        yield "vstore_halfn.spvasm", "test" + mode, launch, numbers(*[0] * 16, 1)
    for kernel, scalar in (("convenience_%s_uint", "u32"), ("%s", "i32"),
                           ("workgroup_%s_char", "i8"), ("subgroup_%s_uint", "u32")):
        for end, arguments in (("write", f"{scalar}:8=iota pipe:{scalar}:8"),
                               ("read", f"pipe:{scalar}:8=iota {scalar}:8")):
            yield ("pipe_builtins.ll", "test_pipe_" + kernel % end,
                   f"--global 8 --local 4 {arguments} --print 1", numbers(*range(8)))
    yield ("pipe_builtins.ll", "test_pipe_query_functions",
           "--global 1 pipe:i32:8=1,2,3 i32:1 i32:1 --print 1 --print 2", numbers(3, 8))


def required() -> Iterator[Result]:
    folder = shared / "translator" / "required"
    for file, kernel, launch, expected in required_launches():
        result = run(folder / file, "--kernel", kernel, *launch.split())
        printed = sorted(result.stdout.split())
        yield f"{file} {kernel}", result.returncode == 0 and printed == expected
    loops = folder / "fpga_loop_controls.ll"
    controls = json.loads(run(loops, "--json", command="inspect").stdout)["loops"]
    shown = {loop["function"]: loop["controls"] for loop in controls}
    for kernel, control in ("foo", "MaxConcurrencyINTEL"), ("boo", "InitiationIntervalINTEL"):
        result = run(loops, "--kernel", kernel, "--global", 1)
        endless = result.returncode == 1 and "non-termination" in result.stderr
        yield kernel, endless and shown.get(kernel) == [{"name": control, "parameters": [2]}]


def speed_argument(value: Any, path: Path) -> str:
    if not value.ndim:
        return f"{value.dtype.kind}{8 * value.dtype.itemsize}={value}"
    np.save(path, value)
    return str(path)


def speed() -> Iterator[Result]:
    sys.path.insert(0, str(shared / "speed"))
    measure = importlib.import_module("measure")
    for name, workload in measure.WORKLOADS.items():
        global_size, local_size, arguments, expected = workload(256 if "large" in sys.argv else 1)
        position = next(i for i, value in enumerate(arguments) if value is measure.OUT)
        arguments[position] = np.zeros_like(expected)
        with tempfile.TemporaryDirectory() as folder:
            words = [speed_argument(a, Path(folder, f"{i}.npy")) for i, a in enumerate(arguments)]
            result = run(shared / "speed" / "kernels.cl", "--kernel", name, *words,
                         "--global", ",".join(map(str, global_size)),
                         "--local", ",".join(map(str, local_size)),
                         "--save", f"{position}={folder}/out.npy")
            tolerance = 1e-3 if expected.dtype.kind == "f" else 0
            yield name, result.returncode == 0 and np.allclose(
                np.load(f"{folder}/out.npy"), expected, rtol=tolerance, atol=tolerance)


sys.exit(report((cases, 14), (required, 18), (speed, 12)))
