"""diff with a driver, an optimiser, --ulps and --reduce, and exec --compare-with.

The driver is Lockstep's own. LOCKSTEP_BUILD_OPTIONS reaches only that leg, and there makes `true`
false. So a kernel then does what a device with a fault, or with its own legal choices, would do.
"""
import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

from support.harness import Case

ICD = sys.argv.pop(1)
FLOATS = "--global 4 f32:4=0.3,0.7,1.1,1.3 f32:4"
OFF_BY = "#define OFF_BY(n, x) as_float(as_int(x) + (n))\n"


def with_macros(options):
    return dict(os.environ, LOCKSTEP_BUILD_OPTIONS=options)


DEVICE = with_macros("-Dtrue=false")


def kernel(parameters, right, on_device):
    Path("k.cl").write_text(f"{OFF_BY}kernel void k({parameters}) {{\n"
                            "  size_t i = get_global_id(0);\n"
                            f"  if (true) {{\n    {right};\n  }}\n"
                            f"  else {{\n    {on_device};\n  }}\n}}\n")


def script(name, text):
    Path(name).write_text("#!/bin/sh\n" + text)
    Path(name).chmod(0o755)
    return os.path.abspath(name)


def library(source):
    subprocess.run("cc -shared -fPIC -xc - -o fault.so".split(), input=source.encode(), check=True)
    return os.path.abspath("fault.so")


class Subject(Case):
    def diff(self, *words, status, **options):
        output = self.lockstep("diff", "--json", *words, status=status, **options).stdout
        return json.loads(output)["results"][0]

    def plain_commands(self, path):
        [line] = [line for line in Path(path).read_text().splitlines() if " run: " in line]
        return line.split(" run: ")[1]


