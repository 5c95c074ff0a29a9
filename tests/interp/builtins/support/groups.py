"""Collectives over work-groups, and over sub-groups that are full, short or partly active."""
import functools
import operator

import numpy as np
from device import TYPES, check, finish, limits, run

LOCAL, SIZE = 44, 88
largest = np.zeros(1, np.uint32)
run("kernel void k(global uint *out) { *out = get_max_sub_group_size(); }", [largest],
    (LOCAL,), (LOCAL,))
SUB = int(largest[0])
ITEMS = range(SIZE)


def lane(i):
    return i % LOCAL % SUB


def work_group(i):
    return [j for j in ITEMS if j // LOCAL == i // LOCAL]


def sub_group(i):
    return [j for j in work_group(i) if j % LOCAL // SUB == i % LOCAL // SUB]


def active(i):
    return [j for j in sub_group(i) if j % 3]


def cluster(i):
    return [j for j in active(i) if lane(j) // 4 == lane(i) // 4]


def when_active(kind, text, value):
    return kind, f"i % 3 ? {text} : 0", [value(i) if i % 3 else 0 for i in ITEMS]


for kind in ("char", "ushort", "int", "ulong", "half", "float", "double"):
    is_float = np.issubdtype(TYPES[kind], np.floating)
    numbers = np.random.default_rng(1).uniform(-120, 120, SIZE)
    a = (numbers / 64 if is_float else numbers.astype(int)).astype(TYPES[kind])
    low, high = (-np.inf, np.inf) if is_float else limits(kind)
    operations = {"add": (operator.add, 0), "min": (min, high), "max": (max, low)}

    def fold(name, members):
        function, identity = operations[name]
        return functools.reduce(function, a[members]) if members else identity

    forms = {"reduce": lambda j, i: True, "scan_inclusive": operator.le,
             "scan_exclusive": operator.lt}
    scopes = {"sub_group": sub_group} | ({} if kind in ("char", "ushort") else
                                         {"work_group": work_group})
    cases = [(kind, f"{scope}_{form}_{name}(a)",
              [fold(name, [j for j in members(i) if takes(j, i)]) for i in ITEMS])
             for scope, members in scopes.items() for form, takes in forms.items()
             for name in operations]
    cases += [(kind, f"{scope}_broadcast(a, 5)", [a[members(i)[5]] for i in ITEMS])
              for scope, members in scopes.items()]

    operations["mul"] = operator.mul, 1
    if not is_float:
        operations |= {"and": (operator.and_, ~TYPES[kind](0)), "xor": (operator.xor, 0)}
    for name in operations:
        cases += [
            when_active(kind, f"sub_group_non_uniform_scan_exclusive_{name}(a)",
                        lambda i: fold(name, [j for j in active(i) if j < i])),
            when_active(kind, f"sub_group_clustered_reduce_{name}(a, 4)",
                        lambda i: fold(name, cluster(i)))]

    def taken(source):
        return [a[sub_group(i)[source(lane(i))]] if 0 <= source(lane(i)) < len(sub_group(i)) else 0
                for i in ITEMS]

    cases += [
        (kind, "sub_group_shuffle(a, get_sub_group_local_id() / 2)", taken(lambda n: n // 2)),
        (kind, "sub_group_shuffle_xor(a, 3)", taken(lambda n: n ^ 3)),
        (kind, "sub_group_shuffle_up(a, 2)", taken(lambda n: n - 2)),
        (kind, "sub_group_shuffle_down(a, 2)", taken(lambda n: n + 2)),
        (kind, "sub_group_clustered_rotate(a, -1, 4)", taken(lambda n: n & ~3 | n - 1 & 3)),
        when_active(kind, "sub_group_broadcast_first(a)", lambda i: a[active(i)[0]]),
        ("int", "sub_group_non_uniform_all_equal(a)", [0] * SIZE),
        ("int", "!!sub_group_non_uniform_all_equal(sub_group_broadcast(a, 1))", [1] * SIZE)]
    check(kind, [a], cases, (LOCAL,))

EVEN = "sub_group_ballot(i % 2 == 0)"


def even(i):
    return [lane(j) for j in active(i) if j % 2 == 0]


check("int", [list(ITEMS)], [
    ("int", "!!work_group_any(a == 50)", [i >= LOCAL for i in ITEMS]),
    ("int", "!!sub_group_all(a != 50)", [50 not in sub_group(i) for i in ITEMS]),
    ("uint", "sub_group_ballot_bit_count((uint4)~0U)", [SUB] * SIZE),  # in a short one too
    when_active("int", "!!sub_group_elect()", lambda i: i == active(i)[0]),
    when_active("uint", f"{EVEN}.x", lambda i: sum(1 << n for n in even(i) if n < 32)),
    when_active("uint", f"sub_group_ballot_bit_count({EVEN})", lambda i: len(even(i))),
    when_active("uint", f"sub_group_ballot_exclusive_scan({EVEN})",
                lambda i: sum(n < lane(i) for n in even(i))),
    when_active("uint", f"sub_group_ballot_find_lsb({EVEN})", lambda i: even(i)[0]),
    when_active("uint", f"sub_group_ballot_find_msb({EVEN})", lambda i: even(i)[-1]),
    when_active("int", f"!!sub_group_inverse_ballot({EVEN})", lambda i: i % 2 == 0),
], (LOCAL,))
finish()
