"""damage.py COUNT MODULE...: translates COUNT seeded variants of each module, with ids swapped."""
import random
import subprocess
import sys
from array import array
from collections import Counter
from pathlib import Path

HEADER_WORDS, BOUND = 5, 3


def operand_positions(words):
    start = HEADER_WORDS
    while start < len(words):
        end = start + (words[start] >> 16)
        yield from range(start + 1, end)
        start = end


generator = random.Random(1)
statuses = Counter()
for path in sys.argv[2:]:
    original = array("I", Path(path).read_bytes())
    positions = list(operand_positions(original))
    for number in range(int(sys.argv[1])):
        words = array("I", original)
        words[generator.choice(positions)] = generator.randrange(original[BOUND])
        environment = generator.choice(["CL1.2", "CL2.0", "SPV-IR"])
        run = subprocess.run(
            ["lockstep-spirv", "-r", f"--spirv-target-env={environment}", "-", "-o", "-"],
            input=words.tobytes(), capture_output=True, timeout=60)
        assert run.returncode in (0, 2), (path, number, run.returncode, run.stderr)
        statuses[run.returncode] += 1
assert statuses[0] and statuses[2], statuses
