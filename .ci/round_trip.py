#!/usr/bin/python3
"""Takes piglit's kernels, or a folder's, to SPIR-V and back at -O0 and -O2, valid at each step.

Each line of the totals counts one check:
  there-and-back    clang, lockstep-spirv, spirv-val, lockstep-spirv -r, opt's verifier, and again
  peer-reads-ours   llvm-spirv-15 -r takes what lockstep-spirv wrote
  we-read-peer      lockstep-spirv -r takes what clang-15 and llvm-spirv-15 wrote, if that is valid
  we-read-llc       lockstep-spirv -r takes what llc-22 wrote, if that is valid
"""
import argparse
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PIGLIT = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "piglit")
CHECKS = ("there-and-back", "peer-reads-ours", "we-read-peer", "we-read-llc")
INPUT = "<input>"
VALIDATE = ["spirv-val", "-"]


def pipe(data: bytes, *commands: list[str]) -> bytes:
    for command in commands:
        with tempfile.NamedTemporaryFile() as file:  # llvm-spirv reads SPIR-V only from a file
            file.write(data)
            file.flush()
            arguments = [file.name if argument == INPUT else argument for argument in command]
            data = subprocess.run(arguments, input=data, capture_output=True, check=True,
                                  timeout=300).stdout or data
    return data


def setting(text: str, name: str) -> str:
    found = re.search(rf"^\s*{name}\s*:([^#\n]*)", text, re.M)
    return found.group(1).strip() if found else ""


def compile_command(path: Path, level: str) -> list[str]:
    text = path.read_text(errors="replace")
    source = path.parent / setting(text, "program_source_file") if path.suffix != ".cl" else path
    version = "2.0" if setting(text, "clc_version_min") == "20" else "1.2"
    return ["--target=spir64", f"-cl-std=CL{version}", level, "-w", "-c", "-emit-llvm", "-o", "-",
            *shlex.split(setting(text, "build_options")), "-x", "cl", str(source)]


def check(translator: str, path: Path, level: str, peers: bool) -> dict[str, str]:
    """Each check that applies, with its error or an empty string."""
    forward, reverse = [translator], [translator, "-r"]
    verify = ["opt-22", "-passes=verify", "-disable-output"]
    flags = compile_command(path, level)
    results: dict[str, str] = {}

    def attempt(name: str, given: bytes, before: list[list[str]], steps: list[list[str]]) -> bytes:
        try:
            given = pipe(given, *before)
        except subprocess.SubprocessError:
            return b""  # there is no valid input to try
        try:
            pipe(given, *steps)
            results[name] = ""
        except subprocess.CalledProcessError as error:
            results[name] = f"{error.cmd[0]}: {error.stderr.decode(errors='replace')[:300]}"
        return given

    bitcode = attempt(CHECKS[0], b"", [["clang-22", *flags]],
                      [forward, VALIDATE, reverse, verify, forward, VALIDATE])
    if bitcode and peers:
        attempt(CHECKS[1], bitcode, [forward], [["llvm-spirv-15", "-r", INPUT, "-o", "-"]])
        attempt(CHECKS[2], b"", [["clang-15", *flags], ["llvm-spirv-15"], VALIDATE], [reverse])
        llc = ["llc-22", "-O0", "-mtriple=spirv64", "-filetype=obj"]
        attempt(CHECKS[3], bitcode, [llc, VALIDATE], [reverse])
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("translator")
    parser.add_argument("folders", nargs="*", type=Path,
                        default=[PIGLIT / "tests/cl/program", PIGLIT / "generated_tests/cl"])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--peers", action="store_true", help="also the last three checks")
    arguments = parser.parse_args()
    paths = sorted(path for folder in arguments.folders for path in folder.rglob("*")
                   if path.suffix in (".cl", ".program_test") and "amdgcn" not in path.name)
    jobs = [(path, level) for path in paths[::arguments.every] for level in ("-O0", "-O2")]

    tried: Counter[str] = Counter()
    passed: Counter[str] = Counter()
    with ThreadPoolExecutor(2) as pool:
        outcomes = pool.map(
            lambda job: check(arguments.translator, job[0], job[1], arguments.peers), jobs)
        for (path, level), results in zip(jobs, outcomes):
            for name, error in results.items():
                tried[name] += 1
                passed[name] += not error
                if error:
                    print(f"FAIL {name} {path} {level}: {error}", flush=True)
    for name in tried:
        print(f"{name}: {passed[name]} of {tried[name]}")
    return int(passed != tried or not tried)


if __name__ == "__main__":
    sys.exit(main())
