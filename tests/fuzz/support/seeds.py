"""Writes a few good inputs of every form to a folder, for the fuzzers to start from."""
import io
import json
import sys
from pathlib import Path

import numpy as np
from modules import seed_modules, translate


def arrays():
    numbers = np.arange(12).reshape(2, 3, 2)
    for version, array in [((1, 0), numbers.astype("<u4")), ((2, 0), numbers.astype(">f8").T),
                           ((3, 0), numbers.astype("f2")), ((1, 0), np.array(True)),
                           ((1, 0), np.zeros(2, [("a", "i1"), ("b", "<f4", 2)]))]:
        file = io.BytesIO()
        np.lib.format.write_array(file, array, version)
        yield file.getvalue()


LAUNCH = {"kernel": "k", "global": [8, 2], "local": [4], "offset": 1,
          "arguments": ["in", "f32x3:4", "u32=1", "local:16"]}
LAUNCH_FILE = {"version": 1, "program": "k.cl", "build_options": "-DX",
               "specializations": {"1": 2.5, "2": True}, "objects": {"in": "u32:4=iota"},
               "launches": [LAUNCH, {"together": [LAUNCH, LAUNCH]}]}
SIMS = [b"k.cl\nk\n8 1 1\n4 1 1\n# inputs\n<size=16 uint range=0:1:3 ro>\n"
        b"<size=32 float fill=1.5 dump hex wo>\n<size=4 uint> 7\n<size=64>\n",
        b"k.cl one 2 2 2 1 1 1 <size=8 uchar noinit dump> <null> <size=4 short> 1 -2\n"]
ARGUMENTS = [b"all u32:8=iota f32x3:2=1,2,3,4,5,6.5e-3 u32=0x10 local:64 pipe:u32:4=random",
             b"k u32:4=7 f32x3:4=random u32=1 local:4", b"one f16:4=nan,-inf,1,2 i64x2=-1,2",
             b"one null u8:4=undefined image:rgba:unorm_int8:4x4=iota sampler:linear:clamp"]


def main():
    modules = list(seed_modules())
    forms = {"spv": modules, "spt": [translate(module, "-to-text") for module in modules],
             "npy": arrays(), "json": [json.dumps(LAUNCH_FILE).encode()], "sim": SIMS,
             "arguments": ARGUMENTS}
    for suffix, inputs in forms.items():
        for index, data in enumerate(inputs):
            Path(sys.argv[1], f"seed{index}.{suffix}").write_bytes(data)


if __name__ == "__main__":
    main()
