#!/usr/bin/python3
"""How much of a folder `lockstep diff` gives a verdict on with no launch, and what that is worth.

Counts the files and the kernels that agree, leaving out DebugInfo/ and negative/. It fails on a
difference or a failed engine. With --mutants it then plants faults in the files that agree: a
translator changes one line of the file's own code before it translates. Each fault that diff misses
is printed. One is left out as equivalent only if `opt -O2` makes the same of the module with it and
without it, both as it stands and with its harness.
"""
import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from diff_mutants import LLVM, SPIRV, declare_constants, edits, run

SUFFIXES = (".ll", ".spv", ".spvasm", ".spt")
LLVM_PROGRAMS = Path(f"/usr/lib/llvm-{os.environ.get('LLVM', 22)}/bin")
LEFT_OUT = {"DebugInfo", "negative"}
# Lines that compute nothing, and those that a harness rewrites, so that no fault could be planted.
SKIPPED = re.compile(r"llvm\.(lifetime|dbg|var|ptr\.ann|assume|invariant|instrprof)|#dbg_|alloca "
                     r"|OpLifetime|\b(undef|poison)\b")
# One more or less in their scopes and semantics is a bit with no meaning, or a stronger order.
SYNCHRONIZES = re.compile(r"Barrier|Atomic|barrier|fence|atomic_")
EXTENSIONS = ("--spirv-ext=+all,-SPV_INTEL_arbitrary_precision_integers,-SPV_INTEL_vector_compute,"
              "-SPV_INTEL_memory_access_aliasing,-SPV_INTEL_fpga_memory_attributes,"
              "-SPV_INTEL_fpga_memory_accesses,-SPV_INTEL_fpga_reg,-SPV_INTEL_runtime_aligned,"
              "-SPV_INTEL_usm_storage_classes")
COUNTED = ("differ", "agree", "equivalent")
DRAWS_FOR_A_FAULT = 5  # many files have no line to change

Fault = tuple[str, str, int, str]  # the function, the line, its occurrence, and the new line


def diff(*arguments: object, fault: object = None) -> Any:
    done = subprocess.run(["lockstep", "diff", "--json", *map(str, arguments)], text=True,
                          capture_output=True, env={**os.environ, "FAULT": json.dumps(fault)})
    return json.loads(done.stdout) if done.stdout else {"status": "error"}


def disassemble(path: Path) -> list[str]:
    text = run("spirv-dis", path) if path.suffix == ".spv" else run("llvm-dis", path, "-o", "-")
    return [re.sub(r", !.*| #\d+$", "", line).strip() if line[:1] == " " and not keeps_tail(line)
            else line.strip() for line in text.splitlines()]


def keeps_tail(line: str) -> bool:
    """Whether the metadata at the end of the line carries a meaning or a loop control."""
    return bool(re.search(r"!(llvm\.|spirv\.|fpmath)|fpbuiltin|constrained", line))


def assemble(lines: list[str], path: Path) -> None:
    text = "\n".join(lines)
    if path.suffix == ".bc":
        run("llvm-as", "-o", path, text=text)
        return
    version = re.search(r"Version: (\S+)", text)
    assert version
    run("spirv-as", "--target-env", f"spv{version[1]}", "-", "-o", path,
        text=declare_constants(text))


def function_starts(line: str) -> str:
    found = re.match(r"define [^@]*@(\S+?)\(|%(\S+) = OpFunction ", line)
    return found[1] or found[2] if found else ""


def edited_alike(line: str, old: str, new: str) -> str:
    """The fault in a line of which a harness has replaced another operand, or nothing."""
    words = [text.split() for text in (line, old, new)]
    if " = " not in old or words[0][:3] != words[1][:3] or len(set(map(len, words))) > 1:
        return ""
    if any(before not in (now, after) for now, before, after in zip(*words)):
        return ""
    return " ".join(now if before == after else after for now, before, after in zip(*words))


def plant(lines: list[str], function: str, old: str, occurrence: int, new: str) -> list[str]:
    """The line is found by its text, since a harness may have added others."""
    current = ""
    for index, line in enumerate(lines):
        current = function_starts(line) or current
        if current.removesuffix(".body") != function:
            continue
        if line == old:
            if not occurrence:
                return [*lines[:index], new, *lines[index + 1:]]
            occurrence -= 1
        elif edited := edited_alike(line, old, new):
            return [*lines[:index], edited, *lines[index + 1:]]
    return lines


def translate(arguments: list[str]) -> int:
    """Stands in for a translator, with the fault in the direction that reads the original."""
    suffix, *fault = json.loads(os.environ["FAULT"])
    for given in map(Path, arguments[:-1]):
        if given.suffix == suffix:
            assemble(plant(disassemble(given), *fault), given)
    flags = [EXTENSIONS if word.startswith("--spirv-ext") else word for word in arguments]
    return subprocess.run(["lockstep-spirv", *flags]).returncode


def with_lasting_names(path: Path, scratch: Path) -> Path:
    """A copy in which adding an instruction renumbers no other."""
    if path.suffix == ".ll":
        copy = scratch / "original.bc"
        run("opt", "-passes=instnamer", "-o", copy, text=path.read_text().replace(" optnone", ""))
        return copy
    copy = scratch / "original.spv"
    if path.suffix == ".spt":
        run("lockstep-spirv", "-to-binary", path, "-o", copy)
    elif path.suffix == ".spvasm":
        run("spirv-as", "--target-env", "spv1.3", path, "-o", copy)
    else:
        copy.write_bytes(path.read_bytes())
    return copy


def digits_aside(line: str) -> str:
    return re.sub(r"\d+", "", line).strip()


