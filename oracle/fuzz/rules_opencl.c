#include "oracle/fuzz/rules.h"

#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE$(| + CLK_GLOBAL_MEM_FENCE));\n"
#define OWN_CELL "(volatile global atomic_uint *)cells + id"
#define ORDER "memory_order_$(relaxed|acquire|release|acq_rel|seq_cst)"
#define ORDERS(success, failure) "memory_order_" #success ", memory_order_" #failure
#define SCOPE "memory_scope_$(work_group|device)"
#define ROUNDING "$(|_rte|_rtz|_rtp|_rtn)"
// A NaN's bits are not defined, so none is ever looked at.
#define WITHOUT_NAN(value) "(" value " == " value " ? " value " : ${1})"

// clang-format off
const struct definition definitions_opencl[] = {
    {"table",
     "constant struct { char tag; long value; short3 lanes; } table[4] =\n"
     "    {{1, -5, (short3)(1, 2, 3)}, {0}, {-1, 0x123456789abcdef}, {9, 7, (short3)(-4)}};"},
    {"entries", "constant long *constant entries[2] = {&table[2].value, &table[0].value};"},
    {"state", "global uint state[2 * $g] = {3, 1, 4, [20] = -8};"},
    {"wait", "__attribute__((noinline)) void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }"},
    // An optimiser would like to join the two tests, and give each side its own barrier.
    {"broadcast",
     "__attribute__((noinline)) ulong broadcast(volatile local ulong *place, ulong x, size_t item) {\n"
     "  if (item == 0) *place = x;\n  wait();\n  if (item != 0) x = *place;\n  wait();\n  return x;\n}"},
    {0},
};

