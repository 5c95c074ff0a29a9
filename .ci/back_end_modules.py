#!/usr/bin/python3
"""Compiles piglit's kernels with LLVM's own SPIR-V back end, at -O0 and -O2. Every kernel of each
module that spirv-val accepts must load and lower."""
import argparse
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from round_trip import PIGLIT, compile_command


def run(*command: str | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, capture_output=True, timeout=300)


def check(arguments: argparse.Namespace, source: Path, level: str) -> str | None:
    """Lockstep's error or an empty string; None if there is no valid module to try."""
    module = arguments.keep / f"{source.parent.name}-{source.stem}{level}.spv"
    if not module.exists():
        flags = [flag.replace("=spir64", "=spirv64") for flag in compile_command(source, level)
                 if flag != "-emit-llvm"]
        module.write_bytes(run("clang-22", *flags).stdout)
    if run(arguments.validator, module).returncode:
        return None
    result = run(arguments.lockstep, "inspect", "--lowered", module)
    return f"status {result.returncode}: {result.stderr[:300]!r}" if result.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lockstep")
    parser.add_argument("validator", help="the spirv-val that decides which modules count")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse the modules")
    arguments = parser.parse_args()
    sources = sorted(path for folder in ("tests/cl/program", "generated_tests/cl")
                     for path in (PIGLIT / folder).rglob("*")
                     if path.suffix in (".cl", ".program_test") and "amdgcn" not in path.name)
    jobs = [(source, level) for source in sources[::arguments.every] for level in ("-O0", "-O2")]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        arguments.keep = arguments.keep or Path(folder)
        errors = list(pool.map(lambda job: check(arguments, *job), jobs))
    for (source, level), error in zip(jobs, errors):
        if error:
            print("FAIL", source, level, error)
    passed, skipped = errors.count(""), errors.count(None)
    failed = len(errors) - passed - skipped
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return int(failed > 0 or not passed)


if __name__ == "__main__":
    sys.exit(main())
