"""Compare the race detector with the OpenCL memory model, worked out by brute force.

    random_programs.py FOLDER COUNT [FIRST_SEED]

Every write has its own value, so the log tells which write each atomic read. From that this builds
happens-before as the specification defines it, and the variables that have a race.
"""
import itertools
import json
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

NOTHING, READ, WRITE, LOAD, STORE, EXCHANGE, FENCE, BARRIER, SUB_GROUP_BARRIER = range(9)
RELAXED, ACQUIRE, RELEASE, ACQ_REL = 0, 2, 3, 4  # OpenCL C's numbers, as are the next two lines
SUB_GROUP, WORK_GROUP, DEVICE = 4, 1, 2
LOCAL, GLOBAL = 1, 2
ITEMS, LENGTH = 8, 10
SPAN = {SUB_GROUP: 2, WORK_GROUP: 4, DEVICE: ITEMS}
NAMES = ["global0", "global1", "local0", "local1"]


@dataclass(eq=False)
class Step:
    item: int
    index: int
    action: int = NOTHING
    target: int = 0
    order: int = RELAXED
    scope: int = DEVICE
    flags: int = 0

    @property
    def value(self):
        return self.item * LENGTH + self.index + 1

    @property
    def memory(self):
        return GLOBAL if self.target < 2 else LOCAL

    @property
    def location(self):
        return self.target, self.item // SPAN[WORK_GROUP] if self.memory == LOCAL else 0


def make_atomics(rng, steps, target):
    """A work-item writes a flag once, so only updates continue a release sequence."""
    scopes = rng.choice([[DEVICE], [DEVICE, WORK_GROUP], [DEVICE, WORK_GROUP, SUB_GROUP]])
    writers = set()
    for step in steps:
        if step.action != NOTHING or rng.random() < 0.4:
            continue
        step.target = rng.choice([target, target, target ^ 1, target ^ 2])
        step.scope = rng.choice(scopes)
        step.action = rng.choice([LOAD, LOAD, EXCHANGE, EXCHANGE, STORE, FENCE, FENCE])
        if step.action in (STORE, EXCHANGE) and (step.item, step.target) in writers:
            step.action = LOAD
        if step.action in (STORE, EXCHANGE):
            writers.add((step.item, step.target))
        step.flags = rng.choice([LOCAL, GLOBAL, LOCAL | GLOBAL, LOCAL | GLOBAL])
        step.order = rng.choice({LOAD: [RELAXED, ACQUIRE, ACQUIRE],
                                 STORE: [RELAXED, RELEASE, RELEASE],
                                 EXCHANGE: [RELAXED, ACQUIRE, RELEASE, ACQ_REL, ACQ_REL],
                                 FENCE: [ACQUIRE, RELEASE, ACQ_REL]}[step.action])


def make_program(rng, kinds):
    steps = [Step(item, index) for item in range(ITEMS) for index in range(LENGTH)]
    for index in rng.sample(range(1, LENGTH - 1), rng.randint(0, 2 if kinds == 2 else 4)):
        action = rng.choice([BARRIER, SUB_GROUP_BARRIER]) if kinds else BARRIER
        flags = rng.choice([0, LOCAL, GLOBAL, LOCAL | GLOBAL, LOCAL | GLOBAL])
        scope = rng.choice([WORK_GROUP, WORK_GROUP, DEVICE, SUB_GROUP])
        for step in steps[index::LENGTH]:
            step.action, step.flags, step.scope, step.order = action, flags, scope, ACQ_REL
    for target in range(4):
        span = rng.choice([2, 4, 4, ITEMS] if kinds < 2 else [4, ITEMS])
        free = [step for step in steps[:span * LENGTH] if step.action == NOTHING]
        chosen = rng.sample(free, min(len(free), rng.randint(2, 3 if kinds == 2 else 4)))
        if not chosen:
            continue
        for step in chosen:
            step.action, step.target = READ, target
        rng.choice([chosen[0], max(chosen, key=lambda step: step.index)]).action = WRITE
    if kinds == 2:
        make_atomics(rng, steps, rng.randrange(4))
    return steps


def inclusive(a, b):
    span = min(SPAN[a.scope], SPAN[b.scope])
    return a.item // span == b.item // span


