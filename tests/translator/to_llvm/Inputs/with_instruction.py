"""with_instruction.py OUTPUT INSTRUCTION: assembles a kernel that holds the instruction."""
import subprocess
import sys

MODULE = """
OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
%void = OpTypeVoid
%int = OpTypeInt 32 0
%float = OpTypeFloat 32
%int4 = OpTypeVector %int 4
%type = OpTypeFunction %void %int %float %int4
%k = OpFunction %void None %type
%i = OpFunctionParameter %int
%f = OpFunctionParameter %float
%v = OpFunctionParameter %int4
%entry = OpLabel
%result = {}
OpReturn
OpFunctionEnd
"""

output, instruction = sys.argv[1:]
subprocess.run(["spirv-as", "-", "-o", output], input=MODULE.format(instruction), text=True,
               check=True)