class Driver(Subject):
    def device(self, launch, status, *options, env=DEVICE):
        return self.diff("k.cl", "--driver", ICD, "--driver-from", "source", *options,
                         *launch.split(), status=status, env=env)

    def floats(self, right, on_device, status, *options):
        kernel("global const float *x, global float *y", "y[i] = " + right, "y[i] = " + on_device)
        return self.device(FLOATS, status, *options)

    def test_every_kind_of_argument_reaches_it_from_source_and_spirv(self):
        Path("k.cl").write_text("""
            global int calls;
            kernel void k(read_only image2d_t a, sampler_t s, write_only image2d_t b,
                          global int *out, local int *shared, int3 n) {
              int2 p = (int2)(get_global_id(0), get_global_id(1));
              write_imagef(b, p, read_imagef(a, s, p));
              if (p.x + p.y == 0) {
                shared[0] = n.z & 15;
                out[0] = shared[0] + calls++;
                printf("%d\\n", out[0]);
              }
            }""")
        result = self.diff("k.cl", "--driver", ICD, "--trials", "3", status=0)
        self.assertGreater(result["launches_compared"], 1)

    def test_one_buffer_may_be_two_arguments(self):
        kernel("global int *a, global int *b", "a[i] = 4, b[i] += 1", "a[i] = 4, b[i] += 2")
        Path("k.json").write_text(json.dumps({
            "version": 2, "program": "k.cl",
            "objects": {"a": "i32:2", "b": {"arg": "i32:2", "points_into": "a"}},
            "launches": [{"kernel": "k", "global": [2], "arguments": ["a", "b"]}]}))
        self.diff("k.json", "--driver", ICD, status=0)
        self.assertEqual(self.diff("k.json", "--driver", ICD, status=1, env=DEVICE)["found"], "6")

    def test_a_wrong_value_is_blamed_on_it(self):
        kernel("global int *out", "out[i] = i", "out[i] = i == 2 ? 9 : i")
        result = self.device("--global 4 i32:4", 1)
        self.assertEqual([result[key] for key in ("blame", "leg", "element", "expected", "found")],
                         ["driver", "driver-source", 2, "2", "9"])

    def test_a_function_may_be_off_by_its_limit_and_no_more(self):
        # The specification gives sin 4 units, and Lockstep's own may be 1 off.
        result = self.floats("sin(x[i])", "OFF_BY(4, sin(x[i]))", 0)
        self.assertIn("last bits", result["not_checked"])
        self.floats("sin(x[i])", "OFF_BY(6, sin(x[i]))", 1)
        self.floats("x[i] / 3", "OFF_BY(-2, x[i] / 3)", 0)
        self.floats("x[i] / 3", "OFF_BY(4, x[i] / 3)", 1)
        self.floats("x[i] * 3", "OFF_BY(1, x[i] * 3)", 1)

    def test_an_allowed_error_may_grow_on_its_way_out(self):
        self.floats("cos(x[i] / 8) - 1", "OFF_BY(-4, cos(x[i] / 8)) - 1", 0)

    def test_ulps_raises_the_limits(self):
        self.floats("exp(x[i]) - 1", "OFF_BY(40, exp(x[i])) - 1", 1)
        self.floats("exp(x[i]) - 1", "OFF_BY(40, exp(x[i])) - 1", 0, "--ulps", "40")

    def test_it_may_fuse_a_product_and_a_sum(self):
        self.floats("x[i] * x[i] - 0.49f", "fma(x[i], x[i], -0.49f)", 0)

    def test_a_function_with_no_limit_gives_no_verdict(self):
        result = self.floats("native_sin(x[i])", "0", 3)
        self.assertEqual((result["verdict"], result["aspect"]), ("undefined", "device-choice"))

    def test_a_builtin_outside_its_domain_gives_no_verdict(self):
        for call in "mul24(x[i], 3)", "clamp(1, x[i], 9)":
            kernel("global int *x", "x[i] = " + call, "x[i] = 77")
            result = self.device("--global 1 i32:1=0x1000000", 3)
            self.assertEqual(result["aspect"], "device-choice")
            self.device("--global 1 i32:1=2", 1)

    def test_an_inexact_float_does_not_excuse_the_integers_printed_with_it(self):
        def printing(number, status):
            call = 'printf("n=%d, %.9f\\n", {}, {})'.format
            kernel("global const float *x, global float *y", call("(int)i * 5", "sin(x[i])"),
                   call(number, "OFF_BY(2, sin(x[i]))"))
            return self.device(FLOATS, status)

        printing("15 - (int)i * 5", 0)
        self.assertIn('line 3 of the output: the original prints "n=10,',
                      printing("i == 2 ? 11 : (int)i * 5", 1)["message"])

    def test_work_items_may_run_in_any_order_but_all_must_run(self):
        parameters, right = "global int *n, global int *out", "out[i] = atomic_inc(n)"
        kernel(parameters, right, "out[i] = 3 - atomic_inc(n)")
        self.assertIn("order", self.device("--global 4 i32:1 i32:4", 0)["not_checked"])
        kernel("global int *n", "atomic_inc(n)", "if (i) atomic_inc(n)")
        self.device("--global 4 i32:1", 1)

    def test_vstorea_half3_may_write_its_padding_and_nothing_else(self):
        def storing(call, device_call, status):
            kernel("global ulong *out", call, device_call)
            return self.device("--global 2 u64:2=0x5555555555555555", status)

        three = "vstorea_half3((float3)(1, 2, 3), i, (global half *)out)"
        four = "vstorea_half4((float4)(1, 2, {}, 4), i, (global half *)out)".format
        self.assertIn("fourth half", storing(three, four(3), 0)["not_checked"])
        storing(three, four(5), 1)
        storing("vstore_half3((float3)(1, 2, 3), 0, (global half *)&out[i])", four(3), 1)

    def test_ilogb_of_a_zero_or_a_nan_has_two_legal_values(self):
        launch = "--global 3 f32:3=0,nan,8 i32:3"
        parameters, right = "global const float *x, global int *out", "out[i] = ilogb(x[i])"
        kernel(parameters, right, "out[i] = i == 0 ? -INT_MAX : i == 1 ? INT_MIN : 3")
        self.assertIn("ilogb", self.device(launch, 0)["not_checked"])
        kernel(parameters, right, "out[i] = i == 0 ? -INT_MAX : i == 1 ? INT_MIN : 4")
        self.device(launch, 1)
        kernel(parameters, right, "out[i] = i == 0 ? -127 : i == 1 ? INT_MIN : 3")
        self.device(launch, 1)
        # A device chooses the two values separately, so they may be equal.
        kernel(parameters, "out[i] = ilogb(x[0]) == ilogb(x[1]) ? 7 : 5", "out[i] = 7")
        self.device(launch, 0)

    def test_lines_may_be_printed_in_any_order(self):
        kernel("", 'printf("%d\\n", (int)i)', 'printf("%d\\n", 3 - (int)i)')
        self.device("--global 4", 0)
        kernel("", 'printf("%d\\n", (int)i)', 'printf("%d\\n", 4 - (int)i)')
        self.assertIn('prints "0", and the driver from source "4"',
                      self.device("--global 4", 1)["message"])

    def test_a_refusal_a_crash_and_a_hang_are_verdicts(self):
        kernel("global int *out", "out[i] = 1", "")
        result = self.device("--global 1 i32:1", 1, env=with_macros("-Dtrue=no_such_thing"))
        self.assertEqual((result["verdict"], result["blame"]), ("refused", "driver"))
        self.assertIn("no_such_thing", result["message"])
        for verdict, body in {"crash": "abort();", "hang": "for (;;) pause();"}.items():
            preload = library("#include <stdlib.h>\n#include <unistd.h>\n"
                              f"int clFinish() {{ {body} }}")
            result = self.diff("k.cl", "--driver", ICD, "--driver-from", "spirv", "--timeout", "4",
                               "--global", "1", "i32:1", status=1,
                               env=dict(os.environ, LD_PRELOAD=preload))
            self.assertEqual((result["verdict"], result["leg"]), (verdict, "driver-spirv"))

    def test_a_file_that_names_no_driver_is_bad_input(self):
        kernel("global int *out", "out[i] = 1", "")
        for text, cause in {"": "does not", "libnothing.so\n": "offers no OpenCL device"}.items():
            Path("bad.icd").write_text(text)
            self.refused(self.lockstep("diff", "k.cl", "--driver", "bad.icd", status=2), cause)
        Path("dos.icd").write_bytes(b"\xef\xbb\xbf" + Path(ICD).read_bytes().strip() + b" \r\n")
        self.diff("k.cl", "--driver", "dos.icd", "--global", "1", "i32:1", status=0)

    def test_a_reduced_file_shows_the_fault_with_a_plain_host_program(self):
        Path("k.cl").write_text("kernel void k(global int *out) {\n  out[1] = 5;\n"
                                "  if (out[0] == 0) {\n    out[2] = 7 + !true;\n  }\n}\n")
        self.device("--global 1 i32:3", 1, "--reduce", "out")
        text = Path("out/differ-k.cl").read_text()
        self.assertEqual([part in text for part in ("7 + !true", "out[1]", "if (")],
                         [True, False, False])
        self.assertIn("expected: 7 in element 2 of argument 0; got: 8", text)
        for environment, status in (DEVICE, 1), (os.environ, 0):
            run = subprocess.run(self.plain_commands("out/differ-k.cl"), shell=True, cwd="out",
                                 env=environment, capture_output=True, text=True)
            self.assertEqual((run.returncode, run.stdout),
                             (status, f"element 2: expected 0x7, got 0x{7 + status}\n"))

    def test_generated_programs_agree(self):
        result = json.loads(self.lockstep("fuzz", "--driver", ICD, "--count", "6", "--json").stdout)
        self.assertEqual(result["agree"], 6)


