"""check_layers.py ROOT: checks that includes run one way.

Each folder and subfolder counts as a layer of its own, but oracle/ is a single layer. No layers may
include each other, directly or through others. The front ends may not see the interpreter, even
through a header of runner/.
"""
import graphlib
import re
import sys
from pathlib import Path
from typing import Callable

CHECKED = ("runtime", "interp", "report", "runner", "oracle", "debugger", "host", "tools")
WITHOUT_INTERPRETER = ("host", "tools")

INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.M)

Includes = dict[Path, list[Path]]


def read_includes(root: Path) -> Includes:
    """What each C file includes. All paths are relative to the root."""
    includes: Includes = {}
    for folder in CHECKED:
        for file in sorted((root / folder).rglob("*.[ch]")):
            names = INCLUDE.findall(file.read_text())
            includes[file.relative_to(root)] = [Path(name) for name in names]
    return includes


def own_folder(file: Path) -> str:
    return "oracle" if file.parts[0] == "oracle" else str(file.parent)


def top_folder(file: Path) -> str:
    return file.parts[0]


def cycle_faults(includes: Includes, layer_of: Callable[[Path], str]) -> list[str]:
    # For each layer, the others that it includes, with one example of each.
    uses: dict[str, dict[str, str]] = {}
    for file, headers in includes.items():
        for header in headers:
            if header in includes and layer_of(header) != layer_of(file):
                used = uses.setdefault(layer_of(file), {})
                used.setdefault(layer_of(header), f"{file} includes {header}")
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        steps = [uses[user][used] for user, used in zip(cycle, cycle[1:])]
        return ["folders include each other:\n  " + "\n  ".join(steps)]
    return []


def interpreter_faults(includes: Includes) -> list[str]:
    pending = [file for file in includes if file.parts[0] in WITHOUT_INTERPRETER]
    seen = set(pending)
    faults = []
    while pending:
        file = pending.pop()
        for header in includes.get(file, []):
            if header.parts[0] == "interp":
                faults.append(f"{file} includes {header}, which host/ and tools/ must not see")
            elif header not in seen:
                seen.add(header)
                pending.append(header)
    return sorted(faults)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    includes = read_includes(Path(sys.argv[1]))
    if not includes:
        sys.exit(f"{sys.argv[1]} holds no source files")
    faults = cycle_faults(includes, own_folder) or cycle_faults(includes, top_folder)
    faults += interpreter_faults(includes)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
