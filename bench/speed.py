#!/usr/bin/python3
"""Times Lockstep beside other OpenCL drivers, through the same host program, and prints ratios.

    bench/speed.py                      every suite, beside PoCL and Intel's CPU runtime
    bench/speed.py --document           the same, and rewrites docs/speed.md and its chart
    bench/speed.py --suites shared --workloads saxpy --peers one-thread

bench/peers installs the other drivers. Each result is checked against NumPy. The exit status is 1
if a case of ../shared/faults in the group "cliffs" fails.
"""
import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from typing import Iterable

import chart

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
SUITES = ["shared", "varied", "cliffs", "tasks", "pipes"]  # see timer.py
PEERS_FOLDER = Path(os.environ.get("PEERS", Path.home() / ".cache/lockstep-peers"))
TIMEOUT_S = 600
LARGE_SCALE = 256
BEGIN, END = "<!-- bench/speed.py writes from here -->\n", "<!-- to here -->\n"

Times = dict[str, float]


@dataclass
class Driver:
    title: str
    environment: dict[str, str]
    prefix: list[str] = field(default_factory=list)
    is_slow: bool = False  # it runs the small workloads, and its times are scaled up


@dataclass
class Result:
    steady: Times
    first: Times
    build: float


LOCKSTEP = {"OCL_ICD_VENDORS": str(ROOT / "build/vendors")}
EXEC = [str(ROOT / "build/bin/lockstep"), "exec"]
DRIVERS = {
    "lockstep": Driver("Lockstep", LOCKSTEP),
    "interpreter": Driver("interpreter alone", LOCKSTEP | {"LOCKSTEP_INTERPRET": "1"}),
    "checked": Driver("`--check all`", {}, [*EXEC, "--check", "all", "--"]),
    "pocl": Driver("PoCL", {"OCL_ICD_VENDORS": str(PEERS_FOLDER / "pocl/etc/OpenCL/vendors")}),
    # It needs a newer C++ library than the one that PyOpenCL would load first.
    "intel": Driver("Intel", {"OCL_ICD_VENDORS": str(PEERS_FOLDER / "intel/etc/OpenCL/vendors"),
                              "LD_PRELOAD": str(PEERS_FOLDER / "intel/lib/libstdc++.so.6")}),
    "oclgrind": Driver("Oclgrind", {}, ["oclgrind"], is_slow=True),
    "one-thread": Driver("one thread", {}, [*EXEC, "--threads", "1", "--"]),
}
TIERS = ["lockstep", "interpreter"]


def run_python(name: str, cache: str, script: Path, *words: str, warm: float = 0) -> str:
    driver = DRIVERS[name]
    settings = {"XDG_CACHE_HOME": cache, "POCL_CACHE_DIR": cache, "WARM": str(warm)}
    done = subprocess.run([*driver.prefix, "/usr/bin/python3", "-B", str(script), *words],
                          env=os.environ | driver.environment | settings, capture_output=True,
                          text=True, timeout=TIMEOUT_S)
    if done.returncode != 0:
        sys.exit(f"{name} failed on {script.name} {' '.join(words)}:\n{done.stderr}")
    return done.stdout


def measure(name: str, suite: str, arguments: argparse.Namespace) -> Result:
    """Each run starts with empty caches."""
    print(f"timing {name} on the suite '{suite}'", file=sys.stderr)
    size = "small" if DRIVERS[name].is_slow else arguments.size
    with tempfile.TemporaryDirectory() as cache:
        result = Result(**json.loads(run_python(name, cache, ROOT / "bench/timer.py", suite, size,
                                                *arguments.workloads, warm=arguments.warm)))
    scale = LARGE_SCALE if size != arguments.size else 1
    result.steady = {workload: seconds * scale for workload, seconds in result.steady.items()}
    return result


def best_results(names: list[str], suite: str, arguments: argparse.Namespace) -> dict[str, Result]:
    """The drivers take turns, so that a noisy spell falls on all of them."""
    best = {name: measure(name, suite, arguments) for name in names}
    for _ in range(arguments.rounds - 1):
        for name in names:
            for workload, seconds in measure(name, suite, arguments).steady.items():
                best[name].steady[workload] = min(seconds, best[name].steady[workload])
    return best


def divide(ours: Times, theirs: Times) -> Times:
    return {workload: ours[workload] / theirs[workload] for workload in ours if workload in theirs}


def fastest(results: dict[str, Result], peers: list[str]) -> Times:
    times: Times = {}
    for peer in peers:
        for workload, seconds in results[peer].steady.items():
            times[workload] = min(seconds, times.get(workload, seconds))
    return times


def describe(ratio: float | None) -> str:
    return "" if ratio is None else f"1/{1 / ratio:,.0f}" if ratio < 0.01 else f"{ratio:.2f}"


def table(heads: list[str], rows: Iterable[list[str]]) -> str:
    lines = [heads, ["---", *["--:"] * (len(heads) - 1)], *rows]
    return "".join("| " + " | ".join(cells) + " |\n" for cells in lines) + "\n"


def ratio_rows(label: str, times: Times, columns: list[Times]) -> list[list[str]]:
    rows = [[workload, f"{seconds * 1000:.3g}", *(describe(each.get(workload)) for each in columns)]
            for workload, seconds in times.items()]
    means = [f"**{describe(geometric_mean(each.values()))}**" if each else "" for each in columns]
    return rows + [[f"**{label}, geometric mean**", "", *means]] * (len(rows) > 1)


