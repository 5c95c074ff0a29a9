"""Compare `lockstep explore` with every interleaving of random scripts on one bounded queue.

    random_pipes.py FOLDER COUNT [FIRST_SEED]

The producers are one launch and the consumers another.
"""
import json
import random
import subprocess
import sys
from pathlib import Path

NOTHING, MOVE, RESERVE, COMMIT, COUNT = range(5)
WRITE, READ = 0, 1
ITEMS, LENGTH = 2, 3  # at each end
FAILED = -1


def make_script(rng):
    """A reservation of two packets is moved at once, and committed later."""
    script = rng.choices([NOTHING, MOVE, MOVE, COUNT], [3, 3, 3, 1], k=LENGTH)
    if rng.random() < 0.4:
        reserve, commit = sorted(rng.sample(range(LENGTH), 2))
        script[reserve], script[commit] = RESERVE, COMMIT
    return script


def perform(action, item, index, capacity, packets, taken, held):
    """Gives the result and the new state. `held` has each open reservation's first position."""
    end, value = item // ITEMS, 10 * (item * LENGTH + index + 1)
    nexts = [len(packets), taken]
    settled = [min([nexts[side], *(first for who, first in held if who // ITEMS == side)])
               for side in (WRITE, READ)]
    available = [capacity - nexts[WRITE] + settled[READ], settled[WRITE] - nexts[READ]]
    if action == COUNT:
        return available[READ], packets, taken, held
    if action == COMMIT:
        return 0, packets, taken, tuple(entry for entry in held if entry[0] != item)
    count = {NOTHING: 0, MOVE: 1, RESERVE: 2}[action]
    if count > available[end]:
        return FAILED, packets, taken, held
    if action == RESERVE:
        held = tuple(sorted((*held, (item, nexts[end]))))
    if end == WRITE:
        return 0, (*packets, *range(value, value + count)), taken, held
    result = sum(1000 ** place * packets[taken + place] for place in range(count))
    return result, packets, taken + count, held


def interleavings(scripts, capacity, first_packets):
    outcomes, seen = set(), set()
    pending = [(((),) * len(scripts), first_packets, 0, ())]
    while pending:
        state = pending.pop()
        if state in seen:
            continue
        seen.add(state)
        results, *pipe = state
        if all(len(own) == LENGTH for own in results):
            outcomes.add((sum(results, ()), pipe[0][pipe[1]:]))
        for item, own in enumerate(results):
            if len(own) < LENGTH:
                result, *after = perform(scripts[item][len(own)], item, len(own), capacity, *pipe)
                pending.append(((*results[:item], (*own, result), *results[item + 1:]), *after))
    return outcomes


def check(folder, seed):
    rng = random.Random(seed)
    scripts = [make_script(rng) for _ in range(2 * ITEMS)]
    scripts[rng.randrange(2 * ITEMS)] = [NOTHING] * LENGTH
    capacity = rng.randint(1, 4)
    is_full = rng.random() < 0.3
    actions = sum(scripts, [])
    launch = {"global": ITEMS, "local": 1, "arguments": ["queue", "script", "results"]}
    (folder / "launch.json").write_text(json.dumps({
        "version": 1, "program": str(Path(__file__).with_name("scripted_pipe.cl").resolve()),
        "objects": {"queue": f"pipe:i32:{capacity}" + "=iota" * is_full,
                    "script": f"i32:{len(actions)}={','.join(map(str, actions))}",
                    "results": f"i32:{len(actions)}"},
        "launches": [{"together": [{"kernel": name, **launch} for name in ("produce", "consume")]}],
    }))
    lines = subprocess.run(
        ["lockstep", "explore", folder / "launch.json", "--print", "results", "--print", "queue"],
        capture_output=True, text=True, check=True).stdout.splitlines()
    rows = [tuple(map(int, line.split())) for line in lines]
    found = set(zip(rows[::2], rows[1::2]))
    expected = interleavings(scripts, capacity, tuple(range(capacity * is_full)))
    assert found == expected, (f"seed {seed}: {scripts}, capacity {capacity}: "
                               f"false {found - expected}, missed {expected - found}")
    return len(found)


def main(folder, count, first=0):
    folder.mkdir(parents=True, exist_ok=True)
    outcomes = sum(check(folder, seed) for seed in range(first, first + count))
    print(outcomes, "outcomes")
    assert outcomes > 4 * count


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
