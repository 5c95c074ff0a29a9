"""Run each kernel of a file as its faulty and its repaired twin (see twins.h).

Comments direct it. The first two hold until they are given again, and the rest for one kernel.

    // LAUNCH: options and arguments of `lockstep run`
    // UNDER: options | options ...     the verdicts must also hold with each of these
    // FINDS: KIND                      the faulty twin has findings of this kind, and of no other
    // SAYS: text                       which its first report contains
    // ASSUMES: text                    the repaired twin is clean, with a note that contains it
    // PRINTS: N: numbers               argument N after the repaired twin
"""
import contextlib
import itertools
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path


def run(path, kernel, options):
    command = ["lockstep", "run", path, "--kernel", kernel]
    result = subprocess.run(command + shlex.split(options), capture_output=True, text=True,
                            timeout=60)
    return result, f"{kernel} {options}: status {result.returncode}\n{result.stdout}{result.stderr}"


def problems(path, kernel, directions):
    launch = directions["LAUNCH"][-1]
    variations = directions.get("UNDER", [""])[-1].split("|")
    (kind,) = directions["FINDS"]
    result, shown = run(path, kernel, launch)
    for text in directions.get("SAYS", []):
        if text not in result.stderr:
            yield f"it should say '{text}': {shown}"
    for variation in dict.fromkeys(["", *variations]):
        result, shown = run(path, kernel, f"{launch} {variation} --json")
        findings = json.loads(result.stdout)["findings"] if result.returncode == 1 else []
        if {finding["kind"] for finding in findings} != {kind}:
            yield f"it should find {kind} alone: {shown}"
        position, _, numbers = directions.get("PRINTS", [""])[0].partition(": ")
        printing = f"--print {position}" if position else ""
        result, shown = run(path, kernel, f"{launch} {variation} -DREPAIRED {printing}")
        assumed = directions.get("ASSUMES", [""])[0]
        remarks = result.stderr
        if "--optimize" in f"{launch} {variation}":
            remarks = re.sub(r"lockstep: note: not checked: .*optimization.*\n", "", remarks)
        if result.returncode != 0 or (remarks and not assumed):
            yield f"it should be clean: {shown}"
        elif assumed not in result.stderr:
            yield f"it should say that it assumed '{assumed}': {shown}"
        elif position and result.stdout.split() != numbers.split():
            yield f"it should print {numbers}: {shown}"


def with_header(path):
    """A copy that includes nothing, so that each twin is compiled once and then cached."""
    header = Path(__file__).with_suffix(".h").read_text()
    copy = Path(Path(path).name)
    copy.write_text(f'{header}#line 1 "{path}"\n'
                    + Path(path).read_text().replace('#include "twins.h"', ""))
    return copy.name


def main(source):
    directions, found, pairs = {}, [], 0
    path = with_header(source)
    for line in Path(source).read_text().splitlines():
        if match := re.match(r"// (LAUNCH|UNDER|FINDS|SAYS|ASSUMES|PRINTS): ?(.*)", line):
            directions.setdefault(match[1], []).append(match[2])
        elif match := re.match(r"kernel void (\w+)", line):
            found += itertools.islice(problems(path, match[1], directions), 1)
            directions = {key: directions[key] for key in ("LAUNCH", "UNDER") if key in directions}
            pairs += 1
    print(*found, f"{pairs} pairs, {len(found)} problems", sep="\n")
    return 1 if found or not pairs else 0


if __name__ == "__main__":
    SOURCE = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sys.exit(main(SOURCE))