def steady_state(suites: dict[str, dict[str, Result]], peers: list[str]) -> str:
    rows = []
    for suite, results in suites.items():
        own, best = results["lockstep"].steady, fastest(results, peers)
        rows += ratio_rows(suite, own, [*(divide(own, results[peer].steady) for peer in peers),
                                        *(divide(results[tier].steady, best) for tier in TIERS)])
    return "## Steady state\n\n" + table(
        ["workload", "Lockstep, ms", *(f"÷ {DRIVERS[peer].title}" for peer in peers),
         "÷ fastest peer", "interpreter alone ÷ fastest peer"], rows)


def cold_start(suites: dict[str, dict[str, Result]], names: list[str]) -> str:
    def cell(result: Result) -> str:
        first = sum(result.first.values())
        return f"{result.build * 1000:,.0f} + {first * 1000:,.0f}" if result.first else ""

    return ("## Cold start\n\nMilliseconds with empty caches: to build a suite's program, and then "
            "to make and launch each kernel once.\n\n"
            + table(["suite", *(DRIVERS[name].title for name in names)],
                    ([suite, *(cell(results[name]) for name in names)]
                     for suite, results in suites.items())))


def checks(results: dict[str, Result], peers: list[str], arguments: argparse.Namespace) -> str:
    checked = measure("checked", "shared", arguments).steady
    others = ["lockstep", *peers]
    return "## With all checks on\n\nThe others run unchecked.\n\n" + table(
        ["workload", "`--check all`, ms", *(f"÷ {DRIVERS[name].title}" for name in others)],
        ratio_rows("shared", checked, [divide(checked, results[name].steady) for name in others]))


def builds(names: list[str]) -> str:
    def twice(name: str) -> list[str]:
        with tempfile.TemporaryDirectory() as cache:
            return [run_python(name, cache, SHARED / "speed/large_build.py").strip()
                    for _ in range(2)]

    return ("## A large build\n\nProcessor seconds to build a kernel of 3,000 statements, in "
            "`../shared/speed/large_build.py`.\n\n"
            + table(["driver", "cold cache", "warm cache"],
                    ([DRIVERS[name].title, *twice(name)] for name in names)))


def cliffs() -> tuple[str, bool]:
    """Each script times something beside a twin that should cost about the same."""
    cases = (SHARED / "faults/cases.txt").read_text().partition("[cliffs]")[2].partition("\n[")[0]
    path = {"PATH": f"{ROOT / 'build/bin'}{os.pathsep}{os.environ['PATH']}"}
    rows = []
    for name, script in re.findall(r"^(\w+) .*\| sh (\S+)$", cases, re.MULTILINE):
        done = subprocess.run(["sh", str(SHARED / "faults" / script)], env=os.environ | path,
                              capture_output=True, text=True, timeout=TIMEOUT_S)
        rows.append([name, done.stdout.strip(), "no" if done.returncode else "yes"])
    return ("## Beside a twin\n\nThe group `cliffs` of `../shared/faults`.\n\n"
            + table(["case", "processor time", "within its limit"], rows),
            all(row[-1] == "yes" for row in rows))


def document(figures: str, suites: dict[str, dict[str, Result]], peers: list[str]) -> None:
    series: dict[str, Times] = {DRIVERS[tier].title: {} for tier in TIERS}
    for results in suites.values():
        for tier in TIERS:
            series[DRIVERS[tier].title] |= divide(results[tier].steady, fastest(results, peers))
    picture = chart.draw("Time ÷ that of the fastest peer; left is faster", series)
    page = ROOT / "docs/speed.md"
    before, _, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    page.write_text(f"{before}{BEGIN}\n{figures}{END}{rest.partition(END)[2]}", encoding="utf-8")
    page.with_suffix(".svg").write_text(picture, encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", nargs="+", choices=list(DRIVERS)[3:], default=["pocl", "intel"])
    parser.add_argument("--suites", nargs="+", choices=SUITES, help="only the launches of these")
    parser.add_argument("--workloads", nargs="+", default=[], help="only these")
    parser.add_argument("--size", choices=["small", "large"], default="large")
    parser.add_argument("--warm", type=float, default=1, help="seconds for each workload")
    parser.add_argument("--rounds", type=int, default=1, help="take the best of this many")
    parser.add_argument("--document", action="store_true", help="write docs/speed.md and its chart")
    arguments = parser.parse_args()
    is_whole, peers = not arguments.suites and not arguments.workloads, arguments.peers
    if arguments.document and not is_whole:
        parser.error("--document needs every suite and workload")

    suites = {suite: best_results([*TIERS, *peers], suite, arguments)
              for suite in arguments.suites or SUITES}
    starters = ["lockstep", *(peer for peer in peers if not DRIVERS[peer].is_slow)]
    figures, passed = steady_state(suites, peers) + cold_start(suites, starters), True
    if is_whole:
        twins, passed = cliffs()
        builders = [name for name in starters if name != "intel"]  # which takes minutes over it
        figures += checks(suites["shared"], peers, arguments) + builds(builders) + twins
    print(figures, end="")
    if arguments.document:
        document(figures, suites, peers)
    return not passed


if __name__ == "__main__":
    sys.exit(main())