class DeviceMacros(Subject):
    OPTIONS = "-DFP_FAST_FMAF=1 -DVENDOR_WIDTH=4 -D__OPENCL_VERSION__=210 -Dcl_khr_fp16=2"

    def check(self, head, value, status, options="", launch="--global 1 i32:1"):
        Path("k.cl").write_text(f"{head}\nkernel void k(global int *out) {{ *out = {value}; }}\n")
        return self.diff("k.cl", "--driver", ICD, *launch.split(), status=status,
                         env=with_macros(f"{self.OPTIONS} {options}"))

    def test_the_original_is_compiled_with_them(self):
        Path("inner").mkdir()
        Path("inner/outer.h").write_text('#include "../inner/width.h"\n')
        Path("inner/width.h").write_text("#define WIDTH VENDOR_WIDTH\n")
        choose = "\n#define N 1\n#else\n#define N 2\n#endif"
        for head, value in (("", "__OPENCL_VERSION__"),
                            ("#define JOIN(a, b) a##b", "JOIN(cl_khr_, fp16)"),
                            ("# /* fused? */ ifdef \\\n FP_FAST_FMAF" + choose, "N"),
                            ('#include "inner/outer.h"\n#if WIDTH > 2' + choose, "N")):
            self.assertIn("driver's macros", self.check(head, value, 0)["assumed"])

    def test_a_macro_that_the_driver_lacks_is_undefined(self):
        head = "#ifdef __opencl_c_pipes\n#define N 1\n#else\n#define N 2\n#endif"
        self.assertIn("driver's macros", self.check(head, "N", 0, "-cl-std=CL1.2")["assumed"])

    def test_a_fault_is_still_found_with_them(self):
        result = self.check("", "__OPENCL_VERSION__ + true", 1, "-Dtrue=false")
        self.assertEqual((result["expected"], result["found"]), ("211", "210"))
        unused = '#ifdef FP_FAST_FMAF\n#define COMPLAIN() printf(__FILE__)\n#endif'
        self.assertNotIn("assumed", self.check(unused, "true", 1, "-Dtrue=false"))

    def test_a_macro_with_a_common_name_hides_no_fault(self):
        Path("k.cl").write_text("kernel void k(global int *p) { *p = __OPENCL_VERSION__ + true; }")
        self.diff("k.cl", "--driver", ICD, "--build-options", "-Di=3 -Dout=4", "--global", "1",
                  "i32:1", status=1, env=DEVICE)

    def test_a_program_that_cannot_be_matched_gets_no_verdict(self):
        for head, value, options, cause in (
                ("#ifdef FP_FAST_FMAF\n#error too fast\n#endif", "1", "", "too fast"),
                ("#ifdef FP_FAST_FMAF\n#define k other\n#endif", "1", "", "no kernel named"),
                ("", "sizeof __FILE__", "", "__FILE__"),
                ("", "__has_builtin(sin) + true", "-Dtrue=false", "__has_builtin")):
            result = self.check(head, value, 3, options, "--kernel k --global 1 i32:1")
            self.assertEqual(result["aspect"], "device-choice")
            self.assertIn(cause, result["message"])


