"""diff_mutants.py BIN KERNELS COUNT [SEED]: how many random faults `lockstep diff` catches.

Makes COUNT mutants, each one edit of the SPIR-V of the OpenCL C file KERNELS or of the LLVM IR
that comes back from it, and gives them to diff as a translator's work, with no launch. BIN holds
Lockstep's programs. Prints each survivor, which may be equivalent, then "caught: N of COUNT".
"""
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

TRANSLATOR = Path(__file__).resolve().parent.parent / "tests/oracle/Inputs/canned-translator"

# Any word of a row may stand for another. Extensions are left out: nearly all are of indexes, which
# are never negative.
SPIRV_KIN = """OpIAdd OpISub OpIMul OpBitwiseOr OpBitwiseXor OpBitwiseAnd
OpUDiv OpSDiv OpUMod OpSRem
OpShiftLeftLogical OpShiftRightLogical OpShiftRightArithmetic
OpFAdd OpFSub OpFMul OpFDiv
OpIEqual OpINotEqual OpULessThan OpSLessThan OpULessThanEqual OpSLessThanEqual
OpUGreaterThan OpSGreaterThan OpUGreaterThanEqual OpSGreaterThanEqual
OpAtomicIIncrement OpAtomicIDecrement
OpAtomicIAdd OpAtomicOr OpAtomicExchange
s_clamp u_clamp
sin cos exp exp2 log log2 sqrt rsqrt
pow powr
RTE RTZ RTP RTN"""
LLVM_KIN = """add sub mul or xor and
udiv sdiv urem srem
shl lshr ashr
fadd fsub fmul fdiv
eq ne ult slt ule sle
ugt sgt uge sge"""


@dataclass
class Dialect:
    variable: str  # that the translator takes the mutant from
    assembler: list[str]
    kin: str
    function: str  # its first line; the group is the kernel's name
    operands: str  # the last two, of what does not commute; the first group is what precedes them
    number: str  # the group is a constant's value
    effect: str  # a line that can be dropped or moved
    barrier: str


SPIRV = Dialect("FORWARD", ["spirv-as", "-"], SPIRV_KIN, r"%(\w+) = OpFunction ",
                r"(Op(?:.Sub|.Div|Shift\w+|\w+Than\w*|BranchConditional) %\w+ )(%\w+)( )(%\w+)$",
                r"%u(?:int|long)_(\d+)\b",
                r"OpStore|OpControlBarrier", "OpControlBarrier")
LLVM = Dialect("REVERSE", ["llvm-as"], LLVM_KIN, r"define .*@(\w+)\(",
               r"( (?:f?sub|.div|shl|.shr|[su][lg][te]) .*)(%[\w.]+)(, )(%[\w.]+)$",
               r"(?<!align) (\d+)(?=$|,|\))",
               r"^ *store |call .*barrier", "call .*barrier")


def run(*command: object, text: str = "") -> str:
    return subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True,
                          check=True).stdout


def edits(dialect: Dialect, line: str, following: str) -> Iterator[tuple[str, str]]:
    """What a line and the one after it may become."""
    for row in map(str.split, dialect.kin.splitlines()):
        for word in sorted(set(row) & set(line.split())):
            yield from ((re.sub(rf"(?<= ){word}\b", other, line, count=1), following)
                        for other in row if other != word)
    yield re.sub(dialect.operands, r"\1\4\3\2", line), following
    for number in re.finditer(dialect.number, line):
        for value in sorted({int(number[1]) + 1, abs(int(number[1]) - 1)}):
            yield line[:number.start(1)] + str(value) + line[number.end(1):], following
    if re.search(dialect.effect, line):
        yield "", following
    if re.search(dialect.barrier, line + following):
        yield following, line


def declare_constants(module: str) -> str:
    """SPIR-V names its constants, and an edit may have made up a name."""
    for name, kind, value in sorted(set(re.findall(r"(%(uint|ulong)_(\d+))\b", module))):
        if f"{name} = " not in module:
            constant = f"{name} = OpConstant %{kind} {value}"
            module = re.sub(rf"%{kind} = OpTypeInt.*", rf"\g<0>\n{constant}", module)
    return module


def mutants(dialect: Dialect, module: str, dice: random.Random) -> Iterator[tuple[str, str, str]]:
    """The kernel, the edit in words and the module, without end."""
    lines = re.sub(" *; preds.*", "", module).splitlines()
    kernel, choices = "", []
    for index, line in enumerate(lines[:-1]):
        if start := re.search(dialect.function, line):
            kernel = "" if start[1].startswith("__clang") else start[1]  # a copy that nothing calls
        elif line.strip() in ("}", "OpFunctionEnd"):
            kernel = ""
        elif kernel:
            pair = (line, lines[index + 1])
            if changed := [edit for edit in edits(dialect, *pair) if edit != pair]:
                choices.append((kernel, index, changed))
    while True:
        kernel, index, changed = dice.choice(choices)
        edit = dice.choice(changed)
        yield (kernel, f"line {index + 1}: {lines[index].strip()} -> {edit[0].strip()}",
               declare_constants("\n".join([*lines[:index], *edit, *lines[index + 2:]])))


def verdict(dialect: Dialect, source: Path, kernel: str, module: str) -> str:
    mutant = source.with_suffix(".mutant")
    try:
        run(*dialect.assembler, "-o", mutant, text=module)
    except subprocess.CalledProcessError:
        return "invalid-module"
    done = subprocess.run(["lockstep", "diff", source, "--kernel", kernel, "--json", "--translator",
                           TRANSLATOR], capture_output=True, text=True,
                          env={**os.environ, dialect.variable: str(mutant)})
    return str(json.loads(done.stdout)["status"])


def main(kernels: str, count: int, seed: int, folder: Path) -> None:
    source, spirv, back = folder / "source.bc", folder / "forward.spv", folder / "back.bc"
    run("clang", "-target", "spir64", "-cl-std=CL2.0", "-O1", "-emit-llvm", "-c", kernels,
        "-o", source)
    run("lockstep-spirv", source, "-o", spirv)
    run("lockstep-spirv", "-r", "--spirv-target-env=CL2.0", spirv, "-o", back)
    dice = random.Random(seed)
    streams = [(SPIRV, mutants(SPIRV, run("spirv-dis", spirv), dice)),
               (LLVM, mutants(LLVM, run("opt", "-S", "-passes=instsimplify,adce", back), dice))]
    caught = made = 0
    while made < count:
        dialect, stream = streams[made % 2]
        kernel, edit, module = next(stream)
        found = verdict(dialect, source, kernel, module)
        made += found != "invalid-module"  # any validator catches those
        caught += found == "differ"
        if found not in ("differ", "invalid-module"):
            print(f"{kernel}: {found}: {edit}", flush=True)
    print(f"caught: {caught} of {count}")


if __name__ == "__main__":
    os.environ["PATH"] = os.path.abspath(sys.argv[1]) + os.pathsep + os.environ["PATH"]
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[2], int(sys.argv[3]), int(sys.argv[4]) if sys.argv[4:] else 0, Path(scratch))
