"""Compare `lockstep explore` with executions.py on random programs.

    random_programs.py COUNT [FIRST_SEED]

They must agree on the outcomes, on how many executions give each, and on races and deadlocks.
"""
import dataclasses
import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

from executions import (ACQ_REL, ACQUIRE, DEVICE, GLOBAL, GROUP_SIZE, LOCAL, LOCATIONS, RELAXED,
                        RELEASE, SEQ_CST, WORK_GROUP, Action, Step, executions)

ITEMS, LENGTH, MOST_ATOMICS = 4, 5, 7
ANY_ORDER = [RELAXED, RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST]
ORDERS = {
    Action.LOAD: [RELAXED, ACQUIRE, SEQ_CST],
    Action.WAIT: [RELAXED, ACQUIRE, SEQ_CST],
    Action.STORE: [RELAXED, RELAXED, RELEASE, SEQ_CST],
    Action.FENCE: [ACQUIRE, RELEASE, ACQ_REL, SEQ_CST, SEQ_CST],
}
MIXES = [
    [Action.LOAD, Action.STORE],
    [Action.LOAD, Action.STORE, Action.STORE, Action.EXCHANGE, Action.COMPARE],
    [Action.LOAD, Action.COUNT, Action.COUNT, Action.COUNT, Action.STORE, Action.ADD],
    [Action.LOAD, Action.STORE, Action.STORE, Action.ADD, Action.WAIT],
]


def make_program(rng):
    steps = [Step(item, index) for item in range(ITEMS) for index in range(LENGTH)]
    if rng.random() < 0.2:
        index, flags = rng.randrange(1, LENGTH - 1), rng.choice([LOCAL, GLOBAL])
        for step in steps[index::LENGTH]:
            step.action, step.flags = Action.BARRIER, flags
    items = rng.sample(range(ITEMS), rng.choice([2, 2, 3, 3, 4]))
    free = [step for step in steps if step.item in items and step.action == Action.NOTHING]
    rng.shuffle(free)
    actions = rng.choices(rng.choice(MIXES), k=rng.randint(4, MOST_ATOMICS))
    actions += [Action.FENCE] * rng.choice([0, 0, 2, 3])
    actions += rng.choice([[], [Action.WRITE, Action.READ]])
    locations = rng.choice([[0], [0, 1], [0, 1], [0, 1], [0, LOCATIONS - 1]])
    only_order = rng.choice([None, None, None, SEQ_CST, RELAXED])
    for number, (step, action) in enumerate(zip(free, actions), 1):
        step.action, step.value, step.expected = action, number, rng.choice([0, 0, 1, 2])
        step.order = rng.choice(ORDERS.get(action, ANY_ORDER))
        if action == Action.FENCE:
            step.scope = rng.choice([DEVICE, DEVICE, DEVICE, WORK_GROUP])
            step.flags = rng.choice([GLOBAL, GLOBAL, GLOBAL | LOCAL, LOCAL])
        elif action not in (Action.WRITE, Action.READ):
            step.location = rng.choice(locations)
            step.order = step.order if only_order is None else only_order
    return steps


def stuck_at(steps, waits):
    """The steps that are taken if these loops never end, or None if one of them is not reached."""
    ends = {wait.item: wait.index for wait in waits}
    for barrier in steps:
        if barrier.action == Action.BARRIER and any(
            wait.group == barrier.group and wait.index < barrier.index for wait in waits
        ):
            if ends.get(barrier.item, 0) > barrier.index:
                return None
            ends.setdefault(barrier.item, barrier.index)
    return [step for step in steps if step.index < ends.get(step.item, LENGTH)]


def deadlocks(steps):
    """The executions in which some loops wait for ever. No write is 0, so nothing writes there."""
    waits = [step for step in steps if step.action == Action.WAIT]
    for mask in range(1, 1 << len(waits)):
        stuck = [wait for number, wait in enumerate(waits) if mask >> number & 1]
        taken = stuck_at(steps, stuck) if len({wait.item for wait in stuck}) == len(stuck) else None
        if taken is not None:
            yield from (
                execution
                for execution in executions(taken)
                if not any(execution.orders.get(wait.address) for wait in stuck)
            )


def explore(steps):
    script = [int(field) for step in steps for field in dataclasses.astuple(step)[2:]]
    result = subprocess.run(
        [
            "lockstep",
            "explore",
            Path(__file__).with_name("scripted.cl"),
            "--json",
            "--global",
            str(ITEMS),
            "--local",
            str(GROUP_SIZE),
            "--max-executions",
            "1000000",
            "--print",
            "results",
            "--print",
            "memory",
            f"i32:{len(script)}={','.join(map(str, script))}",
            f"i32={LENGTH}",
            f"i32:{len(steps)}",
            f"i32:{LOCATIONS - 1}",
        ],
        capture_output=True,
        text=True,
    )
    assert result.returncode in (0, 1), result.stderr
    report = json.loads(result.stdout)
    assert report["complete"]
    outcomes = {
        tuple(value for argument in outcome["arguments"] for value in argument["values"]): outcome[
            "count"
        ]
        for outcome in report["outcomes"]
    }
    return outcomes, {finding["kind"] for finding in report["findings"]}


def check(seed):
    steps = make_program(random.Random(seed))
    whole, stuck = list(executions(steps)), list(deadlocks(steps))
    expected = Counter(execution.outcome() for execution in whole)
    kinds = {"non-termination"} if stuck else set()
    if any(execution.has_race() for execution in whole + stuck):
        kinds.add("data-race")
    outcomes, found = explore(steps)
    program = "\n".join(str(step) for step in steps if step.action != Action.NOTHING)
    false, missed = outcomes.keys() - expected.keys(), expected.keys() - outcomes.keys()
    assert not false and not missed, f"seed {seed}: false {false}, missed {missed}\n{program}"
    assert found == kinds, f"seed {seed}: found {found}, not {kinds}\n{program}"
    if all(step.action != Action.COUNT for step in steps):  # whose orders count as one execution
        assert (
            outcomes == expected
        ), f"seed {seed}: {sum(outcomes.values())} executions, not {len(whole)}\n{program}"
    return Counter(["outcomes"] * len(outcomes) + list(kinds))


def main(count, first=0):
    totals = sum((check(seed) for seed in range(first, first + count)), Counter())
    print(dict(totals))
    assert totals["outcomes"] > 4 * count and totals["data-race"] and totals["non-termination"]


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