class Program(Case):
    SOURCE = """
import numpy, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.zeros(4, numpy.int32))
step = cl.Program(context, """ + repr("""kernel void step_up(global int *x) {
      if (!true && x[0] == 2) x[0] = 9;
      x[0]++;
    }""") + """).build().step_up
for _ in range(4):
    step(queue, (1,), None, data)
queue.finish()
"""

    def compare(self, status, source=SOURCE, **variables):
        result = self.lockstep("exec", "--json", "--compare-with", ICD, "--", sys.executable, "-c",
                               source, status=status,
                               env=dict(os.environ, TMPDIR=".", PYOPENCL_NO_CACHE="1", **variables))
        return json.loads(result.stdout)["comparison"], result.stderr

    def test_launches_that_agree_leave_nothing_behind(self):
        self.assertEqual(self.compare(0)[0], {"agree": 4, "no_verdict": 0, "not_compared": 0})
        self.assertEqual(os.listdir(), [])

    def test_a_launch_without_a_verdict_names_no_removed_folder(self):
        comparison, said = self.compare(3, self.SOURCE.replace("x[0]++", "x[0] = 1 / x[1]"))
        self.assertEqual(comparison["no_verdict"], 4)
        self.assertRegex(said, r"launch 1 \(step_up\): undefined.*\n  where:  program.*cl:")
        self.assertNotIn(os.getcwd(), said)
        self.assertEqual(os.listdir(), [])

    def test_the_driver_gets_no_version_that_the_program_did_not_name(self):
        preload = library("""#include <dlfcn.h>
            #include <string.h>
            typedef int build(void *, unsigned, void *, const char *, void *, void *);
            int clBuildProgram(void *p, unsigned n, void *d, const char *text, void *f, void *u) {
              build *next = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clBuildProgram");
              return text && strstr(text, "-cl-std") ? -11 : next(p, n, d, text, f, u);
            }""")
        self.assertEqual(self.compare(0, LD_PRELOAD=preload)[0]["agree"], 4)

    def test_the_first_launch_that_differs_is_named_and_kept(self):
        preload = library("""#include <stdlib.h>
            #include <string.h>
            extern char *program_invocation_short_name;
            __attribute__((constructor)) static void start(void) {
              if (strstr(program_invocation_short_name, "driver-server"))
                setenv("LOCKSTEP_BUILD_OPTIONS", "-Dtrue=false", 1);
            }""")
        comparison, said = self.compare(1, LD_PRELOAD=preload)
        self.assertIn("launch 3 (step_up): differ", said)
        self.assertIn("has 3, and the driver from source has 10", comparison["fault"]["message"])
        self.assertEqual((comparison["agree"], comparison["not_compared"]), (2, 1))
        self.lockstep(*comparison["fault"]["replay"].split()[1:], status=1, env=DEVICE)


