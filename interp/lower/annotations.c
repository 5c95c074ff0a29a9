// Every execution mode, decoration and operand mask that the interpreter accepts. Each is either
// honoured, or harmless to skip: a hint, or a promise that no correct result depends on. Whatever
// these tables do not list is refused.
//
// Rows are names, since the installed grammar may be older than some of them.
#include "interp/lower/tables.h"
#include "runtime/bits.h"

#include <inttypes.h>
#include <spirv/unified1/OpenCL.std.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// clang-format off
static const struct accepted {
  enum spirv_kind kind;
  const char *what;
  const char *const *honoured, *const *harmless;
} ACCEPTED[] = {
  {SPIRV_KIND_EXECUTION_MODE, "execution mode",
   NAMES(// runtime/launch.c
         "LocalSize", "LocalSizeId", "SubgroupSize", "SubgroupsPerWorkgroup",
         "SubgroupsPerWorkgroupId",
         // runtime/scheduler/lifetime.c
         "Initializer", "Finalizer",
         // builtins/float_controls.c, which refuses ALT only for the width that it names
         "DenormFlushToZero", "RoundingModeRTZ", "RoundingModeRTPINTEL", "RoundingModeRTNINTEL",
         "FloatingPointModeALTINTEL",
         // The interpreter always works this way.
         "ContractionOff", "DenormPreserve", "SignedZeroInfNanPreserve", "RoundingModeRTE",
         "FloatingPointModeIEEEINTEL"),
   NAMES(// Hints and permissions.
         "LocalSizeHint", "LocalSizeHintId", "VecTypeHint", "FPFastMathDefault",
         "ArithmeticPoisonKHR",
         // Promises about the launch.
         "MaxWorkgroupSizeINTEL", "MaxWorkDimINTEL", "NoGlobalOffsetINTEL",
         // Hardware resources.
         "NumSIMDWorkitemsINTEL", "SchedulerTargetFmaxMhzINTEL", "StreamingInterfaceINTEL",
         "RegisterMapInterfaceINTEL", "SharedLocalMemorySizeINTEL", "NamedBarrierCountINTEL",
         "MaximumRegistersINTEL", "MaximumRegistersIdINTEL", "NamedMaximumRegistersINTEL")},

  {SPIRV_KIND_DECORATION, "decoration",
   NAMES("SpecId", "CPacked", "BuiltIn", "LinkageAttributes", "FuncParamAttr", "Alignment",
         "AlignmentId", "SaturatedConversion", "FPRoundingMode", "FunctionRoundingModeINTEL",
         "FunctionDenormModeINTEL", "FunctionFloatingPointModeINTEL",
         "SaturatedToLargestFloat8NormalConversionEXT",
         // The interpreter always works this way.
         "NoContraction", "Volatile", "Coherent", "Aliased", "AliasedPointer", "ColMajor",
         // Below, where they agree with what the interpreter does.
         "ArrayStride", "Offset", "FPMaxErrorDecorationINTEL"),
   NAMES(// Promises and permissions.
         "Constant", "Restrict", "RestrictPointer", "NonWritable", "NonReadable", "Uniform",
         "UniformId", "NonUniform", "MaxByteOffset", "MaxByteOffsetId", "NoSignedWrap",
         "NoUnsignedWrap", "FPFastMathMode", "RelaxedPrecision", "AliasScopeINTEL", "NoAliasINTEL",
         "ArgumentAttributeINTEL",
         // Notes for tools and for the host.
         "UserSemantic", "UserTypeGOOGLE", "UTFEncodedKHR", "HostAccessINTEL", "DraftHostAccessINTEL",
         "ReferencedIndirectlyINTEL",
         // Caches.
         "CacheControlLoadINTEL", "CacheControlStoreINTEL",
         // The calling conventions of Intel's GPUs.
         "VectorComputeVariableINTEL", "VectorComputeFunctionINTEL",
         "VectorComputeCallableFunctionINTEL", "StackCallINTEL", "FuncParamIOKindINTEL",
         "GlobalVariableOffsetINTEL", "SingleElementVectorINTEL", "MediaBlockIOINTEL",
         // An FPGA's memories.
         "RegisterINTEL", "MemoryINTEL", "NumbanksINTEL", "BankwidthINTEL", "MaxPrivateCopiesINTEL",
         "SinglepumpINTEL", "DoublepumpINTEL", "MaxReplicatesINTEL", "SimpleDualPortINTEL",
         "TrueDualPortINTEL", "MergeINTEL", "BankBitsINTEL", "ForcePow2DepthINTEL",
         "StridesizeINTEL", "WordsizeINTEL", "BurstCoalesceINTEL", "CacheSizeINTEL",
         "DontStaticallyCoalesceINTEL", "PrefetchINTEL", "BufferLocationINTEL", "InitModeINTEL",
         "ImplementInRegisterMapINTEL", "DraftInitModeINTEL", "ImplementInCSRINTEL",
         // Its pipelines.
         "StallEnableINTEL", "StallFreeINTEL", "FuseLoopsInFunctionINTEL", "MathOpDSPModeINTEL",
         "InitiationIntervalINTEL", "MaxConcurrencyINTEL", "PipelineEnableINTEL",
         "LatencyControlLabelINTEL", "LatencyControlConstraintINTEL",
         // Its interfaces.
         "IOPipeStorageINTEL", "RuntimeAlignedINTEL", "ConduitKernelArgumentINTEL",
         "RegisterMapKernelArgumentINTEL", "StableKernelArgumentINTEL",
         "MMHostInterfaceAddressWidthINTEL", "MMHostInterfaceDataWidthINTEL",
         "MMHostInterfaceLatencyINTEL", "MMHostInterfaceReadWriteModeINTEL",
         "MMHostInterfaceMaxBurstINTEL", "MMHostInterfaceWaitRequestINTEL")},

  {SPIRV_KIND_FUNCTION_PARAMETER_ATTRIBUTE, "parameter attribute",
   NAMES("ByVal"),
   NAMES("Zext", "Sext", "Sret", "NoAlias", "NoCapture", "NoWrite", "NoReadWrite",
         "RuntimeAlignedINTEL")},

  {SPIRV_KIND_FUNCTION_CONTROL, "function control",
   NAMES("Inline"),
   NAMES("DontInline", "Pure", "Const", "OptNoneINTEL")},

  {SPIRV_KIND_MEMORY_ACCESS, "memory operand",
   NAMES("Volatile", "Aligned"),
   NAMES("Nontemporal", "AliasScopeINTELMask", "NoAliasINTELMask")},

  {SPIRV_KIND_IMAGE_OPERANDS, "image operand",
   NAMES("Lod"), // builtins/images.c, where it is 0
   // The image's format decides how a texel is extended, and these must agree with it.
   NAMES("SignExtend", "ZeroExtend", "Nontemporal")},
};
// clang-format on

