"""The debugger must give each expression the value and the size that compiled code gives it."""
import pathlib
import subprocess
import sys

VARIABLES = """
typedef struct { char c; float3 f; short a[2][3]; } Thing;
typedef ushort Count;
enum Colour { RED, BLUE = -5 };
kernel void k(global int *out) {
  int i = -7, zero = 0, least = INT_MIN; uint u = 3; char c = -128; uchar b = 200; bool yes = true;
  long big = 0x4000004000000001; ulong top = ULONG_MAX; float f = 2.5f; double d = 0.1;
  half h = 1.5h; int4 v = (int4)(1, -2, 0, 4); char4 small = (char4)(1, -2, 64, 127);
  float4 w = (float4)(1, -2.5f, NAN, 0); uchar8 e = (uchar8)(0, 1, 2, 3, 4, 5, 6, 255);
  enum Colour colour = BLUE; Thing t = {'x', (float3)(1, 2, 3), {{1, 2, 3}, {4, 5, 6}}}, *p = &t;
  int a[4] = {10, 20, 30, 40}, *q = a + 2;
"""
EXPRESSIONS = r"""
i / 2; i % 3; i / u; i < u; i >> 1; u << 33; c * b; -b; ~b; +c; !f; -c; top + 1; top > i; big >> 62
yes + yes; f / 0; f * d; d + i; h * h; h + f; 1.5h; 0.1f + 0.2f; 1e3; 0x1p-2f; 010; 0xffffffff
4294967295; 1.00000005960464477539062501f; (float)big; (float)top; (int)-f; (uchar)i; (bool)0.5f
(Count)i; i - -i; (unsigned long int)i; (short int)70000; (signed char)b; (signed)top; (int const)f
(ptrdiff_t)i; yes ? i : u; (yes ? 1 : f) / 2; zero ? 1 / zero : 5; yes ? c : b; zero && 1 / zero
yes || 1 / zero; f && q; 'a'; '\n'; '\0'; '\x41'; '\\'; '\''; '\377'; INT_MAX; LONG_MIN; FLT_MAX
FLT_EPSILON; M_PI_F; colour + 1; abs(least); abs(c); abs(i) - 8; min(i, 2); fmax(w.z, f)
get_work_dim() - 2; as_uint(f); as_uchar4(i); v + 1; v * v; -v; ~v; !v; v > 0; v && v.wzyx; v || 0
1 && v; w == w; !w; w * 2; small << 9; small >> 9; small + small; e > (uchar)3; e.hi; e.s70
e.odd.lo; v.wzyx.xy; v < 0 ? v : v * 2; v ? 1 : 2; (int4)yes; (int4)(1, 2, 3, 4)
(int4)(v.zw, i, 9).wx; (float2)(1, 2); (float4)(f); convert_float4(v); abs(v); fabs(w); isnan(w)
min(v, 1); fmax(w, w.yxwz); t; p->f.zy; (*p).a[1][2]; *t.a[1]; sizeof t; sizeof(Thing); q[-1]
*(q + 1); q - a; q > a; 2[a]; &a[3] - q; *(char *)q; ((short *)q)[2]; sizeof a / sizeof *a
"""
expressions = [e for line in EXPRESSIONS.strip().split("\n") for e in line.split("; ")]
source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable" + VARIABLES
source += "".join(f"  __auto_type r{n} = {e};\n" for n, e in enumerate(expressions))
last_line = source.count("\n") + 1
path = pathlib.Path(sys.argv[1])
path.write_text(source + "  *out = 0;\n}\n")

commands = f"break {last_line}\nrun\n"
for n, e in enumerate(expressions):
    commands += f"print r{n}\nprint {e}\nprint sizeof r{n}\nprint sizeof({e})\n"
output = subprocess.check_output(
    ["lockstep", "debug", path, "--global", "1", "--build-options=-w", "i32:1"],
    input=commands, text=True, stderr=subprocess.STDOUT)
lines = output.splitlines()[-4 * len(expressions):]
assert lines[0].startswith("r0 = "), output
wrong = [f"{compiled}, but {evaluated}" for compiled, evaluated in zip(lines[::2], lines[1::2])
         if compiled.split(" = ", 1)[1:] != evaluated.split(" = ", 1)[1:] or " = " not in compiled]
sys.exit("\n".join(wrong) or None)
