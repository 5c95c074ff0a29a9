#include "translator/builtin_table.h"

#include "base/vector.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

// clang-format off
#define ROW(name, family, numbers, code, parameters, scope, variant) \
  {name, BUILTIN_##family, NUMBER_##numbers, code, parameters, scope, variant}
#define EXTENDED(name, numbers, code, parameters) \
  ROW(#name, EXTENDED, numbers, OpenCLstd_##code, parameters, BUILTIN_NO_SCOPE, 0)
#define MATH(name, code) EXTENDED(name, FLOAT, code, NULL)
#define INTEGER(name, code) \
  EXTENDED(name, SIGNED, S##code, NULL), EXTENDED(name, UNSIGNED, U##code, NULL)
#define MEMORY(name, code, parameters) \
  ROW(#name, VECTOR_MEMORY, ANY, OpenCLstd_##code, parameters, BUILTIN_NO_SCOPE, 0)
#define VARIABLE(name, code) ROW(#name, VARIABLE, ANY, SpvBuiltIn##code, "u", BUILTIN_NO_SCOPE, 0)
#define VARIANT(name, family, numbers, code, parameters, variant) \
  ROW(#name, family, numbers, SpvOp##code, parameters, BUILTIN_NO_SCOPE, variant)
#define OP(name, family, numbers, code, parameters) \
  VARIANT(name, family, numbers, code, parameters, 0)
#define RELATIONAL(name, code) OP(name, RELATIONAL, FLOAT, code, NULL)
#define LEGACY(name, numbers, code) OP(atomic_##name, ATOMIC_LEGACY, numbers, Atomic##code, "vg")
#define ATOMIC(name, numbers, code) OP(atomic_##name, ATOMIC, numbers, Atomic##code, "vg")
#define SCOPED(name, family, numbers, code, parameters, scope) \
  ROW(name, family, numbers, SpvOp##code, parameters, SpvScope##scope, BUILTIN_NO_OPERATION)
#define BOTH_SCOPES(lead, name, family, code, parameters) \
  SCOPED(lead "work_group_" #name, family, ANY, code, parameters, Workgroup), \
  SCOPED(lead "sub_group_" #name, family, ANY, code, parameters, Subgroup)
#define SUB_GROUP(name, code, parameters) \
  SCOPED("sub_group_" #name, GROUP, ANY, GroupNonUniform##code, parameters, Subgroup)
#define OPERATION(name, numbers, code, parameters, scope, operation) \
  ROW(name, GROUP, numbers, SpvOpGroup##code, parameters, SpvScope##scope, \
      SpvGroupOperation##operation)
#define SCANS(lead, name, numbers, code, parameters, scope) \
  OPERATION(lead "reduce_" name, numbers, code, parameters, scope, Reduce), \
  OPERATION(lead "scan_inclusive_" name, numbers, code, parameters, scope, InclusiveScan), \
  OPERATION(lead "scan_exclusive_" name, numbers, code, parameters, scope, ExclusiveScan)
#define UNIFORM(name, numbers, code, parameters) \
  SCANS("work_group_", #name, numbers, code, parameters, Workgroup), \
  SCANS("sub_group_", #name, numbers, code, parameters, Subgroup)
#define NON_UNIFORM(name, numbers, code, parameter) \
  SCANS("sub_group_non_uniform_", #name, numbers, NonUniform##code, parameter, Subgroup), \
  OPERATION("sub_group_clustered_reduce_" #name, numbers, NonUniform##code, parameter "u", \
            Subgroup, ClusteredReduce)
#define PIPE(name, code) OP(__##name, PIPE, ANY, code, "u")
#define ENQUEUE(name, code) OP(__##name, ENQUEUE, ANY, code, "u")
#define PACKED_DOT(signs, code) \
  VARIANT(dot_4x8packed_##signs, DOT_PRODUCT, ANY, code, "u", 1), \
  VARIANT(dot_acc_sat_4x8packed_##signs, DOT_PRODUCT, ANY, code##AccSat, "uug", 1)

static const struct builtin builtins[] = {
    MATH(acos, Acos), MATH(acosh, Acosh), MATH(acospi, Acospi), MATH(asin, Asin),
    MATH(asinh, Asinh), MATH(asinpi, Asinpi), MATH(atan, Atan), MATH(atan2, Atan2),
    MATH(atanh, Atanh), MATH(atanpi, Atanpi), MATH(atan2pi, Atan2pi), MATH(cbrt, Cbrt),
    MATH(ceil, Ceil), MATH(copysign, Copysign), MATH(cos, Cos), MATH(cosh, Cosh),
    MATH(cospi, Cospi), MATH(erfc, Erfc), MATH(erf, Erf), MATH(exp, Exp), MATH(exp2, Exp2),
    MATH(exp10, Exp10), MATH(expm1, Expm1), MATH(fabs, Fabs), MATH(fdim, Fdim), MATH(floor, Floor),
    MATH(fma, Fma), MATH(fmax, Fmax), MATH(fmin, Fmin), MATH(fmod, Fmod), MATH(fract, Fract),
    MATH(frexp, Frexp), MATH(hypot, Hypot), MATH(ilogb, Ilogb), MATH(ldexp, Ldexp),
    MATH(lgamma, Lgamma), MATH(lgamma_r, Lgamma_r), MATH(log, Log), MATH(log2, Log2),
    MATH(log10, Log10), MATH(log1p, Log1p), MATH(logb, Logb), MATH(mad, Mad), MATH(maxmag, Maxmag),
    MATH(minmag, Minmag), MATH(modf, Modf), MATH(nextafter, Nextafter), MATH(pow, Pow),
    MATH(pown, Pown), MATH(powr, Powr), MATH(remainder, Remainder), MATH(remquo, Remquo),
    MATH(rint, Rint), MATH(rootn, Rootn), MATH(round, Round), MATH(rsqrt, Rsqrt), MATH(sin, Sin),
    MATH(sincos, Sincos), MATH(sinh, Sinh), MATH(sinpi, Sinpi), MATH(sqrt, Sqrt), MATH(tan, Tan),
    MATH(tanh, Tanh), MATH(tanpi, Tanpi), MATH(tgamma, Tgamma), MATH(trunc, Trunc),
    MATH(half_cos, Half_cos), MATH(half_divide, Half_divide), MATH(half_exp, Half_exp),
    MATH(half_exp2, Half_exp2), MATH(half_exp10, Half_exp10), MATH(half_log, Half_log),
    MATH(half_log2, Half_log2), MATH(half_log10, Half_log10), MATH(half_powr, Half_powr),
    MATH(half_recip, Half_recip), MATH(half_rsqrt, Half_rsqrt), MATH(half_sin, Half_sin),
    MATH(half_sqrt, Half_sqrt), MATH(half_tan, Half_tan), MATH(native_cos, Native_cos),
    MATH(native_divide, Native_divide), MATH(native_exp, Native_exp),
    MATH(native_exp2, Native_exp2), MATH(native_exp10, Native_exp10), MATH(native_log, Native_log),
    MATH(native_log2, Native_log2), MATH(native_log10, Native_log10),
    MATH(native_powr, Native_powr), MATH(native_recip, Native_recip),
    MATH(native_rsqrt, Native_rsqrt), MATH(native_sin, Native_sin), MATH(native_sqrt, Native_sqrt),
    MATH(native_tan, Native_tan), MATH(degrees, Degrees), MATH(mix, Mix), MATH(radians, Radians),
    MATH(step, Step), MATH(smoothstep, Smoothstep), MATH(sign, Sign), MATH(cross, Cross),
    MATH(distance, Distance), MATH(length, Length), MATH(normalize, Normalize),
    MATH(fast_distance, Fast_distance), MATH(fast_length, Fast_length),
    MATH(fast_normalize, Fast_normalize), MATH(clamp, FClamp), MATH(max, FMax_common),
    MATH(min, FMin_common),
    EXTENDED(nan, ANY, Nan, "u"),

    INTEGER(abs, Abs), INTEGER(abs_diff, Abs_diff), INTEGER(add_sat, Add_sat), INTEGER(hadd, Hadd),
    INTEGER(rhadd, Rhadd), INTEGER(clamp, Clamp), INTEGER(mad_hi, Mad_hi), INTEGER(max, Max),
    INTEGER(mad_sat, Mad_sat), INTEGER(min, Min), INTEGER(mul_hi, Mul_hi), INTEGER(mad24, Mad24),
    INTEGER(sub_sat, Sub_sat), INTEGER(mul24, Mul24),
    EXTENDED(upsample, SIGNED, S_Upsample, "su"), EXTENDED(upsample, UNSIGNED, U_Upsample, "u"),
    EXTENDED(clz, INTEGER, Clz, NULL), EXTENDED(ctz, INTEGER, Ctz, NULL),
    EXTENDED(rotate, INTEGER, Rotate, NULL), EXTENDED(popcount, INTEGER, Popcount, NULL),
    EXTENDED(bitselect, ANY, Bitselect, NULL), EXTENDED(select, ANY, Select, NULL),
    EXTENDED(shuffle, ANY, Shuffle, "gu"), EXTENDED(shuffle2, ANY, Shuffle2, "ggu"),
    EXTENDED(printf, ANY, Printf, "cg"), EXTENDED(prefetch, ANY, Prefetch, "cu"),

    MEMORY(vload, Vloadn, "uc"), MEMORY(vstore, Vstoren, "gug"),
    MEMORY(vload_half, Vload_half, "uc"), MEMORY(vload_half, Vload_halfn, "uc"),
    MEMORY(vloada_half, Vloada_halfn, "uc"),
    MEMORY(vstore_half, Vstore_half, "gug"), MEMORY(vstore_half, Vstore_half_r, "gug"),
    MEMORY(vstore_half, Vstore_halfn, "gug"), MEMORY(vstore_half, Vstore_halfn_r, "gug"),
    MEMORY(vstorea_half, Vstorea_halfn, "gug"), MEMORY(vstorea_half, Vstorea_halfn_r, "gug"),

    VARIABLE(get_work_dim, WorkDim), VARIABLE(get_global_size, GlobalSize),
    VARIABLE(get_global_id, GlobalInvocationId), VARIABLE(get_global_offset, GlobalOffset),
    VARIABLE(get_local_size, WorkgroupSize), VARIABLE(get_local_id, LocalInvocationId),
    VARIABLE(get_enqueued_local_size, EnqueuedWorkgroupSize),
    VARIABLE(get_num_groups, NumWorkgroups), VARIABLE(get_group_id, WorkgroupId),
    VARIABLE(get_global_linear_id, GlobalLinearId),
    VARIABLE(get_local_linear_id, LocalInvocationIndex),
    VARIABLE(get_sub_group_size, SubgroupSize), VARIABLE(get_max_sub_group_size, SubgroupMaxSize),
    VARIABLE(get_num_sub_groups, NumSubgroups), VARIABLE(get_sub_group_id, SubgroupId),
    VARIABLE(get_enqueued_num_sub_groups, NumEnqueuedSubgroups),
    VARIABLE(get_sub_group_local_id, SubgroupLocalInvocationId),
    VARIABLE(get_sub_group_eq_mask, SubgroupEqMask),
    VARIABLE(get_sub_group_ge_mask, SubgroupGeMask),
    VARIABLE(get_sub_group_gt_mask, SubgroupGtMask),
    VARIABLE(get_sub_group_le_mask, SubgroupLeMask),
    VARIABLE(get_sub_group_lt_mask, SubgroupLtMask),

    RELATIONAL(isequal, FOrdEqual), RELATIONAL(isnotequal, FUnordNotEqual),
    RELATIONAL(isgreater, FOrdGreaterThan), RELATIONAL(isgreaterequal, FOrdGreaterThanEqual),
    RELATIONAL(isless, FOrdLessThan), RELATIONAL(islessequal, FOrdLessThanEqual),
    RELATIONAL(islessgreater, FOrdNotEqual), RELATIONAL(islessgreater, LessOrGreater),
    RELATIONAL(isfinite, IsFinite), RELATIONAL(isinf, IsInf), RELATIONAL(isnan, IsNan),
    RELATIONAL(isnormal, IsNormal), RELATIONAL(isordered, Ordered),
    RELATIONAL(isunordered, Unordered), RELATIONAL(signbit, SignBitSet),
    OP(any, ANY_ALL, ANY, Any, "s"), OP(all, ANY_ALL, ANY, All, "s"),

    OP(dot, PLAIN, FLOAT, Dot, NULL),
    OP(dot, DOT_PRODUCT, SIGNED, SDot, NULL), OP(dot, DOT_PRODUCT, UNSIGNED, UDot, NULL),
    OP(dot, DOT_PRODUCT, INTEGER, SUDot, "su"),
    OP(dot_acc_sat, DOT_PRODUCT, SIGNED, SDotAccSat, NULL),
    OP(dot_acc_sat, DOT_PRODUCT, UNSIGNED, UDotAccSat, NULL),
    OP(dot_acc_sat, DOT_PRODUCT, INTEGER, SUDotAccSat, "sus"),
    PACKED_DOT(ss_int, SDot), PACKED_DOT(uu_uint, UDot), PACKED_DOT(su_int, SUDot),
    PACKED_DOT(us_int, SUDot),
    OP(bitfield_insert, PLAIN, INTEGER, BitFieldInsert, "ggu"),
    OP(bitfield_extract_signed, PLAIN, INTEGER, BitFieldSExtract, "gu"),
    OP(bitfield_extract_unsigned, PLAIN, INTEGER, BitFieldUExtract, "gu"),
    OP(bit_reverse, PLAIN, INTEGER, BitReverse, NULL),

    SCOPED("barrier", BARRIER, ANY, ControlBarrier, "u", Workgroup),
    BOTH_SCOPES("", barrier, BARRIER, ControlBarrier, "u"),
    SCOPED("intel_work_group_barrier_arrive", BARRIER, ANY, ControlBarrierArriveINTEL, "u",
           Workgroup),
    SCOPED("intel_work_group_barrier_wait", BARRIER, ANY, ControlBarrierWaitINTEL, "u", Workgroup),
    VARIANT(mem_fence, FENCE, ANY, MemoryBarrier, "u", SpvMemorySemanticsAcquireReleaseMask),
    VARIANT(read_mem_fence, FENCE, ANY, MemoryBarrier, "u", SpvMemorySemanticsAcquireMask),
    VARIANT(write_mem_fence, FENCE, ANY, MemoryBarrier, "u", SpvMemorySemanticsReleaseMask),
    OP(atomic_work_item_fence, FENCE, ANY, MemoryBarrier, "u"),

    LEGACY(add, INTEGER, IAdd), LEGACY(sub, INTEGER, ISub), LEGACY(xchg, ANY, Exchange),
    LEGACY(inc, INTEGER, IIncrement), LEGACY(dec, INTEGER, IDecrement),
    LEGACY(cmpxchg, ANY, CompareExchange), LEGACY(and, INTEGER, And), LEGACY(or, INTEGER, Or),
    LEGACY(xor, INTEGER, Xor), LEGACY(min, SIGNED, SMin), LEGACY(min, UNSIGNED, UMin),
    LEGACY(max, SIGNED, SMax), LEGACY(max, UNSIGNED, UMax), LEGACY(add, FLOAT, FAddEXT),
    LEGACY(min, FLOAT, FMinEXT), LEGACY(max, FLOAT, FMaxEXT),
    ATOMIC(load, ANY, Load), ATOMIC(store, ANY, Store), ATOMIC(exchange, ANY, Exchange),
    ATOMIC(compare_exchange_strong, ANY, CompareExchange),
    ATOMIC(compare_exchange_weak, ANY, CompareExchangeWeak),
    ATOMIC(fetch_add, INTEGER, IAdd), ATOMIC(fetch_sub, INTEGER, ISub),
    ATOMIC(fetch_and, INTEGER, And), ATOMIC(fetch_or, INTEGER, Or), ATOMIC(fetch_xor, INTEGER, Xor),
    ATOMIC(fetch_min, SIGNED, SMin), ATOMIC(fetch_min, UNSIGNED, UMin),
    ATOMIC(fetch_max, SIGNED, SMax), ATOMIC(fetch_max, UNSIGNED, UMax),
    ATOMIC(fetch_add, FLOAT, FAddEXT), ATOMIC(fetch_min, FLOAT, FMinEXT),
    ATOMIC(fetch_max, FLOAT, FMaxEXT),
    VARIANT(atomic_fetch_sub, ATOMIC, FLOAT, AtomicFAddEXT, "vg", 1), // of the negated value
    ATOMIC(flag_test_and_set, ANY, FlagTestAndSet), ATOMIC(flag_clear, ANY, FlagClear),
    OP(atomic_init, ATOMIC, ANY, Store, "vg"),

    BOTH_SCOPES("", all, GROUP, GroupAll, "b"), BOTH_SCOPES("", any, GROUP, GroupAny, "b"),
    BOTH_SCOPES("", broadcast, GROUP, GroupBroadcast, "gu"),
    UNIFORM(add, INTEGER, IAdd, NULL), UNIFORM(add, FLOAT, FAdd, NULL),
    UNIFORM(min, SIGNED, SMin, NULL), UNIFORM(min, UNSIGNED, UMin, NULL),
    UNIFORM(min, FLOAT, FMin, NULL), UNIFORM(max, SIGNED, SMax, NULL),
    UNIFORM(max, UNSIGNED, UMax, NULL), UNIFORM(max, FLOAT, FMax, NULL),
    UNIFORM(mul, INTEGER, IMulKHR, NULL), UNIFORM(mul, FLOAT, FMulKHR, NULL),
    UNIFORM(and, INTEGER, BitwiseAndKHR, NULL), UNIFORM(or, INTEGER, BitwiseOrKHR, NULL),
    UNIFORM(xor, INTEGER, BitwiseXorKHR, NULL), UNIFORM(logical_and, ANY, LogicalAndKHR, "b"),
    UNIFORM(logical_or, ANY, LogicalOrKHR, "b"), UNIFORM(logical_xor, ANY, LogicalXorKHR, "b"),

    SUB_GROUP(elect, Elect, NULL), SUB_GROUP(non_uniform_all, All, "b"),
    SUB_GROUP(non_uniform_any, Any, "b"), SUB_GROUP(non_uniform_all_equal, AllEqual, NULL),
    SUB_GROUP(non_uniform_broadcast, Broadcast, "gu"),
    SUB_GROUP(broadcast_first, BroadcastFirst, NULL), SUB_GROUP(ballot, Ballot, "b"),
    SUB_GROUP(inverse_ballot, InverseBallot, "u"),
    SUB_GROUP(ballot_bit_extract, BallotBitExtract, "u"),
    SUB_GROUP(ballot_find_lsb, BallotFindLSB, "u"), SUB_GROUP(ballot_find_msb, BallotFindMSB, "u"),
    OPERATION("sub_group_ballot_bit_count", ANY, NonUniformBallotBitCount, "u", Subgroup, Reduce),
    OPERATION("sub_group_ballot_inclusive_scan", ANY, NonUniformBallotBitCount, "u", Subgroup,
              InclusiveScan),
    OPERATION("sub_group_ballot_exclusive_scan", ANY, NonUniformBallotBitCount, "u", Subgroup,
              ExclusiveScan),
    SUB_GROUP(shuffle, Shuffle, "gu"), SUB_GROUP(shuffle_xor, ShuffleXor, "gu"),
    SUB_GROUP(shuffle_up, ShuffleUp, "gu"), SUB_GROUP(shuffle_down, ShuffleDown, "gu"),
    SUB_GROUP(rotate, RotateKHR, "gs"), SUB_GROUP(clustered_rotate, RotateKHR, "gsu"),
    NON_UNIFORM(add, INTEGER, IAdd, "g"), NON_UNIFORM(add, FLOAT, FAdd, "g"),
    NON_UNIFORM(mul, INTEGER, IMul, "g"), NON_UNIFORM(mul, FLOAT, FMul, "g"),
    NON_UNIFORM(min, SIGNED, SMin, "g"), NON_UNIFORM(min, UNSIGNED, UMin, "g"),
    NON_UNIFORM(min, FLOAT, FMin, "g"), NON_UNIFORM(max, SIGNED, SMax, "g"),
    NON_UNIFORM(max, UNSIGNED, UMax, "g"), NON_UNIFORM(max, FLOAT, FMax, "g"),
    NON_UNIFORM(and, INTEGER, BitwiseAnd, "g"), NON_UNIFORM(or, INTEGER, BitwiseOr, "g"),
    NON_UNIFORM(xor, INTEGER, BitwiseXor, "g"), NON_UNIFORM(logical_and, ANY, LogicalAnd, "b"),
    NON_UNIFORM(logical_or, ANY, LogicalOr, "b"), NON_UNIFORM(logical_xor, ANY, LogicalXor, "b"),
    OP(intel_sub_group_shuffle, PLAIN, ANY, SubgroupShuffleINTEL, "gu"),
    OP(intel_sub_group_shuffle_down, PLAIN, ANY, SubgroupShuffleDownINTEL, "ggu"),
    OP(intel_sub_group_shuffle_up, PLAIN, ANY, SubgroupShuffleUpINTEL, "ggu"),
    OP(intel_sub_group_shuffle_xor, PLAIN, ANY, SubgroupShuffleXorINTEL, "gu"),

    SCOPED("async_work_group_strided_copy", ASYNC_COPY, ANY, GroupAsyncCopy, "gcu", Workgroup),
    SCOPED("async_work_group_copy", ASYNC_COPY, ANY, GroupAsyncCopy, "gcu", Workgroup),
    SCOPED("wait_group_events", GROUP, ANY, GroupWaitEvents, "s", Workgroup),

    PIPE(read_pipe_2, ReadPipe), PIPE(write_pipe_2, WritePipe),
    PIPE(read_pipe_4, ReservedReadPipe), PIPE(write_pipe_4, ReservedWritePipe),
    PIPE(read_pipe_2_bl, ReadPipeBlockingINTEL), PIPE(write_pipe_2_bl, WritePipeBlockingINTEL),
    PIPE(reserve_read_pipe, ReserveReadPipePackets),
    PIPE(reserve_write_pipe, ReserveWritePipePackets),
    PIPE(commit_read_pipe, CommitReadPipe), PIPE(commit_write_pipe, CommitWritePipe),
    PIPE(get_pipe_num_packets_ro, GetNumPipePackets),
    PIPE(get_pipe_num_packets_wo, GetNumPipePackets), PIPE(get_pipe_num_packets, GetNumPipePackets),
    PIPE(get_pipe_max_packets_ro, GetMaxPipePackets),
    PIPE(get_pipe_max_packets_wo, GetMaxPipePackets), PIPE(get_pipe_max_packets, GetMaxPipePackets),
    BOTH_SCOPES("__", reserve_read_pipe, PIPE, GroupReserveReadPipePackets, "u"),
    BOTH_SCOPES("__", reserve_write_pipe, PIPE, GroupReserveWritePipePackets, "u"),
    BOTH_SCOPES("__", commit_read_pipe, PIPE, GroupCommitReadPipe, "u"),
    BOTH_SCOPES("__", commit_write_pipe, PIPE, GroupCommitWritePipe, "u"),
    OP(is_valid_reserve_id, PLAIN, ANY, IsValidReserveId, NULL),

    VARIANT(__to_global, ADDRESS_SPACE, ANY, GenericCastToPtrExplicit, NULL,
            SpvStorageClassCrossWorkgroup),
    VARIANT(__to_local, ADDRESS_SPACE, ANY, GenericCastToPtrExplicit, NULL,
            SpvStorageClassWorkgroup),
    VARIANT(__to_private, ADDRESS_SPACE, ANY, GenericCastToPtrExplicit, NULL,
            SpvStorageClassFunction),
    OP(get_fence, ADDRESS_SPACE, ANY, GenericPtrMemSemantics, NULL),

    OP(read_imagef, IMAGE_READ, FLOAT, ImageRead, "s"),
    OP(read_imageh, IMAGE_READ, FLOAT, ImageRead, "s"),
    OP(read_imagei, IMAGE_READ, SIGNED, ImageRead, "s"),
    OP(read_imageui, IMAGE_READ, UNSIGNED, ImageRead, "s"),
    OP(write_imagef, IMAGE_WRITE, FLOAT, ImageWrite, "s"),
    OP(write_imageh, IMAGE_WRITE, FLOAT, ImageWrite, "s"),
    OP(write_imagei, IMAGE_WRITE, SIGNED, ImageWrite, "s"),
    OP(write_imageui, IMAGE_WRITE, UNSIGNED, ImageWrite, "s"),
    VARIANT(get_image_width, IMAGE_QUERY, ANY, ImageQuerySizeLod, NULL, QUERY_WIDTH),
    VARIANT(get_image_height, IMAGE_QUERY, ANY, ImageQuerySizeLod, NULL, QUERY_HEIGHT),
    VARIANT(get_image_depth, IMAGE_QUERY, ANY, ImageQuerySizeLod, NULL, QUERY_DEPTH),
    VARIANT(get_image_dim, IMAGE_QUERY, ANY, ImageQuerySizeLod, NULL, QUERY_DIM),
    VARIANT(get_image_array_size, IMAGE_QUERY, ANY, ImageQuerySizeLod, NULL, QUERY_LAYERS),
    OP(get_image_channel_data_type, IMAGE_QUERY, ANY, ImageQueryFormat, NULL),
    OP(get_image_channel_order, IMAGE_QUERY, ANY, ImageQueryOrder, NULL),
    OP(get_image_num_mip_levels, IMAGE_QUERY, ANY, ImageQueryLevels, NULL),
    OP(get_image_num_samples, IMAGE_QUERY, ANY, ImageQuerySamples, NULL),

    VARIANT(ndrange_1D, NDRANGE, ANY, BuildNDRange, "u", 1),
    VARIANT(ndrange_2D, NDRANGE, UNSIGNED, BuildNDRange, "c", 2),
    VARIANT(ndrange_3D, NDRANGE, UNSIGNED, BuildNDRange, "c", 3),
    ENQUEUE(enqueue_kernel_basic, EnqueueKernel), ENQUEUE(enqueue_kernel_varargs, EnqueueKernel),
    ENQUEUE(enqueue_kernel_basic_events, EnqueueKernel),
    ENQUEUE(enqueue_kernel_events_varargs, EnqueueKernel),
    ENQUEUE(get_kernel_work_group_size_impl, GetKernelWorkGroupSize),
    ENQUEUE(get_kernel_preferred_work_group_size_multiple_impl,
            GetKernelPreferredWorkGroupSizeMultiple),
    ENQUEUE(get_kernel_sub_group_count_for_ndrange_impl, GetKernelNDrangeSubGroupCount),
    ENQUEUE(get_kernel_max_sub_group_size_for_ndrange_impl, GetKernelNDrangeMaxSubGroupSize),
    OP(enqueue_marker, PLAIN, ANY, EnqueueMarker, "gucg"),
    OP(retain_event, PLAIN, ANY, RetainEvent, NULL),
    OP(release_event, PLAIN, ANY, ReleaseEvent, NULL),
    OP(create_user_event, PLAIN, ANY, CreateUserEvent, NULL),
    OP(is_valid_event, PLAIN, ANY, IsValidEvent, NULL),
    OP(set_user_event_status, PLAIN, ANY, SetUserEventStatus, NULL),
    OP(capture_event_profiling_info, PLAIN, ANY, CaptureEventProfilingInfo, "ggo"),
    OP(get_default_queue, PLAIN, ANY, GetDefaultQueue, NULL),
};
// clang-format on

const struct builtin_pair builtin_fence_flags[BUILTIN_FENCE_FLAG_COUNT] = {
    {1, SpvMemorySemanticsWorkgroupMemoryMask},
    {2, SpvMemorySemanticsCrossWorkgroupMemoryMask},
    {4, SpvMemorySemanticsImageMemoryMask},
};

const struct builtin_pair builtin_orders[BUILTIN_ORDER_COUNT] = {
    {0, SpvMemorySemanticsMaskNone},
    {2, SpvMemorySemanticsAcquireMask},
    {3, SpvMemorySemanticsReleaseMask},
    {4, SpvMemorySemanticsAcquireReleaseMask},
    {5, SpvMemorySemanticsSequentiallyConsistentMask},
};

const struct builtin_pair builtin_scopes[BUILTIN_SCOPE_COUNT] = {
    {0, SpvScopeInvocation}, {1, SpvScopeWorkgroup},   {2, SpvScopeDevice},
    {4, SpvScopeSubgroup},   {3, SpvScopeCrossDevice},
};

const char builtin_rounding_names[4][4] = {"rte", "rtz", "rtp", "rtn"};

const struct builtin *builtin_at(size_t index) {
  return index < COUNT_OF(builtins) ? &builtins[index] : NULL;
}

const struct builtin *builtin_named(const char *name, size_t length, enum number_kind numbers) {
  for (const struct builtin *row = builtins; row < builtins + COUNT_OF(builtins); row++)
    if (length && row->name[0] == name[0] && row->numbers & numbers &&
        strncmp(row->name, name, length) == 0 && !row->name[length])
      return row;
  return NULL;
}

// The numbering that a row's code belongs to, named by its first family.
static enum builtin_family numbering(const struct builtin *row) {
  if (row->family == BUILTIN_EXTENDED || row->family == BUILTIN_VECTOR_MEMORY)
    return BUILTIN_EXTENDED;
  return row->family == BUILTIN_VARIABLE ? BUILTIN_VARIABLE : BUILTIN_PLAIN;
}

static const struct builtin *with_code(enum builtin_family family, uint32_t code) {
  for (const struct builtin *row = builtins; row < builtins + COUNT_OF(builtins); row++)
    if (row->code == code && numbering(row) == family)
      return row;
  return NULL;
}

const struct builtin *builtin_of_extended(uint32_t number) {
  return with_code(BUILTIN_EXTENDED, number);
}

const struct builtin *builtin_of_variable(SpvBuiltIn variable) {
  return with_code(BUILTIN_VARIABLE, variable);
}

const struct builtin *builtin_of_opcode(SpvOp opcode) {
  return with_code(BUILTIN_PLAIN, opcode);
}

const struct builtin *builtin_of_group(SpvOp opcode, SpvScope scope, uint32_t operation) {
  for (const struct builtin *row = builtins; row < builtins + COUNT_OF(builtins); row++)
    if (row->code == opcode && row->scope == scope && row->variant == operation)
      return row;
  return NULL;
}

char builtin_parameter(const struct builtin *builtin, size_t index) {
  if (!builtin->parameters)
    return 'g';
  const size_t count = strlen(builtin->parameters);
  return builtin->parameters[index < count ? index : count - 1];
}
