"""Plants one fault at a time in the translations of Inputs/victims.cl."""
import json
import os
import re
import subprocess
import sys
from pathlib import Path

INPUTS = Path(__file__).parent / "Inputs"
ID = r"(%\w+)"

# What is wrong, the kernel that it changes, and the edit of the SPIR-V.
FORWARD = [
    ("unsigned division", "quantize", "OpSDiv", "OpUDiv"),
    ("a remainder with the divisor's sign", "quantize", "OpSRem", "OpSMod"),
    ("a logical shift", "quantize", "OpShiftRightArithmetic", "OpShiftRightLogical"),
    ("an arithmetic shift", "hash", "OpShiftRightLogical", "OpShiftRightArithmetic"),
    ("signed division", "hash", "OpUDiv", "OpSDiv"),
    ("or for xor", "hash", "OpBitwiseXor", "OpBitwiseOr"),
    ("swapped operands", "hash", rf"OpISub %uint {ID} {ID}", r"OpISub %uint \2 \1"),
    ("ctz for clz", "hash", " clz ", " ctz "),
    ("zero extension", "brighten", "OpSConvert", "OpUConvert"),
    ("sign extension", "brighten", "OpUConvert", "OpSConvert"),
    ("unsigned saturation", "brighten", "s_add_sat", "u_add_sat"),
    ("an unsigned predicate", "count_between", "OpSGreaterThan", "OpUGreaterThan"),
    ("a predicate that takes equals", "count_between", "OpSGreaterThan", "OpSGreaterThanEqual"),
    ("a loop that runs once more", "count_between", "OpULessThan", "OpULessThanEqual"),
    ("a phi's wrong first value", "count_between", r"(OpPhi %uint .*)%uint_0\b", r"\1%planted_1"),
    ("a wrong case label", "classify", r" 77777 ", " 77778 "),
    ("an unsigned maximum", "classify", "s_max", "u_max"),
    ("a dropped store", "classify", r"OpStore %\w+ %\w+.*", ""),
    ("an unordered comparison", "threshold", "OpFOrdLessThan", "OpFUnordLessThan"),
    ("swapped branches", "threshold", rf"OpBranchConditional {ID} {ID} {ID}",
     r"OpBranchConditional \1 \3 \2"),
    ("remainder for fmod", "threshold", " fmod ", " remainder "),
    ("trunc for floor", "threshold", " floor ", " trunc "),
    ("a constant one ulp off", "threshold", r"%float 0\.100000001", "%float 0.100000009"),
    ("a wrong swizzle", "blend", " 3 2 1 0", " 3 1 2 0"),
    ("an unfused fma", "blend", rf"{ID} = OpExtInst {ID} %\w+ fma {ID} {ID} {ID}",
     r"\1_product = OpFMul \2 \3 \4\n\1 = OpFAdd \2 \1_product \5"),
    ("the rounding of a half store", "pack", " RTZ", " RTE"),
    ("the rounding of a conversion", "pack", "FPRoundingMode RTE", "FPRoundingMode RTZ"),
    ("no saturation", "pack", r"OpDecorate %\w+ SaturatedConversion", ""),
    ("an unsigned conversion", "unpack", "OpConvertSToF", "OpConvertUToF"),
    ("the stride of three halves", "unpack", "vstore_halfn_r", "vstorea_halfn_r"),
    ("the wrong dimension", "transpose", r"(OpCompositeExtract %ulong %\w+) 1", r"\1 0"),
    ("the local id for the global", "transpose", "BuiltIn GlobalInvocationId",
     "BuiltIn LocalInvocationId"),
    ("a dropped barrier", "reverse", "OpControlBarrier .*", ""),
    ("a barrier on other memory", "reverse", r"(OpControlBarrier %\w+ %\w+) .*",
     r"\1 %planted_528"),
    ("a sub-group barrier", "reverse", r"OpControlBarrier %\w+", "OpControlBarrier %planted_3"),
    ("a race that leaves the results alone", "fold", r"(OpULessThan)( %bool %\w+ %uint_4)",
     r"\1Equal\2"),
    ("an exclusive scan", "scan", "InclusiveScan", "ExclusiveScan"),
    ("an unsigned atomic", "publish", "OpAtomicSMin", "OpAtomicUMin"),
    ("a relaxed atomic", "publish", r"(OpAtomicStore %\w+ %\w+) %\w+", r"\1 %planted_0"),
    ("a narrower atomic", "publish", r"(OpAtomicStore %\w+) %\w+", r"\1 %planted_2"),
    ("a plain store for an atomic", "publish", rf"OpAtomicStore {ID} %\w+ %\w+", r"OpStore \1"),
    ("a dropped fence", "only_fences", "OpMemoryBarrier .*", ""),
    ("a fence that only acquires", "only_fences", r"(OpMemoryBarrier %\w+) .*", r"\1 %planted_770"),
    ("a fence on less memory", "only_fences", r"(OpMemoryBarrier %\w+) .*", r"\1 %planted_520"),
    ("a narrower fence", "only_fences", r"OpMemoryBarrier %\w+", "OpMemoryBarrier %planted_3"),
    ("a dropped commit", "produce", "OpCommitWritePipe .*", ""),
    ("swapped packet indexes", "produce", r"(OpReservedWritePipe %uint %\w+ %\w+) %uint_(\d)",
     lambda match: f"{match[1]} %planted_{1 - int(match[2])}"),
    ("the count for the capacity", "produce", "OpGetMaxPipePackets", "OpGetNumPipePackets"),
    ("swapped pipe operands", "split",
     rf"{ID}( = OpFunctionParameter %Pipe\w+\s+){ID}(?= = OpFunctionParameter %Pipe)", r"\3\2\1"),
    ("swapped printf operands", "report", rf"(printf %\w+) {ID} {ID}", r"\1 \3 \2"),
    ("a wrong initializer", "look_up", "%uint 7919", "%uint 7917"),
    ("a lost loop control", "look_up", "DontUnroll", "None"),
    ("a store moved past a fence", "announce", r"(OpStore .*\n)(.*OpMemoryBarrier.*\n)", r"\2\1"),
    ("a dropped store of zero", "count_up", r"OpStore %\w+ %uint_0 .*", ""),
    ("a term lost, and an undefined launch hidden", "halve", r"OpIMul %uint %\w+ %uint_12345",
     "OpIMul %uint %planted_0 %uint_12345"),
    ("or for add", "fill_rows", r"(?s)(%fill_rows = OpFunction.*?)OpIAdd", r"\1OpBitwiseOr"),
    ("an unsigned test of a size", "sum_row", "OpSGreaterThan", "OpUGreaterThan"),
    ("a dropped store to a variable", "remember", "OpStore %last_seen .*", ""),
]

