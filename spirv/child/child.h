// How Lockstep talks to the program that calls SPIRV-Tools.
//
// The one argument names the job, and the input is on standard input. The result goes to standard
// output. So does SPIRV-Tools' complaint, with the exit status SPIRV_CHILD_REJECTED. Any other
// status or a signal is a failure of SPIRV-Tools itself.
#pragma once

#define SPIRV_CHILD_PATH "lib/lockstep/lockstep-spirv-tools"

#define SPIRV_CHILD_ASSEMBLE "assemble"
#define SPIRV_CHILD_DISASSEMBLE "disassemble"
#define SPIRV_CHILD_VALIDATE "validate"

enum { SPIRV_CHILD_REJECTED = 3 };
