"""recipes.py ROOT PAGE: checks that each row "| `file` | `line` |" of the page quotes its file."""
import re
import sys
from pathlib import Path


def squeezed(text):
    return " ".join(text.split())


def is_quoted(file, line):
    return file.is_file() and squeezed(line.replace("\\|", "|")) in squeezed(file.read_text())


if __name__ == "__main__":
    root, page = map(Path, sys.argv[1:])
    rows = re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|$", page.read_text(), re.M)
    faults = [f"{page}: {name} lacks {line}" for name, line in rows
              if not is_quoted(root / name, line)]
    sys.exit("\n".join(faults) or not rows)
