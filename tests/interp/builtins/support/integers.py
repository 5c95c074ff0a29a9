"""The integer functions against Python's unbounded integers."""
import itertools

from device import INTEGERS, check, finish, limits, saturate, wrap

for kind in INTEGERS:
    low, high = limits(kind)
    bits, ones = (high - low).bit_length(), high - low
    unsigned = kind if low == 0 else "u" + kind
    edges = {wrap(kind, value) for value in (0, 1, 5, -1, -3, low, low + 1, high, high // 3,
                                             1 << bits // 2, -(1 << bits // 2))}
    triples = list(itertools.product(sorted(edges), repeat=3))
    formulas = {
        "abs(a)": lambda a, b, c: abs(a),
        "abs_diff(a, b)": lambda a, b, c: abs(a - b),
        "add_sat(a, b)": lambda a, b, c: saturate(kind, a + b),
        "sub_sat(a, b)": lambda a, b, c: saturate(kind, a - b),
        "mad_sat(a, b, c)": lambda a, b, c: saturate(kind, a * b + c),
        "hadd(a, b)": lambda a, b, c: a + b >> 1,
        "rhadd(a, b)": lambda a, b, c: a + b + 1 >> 1,
        "mul_hi(a, b)": lambda a, b, c: a * b >> bits,
        "mad_hi(a, b, c)": lambda a, b, c: (a * b >> bits) + c,
        "clamp(a, min(b, c), max(b, c))": lambda a, b, c: sorted((a, b, c))[1],
        "clz(a)": lambda a, b, c: bits - (a & ones).bit_length(),
        "ctz(a)": lambda a, b, c: (a & -a).bit_length() - 1 if a else bits,
        "popcount(a)": lambda a, b, c: bin(a & ones).count("1"),
        "rotate(a, b)": lambda a, b, c: a << b % bits | (a & ones) >> bits - b % bits,
        "bitselect(a, b, c)": lambda a, b, c: a & ~c | b & c,
        "select(a, b, c)": lambda a, b, c: b if c else a,
        f"select(({kind}2)a, ({kind}2)b, ({kind}2)c).y":
            lambda a, b, c: b if c >> bits - 1 else a,
        f"shuffle2(({kind}2)(a, b), ({kind}2)(7, 9), ({unsigned}2)c).x":
            lambda a, b, c: (a, b, 7, 9)[c & 3],
        "bit_reverse(a)": lambda a, b, c: int(f"{a & ones:0{bits}b}"[::-1], 2),
        "bitfield_insert(a, b, 2, 5)": lambda a, b, c: a & ~0x7c | (b & 31) << 2,
        f"bitfield_insert(a, b, 0, {bits})": lambda a, b, c: b,
        "bitfield_extract_unsigned(a, 1, b & 7)": lambda a, b, c: (a >> 1) % (1 << (b & 7)),
        "bitfield_extract_signed(a, 1, 3)": lambda a, b, c: ((a >> 1) + 4) % 8 - 4,
    }
    cases = [(kind, text, [wrap(kind, formula(*triple)) for triple in triples])
             for text, formula in formulas.items()]
    if bits < 64:
        wider = INTEGERS[INTEGERS.index(kind) + 2]
        cases.append((wider, f"upsample(a, ({unsigned})b)",
                      [a << bits | b & ones for a, b, c in triples]))
    check(kind, list(zip(*triples)), cases)
finish()
