"""Names and messages may hold any bytes. None drives a terminal or breaks a report."""

import json
import os
import re
import subprocess
from xml.dom import minidom

KERNEL = r"""target triple = "spir64"
define spir_kernel void @"k\1B[2J\C2\9B"(ptr addrspace(1) %"out\1B]0;x\07") {
  store i32 VALUE, ptr addrspace(1) %"out\1B]0;x\07"
  ret void
}
"""
FILES = [b"caf\xe9.ll", b"a\xef\xbf\xbe.ll", b"-\x1b[2J'%s\\.ll", b"two\nlines\xc2\x9b.ll"]
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def write(path: bytes, text: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def run(status: int, *words: str | bytes) -> str:
    result = subprocess.run(words, capture_output=True, check=False)
    shown = (result.stdout + result.stderr).decode("utf-8")
    assert result.returncode == status and not CONTROLS.search(shown), (words, shown)
    return result.stdout.decode("utf-8")


write(b"other.ll", KERNEL.replace("VALUE", "2"))
for name in FILES:
    path = b"./" + name
    write(path, KERNEL.replace("VALUE", "1"))
    report = run(1, "lockstep", "diff", path, "other.ll", "--json", "--junit", "out.xml")
    minidom.parse("out.xml")
    assert "differ" in run(1, "sh", "-c", json.loads(report)["results"][0]["replay"])

path = b"./" + FILES[2]
run(0, "lockstep", "inspect", path, "--lowered")
run(0, "lockstep", "run", path, "--global", "1", "i32:1")
run(1, "lockstep", "run", path, "--global", "1", "u8:1")
run(2, "lockstep", "run", path, "--kernel", "absent", "--global", "1", "i32:1")
run(2, "lockstep-spirv", b"absent\x1b[2J.bc")
os.mkdir("folder")
write(b"folder/\x1b[2J.ll", "\x1b[2J is no IR")
run(2, "lockstep", "diff", "folder")
run(2, "lockstep-spirv", b"folder/\x1b[2J.ll")
