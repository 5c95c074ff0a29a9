"""Writes a manual page for each program and subcommand, from its --help.

    manual_pages.py BIN_FOLDER OUTPUT_FOLDER VERSION

In help, a paragraph that starts with "title:" opens a section, and an indented term stands two or
more spaces from its meaning.
"""
import gzip
import re
import subprocess
import sys
from pathlib import Path

PROGRAMS = {
    "lockstep": "run SPIR-V, OpenCL C and LLVM IR kernels on the CPU",
    "lockstep-spirv": "translate between LLVM IR and SPIR-V",
    "lockstep-llc": "run the SPIR-V back end of llc with llvm-spirv's flags",
}

TITLE = re.compile(r"([\w -]{1,24}):\s")
ENTRY = re.compile(r" {2,6}(?P<term>\S.*\S|\S) {2,}(?P<meaning>\S.*)")
LONE_OPTION = re.compile(r" {2,6}-.*")


def escaped(line: str) -> str:
    return "\\&" + line.strip().replace("\\", "\\e").replace("-", "\\-")


def bold(line: str) -> str:
    return f"\\fB{escaped(line)}\\fR"


def help_of(program: Path, *subcommand: str) -> str:
    return subprocess.check_output([str(program), *subcommand, "--help"], text=True)


def verbatim(lines: list[str]) -> list[str]:
    return [".PP", ".nf", *map(escaped, lines), ".fi"]


def prose_and_terms(lines: list[str]) -> list[str]:
    roff = [".PP"]
    for line in lines:
        if entry := ENTRY.fullmatch(line):
            roff += [".TP", bold(entry["term"]), escaped(entry["meaning"])]
        elif LONE_OPTION.fullmatch(line):
            roff += [".TP", bold(line)]
        else:
            roff.append(escaped(line))
    return roff


def sections(text: str) -> list[str]:
    roff = []
    current = ""
    for paragraph in text.strip().split("\n\n"):
        section = "DESCRIPTION" if current == "SYNOPSIS" else current
        if title := TITLE.match(paragraph):
            section = title[1].upper().replace("USAGE", "SYNOPSIS")
            paragraph = paragraph[title.end():]
        if section != current:
            roff.append(f".SH {section}")
        current = section
        layout = verbatim if section in ("SYNOPSIS", "EXAMPLES") else prose_and_terms
        roff += layout(paragraph.splitlines())
    return roff


def page(name: str, summary: str, text: str, version: str, all_names: list[str]) -> str:
    references = ",\n".join(f".BR {other} (1)" for other in all_names if other != name)
    return "\n".join([
        f'.TH {name.upper()} 1 "" "Lockstep {version}"',
        ".nh",  # an option must not be broken at the end of a line
        ".ad l",
        ".SH NAME",
        f"{name} \\- {summary}",
        *sections(text),
        ".SH SEE ALSO",
        references,
        ".PP",
        "The whole manual starts at share/doc/lockstep/README.md, in the installed tree.",
        ""])


def main() -> None:
    programs, output, version = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
    pages = {name: (summary, help_of(programs / name)) for name, summary in PROGRAMS.items()}
    commands = help_of(programs / "lockstep").split("commands:\n")[1].split("\n\n")[0]
    for command, summary in re.findall(r"^  (\w+) +(.*)", commands, re.MULTILINE):
        pages[f"lockstep-{command}"] = (summary, help_of(programs / "lockstep", command))
    output.mkdir(parents=True, exist_ok=True)
    for name, (summary, text) in pages.items():
        roff = page(name, summary, text, version, list(pages))
        (output / f"{name}.1.gz").write_bytes(gzip.compress(roff.encode(), mtime=0))


if __name__ == "__main__":
    main()
