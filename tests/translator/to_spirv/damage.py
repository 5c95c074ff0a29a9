"""Damages a file in many seeded ways. lockstep-spirv must refuse each, or write valid SPIR-V.
It must not refuse them all.

    damage.py FILE COUNT [SEED]       FILE is bitcode, or text in which words are exchanged
"""
import random
import re
import subprocess
import sys
from pathlib import Path


def damaged(data):
    if data.startswith(b"BC"):
        result = bytearray(data)
        for _ in range(random.choice([1, 1, 2, 8])):
            result[random.randrange(len(result))] ^= 1 << random.randrange(8)
        return bytes(result[:random.choice([len(result)] * 7 + [random.randrange(len(result))])])
    # A callee that keeps its types and takes another's name stays valid IR, and reaches the writer.
    kind = random.choice([rb"@[\w.]+(?=\()"] * 2 + [rb"\bi\d+\b|\bfloat\b", rb"(?<= )\d+\b"])
    first, second = random.choices(re.findall(kind, data), k=2)
    return re.sub(kind, lambda word: {first: second, second: first}.get(word[0], word[0]), data)


def main():
    path, count, *seed = sys.argv[1:]
    random.seed(int(seed[0]) if seed else 1)
    data = Path(path).read_bytes()
    written = 0
    for number in range(int(count)):
        given = damaged(data)
        done = subprocess.run(["lockstep-spirv", "--spirv-ext=+all"][:1 + number % 2], input=given,
                              capture_output=True, timeout=60)
        errors = done.stderr.decode(errors="replace")
        is_sound = done.returncode == 2 and "error: " in errors and "internal error" not in errors
        if done.returncode == 0:
            written += 1
            is_sound = not subprocess.run(["spirv-val", "-"], input=done.stdout).returncode
        if not is_sound:
            Path(f"{path}.{number}").write_bytes(given)
            sys.exit(f"{path}.{number}: status {done.returncode}\n{errors}")
    print(f"{written} of {count} were translated")
    if not written:
        sys.exit("everything was refused")


if __name__ == "__main__":
    main()
