"""outcomes.py FILE KERNEL ORDER [OPTION...]: the distinct pairs that the kernel writes."""
import subprocess
import sys
from pathlib import Path

path, kernel, order, *options = sys.argv[1:]
storing, loading = ("RELEASE", "ACQUIRE") if order == "ACQ_REL" else (order, order)
numbers = subprocess.check_output(
    ["lockstep", "run", path, "-I", Path(__file__).parents[2] / "support", "--kernel", kernel,
     f"-DSTORING={storing}", f"-DLOADING={loading}", "--global", "512",
     "--local", "2", "i32:512", "i32:512", "--print", "1", *options], text=True).split()
print(*sorted({f"{first},{second}" for first, second in zip(numbers[::2], numbers[1::2])}))
