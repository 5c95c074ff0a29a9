"""Compiles the seed kernels."""
import subprocess
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "Inputs/kernels.cl"
KERNEL_COUNT = 4


def translate(data, *flags):
    return subprocess.check_output(["lockstep-spirv", "-", "-o", "-", *flags], input=data)


def seed_modules():
    variants = [(["-O0"], []), (["-O2"], []), (["-O1", "-g"], []),
                (["-O1", "-g"], ["--spirv-debug-info-version=nonsemantic-shader-200"])]
    for kernel in range(KERNEL_COUNT):
        for options, flags in variants:
            yield translate(subprocess.check_output(
                ["clang", "-target", "spir" if kernel == 1 else "spir64", "-cl-std=CL2.0",
                 f"-DKERNEL={kernel}", "-emit-llvm", "-c", *options, "-x", "cl", "-", "-o", "-",
                 "-fdebug-compilation-dir=."], input=SOURCE.read_bytes()), *flags)
