"""Runs LLVM's operations, on every kind of type, through lockstep-spirv and the interpreter.

    meanings.py FAMILY FOLDER [--seed N] [TRANSLATOR FLAG...]

The right answers are worked out here, from the definitions in LLVM's language reference.
"""
import argparse
import functools
import math
import random
import re
import struct
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Callable

import numpy

ITEMS, SLOT, FILL = 24, 160, 0xA5
FLOATS = {"half": ("e", 16, 11), "float": ("f", 32, 24), "double": ("d", 64, 53)}
INTEGERS = ["i1", "i5", "i8", "i24", "i32", "i33", "i64", "i100", "i128"]
VECTORS = ["<4 x i1>", "<5 x i1>", "<1 x i32>", "<3 x i16>", "<5 x i8>", "<4 x i7>", "<2 x i72>"]
REALS = ["half", "float", "double", "<3 x float>", "<5 x double>"]
LLVM = int(re.search(r"LLVM version (\d+)", subprocess.check_output(
    ["lockstep-spirv", "--version"], text=True)).group(1))


class Undefined(Exception):
    """The operands give poison or undefined behaviour, so others are drawn."""


def scalar(kind):
    return kind.split()[-1].rstrip(">")


def length(kind):
    return int(kind[1:].split()[0]) if kind[0] == "<" else 1


def bits(kind):
    return FLOATS[scalar(kind)][1] if scalar(kind) in FLOATS else int(scalar(kind)[1:])


def like(kind, element):
    return f"<{length(kind)} x {element}>" if kind[0] == "<" else element


def suffix(kind):
    name = f"f{bits(kind)}" if scalar(kind) in FLOATS else scalar(kind)
    return f"v{length(kind)}{name}" if kind[0] == "<" else name


def signed(value, width):
    return value - (value >> (width - 1) << width)


def bounds(width, is_signed):
    return (-(1 << width - 1), (1 << width - 1) - 1) if is_signed else (0, (1 << width) - 1)


def clamp(value, width, is_signed):
    low, high = bounds(width, is_signed)
    return max(low, min(high, value))


def require(condition):
    if not condition:
        raise Undefined
    return True


def rounded(value, kind):
    """An integer or a float as the nearest value of a float type, ties to even."""
    if isinstance(value, int):
        unit = 1 << max(0, abs(value).bit_length() - FLOATS[scalar(kind)][2])
        value = float(round(Fraction(value, unit)) * unit)
    with numpy.errstate(over="ignore"):
        return float(numpy.array(value).astype(FLOATS[scalar(kind)][0]))


def encode(kind, value):
    if scalar(kind) not in FLOATS:
        return int(value) % (1 << bits(kind))
    return int.from_bytes(struct.pack(FLOATS[scalar(kind)][0], rounded(value, kind)), "little")


