import unittest
from pathlib import Path

import numpy as np

from support.harness import KERNELS, Case


class Arrays(Case):
    def through_lockstep(self, array, version=None):
        with open("in.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)
        self.kernel("nothing", "in.npy --save 0=out.npy")
        return np.load("out.npy")

    def test_every_type_in_either_byte_order_comes_back(self):
        for code in "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split():
            for order in "<>":
                with self.subTest(order + code):
                    array = np.arange(6).reshape(2, 3).astype(order + code)
                    result = self.through_lockstep(array)
                    self.assertEqual((result.dtype, result.tolist()), ("<" + code, array.tolist()))

    def test_every_version_and_shape_comes_back(self):
        for version, shape in ((1, 0), ()), ((2, 0), (0, 3)), ((3, 0), (2, 1) * 5):
            array = np.ones(shape, np.float32)
            np.testing.assert_array_equal(self.through_lockstep(array, version), array, strict=True)

    def test_the_kernel_sees_fortran_order_as_c_order(self):
        np.save("in.npy", np.asfortranarray(np.arange(24, dtype=">i4").reshape(2, 3, 4)))
        self.prints("add", "in.npy i32=0 --print 0", " ".join(map(str, range(24))))

    def test_booleans_and_structs_are_bytes(self):
        self.assertEqual(self.through_lockstep(np.array([True, False])).tolist(), [1, 0])
        records = np.array([(1, 2.5)], dtype=[("shape", "<i4"), ("b", "<f4")])
        self.assertEqual(self.through_lockstep(records).tobytes(), records.tobytes())

    def test_structs_may_be_nested_padded_and_in_fortran_order(self):
        inner = [("é'\"", "u1"), (("title", "text"), "<U2")]
        dtype = np.dtype([("a", "<i2"), ("b", "<f8", (2, 3)), ("c", inner, (2,))], align=True)
        array = np.frombuffer(bytes(i % 251 for i in range(6 * dtype.itemsize)), dtype)
        result = self.through_lockstep(array.reshape(3, 2).T).view(dtype)
        self.assertEqual(result["b"].tolist(), array.reshape(3, 2).T["b"].reshape(6, 2, 3).tolist())

    def test_vectors_of_three_are_padded_and_unpadded(self):
        np.save("in.npy", np.arange(6, dtype=np.int32).reshape(2, 3))
        self.kernel("add", "--global 5 i32x3:2=in.npy i32=10 --save 0=out.npy")
        self.assertEqual(np.load("out.npy").tolist(), [[10, 11, 12], [13, 4, 5]])

    def test_an_input_is_not_written_back_and_may_have_any_name(self):
        name = "my data=1: é.npy"
        np.save(name, np.zeros(1, np.int32))
        result = self.lockstep("run", KERNELS, "--kernel", "add", "--global", "1", name, "i32=3")
        self.assertEqual((result.stdout, np.load(name)[0]), ("values (i32:1): 3\n", 0))

    def test_numpys_default_type_gets_a_warning(self):
        np.save("in.npy", np.arange(4))
        self.assertIn("in.npy holds i64", self.kernel("add", "in.npy i32=0").stderr)

    def test_bad_files_name_their_cause(self):
        np.save("text.npy", np.array(["a"]))
        np.save("whole.npy", np.arange(4))
        np.savez("archive", np.arange(4))
        Path("archive.npz").rename("archive.npy")
        whole = Path("whole.npy").read_bytes()
        Path("short.npy").write_bytes(whole[:-1])
        Path("huge.npy").write_bytes(whole.replace(b"(4,), }" + b" " * 20, b"(4,%d), }" % 10**19))
        Path("empty.npy").touch()
        np.save("swapped.npy", np.zeros(1, [("a", ">i4")]))
        np.save("struct.npy", np.zeros(1, [("a", "<i4"), ("b", "<i4")]))
        Path("struct.npy").write_bytes(Path("struct.npy").read_bytes()[:-4])
        for name, cause in {"text": "dtype '<U1'", "archive": "numpy.savez", "short": "cut short",
                            "huge": "too large", "empty": "not a NumPy", "swapped": "big-endian",
                            "struct": "4 bytes are missing"}.items():
            self.refused(self.kernel("nothing", f"{name}.npy", status=2), cause)

    def test_a_pipe_takes_as_many_packets_as_it_was_told(self):
        np.save("in.npy", np.int32([7, 8]))
        self.prints("drain", "pipe:i32:4=in.npy i32:1 --print queue", "8")
        self.refused(self.kernel("drain", "pipe:i32:4:3=in.npy i32:1", status=2), "holds 2 of i32")


unittest.main()