# The same for the LLVM IR that comes back.
REVERSE = [
    ("unsigned division", "quantize", r"\bsdiv\b", "udiv"),
    ("an invented nsw", "hash", r"= mul i32", "= mul nsw i32"),
    ("zero extension", "brighten", r"\bsext\b", "zext"),
    ("a wrong mangling", "brighten", "_Z7add_satss", "_Z7add_sattt"),
    ("the rounding of a half store", "pack", "vstore_half_rtz", "vstore_half_rtp"),
    ("a dropped barrier", "reverse", r"call .*barrier.*", ""),
    ("a relaxed atomic", "publish", r"(call .*atomic_store.*, i32 1), i32 3", r"\1, i32 0"),
    ("a store moved past a fence", "announce", r"(store i32 7.*\n)(.*_fence.*\n)", r"\2\1"),
    ("a dropped store of zero", "count_up", r"store i32 0, .*addrspace\(3\).*", ""),
]


def run(*command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def plant(module, pattern, replacement):
    changed, count = re.subn(pattern, replacement, module)
    assert count, f"nothing matches {pattern}"
    numbers = set(re.findall(r"%planted_(\d+)", changed))
    constants = "".join(f"\n%planted_{n} = OpConstant %uint {n}" for n in numbers)
    return changed.replace("= OpTypeInt 32 0", "= OpTypeInt 32 0" + constants)


def diff(source, kernel, **canned):
    command = ["lockstep", "diff", source, "--json", "--translator", INPUTS / "canned-translator"]
    done = subprocess.run(command + (["--kernel", kernel] if kernel else []), text=True,
                          capture_output=True, env={**os.environ, **canned})
    return done.returncode, json.loads(done.stdout)["results"][0]


def main(scratch):
    source, spirv, planted = f"{scratch}.bc", f"{scratch}.spv", f"{scratch}.planted"
    run("clang", "-target", "spir64", "-cl-std=CL2.0", "-O1", "-emit-llvm", "-c",
        INPUTS / "victims.cl", "-o", source)
    run("lockstep-spirv", source, "-o", spirv)
    run("lockstep-spirv", "-r", "--spirv-target-env=CL2.0", spirv, "-o", f"{scratch}.back.bc")
    assembly, back = run("spirv-dis", spirv), run("llvm-dis", f"{scratch}.back.bc", "-o", "-")
    assert diff(source, None)[0] == 0, "the true translation must agree"

    # As llvm-spirv does, and whatever tool the module's header names.
    run("spirv-as", "-", "-o", planted,
        text=plant(assembly, r"(OpAtomicIAdd %uint %\w+) %\w+", r"\1 %planted_2"))
    assert diff(source, "total", FORWARD=planted)[0] == 0, "atomic_add needs no wider scope"

    missed = []
    for direction, faults in ("forward", FORWARD), ("reverse", REVERSE):
        for name, kernel, pattern, replacement in faults:
            if direction == "forward":
                run("spirv-as", "-", "-o", planted, text=plant(assembly, pattern, replacement))
            else:
                run("llvm-as", "-o", planted, text=plant(back, pattern, replacement))
            status, result = diff(source, kernel, **{direction.upper(): planted})
            print(f"{direction}: {name}: {result['verdict']}: {result.get('message')}")
            if (status, result["verdict"], result.get("blame")) != (1, "differ", direction):
                missed.append(name)
    total = len(FORWARD) + len(REVERSE)
    print(f"caught: {total - len(missed)} of {total}")
    assert not missed, missed


main(sys.argv[1])
