#!/usr/bin/python3
"""How `lockstep run` grows when a module or a launch is ten times as large.

Each module is compiled beforehand, so that clang is not timed. Times are processor time, the least
of the runs. With --instructions, valgrind counts instructions instead, which no other load moves.
"""
import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from translate import measure

PARTS = 500
WORK_ITEMS = 1 << 20
GROUP_SIZE = 64


def repeat(text: str, count: int) -> str:
    """Each copy has its own number in place of #."""
    return "".join(text.replace("#", str(number + 3)) + "\n" for number in range(count))


def kernel(body: str, name: str = "k") -> str:
    return (f"kernel void {name}(global uint *a) {{ local uint s[{GROUP_SIZE}];"
            f" size_t i = get_global_id(0), l = get_local_id(0); uint x = a[i];\n"
            f"{body} a[i] = x; }}\n")


LOOP = "for (uint t = 0; t < (x & 3); t++) x += # * 4;"
EXCHANGE = (f"s[l] = x + #; barrier(CLK_LOCAL_MEM_FENCE); x = s[{GROUP_SIZE - 1} - l];"
            " barrier(CLK_LOCAL_MEM_FENCE);")
MODULES: dict[str, Callable[[int], str]] = {
    "kernels": lambda n: repeat(kernel(LOOP, "k#"), n) + kernel(""),
    "functions called": lambda n: (repeat("uint f#(uint x) { return x * # + 1; }", n)
                                   + kernel(repeat("x = f#(x);", n))),
    "statements": lambda n: kernel(repeat("x = x * # ^ x >> 3;", n)),
    "branches": lambda n: kernel(repeat("if (x & #) a[i] = x++;", n)),
    "early returns": lambda n: kernel(repeat("if (x == #) return; x += 2;", n)),
    "breaks in a loop": lambda n: kernel("for (uint t = 0; t < 9 + (x & 1); t++) {"
                                         + repeat("x = x * 3 + t; if (x == #) break;", n) + "}"),
    "loops": lambda n: kernel(repeat(LOOP, n)),
    "loops with two entries": lambda n: kernel(repeat(
        "if (x & 1) goto b#; a#: x >>= 1; b#: x /= 2; if (x > #) goto a#; x += 77;", n)),
    "pairs of barriers": lambda n: kernel(repeat(EXCHANGE, n)),
}


def compile_module(programs: Path, source: str, path: Path) -> None:
    bitcode = subprocess.run(
        ["clang-22", "--target=spir64", "-O0", "-gline-tables-only", "-c", "-emit-llvm", "-x", "cl",
         "-", "-o", "-"], input=source.encode(), capture_output=True, check=True).stdout
    subprocess.run([programs / "lockstep-spirv", "-", "-o", path], input=bitcode, check=True)


def count_instructions(command: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        # Debian 12's valgrind cannot read the debug information that clang writes.
        program = Path(folder, "lockstep")
        subprocess.run(["strip", "-o", program, command[0]], check=True)
        report = subprocess.run(
            ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null",
             program, *command[1:]], text=True, capture_output=True, check=True).stderr
    return int(re.findall(r"I +refs: +([\d,]+)", report)[0].replace(",", ""))


def print_row(title: str, commands: list[list[str]], arguments: argparse.Namespace) -> None:
    if arguments.instructions:
        few, many = (count_instructions(command) for command in commands)
        print(f"| {title} | {few / 1e6:,.0f} million | {many / few:.1f} |", flush=True)
        return
    small, large = (measure(command, arguments.runs) for command in commands)
    print(f"| {title} | {small[0]:.0f} ms, {small[1]:.0f} MiB | {large[0] / small[0]:.1f} "
          f"| {large[1] / small[1]:.1f} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="?", type=Path, default=Path("build/bin"))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--instructions", action="store_true")
    parser.add_argument("--check", help="as for lockstep run")
    arguments = parser.parse_args()

    def run(module: Path, items: int) -> list[str]:
        return [str(arguments.programs / "lockstep"), "run", str(module), "--kernel", "k",
                "--global", str(items), "--local", str(GROUP_SIZE), f"u32:{items}=iota",
                *(["--check", arguments.check] if arguments.check else [])]

    print("| size | instructions | ten times the size |\n|---|---|---|" if arguments.instructions
          else "| size | cost | ten times: time | memory |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.spv"), Path(folder, "large.spv")
        for title, write in MODULES.items():
            compile_module(arguments.programs, write(PARTS), small)
            compile_module(arguments.programs, write(10 * PARTS), large)
            print_row(f"{PARTS} {title}", [run(small, GROUP_SIZE), run(large, GROUP_SIZE)],
                      arguments)
        compile_module(arguments.programs, kernel(repeat(LOOP + EXCHANGE, 2)), small)
        print_row(f"{WORK_ITEMS:,} work-items",
                  [run(small, WORK_ITEMS), run(small, 10 * WORK_ITEMS)], arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main())