def is_fence(step):
    return step.action >= FENCE


def sides(steps, atomic, order):
    """The atomic itself, and the fences on the right side of it, that release or that acquire."""
    own = steps[atomic.item * LENGTH:][:LENGTH]
    near = own[:atomic.index] if order == RELEASE else own[atomic.index + 1:]
    fences = [step for step in near if is_fence(step) and step.flags & atomic.memory]
    return [step for step in [atomic, *fences] if step.order in (order, ACQ_REL)]


def synchronisation(steps, log):
    """Triples of a release, an acquire and the memory that they order."""
    for reader in (step for step in steps if step.action in (LOAD, EXCHANGE)):
        link = reader
        while link.action in (LOAD, EXCHANGE) and log[link.value - 1]:
            link = steps[log[link.value - 1] - 1]
            releases, acquires = sides(steps, link, RELEASE), sides(steps, reader, ACQUIRE)
            for a, b in itertools.product(releases, acquires):
                if inclusive(a, b):
                    yield a, b, a.flags & b.flags if is_fence(a) and is_fence(b) else reader.memory
    for a, b in itertools.product(steps, steps):
        span = SPAN[WORK_GROUP if a.action == BARRIER else SUB_GROUP]
        if a.action >= BARRIER and a.index == b.index and a.item // span == b.item // span:
            if inclusive(a, b):
                yield a, b, a.flags


def racy_variables(steps, log):
    # Each step is two events, its entry and its exit. A fence acquires before it releases, and so
    # does an update; a barrier does the opposite.
    edges = list(synchronisation(steps, log))
    racy = set()
    for memory in (LOCAL, GLOBAL):
        before = np.zeros((2 * len(steps),) * 2, bool)
        for event in range(2 * len(steps) - 1):
            before[event, event + 1] = (event + 1) % (2 * LENGTH) != 0
        for a, b, ordered in edges:
            if ordered & memory:
                release = 2 * a.value - 1 - (a.action >= BARRIER)
                before[release, 2 * b.value - 2 + (b.action >= BARRIER)] = True
        for middle in range(len(before)):
            before |= np.outer(before[:, middle], before[middle])
        accesses = [s for s in steps if s.action in (READ, WRITE) and s.memory == memory]
        for a, b in itertools.combinations(accesses, 2):
            x, y = 2 * a.value - 1, 2 * b.value - 1
            if a.location == b.location and WRITE in (a.action, b.action):
                if not before[x, y] and not before[y, x]:
                    racy.add(NAMES[a.target])
    return racy


def check(folder, seed):
    rng = random.Random(seed)
    kinds = min(seed % 4, 2)
    steps = make_program(rng, kinds)
    script = [[s.action, s.target, s.order, s.scope, s.flags, s.value] for s in steps]
    np.save(folder / "script.npy", np.array(script, np.int32))
    schedule = rng.choice([[], ["--seed", str(seed + 1)], ["--weak", "--seed", str(seed + 1)]])
    result = subprocess.run(
        ["lockstep", "run", Path(__file__).with_name("scripted.cl"), f"-DKINDS={kinds}", "--json",
         "--check", "races", "--global", str(ITEMS), "--local", "4", "--sub-group-size", "2",
         *schedule, "--save", f"log={folder}/log.npy", folder / "script.npy", f"i32={LENGTH}",
         f"i32:{len(steps)}", "i32:1", "i32:1", "i32:2"], capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stderr
    found = {finding["object"] for finding in json.loads(result.stdout)["findings"]} & set(NAMES)
    expected = racy_variables(steps, np.load(folder / "log.npy").ravel())
    assert found == expected, f"seed {seed}: found races on {found}, the model has {expected}"
    return len(found)


def main(folder, count, first=0):
    Path(folder).mkdir(parents=True, exist_ok=True)
    races = sum(check(Path(folder), seed) for seed in range(int(first), int(first) + int(count)))
    variables = len(NAMES) * int(count)
    print(f"{races} of {variables} variables have a race")
    assert variables / 5 < races < variables * 4 / 5, "the programs should test both verdicts"


if __name__ == "__main__":
    main(*sys.argv[1:])