static bool is_listed(enum spirv_kind kind, const char *const *names, uint32_t value) {
  for (; *names; names++) {
    const struct spirv_entry *entry = spirv_enumerant_named(kind, *names, strlen(*names));
    if (entry && entry->value == value)
      return true;
  }
  return false;
}

static void accept(struct lowering *lowering, enum spirv_kind kind, uint32_t value) {
  uint64_t *is_known = map_slot(lowering->function->scratch, &lowering->tables->accepted,
                                (uint64_t)kind << 32 | value);
  if (*is_known)
    return;
  const struct accepted *table = ACCEPTED;
  while (table->kind != kind)
    table++;
  if (!is_listed(kind, table->honoured, value) && !is_listed(kind, table->harmless, value))
    lower_refuse(lowering, "the interpreter does not support the %s %s (%u)", table->what,
                 spirv_enumerant_name(kind, value), value);
  *is_known = true;
}

void lower_accept_mask(struct lowering *lowering, enum spirv_kind kind, uint32_t mask) {
  for (; mask; mask &= mask - 1)
    accept(lowering, kind, mask & -mask);
}

void lower_accept_modes(struct lowering *lowering, spirv_id function) {
  const struct spirv_decorations modes = spirv_execution_modes(lowering->module, function);
  for (size_t index = 0; index < modes.count; index++)
    accept(lowering, SPIRV_KIND_EXECUTION_MODE, modes.items[index].kind);
}

static void require_layout(struct lowering *lowering, const struct spirv_decoration *decoration,
                           uint64_t natural) {
  if (decoration->operands[0] != natural)
    lower_refuse(lowering, "the decoration %s is %u, where OpenCL's layout gives %" PRIu64,
                 spirv_enumerant_name(SPIRV_KIND_DECORATION, decoration->kind),
                 decoration->operands[0], natural);
}

// In ulps, rounded up from the measured errors in docs/builtins.md.
static float worst_error(struct spirv_instruction instruction) {
  const float rounded_once = 0.5F;
  if (instruction.opcode != SpvOpExtInst)
    return rounded_once;
  switch (instruction.operands[1]) {
  case OpenCLstd_Sqrt:
  case OpenCLstd_Fma: return rounded_once;
  case OpenCLstd_Erf:
  case OpenCLstd_Erfc: return 5;
  default: return 3;
  }
}

static void require_accuracy(struct lowering *lowering, struct spirv_instruction target,
                             float wanted) {
  if (wanted < worst_error(target))
    lower_refuse(lowering,
                 "the decoration FPMaxErrorDecorationINTEL asks for %g ulps, and the interpreter "
                 "promises only %g",
                 (double)wanted, (double)worst_error(target));
}

static void accept_decoration(struct lowering *lowering, spirv_id id,
                              const struct spirv_decoration *decoration) {
  enum { MAX_ERROR = 6170 }; // FPMaxErrorDecorationINTEL
  const struct spirv_module *module = lowering->module;
  const struct spirv_instruction target = spirv_definition(module, id);
  if (decoration->kind == SpvDecorationMatrixStride && target.opcode == SpvOpTypeVector)
    return; // a cooperative matrix; see spirv/legalize.h
  accept(lowering, SPIRV_KIND_DECORATION, decoration->kind);
  switch (decoration->kind) {
  case SpvDecorationFuncParamAttr:
    accept(lowering, SPIRV_KIND_FUNCTION_PARAMETER_ATTRIBUTE, decoration->operands[0]);
    break;
  case SpvDecorationArrayStride: {
    enum { ARRAY_ELEMENT = 0, POINTEE = 1 };
    const bool is_pointer = target.opcode == SpvOpTypePointer;
    const spirv_id element = target.operands[is_pointer ? POINTEE : ARRAY_ELEMENT];
    require_layout(lowering, decoration, spirv_layout_of(module, element).size);
    break;
  }
  case SpvDecorationOffset:
    require_layout(lowering, decoration, spirv_member_offset(module, id, decoration->member));
    break;
  case MAX_ERROR: require_accuracy(lowering, target, bits_as_float(decoration->operands[0])); break;
  default: break;
  }
}

void lower_accept_decorations(struct lowering *lowering, spirv_id id) {
  const struct spirv_decorations decorations = spirv_decorations(lowering->module, id);
  for (size_t index = 0; index < decorations.count; index++)
    accept_decoration(lowering, id, &decorations.items[index]);
}
