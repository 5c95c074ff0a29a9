import json
import shutil
import subprocess
import sys
import xml.etree.ElementTree as xml
from pathlib import Path

FILES = {
    "a.cl": "kernel void k(global int *p) { *p ^= 1; }\nkernel void l(global int *p) { *p = 0; }",
    "deeper/<b> & 'é'.cl": "kernel void k(global int *p) { *p = 1; }",
    "deeper/racy.cl": "kernel void k(global int *p) { *p = get_global_id(0); }",
    "notes.txt": "no kernel",
    ".hidden/c.cl": "no kernel",
}

root = Path(sys.argv[1])
shutil.rmtree(root, ignore_errors=True)
for name, text in FILES.items():
    (root / "kernels" / name).parent.mkdir(parents=True, exist_ok=True)
    (root / "kernels" / name).write_text(text)


def run(*command):
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


done = run("lockstep", "diff", "kernels", "--json", "--junit", "all.xml")
report = json.loads(done.stdout)
assert done.returncode == 3, done
assert (report["counts"]["agree"], report["counts"]["race"]) == (3, 1), report
files = [entry["file"] for entry in report["files"]]
assert files == [f"kernels/{name}" for name in list(FILES)[:3]], files
suite = xml.parse(root / "all.xml").getroot()
assert (suite.get("tests"), suite.get("failures"), suite.get("skipped")) == ("4", "0", "1")
assert {case.get("classname") for case in suite} == set(files)

# Any number of jobs gives the same output, in the same order.
outputs = [run("lockstep", "diff", "kernels", "--json", "--jobs", jobs).stdout for jobs in "13"]
assert outputs == [done.stdout] * 2, outputs
assert "--jobs takes 1 to" in run("lockstep", "diff", "kernels", "--jobs", "5000").stderr

# As docs/diffing.md shows it.
run("parallel", "lockstep diff kernels --shard {}/2 --json > shard-{}.json", ":::", "0", "1")
shards = [json.loads((root / f"shard-{i}.json").read_text())["files"] for i in (0, 1)]
assert all(shards) and sorted(entry["file"] for shard in shards for entry in shard) == sorted(files)

# A file that cannot be read does not end the campaign, and a failed translation outweighs it.
(root / "kernels/broken.cl").write_text("kernel void k(")
done = run("lockstep", "diff", "kernels")
assert done.returncode == 2 and done.stdout.endswith(
    "4 kernels in 4 files: 3 agree, 1 race, 1 unreadable\n"), done
done = run("lockstep", "diff", "kernels", "--translator", "false", "--junit", "all.xml")
suite = xml.parse(root / "all.xml").getroot()
assert (done.returncode, suite.get("failures"), suite.get("errors")) == (1, "3", "1"), done
