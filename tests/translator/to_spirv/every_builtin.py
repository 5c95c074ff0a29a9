"""Writes OpenCL C that calls the builtins that clang's opencl-c.h declares.

    every_builtin.py STEP CLANG FLAG...      of each name's overloads, every STEP-th is called
"""
import re
import subprocess
import sys
from collections import defaultdict

# Other vendors' builtins, and those whose extensions the SPIR-V grammar lacks or ties to shaders.
LEFT_OUT = ("amd_", "arm_", "intel_sub_group_avc", "intel_sub_group_ime", "intel_convert_",
            "intel_sub_group_block_prefetch", "clock_read", "printf")


def main():
    step, *flags = sys.argv[1:]
    header = subprocess.check_output(
        ["clang", "-x", "cl", "-E", "-P", "-cl-no-stdinc", "-include", "opencl-c.h", *flags, "-"],
        stdin=subprocess.DEVNULL, text=True)
    header = re.sub(r"__attribute__\(\((?:[^()]|\([^()]*\))*\)\)|#.*", " ", header)
    overloads = defaultdict(list)
    declaration = r"(?<=;)\s*([\w\s*]+?)\s*\b(\w+)\(([^()]*)\)\s*(?=;)"
    for result, name, listed in re.findall(declaration, header):
        # OpenCL's environment allows a level in OpImageWrite, and spirv-val 2023.1 does not.
        writes_level = name.startswith("write_image") and listed.count(",") == 3
        if not name.startswith(LEFT_OUT) and not writes_level:
            overloads[name].append((result, [] if listed.strip() == "void" else listed.split(",")))

    print("#pragma OPENCL EXTENSION cl_khr_fp16 : enable")
    for name, forms in overloads.items():
        for number, (result, parameters) in list(enumerate(forms))[::-int(step)]:
            types = [without_name(parameter) for parameter in parameters if parameter.strip()]
            declared = ", ".join(f"{kind} p{i}" for i, kind in enumerate(types))
            given = ", ".join(f"p{i}" for i in range(len(types)))
            if "_clustered_" in name:
                given = re.sub(r"p\d$", "4", given)
            print(f"{result} call_{name}_{number}({declared or 'void'})",
                  f"{{ return {name}({given}); }}")


def without_name(parameter):
    is_type = r"(u?(char|short|int|long)|half|float|double)\d*|\w+_t|memory_\w+|cl\w*_(flags|info)"
    parameter, is_array = re.subn(r"\[\d*\]", "", parameter.strip())
    last = re.search(r"\w*$", parameter)
    kind = parameter if re.fullmatch(is_type, last.group()) else parameter[:last.start()]
    return f"__private {kind}*" if is_array else kind


if __name__ == "__main__":
    main()
