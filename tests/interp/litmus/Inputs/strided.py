"""strided.py COUNT: random launches of strided.cl. Each must have a race exactly if a search of all
pairs of accesses finds one, and must report the same on any number of threads."""
import itertools
import random
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).with_name("strided.cl")


def accesses(kernel, index, first, second, is_aliased):
    """The elements of `out` that one work-item reaches, each with whether it writes."""
    if kernel == "twice":
        return [(index + first, True), (index + second, True)]
    if kernel == "pair":
        return [(index + first, True), (index + first + 1, True)]
    if kernel == "wrapped":
        return [((index + first) % 256, True)]
    return [(index + first, True)] + [(index + second, False)] * is_aliased


def has_race(kernel, size, local, steps, first, second, is_aliased):
    seen = {}
    for x, y in itertools.product(*map(range, size)):
        group = x // local[0], y // local[1]
        index = steps[0] * x + steps[1] * y + steps[2] * group[0]
        for element, writes in accesses(kernel, index, first, second, is_aliased):
            seen.setdefault(element, []).append(((x, y), group, writes))
    return any(
        item != other and (writes or other_writes)
        and not (kernel == "ordered_copy" and group == other_group and writes != other_writes)
        for each in seen.values()
        for (item, group, writes), (other, other_group, other_writes)
        in itertools.combinations(each, 2))


def check(rng):
    kernel = rng.choice(["twice", "copy", "ordered_copy", "pair", "wrapped"])
    local = rng.choice([1, 2, 4]), rng.choice([1, 2, 3])
    size = local[0] * rng.randint(2, 5), local[1] * rng.randint(2, 4)
    step = rng.choice([1, 1, 2, 2, 3, -1, -2])
    skew = rng.choice([0, 0, 0, 1, -1])
    steps = rng.choice([(step, step * size[0] + skew, rng.choice([0, 0, -1])),
                        (step * size[1] + skew, step, 0),
                        (0, 1, size[1]), (64, 1, 0)])
    first = 2000
    second = first + rng.choice([0, 1, -1, 2, size[0], size[0] * size[1], 1000])
    is_aliased = rng.random() < 0.8
    command = ["lockstep", "run", SOURCE, "--kernel", kernel, "--check", "races,uniform-writes",
               "--global", "%d,%d" % size, "--local", "%d,%d" % local, "i32:6000",
               "same:0" if is_aliased else "i32:6000",
               *(f"i32={number}" for number in (*steps, first, second))]
    one, many = (subprocess.run([*command, "--threads", threads], capture_output=True, text=True)
                 for threads in "13")
    expected = has_race(kernel, size, local, steps, first, second, is_aliased)
    assert one.returncode == expected == ("data-race" in one.stderr), (command, one.stderr)
    assert one.stderr == many.stderr, (command, one.stderr, many.stderr)
    return expected


verdicts = [check(random.Random(seed)) for seed in range(int(sys.argv[1]))]
assert 0.2 < sum(verdicts) / len(verdicts) < 0.8, verdicts
