"""console_blocks.py ROOT BUILD [PAGE...]: checks every ```console block of the manual.

A block's `$ ` lines run in one shell, in a scratch folder that mirrors the checkout's root. What
each prints, on either stream, must be the lines after it. `...` there stands for any text, and
what follows the debugger's prompt is typed into the command.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MARK = "<<end of command>>"
TYPED = re.compile(r"^\(lockstep\) (.*\n)", re.M)


def steps_of(block):
    """Pairs of a command, with its continuation lines, and its expected output."""
    for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command = re.match(r"(.*\\\n)*.*\n", step).group()
        typed = "".join(TYPED.findall(step))
        expected = TYPED.sub("", step[len(command):])
        yield (f"{command.rstrip()} <<'{MARK}'\n{typed}{MARK}\n" if typed else command), expected


def tidy(output):
    return "".join(line.rstrip() + "\n" for line in output.strip("\n").splitlines())


def matches(expected, output):
    pieces = re.split(r"^ *\.\.\.\n|\.\.\.", tidy(expected), flags=re.M)
    return re.fullmatch(".*?".join(map(re.escape, pieces)), tidy(output), re.S)


def run_block(steps, folder):
    script = "".join(f'{command}status=$?; echo "{MARK}"; (exit $status)\n' for command, _ in steps)
    shell = subprocess.run(["bash", "-c", script], cwd=folder, text=True, timeout=300,
                           input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return shell.stdout.split(MARK + "\n") + [""] * len(steps)


def check_page(page, root, build):
    """Yields whether each command printed what the page says. A page's blocks share their files."""
    text = page.read_text()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "build").symlink_to(build)
        for entry in root.iterdir():
            if entry.name != "build":
                Path(folder, entry.name).symlink_to(entry)
        for block in re.finditer(r"^```console\n(.*?)^```", text, re.M | re.S):
            steps = list(steps_of(block.group(1)))
            for (command, expected), output in zip(steps, run_block(steps, folder)):
                same = bool(matches(expected, output))
                if not same:
                    line = text.count("\n", 0, block.start()) + 1
                    print(f"{page}:{line}: $ {command}-- shown:\n{expected}-- printed:\n{output}")
                yield same


def main(root, build, *names):
    pages = names or [root / "README.md", *sorted(root.glob("docs/*.md"))]
    results = [same for page in pages if page.exists() for same in check_page(page, root, build)]
    print(f"commands: {sum(results)} of {len(results)}")
    return not (results and all(results))


if __name__ == "__main__":
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
