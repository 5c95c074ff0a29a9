"""Compare the race detector with memory_model.py on random programs.

    random_programs.py FOLDER COUNT [FIRST_SEED]

Every write has its own value, so the log tells which write each atomic read.
"""
import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np

sys.dont_write_bytecode = True
from memory_model import (ACQ_REL, ACQUIRE, BOTH, DEVICE, FLAGS, GLOBAL, ITEMS, LOCAL,  # noqa: E402
                          RELAXED, RELEASE, SEQ_CST, SPAN, SUB_GROUP, VARIABLES, WORK_GROUP, Action,
                          Step, locate, racy_objects)

LENGTH = 16

# What scripted.cl is compiled with, since the detector keeps less for a kernel that can do less.
SUB_GROUP_BARRIERS, SPLIT_BARRIERS, ATOMICS, FENCES, SEQ_CST_ONLY = 1, 2, 4, 8, 16
FEATURE_SETS = [0, SUB_GROUP_BARRIERS, SUB_GROUP_BARRIERS | SPLIT_BARRIERS, ATOMICS, ATOMICS,
                ATOMICS | SEQ_CST_ONLY, SUB_GROUP_BARRIERS | ATOMICS | FENCES,
                SUB_GROUP_BARRIERS | SPLIT_BARRIERS | ATOMICS | FENCES]

ORDERS = {Action.LOAD: [RELAXED, ACQUIRE, ACQUIRE, SEQ_CST],
          Action.STORE: [RELAXED, RELAXED, RELEASE, SEQ_CST],
          Action.EXCHANGE: [RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST],
          Action.COMPARE_EXCHANGE: [RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST],
          Action.FENCE: [RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST, SEQ_CST]}


def value_of(step: Step) -> int:
    return step.item * LENGTH + step.index + 1


def add_barriers(rng: random.Random, steps: list[Step], features: int) -> None:
    whole = [Action.BARRIER] + [Action.SUB_GROUP_BARRIER] * bool(features & SUB_GROUP_BARRIERS)
    most = 1 if features & (ATOMICS | SPLIT_BARRIERS) else 4
    actions = rng.choices(whole, k=rng.randint(0, most))
    if features & SPLIT_BARRIERS:
        position = rng.randint(0, len(actions))
        actions[position:position] = [Action.ARRIVE, Action.WAIT] * rng.randint(1, 3)
    for action, index in zip(actions, sorted(rng.sample(range(1, LENGTH - 1), len(actions)))):
        flags = rng.choice([0, LOCAL, GLOBAL, BOTH, BOTH])
        scope = rng.choice([WORK_GROUP, WORK_GROUP, DEVICE, SUB_GROUP])
        if features & SEQ_CST_ONLY:
            scope = WORK_GROUP
        for step in steps[index::LENGTH]:
            step.action, step.fence_flags, step.scope = action, flags, scope
            step.order = {Action.ARRIVE: RELEASE, Action.WAIT: ACQUIRE}.get(action, ACQ_REL)


def add_accesses(rng: random.Random, steps: list[Step], features: int) -> None:
    writes = [Action.WRITE, Action.WRITE, Action.ASSIGN_COMPONENT, Action.STORE_VECTOR]
    for variable in VARIABLES:
        span = rng.choice([4, 4, ITEMS] if features & ATOMICS else [2, 4, 4, ITEMS])
        free = [step for step in steps[:span * LENGTH] if step.action == Action.NOTHING]
        chosen = rng.sample(free, min(len(free), 2 if features & ATOMICS else rng.randint(2, 4)))
        component = rng.randrange(2)
        for number, step in enumerate(chosen):
            step.action = rng.choice(writes) if number == 0 or rng.random() < 0.2 else Action.READ
            step.variable, step.component = variable, component ^ (rng.random() < 0.15)


