"""compare.py FOLDER FIRST COUNT: runs random kernels on both tiers, which must print the same.

The kernels are free of races, and full of accesses that are wild, misaligned or oddly spaced.
Unlike those of `lockstep fuzz`, their work-groups fill several vectors, and come in many shapes.
"""
import math
import os
import random
import subprocess
import sys
from pathlib import Path

# The global and the local size.
RANGES = [("512", "256"), ("300", "100"), ("32,32", "16,16"), ("16,16", "8,8"), ("10,14", "5,7"),
          ("256", "4"), ("96", "8"), ("1", "1"), ("16", "1"), ("3", "3"), ("1024", "1024"),
          ("64,4", "32,2"), ("90", "64")]
TYPES = {"uchar": 1, "ushort": 2, "uint": 4, "ulong": 8}
SLOT, WRITES = 128, 6  # each write statement has this many bytes of `out` for each work-item


class Kernel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.range = self.random.choice(RANGES)
        self.items = math.prod(map(int, self.range[0].split(",")))
        self.has_barriers = self.random.random() < 0.4
        self.writes, self.counters = 0, []

    def pick(self, *choices):
        return self.random.choice(choices)

    def uniform(self):
        return self.pick("n", "u", "3", "17", *self.counters)

    def value(self):
        return self.pick("a", "b", "c", "id", "(uint)l", "as_uint(f)", self.uniform())

    def index(self):
        u = self.uniform()
        return self.pick(
            "id", f"id + {u}", f"(int)id - {u}", "id * 2", f"id * 4 + {u}", "id * 3", "lid", u,
            f"get_global_id(0) + {u}", f"y * n + {u}", "y * n + x",
            f"clamp((int)(id - {u}), 0, 200)", f"max((int)(id - {u}), (int)({u} - id))",
            "(id < 40 ? id : 78 - id)",
            "200 - (int)id", "a % 300", "b & 63", "id / 32", "id & 127", "a", "(int)b >> 20", "l",
            "(long)l >> 52", f"(int)(id + 0x7ffffff8 + {u})", "id - 5", f"id + ({u} << 28)")

    def vector(self):
        name, count = self.pick(*TYPES), self.pick(1, 1, 1, 1, 2, 3, 4, 4, 8, 16)
        return name, count, name + (str(count) if count > 1 else "")

    def read(self):
        name, count, vector = self.vector()
        source = self.pick("in", "in", "in", "(in + 50)", "(a & 1 ? in : more)", "(in + (b & 15))",
                           "(n & 1 ? in : more)", "((global uchar *)in + 1)", "(a & 2 ? in : 0)")
        value = f"((global {vector} *){source})[{self.index()}]"
        if count > 1 and self.pick(0, 1):
            value = f"vload{count}({self.index()}, (global {name} *){source})"
        parts = [f".s{i:x}" for i in range(count) if i == 0 or self.pick(0, 1, 1)]
        total = " + ".join(f"(ulong)v{part} * {i + 1}" for i, part in enumerate(parts))
        return f"{{ {vector} v = {value}; l += {total if count > 1 else 'v'}; a ^= l; }}"

    def write(self):
        if self.writes == WRITES:
            return self.read()
        name, count, vector = self.vector()
        own = self.pick("id", "id", "id * 3" if TYPES[name] * count <= SLOT // 4 else "id",
                        f"{self.items - 1} - id", f"(id + 7) % {self.items}")
        # Each write has a part of `out` to itself, which it leaves only to leave the whole buffer.
        index = self.pick(own, own, f"a & 4 ? {own} : 0x1000000 | b >> 4",
                          f"b & 8 ? {own} : -0x1000000L - a")
        parts = ", ".join(f"({name})(l + {self.value()})" for _ in range(count))
        self.writes += 1
        start = self.writes * SLOT * self.items
        return f"((global {vector} *)(out + {start}))[{index}] = ({vector})({parts});"

    def private(self):
        array = self.pick("bytes", "words", "longs")
        index = self.pick("a & 7", "b % 11", f"{self.uniform()} & 7", self.uniform(),
                          "(int)c >> 27")
        return self.pick(f"{array}[{index}] += l;", f"l ^= {array}[{index}];",
                         f"{array}[{index}] = {self.uniform()};")

    def arithmetic(self):
        x, y = self.value(), self.value()
        return self.pick(
            f"a = a * 1664525 + {x};", f"b ^= rotate((uint){x}, (uint){y});", f"c = b / ({x} | 1);",
            f"l = l * 31 + (l >> {x} % 64);", f"f = fma(f, g, as_float((uint){x}));",
            "g = f / g - f;",
            f"f = as_float((uint){x} | 0x7f800000) * f;", "c += convert_int_sat(f) + clz(b);",
            f"u = u * 5 + {self.uniform()} & 31;", "{ uint t = a; a = b; b = c; c = t; }",
            "g = sin(g) + (float)((double)f * l);", "b += atomic_inc(counter) > 1 << 30;")

    def condition(self):
        return self.pick("a & 1", "b % 5 == 0", f"lid < {self.uniform()}", f"{self.uniform()} & 2",
                         "f < g", "id > 40", "c % 61 == 0")

    def loop(self, depth, is_convergent):
        counter = f"i{depth}"
        is_uniform = self.pick(0, 1)
        bound = self.pick(*(["n", "n * 9"] if is_uniform else ["(id & 7)", "(int)(id * 77 % 45)"]))
        self.counters.append(counter)
        may_meet = is_convergent and is_uniform and self.has_barriers and self.pick(0, 1)
        body = self.block(depth + 1, may_meet, not may_meet)
        self.counters.pop()
        return f"for (int {counter} = 0; {counter} < {bound}; {counter}++) {body}"

    def statement(self, depth, is_convergent, may_break):
        kind = self.random.random()
        if kind < 0.14 and depth < 3:
            sides = [self.block(depth + 1, False, may_break) for _ in range(2)]
            return f"if ({self.condition()}) {sides[0]}" + self.pick("", f" else {sides[1]}")
        if kind < 0.28 and depth < 3 and len(self.counters) < 2:
            return self.loop(depth, is_convergent)
        if kind < 0.36 and may_break:
            leaps = ["break", "continue"] + ([] if self.has_barriers else ["return"])
            return f"if ({self.condition()}) {self.pick(*leaps)};"
        if kind < 0.45 and is_convergent and self.has_barriers:
            index = self.pick("lid ^ 1", "a % size", "(lid + n) % size", "n % size", "a | 1024")
            return (f"shared[lid] = a; barrier(CLK_LOCAL_MEM_FENCE); "
                    f"if (({index}) < size || ({index}) >= 1024) b += shared[{index}]; "
                    "barrier(CLK_LOCAL_MEM_FENCE);")
        return self.pick(self.read, self.read, self.write, self.private, self.arithmetic,
                         self.arithmetic)()

    def block(self, depth, is_convergent, may_break):
        count = self.random.randint(1, 4) if depth else 9
        lines = [self.statement(depth, is_convergent, may_break) for _ in range(count)]
        return "{\n" + "\n".join(lines) + "\n}"

    def source(self):
        return f"""kernel void k(global uchar *out, global uint *in, global uint *more, int n,
                                 global uint *counter) {{
  {"local uint shared[1024];" if self.has_barriers else ""}
  uint x = get_global_id(0), y = get_global_id(1), id = get_global_linear_id(), u = n;
  uint lid = get_local_linear_id(), size = get_local_size(0) * get_local_size(1);
  uint a = in[id], b = in[id + 1], c = a * b;
  ulong l = (ulong)b << 32 | a;
  float f = as_float(a), g = b & 255;
  uchar bytes[9] = {{1}}; uint words[8] = {{a}}; ulong longs[10] = {{l}};
  {self.block(0, True, False)}
  ((global uint8 *)out)[id] = (uint8)(a, b, c, u, as_uint2(l), as_uint(f), as_uint(g));
}}
"""


