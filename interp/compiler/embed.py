"""embed.py OUTPUT NAME=FILE[,FILE...]...: writes a header with each list of files as one string.

Compiled code includes nothing, so the lines that would are left out, and so are comments.
"""
import re
import sys
from pathlib import Path

LEFT_OUT = re.compile(r"^\s*(#include|#pragma once|//).*\n", re.M)


def define(assignment: str) -> str:
    name, files = assignment.split("=", 1)
    text = "".join(LEFT_OUT.sub("", Path(file).read_text()) for file in files.split(","))
    return f"static const unsigned char {name}[] = {{{', '.join(map(str, text.encode()))}, 0}};\n"


output = Path(sys.argv[1])
output.parent.mkdir(parents=True, exist_ok=True)
output.write_text("#pragma once\n" + "".join(map(define, sys.argv[2:])))
