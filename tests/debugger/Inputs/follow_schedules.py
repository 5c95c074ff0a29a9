"""follow_schedules.py FILE LAUNCH...: the debugger ends as explore said, for each schedule.

On the way it steps forwards and backwards, which must change nothing.
"""
import json
import subprocess
import sys

launch = sys.argv[1:]
explored = subprocess.run(["lockstep", "explore", *launch, "--json"], capture_output=True)
outcomes = json.loads(explored.stdout)["outcomes"]
assert len(outcomes) > 1
for outcome in outcomes:
    buffers = {argument["name"]: argument["values"] for argument in outcome["arguments"]}
    commands = ["start", "step 2", "reverse-step", "continue", *(f"print {b}" for b in buffers)]
    session = subprocess.check_output(
        ["lockstep", "debug", *launch, "--schedule", outcome["schedule"]],
        input="\n".join(commands), text=True)
    wanted = [f"{name} = {{{', '.join(map(str, values))}}}" for name, values in buffers.items()]
    assert session.splitlines()[-len(wanted):] == wanted, (outcome["schedule"], session)
