import json
import unittest
from pathlib import Path

import numpy as np

from support.harness import KERNELS, Case

ADD = {"kernel": "add", "global": 2, "arguments": ["data", "i32=1"]}
TYPES = """kernel void k(global float *a, global char *b, global uint4 *c, global int *d,
                         local int *scratch, int2 v) { a[1] /= 3; a[2] = 1e20f; d[0] = v.y; }"""
SIM = """# A comment.
types.cl
k
1 1 1
1 1 1
<size=12 fill=1 dump>
<size=2 dump hex> -1 7f # values
<size=16 range=1:2:7 dump>
<size=4 noinit dump hex>
<size=16>
<size=8> 1 -2
"""
# As oclgrind-kernel 21.10 prints it.
DUMP = """
Argument 'a': 12 bytes
  a[0] = 1
  a[1] = 0.333333
  a[2] = 1e+20


Argument 'b': 2 bytes
  b[0] = 0xffffffff
  b[1] = 0x7f


Argument 'c': 16 bytes
  c[0] = 1
  c[1] = 3
  c[2] = 5
  c[3] = 7


Argument 'd': 4 bytes
  d[0] = 0xfffffffe

"""


class Json(Case):
    def launch(self, *options, status=0, **keys):
        job = {"version": 1, "program": KERNELS, "objects": {"data": "i32:3"}, "launches": [ADD]}
        Path("job.json").write_text(json.dumps(job | keys))
        return self.lockstep("run", "job.json", *options, status=status)

    def test_launches_share_objects_in_order(self):
        second = ADD | {"global": [1], "offset": [1]}
        result = self.launch("--print", "data", launches=[ADD, second])
        self.assertEqual(result.stdout, "1 2 0\n")

    def test_each_of_many_launches_may_have_values_of_its_own(self):
        self.assertEqual(self.launch("--print", "data", launches=[ADD] * 5000).stdout,
                         "5000 5000 0\n")

    def test_random_contents_do_not_depend_on_the_order_of_keys(self):
        first, second = (
            self.launch("--print", "data", "--print", "more",
                        objects={name: "i32:3=random" for name in names}).stdout.splitlines()
            for names in (["data", "more"], ["more", "data"]))
        self.assertEqual(first, second)
        self.assertNotEqual(first[0].split()[2], first[1].split()[2])

    def test_files_are_found_from_the_launch_file(self):
        Path("a b").mkdir()
        Path("a b/k.cl").write_text("kernel void k(global int *p) { *p += N; }")
        np.save("a b/in.npy", np.int32([4]))
        job = {"version": 1, "program": "k.cl", "build_options": "-D N=3",
               "launches": [{"global": 1, "arguments": ["in.npy"]}]}
        Path("a b/job.JSON").write_text(json.dumps(job, indent=1), "utf-8-sig", newline="\r\n")
        self.assertEqual(self.lockstep("run", "a b/job.JSON", "--print", "p").stdout, "7\n")

    def test_mistakes_name_their_place(self):
        for keys, cause in (
            ({"version": 3}, "newer"), ({"launches": []}, '"launches" is missing'),
            ({"buffers": {}}, 'unknown key "buffers"'),
            ({'version" "program': 1}, "unknown key"),
            ({"objects": {"data": "i33:1"}}, "objects.data: 'i33'"),
            ({"launches": [ADD, ADD | {"global": 1.5}]}, 'launches[1]: "global"'),
            ({"launches": [{"together": [ADD | {"arguments": ["dta"]}]}]},
             'launches[0].together[0].arguments[0]: "objects" has no "dta"'),
            ({"launches": [ADD, ADD | {"kernel": "sub"}]}, "job.json: launches[1]: "),
        ):
            self.refused(self.launch(status=2, **keys), cause)
        Path("job.json").write_text('{"version": 1,\n"program" "k.cl"}')
        self.refused(self.lockstep("run", "job.json", status=2), "job.json:2:")


