#!/usr/bin/python3
"""Runs an outside suite, and fails unless exactly the tests in .ci/expected/NAME.txt do not pass.

The suite prints `FAIL test` or `SKIP test` for each of those and then `N passed, M failed`, and
exits with 1 if any failed. The file holds the same lines, and comments that start with #. So a fix
cannot hide a regression, and a suite that crashes or runs fewer tests does not pass.
"""
import argparse
import re
import subprocess
import sys
from pathlib import Path

TOTALS = re.compile(r"\d+ passed, (\d+) failed.*")


def outcomes(text: str) -> set[str]:
    lines = (line.partition(" #")[0].strip() for line in text.splitlines())
    return {line for line in lines if line.startswith(("FAIL ", "SKIP ")) or TOTALS.fullmatch(line)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    listing = Path(__file__).parent / "expected" / f"{arguments.name}.txt"
    expected = outcomes(listing.read_text())
    result = subprocess.run(arguments.command, stdout=subprocess.PIPE, text=True, errors="replace")
    got = outcomes(result.stdout)

    problems = [f"unexpected: {line}" for line in sorted(got - expected)]
    problems += [f"expected, but not seen: {line}" for line in sorted(expected - got)]
    status = int(any(line.startswith("FAIL ") for line in expected))
    if result.returncode != status:
        problems.append(f"the suite's exit status is {result.returncode}, not {status}")
    for line in filter(TOTALS.fullmatch, got):
        print(f"{arguments.name}: {line}")
    for problem in problems:
        print(f"error: {listing.name}: {problem}", file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
