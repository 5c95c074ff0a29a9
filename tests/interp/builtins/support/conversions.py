"""Conversions and half stores in every mode, against exact fractions."""
import math
from fractions import Fraction

import numpy as np
from device import FLOATS, INTEGERS, TYPES, check, expect, finish, limits, run, saturate, wrap

MODES = {"rte": round, "rtz": math.trunc, "rtp": math.ceil, "rtn": math.floor}


def to_float(kind, value, mode):
    if value == 0 or not math.isfinite(value):
        return value
    info = np.finfo(TYPES[kind])
    exponent = abs(value).bit_length() if isinstance(value, int) else math.frexp(value)[1]
    unit = Fraction(2) ** (max(exponent - 1, info.minexp) - info.nmant)
    rounded = abs(MODES[mode](Fraction(value) / unit) * unit)
    if rounded > float(info.max):
        rounded = math.inf if mode in ("rte", "rtp" if value > 0 else "rtn") else info.max
    return math.copysign(rounded, value)


def to_integer(kind, value, mode):
    if math.isnan(value):
        return 0
    return saturate(kind, MODES[mode](value) if math.isfinite(value) else value)


def samples(kind):
    near_powers = [sign * (2 ** power + step) for sign in (1, -1) for step in (-1, 0, 1, 3)
                   for power in (0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63)]
    if kind in INTEGERS:
        return [wrap(kind, value) for value in near_powers + list(limits(kind))]
    rest = [0.5, 1.5, 2.5, 0.1, 1e-7, 2 ** -25, 1e-50, 65519.9, 65520, 1e300, math.inf, math.nan,
            1 + 2 ** -11 + 2 ** -40]  # the last would round twice through float
    return np.array(near_powers + rest + [-x for x in rest], float).astype(TYPES[kind]).tolist()


for source in TYPES:
    values = samples(source)
    cases = [(kind, f"convert_{kind}_{mode}(a)", [to_float(kind, x, mode) for x in values])
             for kind in FLOATS for mode in MODES]
    cases += [(kind, f"convert_{kind}_sat_{mode}(a)", [to_integer(kind, x, mode) for x in values])
              for kind in INTEGERS for mode in (MODES if source in FLOATS else ["rtz"])]
    if source in INTEGERS:
        cases += [(kind, f"convert_{kind}(a)", [wrap(kind, x) for x in values])
                  for kind in INTEGERS]
    check(source, [values], cases)

for source in ("float", "double"):
    values = samples(source)[-108:]
    packed, aligned = np.zeros((4, 108), np.float16), np.full((4, 36, 4), 7, np.float16)
    loaded = np.zeros(108, np.float32)
    stores = "".join(f"vstore_half3_{mode}(v, i, packed + {108 * n});"
                     f"vstorea_half3_{mode}(v, i, aligned + {144 * n});"
                     for n, mode in enumerate(MODES))
    run(f"""kernel void k(global {source} *in, global half *packed, global half *aligned,
                          global float *loaded) {{
              size_t i = get_global_id(0);
              {source}3 v = vload3(i, in);
              {stores}
              vstore3(vloada_half3(i, aligned), i, loaded);
            }}""", [np.array(values, TYPES[source]), packed, aligned, loaded], (36,))
    wanted = np.array([[to_float("half", x, mode) for x in values] for mode in MODES])
    expect(f"vstore_half3 of {source}", packed, wanted)
    expect(f"vstorea_half3 of {source}", aligned, np.insert(wanted.reshape(4, 36, 3), 3, 7, 2))
    expect("vloada_half3", loaded, wanted[0])
finish()
