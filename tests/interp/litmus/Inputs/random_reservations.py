"""Commit reservations with random packets written. Exactly those with a gap must be reported.

    random_reservations.py COUNT
"""
import json
import random
import subprocess
import sys
from pathlib import Path

ITEMS, WRITES_EACH, NO_WRITE = 4, 2, -1


def has_gap(seed: int) -> bool:
    rng = random.Random(seed)
    packets = rng.randint(1, 5)
    indices = rng.choices([NO_WRITE, *range(packets)], k=ITEMS * WRITES_EACH)
    result = subprocess.run(
        ["lockstep", "run", Path(__file__).with_name("reservation.cl"), "--json", "--check",
         "uninit", "--global", str(ITEMS), "--local", str(ITEMS), "pipe:i32:8", f"i32={packets}",
         f"i32:{len(indices)}={','.join(map(str, indices))}"], capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stderr
    kinds = [finding["kind"] for finding in json.loads(result.stdout)["findings"]]
    unwritten = set(range(packets)) - set(indices)
    assert kinds == ["uninitialized"] * bool(unwritten), f"seed {seed}: {kinds} for {unwritten}"
    return bool(unwritten)


assert {has_gap(seed) for seed in range(int(sys.argv[1]))} == {False, True}