const struct fuzz_rule rules_opencl[] = {
    {"+ - *", RULE_UNSIGNED, 0, "TT", "($T)(($P)$0 $o $1)"},
    {"+ - *", RULE_SIGNED, 0, "TT", "as_$T(($U)(($P)as_$U($0) $o as_$U($1)))"},
    {"+ -", RULE_SIGNED, 0, "TT", "($T)(($0 >> 1) $o ($1 >> 1))"},
    {"& | ^", RULE_INTEGER, 0, "TT", "($T)($0 $o $1)"},
    {"<< >>", RULE_INTEGER, 0, "TU", "($T)($0 $o $1)"},
    {"<< >>", RULE_INTEGER, 0, "T", "($T)($0 $o $(1|3|7))"},
    {"/ %", RULE_INTEGER, 0, "TT", "($T)($0 $o ($1 == ${0} || $1 == ${-1} ? ${3} : $1))"},
    {"/ %", RULE_INTEGER, 0, "T", "($T)($0 $o ${$(2|3|10|-7)})"},
    {"~", RULE_INTEGER, 0, "T", "($T)(~$0)"},
    {"!", RULE_SIGNED, 0, "U", "($T)(!$0)"},
    {"&& ||", RULE_SIGNED, 0, "TT", "($T)($0 $o $1)"},
    {"< <= > >= == !=", RULE_SIGNED | RULE_COMPARES, 0, "CS", "($T)($0 $o $1)"},
    {"< <= > >= == !=", RULE_INTEGER | RULE_SCALAR | RULE_COMPARES, 0, "IS", "($T)($0 $o $1)"},
    {"?:", RULE_ANY, 0, "bTT", "($T)($0 ? $1 : $2)"},
    {"select", RULE_ANY, 0, "TTU", "select($0, $1, $2)"},
    {"cast", RULE_ANY | RULE_SCALAR, 0, "I", "($T)$0"},
    {"convert", RULE_INTEGER, 0, "I", "convert_$T($0)"},
    {"as_type", RULE_INTEGER | RULE_NOT_3, FEATURE_VECTORS, "X", "as_$T($0)"},

    {"get_global_id get_local_id get_group_id get_local_size", RULE_INTEGER | RULE_SCALAR, 0, "",
     "($T)$o(0)"},
    {"gather", RULE_INTEGER | RULE_SCALAR | RULE_IN_KERNEL, 0, "i", "(($T)in[$0 & 31])"},
    {"gather", RULE_INTEGER | RULE_SCALAR | RULE_IN_KERNEL, 0, "",
     "((global const $T *)in)[$(id|30 - id|(int)id + 2|id / 2|(uint)id % 5)]"},

    {"swizzle", RULE_ANY | RULE_SCALAR, FEATURE_VECTORS, "V", "(($0).s$k)"},
    {"swizzle", RULE_ANY | RULE_VECTOR, 0, "L", "(($0).s$m)"},
    {"insert", RULE_ANY | RULE_VECTOR, 0, "TE", "$T $a = $0;\n$a.s$k = $1;\n$a"},
    {"splat", RULE_ANY | RULE_VECTOR, 0, "E", "($T)($0)"},
    {"shuffle2", RULE_ANY | RULE_VECTOR | RULE_NOT_3, 0, "TTU", "shuffle2($0, $1, $2)"},
    {"any all", RULE_SIGNED | RULE_SCALAR, FEATURE_VECTORS, "V", "($T)$o($0)"},

    {"min max add_sat sub_sat hadd rhadd mul_hi rotate", RULE_INTEGER, FEATURE_INTRINSICS, "TT",
     "$o($0, $1)"},
    {"clz ctz popcount", RULE_INTEGER, FEATURE_INTRINSICS, "T", "$o($0)"},
    {"mad_sat bitselect", RULE_INTEGER, FEATURE_INTRINSICS, "TTT", "$o($0, $1, $2)"},
    {"mad_hi", RULE_UNSIGNED, FEATURE_INTRINSICS, "TTT", "mad_hi($0, $1, $2)"},
    {"abs", RULE_INTEGER, FEATURE_INTRINSICS, "T", "as_$T(abs(($T)($0 | ${1})))"},
    {"abs_diff", RULE_UNSIGNED, FEATURE_INTRINSICS, "TT", "abs_diff($0, $1)"},
    {"clamp", RULE_INTEGER, FEATURE_INTRINSICS, "TTT", "clamp($0, min($1, $2), max($1, $2))"},
    {"mul24", RULE_INTEGER | RULE_32_BITS, FEATURE_INTRINSICS, "TT", "mul24($0 >> 17, $1 >> 17)"},
    {"convert_sat", RULE_INTEGER, FEATURE_INTRINSICS, "I", "convert_$T_sat($0)"},

    {"+ - * /", RULE_FLOAT, 0, "TT", "($T)($0 $o $1)"},
    {"-", RULE_FLOAT, 0, "T", "($T)(-$0)"},
    {"convert", RULE_FLOAT, 0, "I", "convert_$T" ROUNDING "($0)"},
    {"convert", RULE_FLOAT, 0, "F", "convert_$T" ROUNDING "($0)"},
    {"convert_sat", RULE_INTEGER, FEATURE_FLOATS, "F", "convert_$T_sat" ROUNDING "($0)"},
    {"as_type", RULE_FLOAT, 0, "U", "$T $a = as_$T($0);\n" WITHOUT_NAN("$a")},
    {"fabs floor ceil trunc rint round sqrt", RULE_FLOAT, FEATURE_INTRINSICS, "T", "$o($0)"},
    {"fmod fdim remainder", RULE_FLOAT, FEATURE_INTRINSICS, "TT", "$o($0, $1)"},
    {"fmin fmax", RULE_FLOAT, FEATURE_INTRINSICS, "TT", "($T)($o($0, $1) + ${0})"}, // either zero
    {"copysign", RULE_FLOAT, FEATURE_INTRINSICS, "TT", "copysign($0, " WITHOUT_NAN("$1") ")"},
    {"fma", RULE_FLOAT, FEATURE_INTRINSICS, "TTT", "fma($0, $1, $2)"},
    {"isnan isinf isfinite isnormal", RULE_SIGNED, FEATURE_FLOATS | FEATURE_INTRINSICS, "F",
     "convert_$T($o($0))"},

    {"constant-table", RULE_INTEGER | RULE_SCALAR, FEATURE_VARIABLES, "i",
     "(($T)table[$0 & 3].$(tag|value|lanes.z))"},
    {"constant-pointer", RULE_INTEGER | RULE_SCALAR, FEATURE_VARIABLES, "i", "(($T)*entries[$0 & 1])"},
    {"global-variable", RULE_WORD, FEATURE_VARIABLES, "T",
     "uint $a = $0, $b = state[id];\nstate[id] = $a;\n$b"},

    {"barrier-in-call", RULE_LONG | RULE_UNIFORM, FEATURE_BARRIERS, "T",
     "ulong $a = broadcast(shared, $0, local_id);\n$a"},
    {"barrier", RULE_INTEGER | RULE_SCALAR | RULE_IN_KERNEL | RULE_UNIFORM, FEATURE_BARRIERS, "Ti",
     "shared[local_id] = $0;\n" BARRIER "$T $a = ($T)shared[$1 % $g];\n" BARRIER "$a"},
    {"work_group_reduce_add work_group_reduce_min work_group_scan_inclusive_max "
     "work_group_scan_exclusive_add", RULE_WORD | RULE_UNIFORM, FEATURE_BARRIERS, "T",
     "uint $a = $o($0);\n$a"},
    {"work_group_broadcast", RULE_LONG | RULE_UNIFORM, FEATURE_BARRIERS, "T",
     "ulong $a = work_group_broadcast($0, $(0|5));\n$a"},

    {"mem_fence read_mem_fence write_mem_fence", RULE_WORD | RULE_NO_RESULT, FEATURE_ATOMICS, "",
     "$o(CLK_$(LOCAL|GLOBAL)_MEM_FENCE);"},
    {"atomic_work_item_fence", RULE_WORD | RULE_NO_RESULT, FEATURE_ATOMICS, "",
     "$o(CLK_GLOBAL_MEM_FENCE, " ORDER ", " SCOPE ");"},
    {"atomic_add atomic_sub atomic_xchg atomic_min atomic_max atomic_and atomic_or atomic_xor",
     RULE_WORD | RULE_SIGNED, FEATURE_ATOMICS, "T", "$T $a = $o((global $T *)cells + id, $0);\n$a"},
    {"atomic_cmpxchg", RULE_WORD, FEATURE_ATOMICS, "TT", "uint $a = $o(cells + id, $0 & 7, $1);\n$a"},
    {"atomic_inc atomic_dec", RULE_WORD | RULE_NO_RESULT, FEATURE_ATOMICS, "", "$o(cells + 30);"},
    {"atomic_fetch_add atomic_fetch_sub atomic_fetch_or atomic_fetch_xor atomic_fetch_and "
     "atomic_fetch_min atomic_fetch_max atomic_exchange", RULE_WORD, FEATURE_ATOMICS, "T",
     "uint $a = $o_explicit(" OWN_CELL ", $0, " ORDER ", " SCOPE ");\n$a"},
    {"atomic_compare_exchange_strong", RULE_WORD, FEATURE_ATOMICS, "TT",
     "uint $a = $0 & 7;\nbool $b = $o(" OWN_CELL ", &$a, $1);\n($a + $b)"},
    // A failure may not order more than a success.
    {"atomic_compare_exchange_strong", RULE_WORD, FEATURE_ATOMICS, "TT",
     "uint $a = $0 & 7;\nbool $b = $o_explicit(" OWN_CELL ", &$a, $1, $("
     ORDERS(relaxed, relaxed) "|" ORDERS(acquire, relaxed) "|" ORDERS(acquire, acquire) "|"
     ORDERS(release, relaxed) "|" ORDERS(acq_rel, relaxed) "|" ORDERS(acq_rel, acquire) "|"
     ORDERS(seq_cst, relaxed) "|" ORDERS(seq_cst, acquire) "|" ORDERS(seq_cst, seq_cst) "), "
     SCOPE ");\n($a + $b)"},
    {"atomic_load", RULE_WORD, FEATURE_ATOMICS, "",
     "uint $a = $o_explicit(" OWN_CELL ", memory_order_$(relaxed|acquire|seq_cst));\n$a"},
    {"atomic_store", RULE_WORD | RULE_NO_RESULT, FEATURE_ATOMICS, "T",
     "$o_explicit(" OWN_CELL ", $0, memory_order_$(relaxed|release|seq_cst));"},

    {"read_pipe", RULE_WORD, FEATURE_PIPES, "T", "uint $a = $0;\nread_pipe(source, &$a);\n$a"},
    {"write_pipe", RULE_WORD, FEATURE_PIPES, "T",
     "uint $a = $0;\nuint $b = write_pipe(sink, &$a) == 0;\n$b"},
    {"get_pipe_max_packets", RULE_WORD, FEATURE_PIPES, "", "$o($(source|sink))"},
    {"reserve_read_pipe", RULE_WORD, FEATURE_PIPES, "T",
     "uint $a = $0;\nreserve_id_t $b = $o(source, 2);\nif (is_valid_reserve_id($b)) {\n"
     "  read_pipe(source, $b, $(0|1), &$a);\n  commit_read_pipe(source, $b);\n}\n$a"},
    {"reserve_write_pipe", RULE_WORD | RULE_NO_RESULT, FEATURE_PIPES, "TT",
     "uint $a = $0, $b = $1;\nreserve_id_t $c = $o(sink, 2);\nif (is_valid_reserve_id($c)) {\n"
     "  write_pipe(sink, $c, 1, &$a);\n  write_pipe(sink, $c, 0, &$b);\n"
     "  commit_write_pipe(sink, $c);\n}"},
    {"work_group_reserve_read_pipe", RULE_WORD | RULE_UNIFORM, FEATURE_PIPES | FEATURE_BARRIERS, "T",
     "uint $a = $0;\nreserve_id_t $b = $o(source, $g);\nif (is_valid_reserve_id($b)) {\n"
     "  read_pipe(source, $b, local_id, &$a);\n  work_group_commit_read_pipe(source, $b);\n}\n$a"},
    {"work_group_reserve_write_pipe", RULE_WORD | RULE_UNIFORM | RULE_NO_RESULT,
     FEATURE_PIPES | FEATURE_BARRIERS, "T",
     "uint $a = $0;\nreserve_id_t $b = $o(sink, $g);\nif (is_valid_reserve_id($b)) {\n"
     "  write_pipe(sink, $b, local_id, &$a);\n  work_group_commit_write_pipe(sink, $b);\n}"},

    {"vstore_half", RULE_FLOAT | RULE_32_BITS | RULE_64_BITS | RULE_IN_KERNEL | RULE_NO_RESULT,
     FEATURE_HALF_STORES, "T",
     "$o$n" ROUNDING "(" WITHOUT_NAN("$0") ", $(0|1), (global half *)($s));"},
    {"vstorea_half",
     RULE_FLOAT | RULE_VECTOR | RULE_32_BITS | RULE_64_BITS | RULE_IN_KERNEL | RULE_NO_RESULT,
     FEATURE_HALF_STORES, "T",
     "$o$n" ROUNDING "(" WITHOUT_NAN("$0") ", $(0|1), (global half *)($s));"},
    {"vload_half", RULE_FLOAT | RULE_32_BITS | RULE_IN_KERNEL, FEATURE_HALF_STORES, "",
     "$T $a = $o$n($(0|1), (global const half *)(in + id));\n" WITHOUT_NAN("$a")},
    {0},
};
// clang-format on