def run(kernel, path, tier):
    saved = path.with_suffix(f".{tier}.npy")
    words = (WRITES + 1) * SLOT * kernel.items // 4
    done = subprocess.run(
        ["lockstep", "run", path, f"--{tier}", "--threads", "1", "--build-options=-w", "--global",
         kernel.range[0], "--local", kernel.range[1], "--save", f"0={saved}", "--print", "4",
         f"u32:{words}", "u32:1100=random", "u32:700=random", "i32=5", "u32:1"],
        capture_output=True, text=True, timeout=120)
    if done.returncode not in (0, 1):
        sys.exit(f"{path} with --{tier} ended with {done.returncode}:\n{done.stderr}")
    findings = [line for line in done.stderr.splitlines() if "replay:" not in line]
    return done.returncode, done.stdout, findings, saved.read_bytes()


folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
folder.mkdir(parents=True, exist_ok=True)
differing = with_findings = 0
for seed in range(first, first + count):
    kernel, path = Kernel(seed), folder / f"{seed}.cl"
    path.write_text(kernel.source())
    os.environ["LOCKSTEP_ISA"] = "avx2" if seed % 3 == 0 else ""
    interpreted, compiled = run(kernel, path, "interpret"), run(kernel, path, "compile")
    with_findings += interpreted[0]
    for name, a, b in zip(["status", "output", "findings", "memory"], interpreted, compiled):
        if a != b:
            print(f"{path}, {kernel.range}: the tiers differ in their {name}", flush=True)
            if name == "findings":
                print(*[f"  {x}\n  {y}" for x, y in zip(a, b) if x != y][:2], sep="\n")
    differing += interpreted != compiled
print(f"{count} kernels, {with_findings} with findings, {differing} differ")
sys.exit(differing != 0)
