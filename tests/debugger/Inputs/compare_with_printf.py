"""compare_with_printf.py SOURCE FOLDER [PROGRAM OPTION...]: the debugger against printf.

A copy of the source gets a printf before each statement, for all that is in scope there. Then the
debugger stops at each of those lines in PROGRAM, which has no printf, and must show the same.
"""
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy

WORK_ITEM = 5
FORMATS = {"i": ("%ld", "long"), "u": ("%lu", "ulong"), "f": ("%a", "double")}
NUMBER = re.compile(r"(?<![\w.])-?(?:\d[\d.]*(?:e[-+]?\d+)?|inf|nan)")


def declared_in(comment):
    """Pairs of an expression and its scalars, each of those an expression with its kind."""
    for expression, kind in re.findall(r"(\S+(?: uchar\S+)?):(\S+)", comment):
        if "=" in kind:
            parts = [part.split("=") for part in kind.split(",")]
        elif kind[1:]:
            parts = [(f"[{n}]", kind[0]) for n in range(int(kind[1:]))]
        else:
            parts = [("", kind)]
        yield expression, [(f"({expression}){suffix}", letter) for suffix, letter in parts]


def instrument(source):
    """The source with printf calls, and what each line shows."""
    lines, shown, scopes = [], {}, []
    for number, line in enumerate(source.splitlines(), 1):
        code, _, comment = line.partition("//")
        code = code.strip()
        if scopes and code.startswith("}"):
            scopes.pop()
        if scopes and code and not re.match(r"}|case |default:|local ", code):
            shown[number] = {key: value for scope in scopes for key, value in scope.items()}
            scalars = [scalar for parts in shown[number].values() for scalar in parts]
            call = "(get_global_id(0) == {} ? printf(\"{} {}\\n\"{}) : 0)".format(
                WORK_ITEM, number, " ".join(FORMATS[kind][0] for _, kind in scalars),
                "".join(f", ({FORMATS[kind][1]})({scalar})" for scalar, kind in scalars))
            # A loop's line is reached again each time round.
            if code.startswith("while"):
                code = f"while ({call}, {code[len('while ('):]}"
            elif code.startswith("for"):
                head, _, step = code.rpartition(";")
                code = f"{call}; {head}; {call}, {step}"
            else:
                code = f"{call}; {code}"
        if code.endswith("{"):
            scopes.append({})
        if scopes:
            scopes[-1].update(declared_in(comment))
        lines.append(code)
    return "\n".join(lines), shown


def write_launches(path, program, kernels):
    launches = [{"kernel": kernel, "global": 8, "local": 4, "arguments": ["f", "n", "i32=3"]}
                for kernel in kernels]
    objects = {"f": "f32:128=iota", "n": "i32:16"}
    path.write_text(json.dumps(
        {"version": 1, "program": str(program), "objects": objects, "launches": launches}))
    return str(path)


def is_same(debugged, printed, kind):
    if kind != "f":
        return int(debugged) == int(printed)
    wanted = float.fromhex(printed)
    with numpy.errstate(over="ignore"):
        return wanted in [float(real(debugged)) for real in (float, numpy.float32, numpy.float16)]


def main():
    source, folder = Path(sys.argv[1]), Path(sys.argv[2])
    program, options = (sys.argv[3], sys.argv[4:]) if sys.argv[3:] else (source, [])
    text = source.read_text()
    kernels = re.findall(r"^kernel void (\w+)", text, re.M)
    assert len(kernels) >= 20
    instrumented, shown = instrument(text)
    (folder / "printing.cl").write_text(instrumented)
    launches = write_launches(folder / "printing.json", folder / "printing.cl", kernels)
    output = subprocess.check_output(["lockstep", "run", launches, "--json"], text=True)
    stops = [line.split() for line in json.loads(output)["printf"].splitlines()]

    commands = [f"work-item {WORK_ITEM}"] + [f"break {source.name}:{line}" for line in shown]
    for line, *_ in stops:
        commands += ["continue"] + [f"print {expression}" for expression in shown[int(line)]]
    launches = write_launches(folder / "debugged.json", program, kernels)
    session = subprocess.run(["lockstep", "debug", launches, *options], check=True, text=True,
                             input="\n".join(commands + ["continue"]), capture_output=True)
    assert "error" not in session.stderr, session.stdout[-2000:] + session.stderr[:2000]
    assert "The run has finished" in session.stdout
    answers = re.split(r"^Breakpoint \d+, .*\n", session.stdout, flags=re.M)[1:]

    compared = 0
    for (line, *printed), answer in zip(stops, answers):
        heading, *values = answer.splitlines()
        assert heading.startswith(f"{line}\t"), f"stopped at {heading}, and printf at line {line}"
        for (expression, scalars), value in zip(shown[int(line)].items(), values):
            numbers = NUMBER.findall(value.removeprefix(f"{expression} = "))
            wanted = [printed.pop(0) for _ in scalars]
            assert len(numbers) == len(scalars) and all(
                map(is_same, numbers, wanted, [kind for _, kind in scalars])), (line, value, wanted)
            compared += len(scalars)
        assert not printed
    assert len(answers) == len(stops)
    print(f"{compared} numbers agree, at {len(stops)} stops in {len(kernels)} kernels")


main()