class Optimizer(Subject):
    def setUp(self):
        super().setUp()
        Path("k.cl").write_text("""kernel void k(global uint *x) {
              #pragma unroll 2
              for (int i = 1; i < 5; i++)
                x[i] += x[i - 1] * 3;
              x[0] = x[4] ^ x[2];
            }""")

    def faulty(self, language):
        if language == "llvm":
            text = 'opt -S "$1" | sed "s/= xor/= or/" | llvm-as -o "$3"'
        else:
            text = ('lockstep-spirv -to-text "$1" -o - | sed s/BitwiseXor/BitwiseOr/ |'
                    'lockstep-spirv -to-binary - -o "$3"')
        return "--optimizer", script("faulty", text), "--optimizer-reads", language

    def test_hints_may_change(self):
        for command in "opt -O3", "spirv-opt -O":
            self.diff("k.cl", "--optimizer", command, "--trials", "2", status=0)

    def test_a_variable_that_a_kernel_no_longer_uses_still_starts_afresh(self):
        Path("k.cl").write_text("""global int state;
            kernel void first(global int *x) { state = 1; }
            kernel void second(global int *x) { int zero = 0; x[0] = zero ? state : 9; }""")
        self.lockstep("diff", "k.cl", "--optimizer", "opt -O3", "--trials", "1")

    def test_a_wrong_rewrite_is_blamed_on_it_and_reduced(self):
        subprocess.run("clang -target spir64 -O1 -c -emit-llvm k.cl -o k.bc && "
                       "lockstep-spirv k.bc -o k.spv", shell=True, check=True)
        for file, language, reduced, kept, gone in (
                ("k.bc", "llvm", "k.ll", "xor", "mul"),
                ("k.spv", "spirv", "k.spvasm", "Xor", "OpName")):
            result = self.diff(file, *self.faulty(language), "--global", "1", "u32:5=3,5,7,7,9",
                               "--reduce", "out", status=1)
            self.assertEqual((result["blame"], result["leg"]), ("optimizer", "optimized"))
            text = Path("out/differ-" + reduced).read_text()
            self.assertEqual((kept in text, gone in text, "stopped early" in text),
                             (True, False, False), text)

    def test_a_reduction_that_runs_out_of_time_says_so(self):
        self.diff("k.cl", *self.faulty("llvm"), "--reduce", "out", "--reduce-time", "0", status=1)
        self.assertIn("reduction stopped early", Path("out/differ-k.cl").read_text())

    def test_its_failures_have_their_own_verdicts(self):
        for text, verdict in {"exit 1": "refused", "kill -SEGV $$": "crash",
                              'echo nonsense > "$3"': "invalid-module"}.items():
            for language in "llvm", "spirv":
                result = self.diff("k.cl", "--optimizer", script("broken", text),
                                   "--optimizer-reads", language, status=1)
                self.assertEqual((result["verdict"], result["blame"]), (verdict, "optimizer"))

    def test_it_has_to_say_what_it_reads(self):
        self.refused(self.lockstep("diff", "k.cl", "--optimizer", script("mute", ""), status=2),
                     "--optimizer-reads")


class Ulps(Subject):
    def test_two_files_may_be_that_far_apart_and_no_farther(self):
        for name, steps in ("a.cl", 0), ("b.cl", 3):
            Path(name).write_text(f"{OFF_BY}kernel void k(global float *x, global int *n) {{\n"
                                  f"  x[0] = OFF_BY({steps}, -x[0]);\n"
                                  f"  n[0] += n[1] * {steps};\n}}")

        def compare(ulps, integers, status):
            return self.diff("a.cl", "b.cl", "--ulps", ulps, "--global", "1", "f32:1=-1.9999999",
                             integers, status=status)

        self.assertIn("3 units", compare("3", "i32:2", 0)["not_checked"])
        self.assertEqual(compare("2", "i32:2", 1)["argument"], "x")
        self.assertEqual(compare("3", "i32:2=0,1", 1)["argument"], "n")


unittest.main()
