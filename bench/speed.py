#!/usr/bin/python3
"""Times Lockstep beside other OpenCL drivers, through the same host program, and prints ratios.

    bench/speed.py                      the large workloads beside PoCL and Intel's CPU runtime
    bench/speed.py --peers oclgrind     beside Oclgrind, which runs 1/256 of the work
    bench/speed.py --peers one-thread   Lockstep beside itself on one thread

bench/peers installs the other drivers. Each result is checked against NumPy.
"""
import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from html import escape
from math import log2
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parents[1]
SUITES = {"shared": ROOT.parent / "shared/speed/measure.py", "own": ROOT / "bench/workloads.py"}
PEERS_FOLDER = Path(os.environ.get("PEERS", Path.home() / ".cache/lockstep-peers"))
TIMEOUT_S = 3600
LARGE_SCALE = 256

Times = dict[str, float]


@dataclass
class Driver:
    environment: dict[str, str]
    prefix: list[str] = field(default_factory=list)
    is_slow: bool = False  # it runs the small workloads, and its times are scaled up


LOCKSTEP = {"OCL_ICD_VENDORS": str(ROOT / "build/vendors")}
DRIVERS = {
    "lockstep": Driver(LOCKSTEP),
    "pocl": Driver({"OCL_ICD_VENDORS": str(PEERS_FOLDER / "pocl/etc/OpenCL/vendors")}),
    # It needs a newer C++ library than the one that PyOpenCL would load first.
    "intel": Driver({"OCL_ICD_VENDORS": str(PEERS_FOLDER / "intel/etc/OpenCL/vendors"),
                     "LD_PRELOAD": str(PEERS_FOLDER / "intel/lib/libstdc++.so.6")}),
    "oclgrind": Driver({}, ["oclgrind"], is_slow=True),
    "one-thread": Driver({}, [str(ROOT / "build/bin/lockstep"), "exec", "--threads", "1", "--"]),
}


def measure(name: str, suite: str, size: str, workloads: list[str]) -> Times:
    driver = DRIVERS[name]
    scale = LARGE_SCALE if driver.is_slow and size == "large" else 1
    done = subprocess.run(
        [*driver.prefix, "/usr/bin/python3", "-B", str(SUITES[suite]),
         "small" if driver.is_slow else size, *workloads],
        env=os.environ | driver.environment, capture_output=True, text=True, timeout=TIMEOUT_S)
    if done.returncode != 0:
        sys.exit(f"{name} failed on the {suite} workloads:\n{done.stderr}")
    return {workload: seconds * scale for workload, seconds in json.loads(done.stdout).items()}


def best_times(names: list[str], suite: str, arguments: argparse.Namespace) -> dict[str, Times]:
    """The drivers take turns, so that a noisy spell falls on all of them."""
    best: dict[str, Times] = {name: {} for name in names}
    for _ in range(arguments.rounds):
        for name in names:
            times = measure(name, suite, arguments.size, arguments.workloads)
            for workload, seconds in times.items():
                best[name][workload] = min(seconds, best[name].get(workload, seconds))
    return best


def describe(ratio: float) -> str:
    return f"1/{1 / ratio:,.0f}" if ratio < 0.01 else f"{ratio:.2f}"


def print_table(suite: str, times: dict[str, Times], ratios: dict[str, Times]) -> None:
    def row(*cells: str) -> None:
        print("| " + " | ".join(cells) + " |")

    row(f"{suite} workload", "Lockstep, ms", *(f"÷ {peer}" for peer in ratios))
    row("---", *["--:"] * (len(ratios) + 1))
    for workload, seconds in times["lockstep"].items():
        row(workload, f"{seconds * 1000:.3g}", *(describe(r[workload]) for r in ratios.values()))
    row("**geometric mean**", "",
        *(f"**{describe(geometric_mean(r.values()))}**" for r in ratios.values()))
    print()


def chart(peer: str, ratios: Times) -> str:
    """Bars on a logarithmic axis, to the left of 1 where Lockstep is faster."""
    pitch, top, per_doubling = 16, 44, 64
    low = min(-1, int(log2(min(ratios.values()))) - 1)
    high = max(1, int(log2(max(ratios.values()))) + 1)
    axis = 130 - low * per_doubling
    width, height = axis + high * per_doubling + 30, top + pitch * len(ratios) + 10
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             'font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="white"/>',
             f'<text x="10" y="16">Lockstep ÷ {escape(peer)}, in time; left is faster</text>']
    for power in range(low, high + 1):
        x, label = axis + power * per_doubling, f"1/{2 ** -power}" if power < 0 else 2 ** power
        parts.append(f'<path d="M{x} {top - 4}V{height - 6}" stroke="#ddd"/>'
                     f'<text x="{x}" y="{top - 8}" text-anchor="middle">{label}</text>')
    for index, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: item[1])):
        y, length = top + index * pitch, log2(ratio) * per_doubling
        parts.append(f'<text x="120" y="{y + 11}" text-anchor="end">{escape(name)}</text>'
                     f'<rect x="{axis + min(0, length):.1f}" y="{y + 1}" width="{abs(length):.1f}" '
                     f'height="{pitch - 4}" fill="{"#2a7ab0" if ratio < 1 else "#d9772b"}"/>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", nargs="+", choices=list(DRIVERS)[1:], default=["pocl", "intel"])
    parser.add_argument("--suites", nargs="+", choices=list(SUITES), default=list(SUITES))
    parser.add_argument("--workloads", nargs="+", default=[], help="only these, of one suite")
    parser.add_argument("--size", choices=["small", "large"], default="large")
    parser.add_argument("--rounds", type=int, default=3, help="take the best of this many")
    parser.add_argument("--chart", type=Path, help="write the ratios to the first peer as SVG")
    arguments = parser.parse_args()

    charted: Times = {}
    for suite in arguments.suites:
        times = best_times(["lockstep", *arguments.peers], suite, arguments)
        ratios = {peer: {name: own / times[peer][name] for name, own in times["lockstep"].items()}
                  for peer in arguments.peers}
        print_table(suite, times, ratios)
        charted |= ratios[arguments.peers[0]]
    if arguments.chart:
        arguments.chart.write_text(chart(arguments.peers[0], charted), encoding="utf-8")


if __name__ == "__main__":
    main()
