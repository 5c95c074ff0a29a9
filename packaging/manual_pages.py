"""Writes a manual page for each program and subcommand, from its --help.

    manual_pages.py BIN_FOLDER OUTPUT_FOLDER VERSION
"""
import gzip
import re
import subprocess
import sys
from pathlib import Path

PROGRAMS = {
    "lockstep": "run SPIR-V, OpenCL C and LLVM IR kernels on the CPU",
    "lockstep-spirv": "translate between LLVM IR and SPIR-V",
}


def escaped(line: str) -> str:
    return "\\&" + line.replace("\\", "\\e").replace("-", "\\-")


def help_of(*command: str) -> str:
    return subprocess.check_output([*command, "--help"], text=True)


def block(title: str, lines: list[str]) -> list[str]:
    """One paragraph of help. A term and its meaning are two or more spaces apart."""
    if title in ("SYNOPSIS", "EXAMPLES"):
        return [".nf", *(escaped(line.strip()) for line in lines), ".fi"]
    roff = [".PP"]
    for line in lines:
        entry = re.fullmatch(r" {2,6}(\S.*)(?<! ) {2,}(\S.*)| {2,6}(-.*)", line)
        if entry:
            roff += [".TP", f"\\fB{escaped(entry[1] or entry[3])}\\fR"]
        if not entry or entry[2]:
            roff.append(escaped(entry[2] if entry else line.strip()))
    return roff


def page(name: str, summary: str, text: str, version: str, others: list[str]) -> str:
    roff = [f'.TH {name.upper()} 1 "" "Lockstep {version}"', ".SH NAME", f"{name} \\- {summary}"]
    section = ""
    for paragraph in text.strip().split("\n\n"):
        lines = paragraph.splitlines()
        title = "DESCRIPTION" if section == "SYNOPSIS" else section
        if not section:
            title, lines[0] = "SYNOPSIS", re.sub("^[Uu]sage:", "", lines[0])
        elif re.fullmatch(r"[\w -]+:", lines[0]):
            title = lines.pop(0).rstrip(":").upper()
        if title != section:
            roff.append(f".SH {title}")
        section = title
        roff += block(title, lines)
    references = ",\n".join(f".BR {other} (1)" for other in others if other != name)
    return "\n".join([*roff, ".SH SEE ALSO", references, ""])


def main() -> None:
    programs, output, version = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
    pages = {name: (summary, help_of(str(programs / name))) for name, summary in PROGRAMS.items()}
    commands = pages["lockstep"][1].split("commands:\n")[1].split("\n\n")[0]
    for command, summary in re.findall(r"^  (\w+) +(.*)", commands, re.MULTILINE):
        pages[f"lockstep-{command}"] = (summary, help_of(str(programs / "lockstep"), command))
    output.mkdir(parents=True, exist_ok=True)
    for name, (summary, text) in pages.items():
        roff = page(name, summary, text, version, list(pages))
        (output / f"{name}.1.gz").write_bytes(gzip.compress(roff.encode(), mtime=0))


if __name__ == "__main__":
    main()
