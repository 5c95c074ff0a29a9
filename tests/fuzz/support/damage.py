"""Damages modules at random, and checks that both programs end in time, and by themselves.

    damage.py FOLDER COUNT [SEED]

A module that fails is kept in FOLDER.
"""
import random
import resource
import shutil
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

from modules import seed_modules

SECONDS = 10
MEMORY = 4 << 30
HEADER_WORDS = 5


def instructions(words):
    start = HEADER_WORDS
    while start < len(words) and words[start] >> 16:
        yield slice(start, min(start + (words[start] >> 16), len(words)))
        start += words[start] >> 16


def damage(words, rng):
    spans = list(instructions(words)) or [slice(0, len(words))]
    span, other = rng.choice(spans), rng.choice(spans)
    index = rng.randrange(span.start, span.stop)
    match rng.randrange(10):
        case 0: words[rng.randrange(len(words))] ^= 1 << rng.randrange(32)
        case 1: words[index] = rng.choice([0, 1, 2**31 - 1, 2**31, 2**32 - 1, 2**16])
        case 2: del words[span]
        case 3: words[other.start:other.start] = words[span]
        case 4: words[span.start] = (words[span.start] + rng.randint(-4, 4)) % 2**32
        case 5: del words[max(index, HEADER_WORDS + 1) + rng.randrange(4000):]
        case 6 | 7: words[index] = (words[index] + rng.choice([-2, -1, 1, 2])) % 2**32
        case _: words[span.stop - 1] = rng.randrange(words[3] + 1)


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


def verdict(command, limits):
    """A status from 0 to 2, or what went wrong."""
    try:
        result = subprocess.run(command, capture_output=True, timeout=SECONDS, preexec_fn=limits)
    except subprocess.TimeoutExpired:
        return "timed out"
    if not 0 <= result.returncode <= 2 or b"Sanitizer" in result.stderr:
        return f"status {result.returncode}: {result.stderr.decode(errors='replace')[-2000:]}"
    return "no message" if result.returncode and not result.stderr else result.returncode


def main():
    folder, count = Path(sys.argv[1]), int(sys.argv[2])
    rng = random.Random(int(sys.argv[3]) if len(sys.argv) > 3 else 1)
    folder.mkdir(parents=True, exist_ok=True)
    # A sanitizer reserves terabytes.
    is_sanitized = b"san_" in Path(shutil.which("lockstep")).read_bytes()
    seeds = [list(struct.unpack(f"{len(seed) // 4}I", seed)) for seed in seed_modules()]
    outcomes, failures = Counter(), 0
    for number in range(count):
        words = list(rng.choice(seeds))
        for _ in range(rng.choice([1, 1, 1, 2, 4])):
            damage(words, rng)
        path = folder / f"damaged{number}.spv"
        path.write_bytes(struct.pack(f"{len(words)}I", *words))
        commands = [["lockstep-spirv", "-r", path, "-o", "/dev/null"],
                    ["lockstep", "run", path, "--global", "8", "--local", "4", "u32:64=iota",
                     "u32:8", "--max-steps", "100000", *rng.choice([[], ["--check", "all"]])]]
        before = failures
        for command in commands:
            outcome = verdict(command, None if is_sanitized else limit_memory)
            if isinstance(outcome, str):
                print(*command, ":", outcome)
                failures += 1
            else:
                outcomes[command[0], "refused" if outcome and (outcome == 2 or "-r" in command)
                         else "finished"] += 1
        if failures == before:
            path.unlink()
    for (program, outcome), times in sorted(outcomes.items()):
        print(f"{program} {outcome} {times}")
    print(f"{failures} failures")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