class Version2(Case):
    def launch(self, source, objects, arguments, *options, command="run", status=0, **keys):
        Path("a b").mkdir(exist_ok=True)
        Path("a b/k.cl").write_text(source)
        job = {"version": 2, "program": "k.cl", "objects": objects,
               "launches": [{"global": 1, "arguments": arguments}]}
        Path("a b/job.json").write_text(json.dumps(job | keys))
        return self.lockstep(command, "a b/job.json", *options, status=status)

    def test_a_view_has_its_own_bounds_and_a_pointer_those_of_its_parent(self):
        source = "kernel void k(global int *p) { p[0] = p[-1] + 10; }"
        whole = {"whole": "i32:4=iota"}
        pointer = {"p": {"points_into": "whole", "offset": 8}} | whole
        self.assertEqual(self.launch(source, pointer, ["p"], "--print", "whole").stdout,
                         "0 1 11 3\n")
        view = {"p": {"arg": "i32:2", "within": "whole", "offset": 8}} | whole
        self.assertIn("out-of-bounds", self.launch(source, view, ["p"], status=1).stderr)

    def test_a_shared_buffer_is_reached_by_its_address_in_both_engines(self):
        source = """typedef struct { global int *p; } holder;
                    kernel void k(global int *global *table, holder h) { *table[0] += *h.p; }"""
        objects = {"table": "u64:1=0x20000004",
                   "far": {"arg": "i32:3=5,6,7", "shared": True, "address": "0x20000000"}}
        for engine in "interp", "native":
            result = self.launch(source, objects, ["table", "struct:u64=0x20000008"],
                                 "--print", "far", "--engine", engine)
            self.assertEqual(result.stdout, "5 13 7\n")
        result = self.launch(source, objects, ["table", "struct:u64=0x2000000c"], status=1)
        self.assertRegex(result.stderr, "out-of-bounds: .*12.*'far'")

    def test_variables_take_their_contents_and_keep_their_pointers(self):
        source = "global int n[2]; global int *global p; kernel void k(void) { *p++ += 1; }"
        objects = {"n": {"arg": "i32:2=3,4", "variable": "n", "address": "0x7000000000000000"},
                   "p": {"arg": "u64:1=0x7000000000000004", "variable": "p"}}
        for engine in "interp", "native":
            result = self.launch(source, objects, [], "--print", "n", "--print", "p",
                                 "--engine", engine)
            self.assertEqual(result.stdout, f"3 5\n{0x7000000000000008}\n")

    def test_headers_and_unwritten_bytes_are_found_from_the_launch_file(self):
        Path("a b/inc").mkdir(parents=True)
        Path("a b/inc/h.h").write_text("kernel void k(global int *p, int i) { if (p[i]) *p = 1; }")
        np.save("a b/marks.npy", np.uint8([0] * 4 + [255] * 4))
        for index in 0, 1:
            self.launch("#include <h.h>", {"p": {"arg": "i32:2", "unwritten": "marks.npy"}},
                        ["p", f"i32={index}"], "--check", "uninit", status=index,
                        build_options="-Iinc")

    def test_mistakes_name_their_place(self):
        shared = {"arg": "i32:8", "shared": True, "address": "0x20000000"}
        for objects, cause in (
            ({"p": {}}, 'objects.p: "arg" is missing'),
            ({"p": {"arg": "i32:1", "within": "p"}}, "not a buffer with bytes of its own"),
            ({"p": {"arg": "i32:2", "within": "q", "offset": 4}, "q": "i32:2"}, "do not fit"),
            ({"p": {"arg": "i32=1", "shared": True}}, '"shared" is only for a buffer'),
            ({"p": {"arg": "i32:1", "shared": True}}, 'needs an "address"'),
            ({"p": shared, "q": shared}, "overlap"),
            ({"p": "i32:1", "v": {"arg": "i32:1", "variable": "v"}}, "no variable 'v'"),
        ):
            result = self.launch("kernel void k(global int *p) {}", objects, ["p"], status=2)
            self.refused(result, cause)
        self.refused(self.launch("", {"p": shared}, ["p"], version=1, status=2), '"version": 2')


class Sim(Case):
    def simulate(self, text, *options, status=0):
        Path("types.cl").write_text(TYPES)
        Path("test.sim").write_bytes(text.encode())
        return self.lockstep("run", "test.sim", *options, status=status)

    def test_dumps_are_oclgrinds(self):
        flags = "--data-races --uninitialized --check-api --quick --num-threads 1 --max-errors 5"
        self.assertEqual(self.simulate(SIM, *flags.split()).stdout, DUMP)

    def test_other_line_endings_spacing_and_case_change_nothing(self):
        for text in ("\ufeff" + SIM.replace("\n", "\r\n"), SIM.replace("\n", "\r"), SIM.rstrip(),
                     SIM.replace("cl\nk", "cl\tk"),
                     SIM.replace("size=", "\tSIZE = ").replace("comment", "comment in 日本語")):
            self.assertEqual(self.simulate(text).stdout, DUMP)

    def test_writing_a_read_only_buffer_is_a_finding(self):
        result = self.simulate(SIM.replace("fill=1", "fill=1 ro"), status=1)
        self.assertIn("invalid-access", result.stderr)

    def test_mistakes_name_their_line(self):
        for old, new, cause in (
            ("fill=1", "fil=1", "test.sim:6: argument 0 (a): 'fil'"),
            ("1:2:7", "7:-2:3", "test.sim:8: argument 2 (c): the range has 3 values"),
            ("-1 7f", "-1", "1 values follow the header, and its size needs 2"),
            ("size=12", "size=10", "not a whole number of float"),
            ("<size=8> 1 -2", "", "argument 5 (v): the file ends"),
            ("1 1 1\n1 1 1", "1 1 1\n1 1", "test.sim:6: expected a local size"),
        ):
            self.refused(self.simulate(SIM.replace(old, new), status=2), cause)


unittest.main()
