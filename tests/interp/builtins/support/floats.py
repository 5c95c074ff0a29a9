"""Each float builtin reaches the right function. tests/runtime/math_test.c has the tight limits."""
import math

import numpy as np
from device import FLOATS, TYPES, check, finish

for kind in FLOATS:
    info = np.finfo(TYPES[kind])
    tolerance = 16 * float(info.eps)
    a, b, c = (np.array(values, TYPES[kind]).astype(float) for values in (
        [0.125, 0.3, 0.625, 0.875], [1.5, 2.25, 3.5, 5.75], [-2.5, 0.75, -0.5, 4]))
    each = np.vectorize
    unary = {"acos": np.arccos, "asin": np.arcsin, "atan": np.arctan, "asinh": np.arcsinh,
             "atanh": np.arctanh, "erf": each(math.erf), "erfc": each(math.erfc),
             "tgamma": each(math.gamma), "exp10": lambda x: 10 ** x,
             "rsqrt": lambda x: x ** -0.5, "logb": lambda x: np.floor(np.log2(x))}
    unary |= {name: getattr(np, name) for name in """cbrt cos cosh exp exp2 expm1 log log2 log10
              log1p sin sinh sqrt tan tanh degrees radians""".split()}
    formulas = {f"{name}(a)": function(a) for name, function in unary.items()}
    formulas |= {f"{name}pi(a)": unary[name](a * np.pi) for name in ("sin", "cos", "tan")}
    formulas |= {f"{name}pi(a)": unary[name](a) / np.pi for name in ("asin", "acos", "atan")}
    formulas |= {f"{name}(c)": getattr(np, name)(c)
                 for name in "ceil floor trunc rint fabs sign".split()}
    formulas |= {f"{name}(b, c)": getattr(np, name)(b, c)
                 for name in "fmod hypot fmin fmax copysign".split()}
    p, q, t = np.stack([a, b, c], 1), np.stack([c, a, b], 1), np.clip((a - c) / (b - c), 0, 1)
    P, Q = f"({kind}3)(a, b, c)", f"({kind}3)(c, a, b)"
    formulas |= {
        "acosh(b)": np.arccosh(b), "atan2(a, c)": np.arctan2(a, c), "pow(a, c)": a ** c,
        "atan2pi(a, c)": np.arctan2(a, c) / np.pi, "powr(b, a)": b ** a, "pown(c, 3)": c ** 3,
        "rootn(c, 3)": np.cbrt(c), "ldexp(a, -2)": a / 4, "round(c)": [-3, 1, -1, 4],
        "fdim(c, a)": np.maximum(c - a, 0), "fma(a, b, c)": a * b + c, "mad(a, b, c)": a * b + c,
        "maxmag(b, c)": [-2.5, 2.25, 3.5, 5.75], "minmag(b, c)": [1.5, 0.75, -0.5, 4],
        "lgamma(a / 8)": each(math.lgamma)(a / 8),
        "remainder(b, c)": each(math.remainder)(b, c), "ilogb(b)": [0, 1, 1, 2],
        "clamp(c, a, b)": np.clip(c, a, b), "mix(b, c, a)": b + (c - b) * a, "step(a, c)": c >= a,
        "smoothstep(c, b, a)": t * t * (3 - 2 * t), f"dot({P}, {P})": (p * p).sum(1),
        f"cross({P}, {Q}).y": np.cross(p, q)[:, 1], f"length({P})": np.linalg.norm(p, axis=1),
        f"distance({P}, {Q})": np.linalg.norm(p - q, axis=1),
        f"normalize({P}).z": c / np.linalg.norm(p, axis=1),
    }
    pairs = {"fract(c, &x)": (kind, c % 1, np.floor(c)), "modf(c, &x)": (kind, *np.modf(c)),
             "sincos(a, &x)": (kind, np.sin(a), np.cos(a)), "frexp(b, &x)": ("int", *np.frexp(b)),
             "remquo(b, c, &x)": ("int", each(math.remainder)(b, c), [-1, 3, -7, 1]),
             "lgamma_r(-a, &x)": ("int", each(math.lgamma)(-a), [-1] * 4)}
    for call, (second, first_values, second_values) in pairs.items():
        formulas[f"{{ {second} x; {call}; }}"] = first_values
        formulas[f"{{ {second} x; {call}; x; }}"] = second_values
    if kind == "float":
        formulas |= {f"{prefix}_{name}(a)": unary[name](a) for prefix in ("half", "native")
                     for name in "cos exp exp2 exp10 log log2 log10 rsqrt sin sqrt tan".split()}
        formulas |= {"native_recip(c)": 1 / c, "half_divide(a, c)": a / c,
                     f"fast_distance({P}, {Q})": np.linalg.norm(p - q, axis=1),
                     f"fast_normalize({P}).z": c / np.linalg.norm(p, axis=1)}
    cases = [(kind, text, values) for text, values in formulas.items()]
    for start in range(0, len(cases), 60):
        check(kind, [a, b, c], cases[start:start + 60], tolerance=tolerance)

    # Lengths at the ends of the range, and the classes of numbers.
    x = np.array([info.max / 8, info.tiny, info.smallest_subnormal, -0.0, -np.inf, np.nan], float)
    V = f"({kind}2)(3 * a, 4 * a)"
    check(kind, [x], [
        (kind, f"length({V})", 5 * abs(x)),
        (kind, f"normalize({V}).y", [0.8, 0.8, 0.8, -0.0, -math.sqrt(0.5), np.nan]),
        (kind, "sign(a)", [1, 1, 1, -0.0, -1, 0]),
        (kind, f"fmin(a, ({kind})1)", np.fmin(x, 1)),
        (kind, "fabs(a)", abs(x)),
        ("int", "isnormal(a)", [1, 1, 0, 0, 0, 0]), ("int", "isfinite(a)", np.isfinite(x)),
        ("int", "isinf(a)", np.isinf(x)), ("int", "isnan(a)", np.isnan(x)),
        ("int", "signbit(a)", np.signbit(x)), ("int", "isordered(a, a)", x == x),
        ("int", f"islessgreater(a, ({kind})0)", [1, 1, 1, 0, 1, 0]),
        ("int", f"any(isnan({V})) + 2 * all(signbit({V}) & ~isnan({V}))", [0, 0, 0, 2, 2, 1]),
    ], tolerance=tolerance)
finish()
