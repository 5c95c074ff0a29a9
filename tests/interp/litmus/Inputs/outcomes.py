"""outcomes.py FILE KERNEL ORDER [OPTION...]: the distinct pairs of numbers that the kernel writes."""
import subprocess
import sys
from pathlib import Path

path, kernel, order, *options = sys.argv[1:]
orders = {"RELAXED": ("RELAXED",) * 2, "ACQ_REL": ("RELEASE", "ACQUIRE"), "SEQ_CST": ("SEQ_CST",) * 2}
numbers = subprocess.check_output(
    ["lockstep", "run", path, "-I", Path(__file__).parents[2] / "support", "--kernel", kernel,
     "-DSTORING=%s" % orders[order][0], "-DLOADING=%s" % orders[order][1], "--global", "512",
     "--local", "2", "i32:512", "i32:512", "--print", "1", *options], text=True).split()
print(*sorted({f"{first},{second}" for first, second in zip(numbers[::2], numbers[1::2])}))