def faults_of(lines: list[str], suffix: str) -> list[Fault]:
    faults, function = [], ""
    seen: Counter[tuple[str, str]] = Counter()
    for line in lines:
        if function_starts(line) or line in ("}", "OpFunctionEnd"):
            function = function_starts(line)
        elif function and not SKIPPED.search(line):
            changed = {new for new, following in
                       edits(SPIRV if suffix == ".spv" else LLVM, f" {line}", "") if not following}
            if SYNCHRONIZES.search(line):
                changed = {new for new in changed if digits_aside(new) != digits_aside(line)}
            faults += [(function, line, seen[function, line], new.strip())
                       for new in sorted(changed) if new.strip() != line]
            seen[function, line] += 1
    return faults


def optimized(lines: list[str], path: Path) -> str:
    assemble(lines, path)
    if path.suffix == ".spv":
        run("lockstep-spirv", "-r", path, "-o", path.with_suffix(".bc"))
    text = run("opt", "-S", "-passes=default<O2>,strip", path.with_suffix(".bc"))
    return re.sub(r" *; preds.*", "", text)


def is_equivalent(original: Path, harnessed: Path, fault: Fault) -> bool:
    """With the harness too, since an optimiser drops the values that only a harness shows."""
    copy = original.with_stem("optimized")
    try:
        for lines in map(disassemble, filter(Path.exists, (original, harnessed))):
            mutant = plant(lines, *fault)
            if mutant == lines or optimized(mutant, copy) != optimized(lines, copy):
                return False
    except subprocess.CalledProcessError:
        return False
    return True


def try_fault(path: Path, dice: random.Random, scratch: Path) -> str:
    """The verdict, "equivalent", or nothing if the file gives no valid mutant."""
    try:
        original = with_lasting_names(path, scratch)
        lines = disassemble(original)
        faults = faults_of(lines, original.suffix)
        if not faults:
            return ""
        fault = dice.choice(faults)
        assemble(plant(lines, *fault), original.with_stem("mutant"))
    except subprocess.CalledProcessError:
        return ""
    harnessed = original.with_stem("harnessed")
    harnessed.unlink(missing_ok=True)
    verdict = str(diff(original, "--translator", Path(__file__).resolve(), "--save-harness",
                       harnessed, fault=[original.suffix, *fault])["status"])
    if verdict == "agree" and is_equivalent(original, harnessed, fault):
        verdict = "equivalent"
    if verdict != "differ":
        label = "missed" if verdict == "agree" else verdict
        print(f"{label} in {path.name}, {fault[0]}: {fault[1]} -> {fault[3]}", flush=True)
    return verdict


def report_faults(paths: list[Path], count: int, seed: int, jobs: int, scratch: Path) -> None:
    def draw(number: int) -> str:
        dice = random.Random(f"{seed} {number}")
        with tempfile.TemporaryDirectory(dir=scratch) as own:
            return try_fault(dice.choice(paths), dice, Path(own))

    verdicts: Counter[str] = Counter()
    with ThreadPoolExecutor(jobs) as pool:
        while missing := count - sum(verdicts[name] for name in COUNTED):
            drawn = verdicts.total()
            if drawn > DRAWS_FOR_A_FAULT * (count + 10):
                sys.exit(f"too few of the faults get a verdict: {dict(verdicts)}")
            verdicts.update(pool.map(draw, range(drawn, drawn + missing)))
    caught, equivalent = verdicts["differ"], verdicts["equivalent"]
    others = {name: number for name, number in verdicts.items() if name and name not in COUNTED}
    print(f"caught: {caught} of {count}")
    print(f"without the {equivalent} that are shown equivalent: {caught} of {count - equivalent}")
    print(f"not counted, since diff gives neither agree nor differ: {others or 'none'}")


def main(scratch: Path) -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bin", type=Path, help="the folder of Lockstep's programs")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--at-least", type=int, default=0, metavar="PERCENT",
                        help="fail if fewer of the files agree")
    parser.add_argument("--mutants", type=int, default=0, metavar="COUNT")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N",
                        help="faults to try at a time; the counts are the same for any N")
    arguments = parser.parse_args()
    # The llvm-dis on the path may be too old to read a harness.
    os.environ["PATH"] = os.pathsep.join(
        map(str, (arguments.bin.resolve(), LLVM_PROGRAMS, os.environ["PATH"])))
    paths = sorted(path for path in arguments.folder.rglob("*")
                   if path.suffix in SUFFIXES and not LEFT_OUT & set(path.parts))
    (scratch / "files").mkdir()
    for index, path in enumerate(paths[::arguments.every]):
        (scratch / "files" / f"{index}-{path.name}").write_bytes(path.read_bytes())

    files = diff(scratch / "files")["files"]
    agreeing = [Path(file["file"]) for file in files if file["status"] == "agree"]
    results = [(file["file"], result) for file in files for result in file["results"]]
    wrong = [(name, result) for name, result in results
             if result["verdict"] in ("differ", "engine-failed")]
    for name, result in wrong:
        print(f"FAIL {Path(name).name}: {result['verdict']}: {result['message']}")
    kernels = [result["verdict"] for _, result in results if "kernel" in result]
    print(f"files that agree: {len(agreeing)} of {len(files)}")
    print(f"kernels and functions that agree: {kernels.count('agree')} of {len(kernels)}")
    if arguments.mutants:
        report_faults(agreeing, arguments.mutants, arguments.seed, arguments.jobs, scratch)
    return int(bool(wrong) or 100 * len(agreeing) < arguments.at_least * len(files))


if "FAULT" in os.environ:
    sys.exit(translate(sys.argv[1:]))
with tempfile.TemporaryDirectory() as folder:
    sys.exit(main(Path(folder)))