def add_atomics(rng: random.Random, steps: list[Step], features: int) -> None:
    """Most are on one flag, so that long release sequences form."""
    scopes = rng.choice([[DEVICE], [DEVICE, WORK_GROUP], [DEVICE, WORK_GROUP, SUB_GROUP]])
    flags = [rng.choice(FLAGS)] * 8 + FLAGS
    actions = [Action.LOAD, Action.LOAD, Action.STORE, Action.EXCHANGE, Action.EXCHANGE]
    actions += [Action.COMPARE_EXCHANGE] * (rng.random() < 0.3)
    actions += [Action.FENCE] * 3 * bool(features & FENCES)
    for step in steps:
        if step.action != Action.NOTHING or rng.random() < 0.2:
            continue
        step.action = rng.choice(actions)
        step.flag, step.scope = rng.choice(flags), rng.choice(scopes)
        step.variable, step.component = rng.choice(VARIABLES[::4]), rng.randrange(2)
        step.fence_flags = rng.choice([LOCAL, GLOBAL, BOTH])
        step.order = rng.choice(ORDERS[step.action])
        if step.order in (ACQUIRE, ACQ_REL, SEQ_CST):
            no_stronger = [RELAXED, ACQUIRE] + [SEQ_CST] * (step.order == SEQ_CST)
            step.failure_order = rng.choice(no_stronger)
        if features & SEQ_CST_ONLY:
            step.order = step.failure_order = SEQ_CST


def make_program(rng: random.Random, features: int) -> list[Step]:
    steps = [Step(item, index) for item in range(ITEMS) for index in range(LENGTH)]
    add_barriers(rng, steps, features)
    add_accesses(rng, steps, features)
    if features & ATOMICS:
        add_atomics(rng, steps, features)
    return steps


def read_log(steps: list[Step], log: list[list[int]]) -> None:
    """Atomics at one tick of the script's clock ran by rising id, as the exchanges confirm."""
    latest: dict[tuple[str, int], Step] = {}
    for (result, tick), step in zip(log, steps):
        step.time = tick * ITEMS + step.item
        step.modifies = step.action in (Action.STORE, Action.EXCHANGE) or (
            step.action == Action.COMPARE_EXCHANGE and bool(result))
        if step.action in (Action.LOAD, Action.EXCHANGE) and result:
            step.source = steps[result - 1]
    for step in sorted((step for step in steps if step.is_atomic), key=lambda step: step.time):
        location = locate(step.flag, step)
        if step.action == Action.COMPARE_EXCHANGE:
            step.source = latest.get(location)
        assert step.action != Action.EXCHANGE or step.source is latest.get(location)
        if step.modifies:
            latest[location] = step


def run(folder: Path, seed: int) -> tuple[list[Step], set[str]]:
    """An execution, and the objects that the detector finds a race on."""
    rng = random.Random(seed)
    features = FEATURE_SETS[seed % len(FEATURE_SETS)]
    steps = make_program(rng, features)
    script = [[step.action, VARIABLES.index(step.variable), step.component, FLAGS.index(step.flag),
               step.order, step.failure_order, step.scope, step.fence_flags, value_of(step)]
              for step in steps]
    np.save(folder / "script.npy", np.array(script, np.int32))
    options = rng.choice([[], ["--seed", str(seed + 1)], ["--weak", "--seed", str(seed + 1)]])
    if any(step.action == Action.COMPARE_EXCHANGE for step in steps):
        options.append("--uniform-writes")  # two that fail may write the same value
    result = subprocess.run(
        ["lockstep", "run", Path(__file__).with_name("scripted.cl"), f"-DFEATURES={features}",
         "--json", "--check", "races", "--global", str(ITEMS), "--local", str(SPAN[WORK_GROUP]),
         "--sub-group-size", str(SPAN[SUB_GROUP]), *options, "--save", f"log={folder}/log.npy",
         folder / "script.npy", f"i32={LENGTH}", f"i32:{2 * len(steps)}"],
        capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stderr
    findings = json.loads(result.stdout)["findings"]
    assert all(finding["kind"] == "data-race" for finding in findings), f"seed {seed}: {findings}"
    read_log(steps, np.load(folder / "log.npy").reshape(-1, 2).tolist())
    return steps, {finding["object"] for finding in findings} - {"clock"}


def main(folder: Path, count: int, first: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    races = 0
    for seed in range(first, first + count):
        steps, found = run(folder, seed)
        expected = racy_objects(steps)
        assert found == expected, (f"seed {seed}: false races on {found - expected}, "
                                   f"missed races on {expected - found}")
        races += len(found & set(VARIABLES))
    variables = len(VARIABLES) * count
    print(f"{races} of {variables} variables have a race")
    assert variables / 5 < races < variables * 4 / 5, "the programs should test both verdicts"


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