def decode(kind, raw):
    if scalar(kind) not in FLOATS:
        return raw
    return struct.unpack(FLOATS[scalar(kind)][0], raw.to_bytes(bits(kind) // 8, "little"))[0]


def pack(kind, values):
    return sum(encode(kind, value) << i * bits(kind) for i, value in enumerate(values))


def unpack(kind, raw):
    mask = (1 << bits(kind)) - 1
    return [decode(kind, raw >> i * bits(kind) & mask) for i in range(length(kind))]


def draw(kind):
    width = bits(kind)
    if scalar(kind) in FLOATS:
        return rounded(random.choice([
            0.0, -0.0, 1.0, -1.5, 2.5, math.inf, -math.inf, math.nan, decode(kind, 3),
            random.uniform(-40, 40), random.uniform(-2, 2) * 2.0 ** random.randrange(130),
            -2.0 ** random.choice([4, 7, 23, 32, 63, 99, 127])]), kind)
    power = 1 << random.randrange(width)
    return random.choice([
        0, 1, -1, 1 << width - 1, (1 << width - 1) - 1, power, -power, power + 1,
        random.randrange(width + 1), random.randrange(width + 1), random.getrandbits(width),
        random.getrandbits(random.randrange(width) + 1)]) % (1 << width)


@dataclass
class Case:
    """`code` computes %r from %a, %b and %c. `meaning` takes elements, or lists if `whole`."""
    result: str
    operands: list
    code: str
    meaning: Callable
    whole: bool = False
    declaration: str = ""

    def sample(self):
        if self.whole:
            while True:
                operands = [[draw(kind) for _ in range(length(kind))] for kind in self.operands]
                try:
                    return operands, self.meaning(*operands)
                except Undefined:
                    pass
        rows = []
        while len(rows) < length(self.result):
            row = [draw(kind) for kind in self.operands]
            try:
                rows.append(row + [self.meaning(*row)])
            except Undefined:
                pass
        *operands, results = map(list, zip(*rows))
        return operands, results


def call(name, result, operands, meaning, extra=(), whole=False, pair=None, overloads=None):
    """A call to an intrinsic. `pair` is (the struct's members, the one that is wanted)."""
    name = ".".join([f"@llvm.{name}"] + [suffix(kind) for kind in overloads or operands[:1]])
    arguments = [f"{kind} %{letter}" for kind, letter in zip(operands, "abc")] + list(extra)
    returned = "{" + ", ".join(pair[0]) + "}" if pair else result
    code = f"%{'t' if pair else 'r'} = call {returned} {name}({', '.join(arguments)})"
    if pair:
        code += f"\n%r = extractvalue {returned} %t, {pair[1]}"
    kinds = ", ".join(argument.rsplit(" ", 1)[0] for argument in arguments)
    return Case(result, operands, code, meaning, whole, f"declare {returned} {name}({kinds})")


def quotient(left, right, width):
    left, right = signed(left, width), signed(right, width)
    require(right != 0 and (left, right) != (-(1 << width - 1), -1))
    return int(Fraction(left, right))


def arithmetic():
    for kind in INTEGERS + VECTORS + ["i192"]:
        n = bits(kind)
        operations = {
            "add": lambda a, b: a + b, "sub": lambda a, b: a - b, "mul": lambda a, b: a * b,
            "and": lambda a, b: a & b, "or": lambda a, b: a | b, "xor": lambda a, b: a ^ b,
            "udiv": lambda a, b: require(b) and a // b, "urem": lambda a, b: require(b) and a % b,
            "sdiv": lambda a, b, n=n: quotient(a, b, n),
            "srem": lambda a, b, n=n: a - b * quotient(a, b, n),
            "shl": lambda a, b, n=n: require(b < n) and a << b,
            "lshr": lambda a, b, n=n: require(b < n) and a >> b,
            "ashr": lambda a, b, n=n: require(b < n) and signed(a, n) >> b}
        for name, meaning in operations.items():
            yield Case(kind, [kind] * 2, f"%r = {name} {kind} %a, %b", meaning)
            if kind[0] != "<" and n > 1:
                known = random.randrange(1, n) if "sh" in name else -random.getrandbits(n - 2) - 2
                yield Case(kind, [kind], f"%r = {name} {kind} %a, {known}",
                           lambda a, f=meaning, b=known % (1 << n): f(a, b))
        tests = {"eq": int.__eq__, "ne": int.__ne__, "ult": int.__lt__, "uge": int.__ge__,
                 "sgt": int.__gt__, "sle": int.__le__}
        for name, test in tests.items():
            yield Case(like(kind, "i1"), [kind] * 2, f"%r = icmp {name} {kind} %a, %b",
                       lambda a, b, f=test, n=n, s=name[0] == "s":
                       f(signed(a, n), signed(b, n)) if s else f(a, b))
        yield Case(kind, [like(kind, "i1"), kind, kind],
                   f"%r = select {like(kind, 'i1')} %a, {kind} %b, {kind} %c",
                   lambda a, b, c: b if a else c)


def to_integer(value, width, is_signed):
    return require(math.isfinite(value) and clamp(int(value), width, is_signed) == int(value)) \
        and int(value)


def saturated(value, width, is_signed):
    return 0 if math.isnan(value) else clamp(int(max(-1e300, min(1e300, value))), width, is_signed)


def casts():
    def cast(name, source, target, meaning, whole=False):
        return Case(target, [source], f"%r = {name} {source} %a to {target}", meaning, whole)

    for source in INTEGERS + VECTORS:
        n = bits(source)
        for target in (like(source, element) for element in INTEGERS):
            if bits(target) < n:
                yield cast("trunc", source, target, lambda a: a)
            elif bits(target) > n:
                yield cast("zext", source, target, lambda a: a)
                yield cast("sext", source, target, lambda a, n=n: signed(a, n))
        for real in (like(source, element) for element in FLOATS):
            yield cast("uitofp", source, real, lambda a: a)
            yield cast("sitofp", source, real, lambda a, n=n: signed(a, n))
            for name, s in ("fptoui", False), ("fptosi", True):
                yield cast(name, real, source, lambda a, n=n, s=s: to_integer(a, n, s))
                yield call(f"{name}.sat", source, [real], lambda a, n=n, s=s: saturated(a, n, s),
                           overloads=[source, real])
    for group in (["i8", "<8 x i1>", "<2 x i4>", "<1 x i8>"], ["i5", "<5 x i1>"],
                  ["i96", "<3 x i32>", "<12 x i8>", "<4 x i24>", "<6 x i16>"],
                  ["i128", "<2 x i64>", "<4 x i32>", "<16 x i8>", "<1 x i128>"],
                  ["i320", "<5 x i64>", "<10 x i32>"]):
        for source in group:
            for target in group:
                yield cast("bitcast", source, target,
                           lambda a, s=source, t=target: unpack(t, pack(s, a)), whole=True)


def funnel(high, low, amount, width, left):
    both, amount = high << width | low, amount % width
    return both << amount >> width if left else both >> amount


def reverse(value, width, unit):
    digits = f"{value:0{width}b}"
    return int("".join(reversed([digits[i:i + unit] for i in range(0, width, unit)])), 2)


def carryless_product(left, right):
    terms = [left << bit for bit in range(right.bit_length()) if right >> bit & 1]
    return functools.reduce(int.__xor__, terms, 0)


def signed_intrinsics(kind, letter):
    n, s, flag = bits(kind), letter == "s", like(kind, "i1")

    def value(raw):
        return signed(raw, n) if s else raw

    yield call(f"{letter}max", kind, [kind] * 2, lambda a, b: max(value(a), value(b)))
    yield call(f"{letter}min", kind, [kind] * 2, lambda a, b: min(value(a), value(b)))
    exact = {"add": int.__add__, "sub": int.__sub__, "mul": int.__mul__}
    for name, f in exact.items():
        yield call(f"{letter}{name}.with.overflow", kind, [kind] * 2, f, pair=([kind, flag], 0))
        yield call(f"{letter}{name}.with.overflow", flag, [kind] * 2,
                   lambda a, b, f=f: clamp(f(value(a), value(b)), n, s) != f(value(a), value(b)),
                   pair=([kind, flag], 1))
        if name != "mul":
            yield call(f"{letter}{name}.sat", kind, [kind] * 2,
                       lambda a, b, f=f: clamp(f(value(a), value(b)), n, s))
    yield call(f"{letter}shl.sat", kind, [kind] * 2,
               lambda a, b: require(b < n) and clamp(value(a) << b, n, s))
    yield call(f"{letter}mul.fix.sat", kind, [kind] * 2,
               lambda a, b: clamp(value(a) * value(b) >> n // 2, n, s), [f"i32 {n // 2}"])
    if n <= 64:  # LLVM may round either way, and Lockstep rounds towards zero
        yield call(f"{letter}div.fix.sat", kind, [kind] * 2, lambda a, b: require(b) and
                   clamp(int(Fraction(value(a) << n // 2, value(b))), n, s), [f"i32 {n // 2}"])
    if LLVM >= 19:
        yield call(f"{letter}cmp", like(kind, "i8"), [kind] * 2,
                   lambda a, b: (value(a) > value(b)) - (value(a) < value(b)),
                   overloads=[like(kind, "i8"), kind])
    if kind[0] == "<":
        for name, f in ("max", max), ("min", min):
            yield call(f"vector.reduce.{letter}{name}", scalar(kind), [kind],
                       lambda a, f=f: [f(map(value, a))], whole=True)


def integer_intrinsics():
    for kind in INTEGERS + VECTORS + ["i48", "<8 x i32>"]:
        n = bits(kind)
        yield from signed_intrinsics(kind, "s")
        yield from signed_intrinsics(kind, "u")
        yield call("abs", kind, [kind], lambda a, n=n: abs(signed(a, n)), ["i1 false"])
        yield call("ctlz", kind, [kind], lambda a, n=n: n - a.bit_length(), ["i1 false"])
        yield call("cttz", kind, [kind], lambda a, n=n: (a & -a).bit_length() - 1 if a else n,
                   ["i1 false"])
        yield call("ctpop", kind, [kind], lambda a: bin(a).count("1"))
        yield call("bitreverse", kind, [kind], lambda a, n=n: reverse(a, n, 1))
        if LLVM >= 22:
            yield call("clmul", kind, [kind] * 2, carryless_product)
        if n % 16 == 0:
            yield call("bswap", kind, [kind], lambda a, n=n: reverse(a, n, 8))
        for name in "fshl", "fshr":
            yield call(name, kind, [kind] * 3,
                       lambda a, b, c, n=n, left=name == "fshl": funnel(a, b, c, n, left))
        if kind[0] == "<":
            for name, f in ("add", sum), ("mul", math.prod):
                yield call(f"vector.reduce.{name}", scalar(kind), [kind], lambda a, f=f: [f(a)],
                           whole=True)


def extreme(f, values, keeps_nan):
    numbers = [value for value in values if not math.isnan(value)]
    if not numbers or (keeps_nan and len(numbers) < len(values)):
        return math.nan
    return f(numbers, key=lambda value: (value, math.copysign(1, value)))


def class_bit(value, kind):
    if math.isnan(value):
        return 1
    tiny = numpy.finfo(FLOATS[scalar(kind)][0]).tiny
    size = 3 if math.isinf(value) else 0 if value == 0 else 1 if abs(value) < tiny else 2
    return 5 - size if math.copysign(1, value) < 0 else 6 + size


def half_away(value):
    require(math.isfinite(value))
    return math.copysign(math.floor(abs(Fraction(value)) + Fraction(1, 2)), value)


def float_intrinsics():
    for kind in REALS:
        yield Case(kind, [kind] * 2, f"%r = fsub {kind} %a, %b", lambda a, b: a - b)
        yield Case(kind, [kind] * 2, f"%r = frem {kind} %a, %b",
                   lambda a, b: require(math.isfinite(a) and b) and math.fmod(a, b))
        yield Case(like(kind, "i1"), [kind] * 2, f"%r = fcmp ult {kind} %a, %b",
                   lambda a, b: not a >= b)
        nearest, quiet = 'metadata !"round.tonearest"', 'metadata !"fpexcept.ignore"'
        yield call("experimental.constrained.fmul", kind, [kind] * 2, float.__mul__,
                   [nearest, quiet])
        yield call("experimental.constrained.fptosi", like(kind, "i24"), [kind],
                   lambda a: to_integer(a, 24, True), [quiet], overloads=[like(kind, "i24"), kind])
        yield call("floor", kind, [kind], lambda a: float(numpy.floor(a)))
        yield call("roundeven", kind, [kind], lambda a: float(numpy.rint(a)))
        for name, f in ("max", max), ("min", min):
            yield call(f"{name}imum", kind, [kind] * 2, lambda *a, f=f: extreme(f, a, True))
            if LLVM >= 20:
                yield call(f"{name}imumnum", kind, [kind] * 2, lambda *a, f=f: extreme(f, a, False))
            if kind[0] == "<":
                yield call(f"vector.reduce.f{name}", scalar(kind), [kind],
                           lambda a, f=f: require(0 not in a) and [extreme(f, a, False)],
                           whole=True)
        for mask in [0, 1023] + [1 << bit for bit in range(10)] + random.sample(range(1024), 4):
            yield call("is.fpclass", like(kind, "i1"), [kind],
                       lambda a, mask=mask, kind=kind: mask >> class_bit(a, kind) & 1,
                       [f"i32 {mask}"])
        if LLVM >= 17:
            both = [kind, like(kind, "i16")]
            for half in 0, 1:
                yield call("frexp", both[half], [kind],
                           lambda a, half=half: require(math.isfinite(a)) and math.frexp(a)[half],
                           pair=(both, half), overloads=both)
            yield call("ldexp", kind, [kind, like(kind, "i5")],
                       lambda a, b: math.ldexp(a, signed(b, 5)), overloads=[kind, like(kind, "i5")])
        if LLVM >= 21:  # at whole numbers, where the answers are exact
            yield call("sincospi", kind, [kind], pair=([kind] * 2, 1), meaning=lambda a:
                       require(math.isfinite(a) and a == int(a)) and (-1.0) ** (int(a) % 2))
        if kind[0] != "<":
            yield call("lround", "i64", [kind], lambda a: to_integer(half_away(a), 64, True),
                       overloads=["i64", kind])


def composites():
    for kind in VECTORS + ["<32 x i16>"]:
        count, element = length(kind), scalar(kind)
        yield Case(element, [kind, "i5"], f"%r = extractelement {kind} %a, i5 %b",
                   lambda a, b: require(b[0] < len(a)) and [a[b[0]]], True)
        yield Case(kind, [kind, element, "i8"],
                   f"%r = insertelement {kind} %a, {element} %b, i8 %c",
                   lambda a, b, c: require(c[0] < len(a)) and a[:c[0]] + b + a[c[0] + 1:], True)
        for size in 1, 4, 7:
            picks = [random.randrange(2 * count) for _ in range(size)]
            mask = ", ".join(f"i32 {pick}" for pick in picks)
            yield Case(f"<{size} x {element}>", [kind] * 2,
                       f"%r = shufflevector {kind} %a, {kind} %b, <{size} x i32> <{mask}>",
                       lambda a, b, picks=picks: [(a + b)[pick] for pick in picks], True)
    for kind in INTEGERS + VECTORS:  # a member written through a struct is read by its address
        record = f"{{i8, {kind}, [2 x {{{kind}, i16}}], [0 x i64]}}"
        yield Case(kind, [kind], f"""%v = alloca [2 x {record}]
            %w = getelementptr {record}, ptr %v, i32 1
            %t = insertvalue {record} zeroinitializer, {kind} %a, 2, 1, 0
            %u = freeze {record} %t
            store {record} %u, ptr %w
            %m = getelementptr [2 x {record}], ptr %v, i32 0, i32 1, i32 2, i32 1, i32 0
            %r = load {kind}, ptr %m""", lambda a: a)
    for kind in "i1", "i24", "i128":
        top = 1 << bits(kind) - 1
        yield Case("i8", [kind], f"""br label %s
            s: switch {kind} %a, label %d [{kind} 0, label %j {kind} {-top}, label %j]
            d: br label %j
            j: %r = phi i8 [1, %s], [2, %d], [1, %s]""",
                   lambda a, top=top: 1 if a in (0, top) else 2)


def resized(kind, count):
    return f"<{count} x {scalar(kind)}>"


def compressed(values, mask, others):
    chosen = [value for value, is_set in zip(values, mask) if is_set]
    return chosen + others[len(chosen):]


def rearrangements(kind):
    count, mask = length(kind), like(kind, "i1")
    twice, thrice = resized(kind, 2 * count), resized(kind, 3 * count)
    whole = functools.partial(call, whole=True)
    yield whole("vector.extract", kind, [twice], lambda a: a[count:], [f"i64 {count}"],
                overloads=[kind, twice])
    yield whole("vector.insert", twice, [twice, kind], lambda a, b: a[:count] + b,
                [f"i64 {count}"], overloads=[twice, kind])
    yield whole("get.active.lane.mask", mask, ["i5"] * 2,
                lambda a, b: [a[0] + i < b[0] for i in range(count)], overloads=[mask, "i5"])
    if LLVM >= 19:
        yield whole("vector.reverse", kind, [kind], lambda a: a[::-1])
        yield whole("vector.interleave2", twice, [kind] * 2, lambda a, b: sum(zip(a, b), ()),
                    overloads=[twice])
        yield whole("vector.deinterleave2", kind, [twice], lambda a: a[1::2], pair=([kind] * 2, 1))
        yield whole("experimental.cttz.elts", "i8", [kind],
                    lambda a: [[*map(bool, a), True].index(True)], ["i1 false"],
                    overloads=["i8", kind])
        yield whole("experimental.vector.compress", kind, [kind, mask, kind], compressed)
    if LLVM >= 22:
        yield whole("vector.splice.left", kind, [kind] * 2, lambda a, b: (a + b)[count - 1:-1],
                    [f"i32 {count - 1}"])
        yield whole("vector.splice.right", kind, [kind] * 2, lambda a, b: (a + b)[count - 1:-1],
                    ["i32 1"])
        yield whole("vector.interleave3", thrice, [kind] * 3, lambda *a: sum(zip(*a), ()),
                    overloads=[thrice])
        yield whole("vector.deinterleave3", kind, [thrice], lambda a: a[2::3], pair=([kind] * 3, 2))
        yield whole("experimental.vector.extract.last.active", scalar(kind),
                    [kind, mask, scalar(kind)],
                    lambda a, b, c: (c + compressed(a, b, []))[-1:])
        partial = whole("vector.partial.reduce.add", kind, [kind, thrice], None,
                        overloads=[kind, thrice])  # only the sum of its elements is defined
        yield Case(scalar(kind), [kind, thrice], partial.code.replace("%r", "%t") +
                   f"\n%r = call {scalar(kind)} @llvm.vector.reduce.add({kind} %t)",
                   lambda a, b: [sum(a + b)], True)


def matrices():
    def matrix(values, rows):
        return numpy.array(values, object).reshape((rows, -1), order="F")

    def flat(rows):
        return list(rows.flatten(order="F"))

    yield call("matrix.transpose", "<6 x float>", ["<6 x float>"], lambda a: flat(matrix(a, 2).T),
               ["i32 2", "i32 3"], True)
    shapes = ["<8 x i16>", "<6 x i16>", "<12 x i16>"]
    yield call("matrix.multiply", shapes[0], shapes[1:],
               lambda a, b: flat(matrix(a, 2).dot(matrix(b, 3))), ["i32 2", "i32 3", "i32 4"], True,
               overloads=shapes)
    load = "<6 x i16> @llvm.matrix.column.major.load.v6i16.i64"
    yield Case("<6 x i16>", ["<16 x i16>"], f"""%v = alloca <16 x i16>
        store <16 x i16> %a, ptr %v
        %r = call {load}(ptr %v, i64 5, i1 false, i32 2, i32 3)""",
               lambda a: a[0:2] + a[5:7] + a[10:12], True,
               f"declare {load}(ptr, i64, i1, i32, i32)")
    store = "void @llvm.matrix.column.major.store.v4i16.i64"
    yield Case("<8 x i16>", ["<8 x i16>", "<4 x i16>"], f"""%v = alloca <8 x i16>
        store <8 x i16> %a, ptr %v
        call {store}(<4 x i16> %b, ptr %v, i64 3, i1 false, i32 2, i32 2)
        %r = load <8 x i16>, ptr %v""", lambda a, b: b[:2] + a[2:3] + b[2:] + a[5:], True,
               f"declare {store}(<4 x i16>, ptr, i64, i1, i32, i32)")


def vector_intrinsics():
    for kind in VECTORS:
        yield from rearrangements(kind)
    yield from matrices()
    if LLVM >= 20:
        yield Case("<5 x i16>", [], "%r = call <5 x i16> @llvm.stepvector.v5i16()",
                   lambda: range(5), True)


def updates():
    n, operations = 32, {
        "xchg": lambda a, b: b, "nand": lambda a, b: ~(a & b), "sub": int.__sub__, "umax": max,
        "min": lambda a, b: min(signed(a, n), signed(b, n))}
    if LLVM >= 16:
        operations |= {"uinc_wrap": lambda a, b: 0 if a >= b else a + 1,
                       "udec_wrap": lambda a, b: b if a == 0 or a > b else a - 1}
    if LLVM >= 20:
        operations |= {"usub_cond": lambda a, b: a - b if a >= b else a,
                       "usub_sat": lambda a, b: max(0, a - b)}
    real = {"fadd": float.__add__, "fsub": float.__sub__,
            "fmax": lambda a, b: require(a or b) and extreme(max, [a, b], False)}
    if LLVM >= 21:
        real["fminimum"] = lambda *a: extreme(min, a, True)
    for kind, table in ("i32", operations), ("float", real), ("double", real):
        for name, meaning in table.items():
            start = f"""store {kind} %a, ptr addrspace(1) %place
                %OLD = atomicrmw {name} ptr addrspace(1) %place, {kind} %b acq_rel
                %NEW = load {kind}, ptr addrspace(1) %place"""
            yield Case(kind, [kind] * 2, start.replace("OLD", "t").replace("NEW", "r"), meaning)
            yield Case(kind, [kind] * 2, start.replace("OLD", "r").replace("NEW", "t"),
                       lambda a, b: a)


def on_bytes(returned, name, arguments, meaning, operands=("i3",)):
    """A call on the bytes %a, which lie at %v. %p is the fourth, and %n is %b as an i32."""
    run, kinds = "<16 x i8>", ", ".join(argument.rsplit(" ", 1)[0] for argument in arguments)
    is_void = returned == "void"
    lines = [f"%v = alloca {run}", f"store {run} %a, ptr %v",
             "%p = getelementptr i8, ptr %v, i32 3",
             "%n = zext i3 %b to i32" if operands[0] == "i3" else "",
             f"{'' if is_void else '%r = '}call {returned} @llvm.{name}({', '.join(arguments)})",
             f"%r = load {run}, ptr %v" if is_void else ""]
    return Case(run if is_void else returned, [run, *operands], "\n".join(lines), meaning, True,
                f"declare {returned} @llvm.{name}({kinds})")


def overwritten(values, start, new):
    return values[:start] + new + values[start + len(new):]


def memory_intrinsics():
    for size, count in ("%n", lambda b: b[0]), ("5", lambda b: 5):
        tail = [f"i32 {size}", "i1 false"]
        yield on_bytes("void", "memmove.p0.p0.i32", ["ptr %p", "ptr %v", *tail],
                       lambda a, b, count=count: overwritten(a, 3, a[:count(b)]))
        yield on_bytes("void", "memmove.p0.p0.i32", ["ptr %v", "ptr %p", *tail],
                       lambda a, b, count=count: overwritten(a, 0, a[3:3 + count(b)]))
        yield on_bytes("void", "memset.p0.i32", ["ptr %p", "i8 7", *tail],
                       lambda a, b, count=count: overwritten(a, 3, [7] * count(b)))
        if LLVM >= 20:
            yield on_bytes("void", "experimental.memset.pattern.p0.i16.i32",
                           ["ptr %v", "i16 513", *tail],
                           lambda a, b, count=count: overwritten(a, 0, [1, 2] * count(b)))
    five = ("<5 x i1>", "<5 x i8>")
    mask, values = "<5 x i1> %b", "<5 x i8> %c"
    yield on_bytes("<5 x i8>", "masked.load.v5i8.p0", ["ptr %v", "i32 1", mask, values],
                   lambda a, b, c: [a[i] if b[i] else c[i] for i in range(5)], five)
    yield on_bytes("<5 x i8>", "masked.expandload.v5i8", ["ptr %v", mask, values],
                   lambda a, b, c: [a[sum(b[:i])] if b[i] else c[i] for i in range(5)], five)
    yield on_bytes("void", "masked.compressstore.v5i8", [values, "ptr %v", mask],
                   lambda a, b, c: compressed(c, b, a), five)


def module(cases):
    lines = ['target triple = "spir64"', "declare spir_func i64 @_Z13get_global_idj(i32)",
             *sorted({case.declaration for case in cases})]
    kernel = ["define spir_kernel void @k(ptr addrspace(1) %data) {",
              "%item = call spir_func i64 @_Z13get_global_idj(i32 0)"]
    for number, case in enumerate(cases):
        lines.append(f"define spir_func void @case{number}(ptr addrspace(1) %place) {{")
        for i, (kind, name) in enumerate(zip(case.operands, "abc")):
            lines += [f"%at{i} = getelementptr i8, ptr addrspace(1) %place, i32 {(i + 1) * SLOT}",
                      f"%{name} = load {kind}, ptr addrspace(1) %at{i}, align 8"]
        lines += [case.code, f"store {case.result} %r, ptr addrspace(1) %place, align 8",
                  "ret void }"]
        kernel += [f"%p{number} = getelementptr [{ITEMS} x [{4 * SLOT} x i8]], "
                   f"ptr addrspace(1) %data, i64 {number}, i64 %item",
                   f"call spir_func void @case{number}(ptr addrspace(1) %p{number})"]
    return "\n".join(lines + kernel + ["ret void }\n"])


def slot(kind, values):
    size = (bits(kind) * length(kind) + 7) // 8
    return pack(kind, values).to_bytes(size, "little").ljust(SLOT, bytes([FILL]))


def is_right(kind, found, expected):
    """Equal values, and no byte written past the type's own."""
    size = (bits(kind) * length(kind) + 7) // 8
    pairs = zip(unpack(kind, int.from_bytes(found[:size], "little")), expected)
    return set(found[size:]) == {FILL} and all(
        encode(kind, value) == encode(kind, right) or (value != value and right != right)
        for value, right in pairs)


def main():
    families = {family.__name__: family for family in (
        arithmetic, casts, integer_intrinsics, float_intrinsics, vector_intrinsics,
        memory_intrinsics, composites, updates)}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("family", choices=families)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    arguments, flags = parser.parse_known_args()
    random.seed(arguments.seed)
    cases = list(families[arguments.family]())
    samples = [(case, *case.sample()) for case in cases for _ in range(ITEMS)]

    arguments.folder.mkdir(parents=True, exist_ok=True)
    source, binary, data = (arguments.folder / name for name in ("k.ll", "k.spv", "data.npy"))
    source.write_text(module(cases))
    numpy.save(data, numpy.frombuffer(b"".join(
        (bytes([FILL]) * SLOT + b"".join(map(slot, case.operands, operands))).ljust(4 * SLOT)
        for case, operands, _ in samples), numpy.uint8))
    run = ["lockstep", "run", binary, "--global", str(ITEMS), data, "--save", f"0={data}"]
    for command in ["lockstep-spirv", source, "-o", binary, *flags], ["spirv-val", binary], run:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    wrong = {}
    for row, (case, operands, expected) in zip(numpy.load(data).reshape(-1, 4 * SLOT), samples):
        found = row[:SLOT].tobytes()
        if not is_right(case.result, found, expected):
            values = unpack(case.result, int.from_bytes(found, "little"))
            wrong[case.code] = f"{case.code}\n  of {operands} gave {values}, not {expected}"
    print("\n".join([*wrong.values(), f"{len(cases) - len(wrong)} of {len(cases)} are right"]))
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
