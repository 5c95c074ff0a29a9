"""Each example protocol is clean, and each way to weaken it is caught and can be replayed.

    protocols.py EXAMPLES_FOLDER SCRATCH_FOLDER
"""
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

# What must come out, whatever the order.
RESULTS = {
    "ticket_lock.cl": ("total", [3]),
    "peterson_lock.cl": ("total", [4]),
    "deque.cl": ("done", [1, 1]),
    "group_barrier.cl": ("out", [30, 40, 50, 60, 10, 20]),
    "scan.cl": ("data", [1, 3, 6, 10, 15, 21]),
    "three_stages.cl": ("total", [1 + 4 + 9 + 16]),
}
WEAKENINGS = [
    ("memory_order_seq_cst", "memory_order_acq_rel"),
    ("memory_order_acq_rel", "memory_order_acquire"),
    ("memory_order_acq_rel", "memory_order_release"),
    ("memory_order_acquire", "memory_order_relaxed"),
    ("memory_order_release", "memory_order_relaxed"),
    ("memory_scope_device", "memory_scope_work_group"),
    ("CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE"),
    (r"work_group_commit_write_pipe\(numbers, id\);", ""),
    (r"while \(read_pipe\((.*)\) != 0\) {}", r"read_pipe(\1);"),
    (r"(?s)(  records\[number\] = .*?\n)(.*?commit.*?\n)", r"\2\1"),  # fills the record too late
]


def lockstep(words, folder):
    result = subprocess.run([*words, "--json"], cwd=folder, capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)


def values_of(report, name):
    return next(each["values"] for each in report["arguments"] if each["name"] == name)


def weakened(source):
    for pattern, replacement in WEAKENINGS:
        for match in re.finditer(pattern, source):
            line = source.count("\n", 0, match.start()) + 1
            yield (f"line {line}: {match.group()} to {replacement}",
                   source[:match.start()] + match.expand(replacement) + source[match.end():])


def is_caught(command, folder, name, expected):
    report = lockstep(command, folder)
    for finding in report["findings"][:1]:
        replayed = lockstep(shlex.split(finding["replay"]), folder)["findings"]
        assert any(all(other[key] == finding[key] for key in ("kind", "line", "work_item"))
                   for other in replayed), finding["replay"]
        return True
    for outcome in report["outcomes"]:
        if values_of(outcome, name) != expected:
            replay = ["lockstep", "run", *command[2:], "--schedule", outcome["schedule"]]
            assert values_of(lockstep(replay, folder), name) == values_of(outcome, name)
            return True
    return False


def main(examples, scratch):
    shutil.copytree(examples, scratch, dirs_exist_ok=True)
    assert {path.name for path in examples.glob("*.cl")} == RESULTS.keys()
    missed, count = [], 0
    for file, (name, expected) in RESULTS.items():
        source = (examples / file).read_text()
        command = [*re.search("lockstep explore.*", source).group().split(), "--print", name]
        report = lockstep(command, scratch)
        assert report["status"] == "clean", file
        assert [values_of(outcome, name) for outcome in report["outcomes"]] == [expected], file
        for change, variant in weakened(source):
            (scratch / file).write_text(variant)
            count += 1
            if not is_caught(command, scratch, name, expected):
                missed.append(f"{file}, {change}")
    print(f"{count - len(missed)} of {count} weakenings are caught")
    assert not missed, "\n".join(missed)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
