import json
import unittest

from support.harness import KERNELS, Case


class Arguments(Case):
    def test_contents_of_buffers(self):
        for argument, expected in {
            "u32:3": "0 0 0", "i8:3=iota": "0 1 2", "u16:3=7": "7 7 7", "i32:5=1,-2": "1 -2 1 -2 1",
            "f32x3:2=iota": "0 1 2 3 4 5", "i8:2=0xff,-128": "-1 -128", "u8:1=010": "10",
            "u64:1=18446744073709551615": "18446744073709551615", "F32X2:1=.5,1E3": "0.5 1000",
            "f32:4=0.1,-inf,nan,1e-45": "0.1 -inf nan 1e-45", "f16:2=0.1,65504": "0.1 65504",
            "f64:2=0.1,1e300": "0.1 1e+300",
        }.items():
            with self.subTest(argument):
                self.prints("nothing", f"{argument} --print 0", expected)

    def test_random_floats_are_below_one_and_the_same_each_time(self):
        first, second = (self.kernel("nothing", "f16:20000=random --print 0").stdout for _ in "12")
        numbers = set(map(float, first.split()))
        self.assertEqual(first, second)
        self.assertTrue(len(numbers) > 1000 and 0 <= min(numbers) and max(numbers) < 1)

    def test_floats_for_an_integer_pointer_get_a_warning(self):
        self.assertIn("f32:2=1 holds f32", self.kernel("add", "f32:2=1 i32=0").stderr)
        for quiet in "f32:2", "u8:8=1":
            self.assertEqual(self.kernel("add", f"{quiet} i32=0").stderr, "")

    def test_values_reach_the_kernel(self):
        self.prints("values", "f64:5 i8=-3 u64=4294967296 f32x3=1,2,3 f64=0.1 --print out",
                    "-3 4294967296 1 3 0.1")

    def test_a_struct_is_padded_as_in_opencl_c(self):
        self.prints("members", "f32:3 struct:i8=1/f32x2=2,3/i16=4,5,6 --print 0", "1 3 6")

    def test_null_and_repeated_pointers(self):
        self.prints("pointers", "i32:1 null null --print 0", "-1")
        self.prints("pointers", "i32:1 i32:1 same:1 --print 0", "1")
        self.prints("pointers", "i32:1=5 i32:1 i32:1 --print 0", "0")

    def test_range_and_offset(self):
        self.prints("ids", "--global 2,2 --local 1,2 --offset 1,3 i32:4 --print 0",
                    "312 322 412 422")

    def test_a_pipe_shows_the_packets_that_are_left(self):
        for pipe, left in {"4=iota": "1 2 3", "4=8,9": "9", "4:3=5": "5 5", "4": ""}.items():
            self.prints("drain", f"pipe:i32:{pipe} i32:1 --print queue", left)

    def test_an_image_is_written_row_by_row(self):
        self.prints("paint", "--global 2,2 image:rg:u8:2x2 --print 0", "0 0 1 0 0 1 1 1")

    def test_the_default_view_shows_only_what_was_written(self):
        self.prints("copy", "--global 20 u8:20=iota u8:20=9",
                    "out (u8:20): 0 1 2 3 4 5 6 7 ... 16 17 18 19")

    def test_printf_makes_way_for_print(self):
        self.prints("speak", "i32:1", "item 4\nout (i32:1): 4")
        result = self.kernel("speak", "i32:1 --print 0")
        self.assertEqual((result.stdout, result.stderr), ("4\n", "item 4\n"))

    def test_json_holds_values_findings_and_errors(self):
        clean = json.loads(self.kernel("add", "i32:2=5 i32=1 --json").stdout)
        self.assertEqual((clean["status"], clean["arguments"][0]["values"]), ("clean", [6, 5]))
        found = json.loads(self.kernel("add", "--global 3 i32:2 i32=1 --json", status=1).stdout)
        self.assertEqual((found["findings"][0]["kind"], found["findings"][0]["line"]),
                         ("out-of-bounds", 8))
        wrong = json.loads(self.kernel("add", "--bogus --json", status=2).stdout)
        self.assertIn("--bogus", wrong["error"])

    def test_the_native_engine_gives_the_same_numbers(self):
        self.prints("add", "--global 3 i32:3=iota i32=-1 --engine native --print 0", "-1 0 1")

    def test_findings_go_to_the_log(self):
        result = self.kernel("add", "--global 3 i32:2 i32=1 --log found.txt", status=1)
        self.assertEqual(result.stderr, "")
        with open("found.txt") as log:
            self.assertIn("kernels.cl:8:", log.read())

    def test_bad_launches_name_their_cause(self):
        for launch, cause in {
            "i32:1": "takes 2 arguments, and 1 was given", "i32:1 f32=1": "such as i32=1",
            "i32=1 i32=1": "argument 0 (i32=1) does not fit", "i32:1 5": "argument 1 (5)",
            "i32:1 i32=2147483648": "does not fit in i32", "u8:1=-1 i32=1": "does not fit in u8",
            "f16:1=1e6 i32=1": "does not fit in f16", "i32:1 i32=1.5": "'1.5' is not a number",
            "i32:0 i32=1": "'0' is not a count", "i32:1=1,2 i32=1": "room for only 1",
            "i32x5:1 i32=1": "'i32x5' is not a type", "i32:1:1 i32=1": "one field too many",
            "u64x16:60000000000 i32=1": "more than memory holds", "gone.npy i32=1": "gone.npy",
            "i32:1 i32=1 --print 2": "no argument 2", "i32:1 i32=1 --print x": "values, amount",
            "i32:1 i32=1 --save 0": "N=FILE.npy", "i32:1 i32=1 --save 0=no/a.npy": "no folder",
            "--global 0": "cannot be 0", "--global 1,2,3,4": "one to three",
            "--local 1,1": "more sizes",
            "--check everything": "is not all, races", "--sub-group-size 65": "1 to 64",
            "i32:1=rand i32=1": "'rand' is none of iota, random",
            "--translator no-such": "--translator: cannot run no-such",
            "--llvm 15": "--llvm needs --translator", "--log no/a.txt i32:1 i32=1": "no folder",
            "--threads": "--threads needs a value", "i32:1 i32=1 --spec 9=1": "constant 9",
            "i32:1 i32=1 --kernel other": "no kernel named 'other'",
        }.items():
            with self.subTest(launch):
                self.refused(self.kernel("add", launch, status=2), cause)

    def test_several_kernels_need_a_choice(self):
        self.refused(self.lockstep("run", KERNELS, "--global", "1", status=2), "nothing, copy, add")

    def test_help_has_examples(self):
        for command in [], ["run"], ["inspect"], ["fuzz"]:
            self.assertIn("examples:\n  lockstep", self.lockstep(*command, "--help").stdout)


unittest.main()
