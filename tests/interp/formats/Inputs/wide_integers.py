"""Usage: wide_integers.py SCRATCH WIDTH...  Runs each integer instruction at each width."""
import random
import subprocess
import sys
from collections.abc import Callable

WORDS = 4  # of 64 bits, for each operand and result


def signed(value: int, width: int) -> int:
    return value - (value >> (width - 1) << width)


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


Operation = Callable[[int, int], int]
UNSIGNED: dict[str, Operation] = {
    "IAdd": lambda a, b: a + b, "ISub": lambda a, b: a - b, "IMul": lambda a, b: a * b,
    "UDiv": lambda a, b: a // b, "UMod": lambda a, b: a % b, "BitwiseXor": lambda a, b: a ^ b,
    "ShiftLeftLogical": lambda a, b: a << b, "ShiftRightLogical": lambda a, b: a >> b,
    "IEqual": lambda a, b: a == b, "ULessThan": lambda a, b: a < b,
    "UGreaterThanEqual": lambda a, b: a >= b,
    "ConvertUToF": lambda a, b: int(float(a >> 1)),
}
SIGNED: dict[str, Operation] = {
    "SDiv": quotient, "SRem": lambda a, b: a - quotient(a, b) * b, "SMod": lambda a, b: a % b,
    "ShiftRightArithmetic": lambda a, b: a >> b, "SGreaterThan": lambda a, b: a > b,
    "SLessThanEqual": lambda a, b: a <= b, "ConvertSToF": lambda a, b: int(float(a >> 1)),
}
NAMES = [*UNSIGNED, *SIGNED]


def module(width: int) -> str:
    """Operands are cut from 256 bits, and results extended to that by their sign."""
    lines = [f"""
        OpCapability Addresses OpCapability Kernel OpCapability Int64 OpCapability Float64
        OpCapability ArbitraryPrecisionIntegersINTEL
        OpExtension "SPV_INTEL_arbitrary_precision_integers"
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k" %ids
        OpDecorate %ids BuiltIn GlobalInvocationId
        %void = OpTypeVoid %bool = OpTypeBool %long = OpTypeInt 64 0
        %odd = OpTypeInt {width} 0 %full = OpTypeInt {64 * WORDS} 0
        %double = OpTypeFloat 64
        %long3 = OpTypeVector %long 3 %words = OpTypeVector %long {WORDS}
        %Input = OpTypePointer Input %long3 %Words = OpTypePointer CrossWorkgroup %words
        %ids = OpVariable %Input Input
        %long_width = OpConstant %long {width} %count = OpConstant %long {len(NAMES)}
        %long_one = OpConstant %long 1 %zero = OpConstantNull %odd
        %type = OpTypeFunction %void %Words %Words %Words
        %k = OpFunction %void None %type
        %as = OpFunctionParameter %Words %bs = OpFunctionParameter %Words
        %out = OpFunctionParameter %Words %start = OpLabel
        %id3 = OpLoad %long3 %ids %id = OpCompositeExtract %long %id3 0
        %one = OpUConvert %odd %long_one"""]
    for name in "ab":
        lines.append(f"""
            %{name}_at = OpPtrAccessChain %Words %{name}s %id
            %{name}_words = OpLoad %words %{name}_at
            %{name}_full = OpBitcast %full %{name}_words %{name} = OpUConvert %odd %{name}_full""")
    lines.append("""
        %low = OpUConvert %long %b %short = OpUMod %long %low %long_width
        %amount = OpUConvert %odd %short
        %first = OpIMul %long %id %count %at0 = OpPtrAccessChain %Words %out %first""")
    for i, name in enumerate(NAMES):
        if "Than" in name or "Equal" in name:
            lines.append(f"%t{i} = Op{name} %bool %a %b %r{i} = OpSelect %odd %t{i} %one %zero")
        elif "Convert" in name:  # half of it, to double and back
            shift, back = ("Arithmetic", "S") if name in SIGNED else ("Logical", "U")
            lines.append(f"%h{i} = OpShiftRight{shift} %odd %a %one %d{i} = Op{name} %double %h{i} "
                         f"%r{i} = OpConvertFTo{back} %odd %d{i}")
        else:
            lines.append(f"%r{i} = Op{name} %odd %a {'%amount' if 'Shift' in name else '%b'}")
        lines.append(f"""
            %f{i} = OpSConvert %full %r{i} %w{i} = OpBitcast %words %f{i} OpStore %at{i} %w{i}
            %at{i + 1} = OpPtrAccessChain %Words %at{i} %long_one""")
    return "\n".join([*lines, "OpReturn OpFunctionEnd\n"])


def expected(name: str, a: int, b: int, width: int) -> int:
    if name in SIGNED:
        a = signed(a, width)
    if "Shift" in name:
        b = b % 2**64 % width
    elif name in SIGNED:
        b = signed(b, width)
    return signed((UNSIGNED | SIGNED)[name](a, b) % 2**width, width)


def words(values: list[int]) -> list[int]:
    return [value >> 64 * i & 2**64 - 1 for value in values for i in range(WORDS)]


def check(path: str, width: int) -> None:
    generator = random.Random(width)
    values = [1, 3, 2**width - 1, 2**(width - 1) + 1, 2**(width - 1) - 1, (2**64 - 1) % 2**width]
    values += [generator.getrandbits(generator.randint(1, width)) | 1 for _ in range(4)]
    values += [generator.getrandbits(width) for _ in range(4)]
    pairs = [(a, b) for a in values for b in values]
    with open(path, "w") as file:
        file.write(module(width))
    inputs = [f"u64:{WORDS * len(pairs)}=" + ",".join(map(str, words([pair[i] for pair in pairs])))
              for i in range(2)]
    printed = subprocess.check_output(
        ["lockstep", "run", path, "--global", str(len(pairs)), *inputs,
         f"u64:{WORDS * len(pairs) * len(NAMES)}", "--print", "2"], text=True)
    results = iter(map(int, printed.split()))
    for a, b in pairs:
        for name in NAMES:
            got = [next(results) for _ in range(WORDS)]
            assert got == words([expected(name, a, b, width)]), (width, name, hex(a), hex(b), got)


for argument in sys.argv[2:]:
    check(sys.argv[1] + ".spvasm", int(argument))
