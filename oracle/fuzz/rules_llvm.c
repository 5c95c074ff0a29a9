#include "oracle/fuzz/rules.h"

// A NaN's bits are not defined, so none is ever looked at.
#define WITHOUT_NAN(type, value, result, zero)                                                     \
  "$e = fcmp ord " type " " value ", " value "\n" result " = select $B $e, " type " " value        \
  ", " type " " zero

#define OWN_CELL "$a = getelementptr i32, $[i32,1] %cells, i64 %id\n"
#define BARRIER "call spir_func void @_Z7barrierj(i32 $'$(1|3)')\n"
#define SCOPE "$(|syncscope(\"device\") |syncscope(\"workgroup\") )"
#define ORDER "$(monotonic|acquire|release|acq_rel|seq_cst)"
// The result is `value`, whatever $a is frozen to.
#define IGNORING_FROZEN(value) "$b = freeze $T $a\n$c = xor $T $b, " value "\n$r = xor $T $c, $b"

// clang-format off
const struct definition definitions_llvm[] = {
    {"@shared", "@shared = internal addrspace(3) global [$g x i64] undef"},
    {"@table",
     "@table = internal addrspace(2) constant [4 x {i8, i64}] [{i8, i64} {i8 1, i64 -5}, "
     "{i8, i64} zeroinitializer, {i8, i64} {i8 -1, i64 81985529216486895}, {i8, i64} {i8 9, i64 7}]"},
    {"@entries",
     "@entries = internal addrspace(2) constant [2 x $[i64,2]] ["
     "$[i64,2] getelementptr ([4 x {i8, i64}], $[[4 x {i8, i64}],2] @table, i32 0, i32 2, i32 1), "
     "$[i64,2] getelementptr ([4 x {i8, i64}], $[[4 x {i8, i64}],2] @table, i32 0, i32 0, i32 1)]"},
    {"@state",
     "@state = addrspace(1) global [2 x [$g x i32]] [[$g x i32] zeroinitializer, [$g x i32] "
     "[i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6, i32 5, i32 3, i32 5, i32 -8]]"},
    {"@primes", "@primes = internal constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]"},
    {"@prime_at",
     "define spir_func $[i32,0] @prime_at(i32 %i) noinline {\n"
     "  %p = getelementptr [4 x i32], $[[4 x i32],0] @primes, i32 0, i32 %i\n  ret $[i32,0] %p\n}"},
    {"@twice", "define spir_func i32 @twice(i32 %x) {\n  %y = shl i32 %x, 1\n  ret i32 %y\n}"},
    {"@inverse",
     "define internal spir_func i32 @inverse(i32 %x) {\n  %y = xor i32 %x, -1\n  ret i32 %y\n}"},
    // It has the name of the builtin that llvm.ctlz becomes.
    {"@_Z3clzi", "define spir_func i32 @_Z3clzi(i32 %x) {\n  %y = add i32 %x, 77\n  ret i32 %y\n}"},
    {"@wait",
     "define spir_func void @wait() convergent noinline {\n"
     "  call spir_func void @_Z7barrierj(i32 $'1')\n  ret void\n}"},
    // An optimiser would like to join the two tests, and give each side its own barrier.
    {"@broadcast",
     "define spir_func i64 @broadcast(i64 %x, i64 %item) convergent noinline {\n"
     "  %p = getelementptr [$g x i64], $[[$g x i64],3] @shared, i32 0, i32 0\n"
     "  %first = icmp eq i64 %item, 0\n  br i1 %first, label %give, label %meet\n"
     "give:\n  store i64 %x, $[i64,3] %p\n  br label %meet\n"
     "meet:\n  call spir_func void @wait()\n  br i1 %first, label %done, label %take\n"
     "take:\n  %y = load volatile i64, $[i64,3] %p\n  br label %done\n"
     "done:\n  %r = phi i64 [%x, %meet], [%y, %take]\n  call spir_func void @wait()\n  ret i64 %r\n}"},
    {0},
};

const struct fuzz_rule rules_llvm[] = {
    {"add sub mul", RULE_INTEGER, 0, "TT", "$r = $o $T $0, $1"},
    {"add sub mul", RULE_TRUTH, FEATURE_ODD_TYPES, "TT", "$r = $o $T $0, $1"},
    {"and or xor", RULE_BITS, 0, "TT", "$r = $o $T $0, $1"},
    {"shl lshr ashr", RULE_INTEGER, 0, "TT", "$a = urem $T $1, ${bits}\n$r = $o $T $0, $a"},
    {"shl lshr ashr", RULE_INTEGER, 0, "T", "$r = $o $T $0, ${$(1|2)}"},
    {"udiv urem", RULE_INTEGER, 0, "TT", "$a = or $T $1, ${1}\n$r = $o $T $0, $a"},
    {"udiv urem sdiv srem", RULE_INTEGER, 0, "T", "$r = $o $T $0, ${$(3|2|-3)}"},
    {"sdiv srem", RULE_INTEGER, 0, "TT",
     "$a = add $T $1, ${1}\n$b = icmp ult $T $a, ${2}\n$c = select $B $b, $T ${3}, $T $1\n"
     "$r = $o $T $0, $c"},
    {"add sub", RULE_INTEGER, 0, "TT",
     "$a = ashr $T $0, ${1}\n$b = ashr $T $1, ${1}\n$r = $o nsw $T $a, $b"},
    {"eq ne ult ule ugt uge slt sle sgt sge", RULE_TRUTH | RULE_COMPARES, 0, "IS",
     "$r = icmp $o $A $0, $1"},
    {"select", RULE_ANY, 0, "BTT", "$r = select $B $0, $T $1, $T $2"},
    {"select", RULE_ANY | RULE_VECTOR, 0, "bTT", "$r = select i1 $0, $T $1, $T $2"},
    {"zext sext", RULE_INTEGER, 0, "N", "$r = $o $A $0 to $T"},
    {"zext sext", RULE_INTEGER, 0, "B", "$r = $o $A $0 to $T"},
    {"trunc", RULE_BITS, 0, "W", "$r = trunc $A $0 to $T"},
    {"bitcast", RULE_INTEGER, FEATURE_VECTORS, "X", "$r = bitcast $A $0 to $T"},
    {"bitcast", RULE_TRUTH, FEATURE_ODD_TYPES, "X", "$r = bitcast $A $0 to $T"},

    {"get_global_id", RULE_LONG, 0, "", "$r = add i64 %id, $(0|1|-3)"},
    {"get_local_id", RULE_LONG, 0, "", "$r = mul i64 %local_id, $(1|2|-1)"},
    {"get_global_id", RULE_WORD, 0, "", "$r = trunc i64 %id to i32"},
    {"get_group_id", RULE_LONG, 0, "", "$r = call spir_func i64 @_Z12get_group_idj(i32 $'0')"},
    {"gather", RULE_LONG, 0, "i",
     "$a = and i32 $0, 31\n$b = getelementptr inbounds i64, $[i64,1] %in, i32 $a\n"
     "$r = load i64, $[i64,1] $b"},

    {"extractelement", RULE_ANY | RULE_SCALAR, FEATURE_VECTORS, "V",
     "$r = extractelement $A $0, i32 $k"},
    {"extractelement", RULE_ANY | RULE_SCALAR, FEATURE_VECTORS, "Vi",
     "$a = urem i32 $1, $l\n$r = extractelement $A $0, i32 $a"},
    {"insertelement", RULE_ANY | RULE_VECTOR, 0, "TE", "$r = insertelement $T $0, $E $1, i32 $k"},
    {"insertelement", RULE_ANY | RULE_VECTOR, 0, "TEi",
     "$a = urem i32 $2, $n\n$r = insertelement $T $0, $E $1, i32 $a"},
    {"shufflevector", RULE_ANY | RULE_VECTOR, 0, "LS", "$r = shufflevector $A $0, $A $1, $m"},
    {"splat", RULE_ANY | RULE_VECTOR, 0, "E",
     "$a = insertelement $T poison, $E $0, i32 0\n"
     "$r = shufflevector $T $a, $T poison, <$n x i32> zeroinitializer"},

    {"insertvalue", RULE_ANY, FEATURE_STRUCTS, "TT",
     "$a = insertvalue {i8, [2 x $T]} zeroinitializer, $T $0, 1, 0\n"
     "$b = insertvalue {i8, [2 x $T]} $a, $T $1, 1, 1\n"
     "$r = extractvalue {i8, [2 x $T]} $b, 1, $(0|1)"},
    {"select-struct", RULE_ANY, FEATURE_STRUCTS, "Tb",
     "$a = insertvalue {$T, i16} zeroinitializer, $T $0, 0\n"
     "$b = select i1 $1, {$T, i16} $a, {$T, i16} zeroinitializer\n"
     "$r = extractvalue {$T, i16} $b, 0"},

    {"freeze", RULE_ANY, FEATURE_INTRINSICS, "T", "$r = freeze $T $0"},
    {"freeze-overflow", RULE_INTEGER, FEATURE_POISON, "TT",
     "$d = $(add|sub|mul) $(nsw|nuw) $T $0, $1\n$a = $(xor|or|mul) $T $d, $1\n" IGNORING_FROZEN("$0")},
    {"freeze-shift", RULE_INTEGER, FEATURE_POISON, "TT",
     "$a = $(shl|lshr|ashr|shl nuw|lshr exact) $T $0, $1\n" IGNORING_FROZEN("$0")},
    {"freeze-conversion", RULE_INTEGER, FEATURE_POISON | FEATURE_FLOATS, "FT",
     "$a = $(fptosi|fptoui) $A $0 to $T\n" IGNORING_FROZEN("$1")},
    {"freeze-lane", RULE_INTEGER | RULE_VECTOR, FEATURE_POISON, "TEi",
     "$a = insertelement $T $($0|poison), $E $1, i32 $2\n" IGNORING_FROZEN("$0")},
    {"freeze-choice", RULE_INTEGER, FEATURE_POISON, "TB",
     "$a = select $B $1, $T $0, $T $(poison|undef)\n" IGNORING_FROZEN("$0")},
    {"speculated-overflow", RULE_INTEGER, FEATURE_POISON, "TT",
     "$a = sub nuw $T $0, $1\n$b = icmp uge $T $0, $1\n$r = select $B $b, $T $a, $T $1"},
    {"speculated-lane", RULE_ANY | RULE_SCALAR, FEATURE_POISON | FEATURE_VECTORS, "ViT",
     "$a = extractelement $A $0, i32 $1\n$b = icmp ult i32 $1, $l\n$r = select i1 $b, $T $a, $T $2"},
    {"smin smax umin umax", RULE_BITS, FEATURE_INTRINSICS, "TT",
     "$r = call $T @llvm.$o.$M($T $0, $T $1)"},
    {"sadd.sat uadd.sat ssub.sat usub.sat", RULE_INTEGER, FEATURE_INTRINSICS, "TT",
     "$r = call $T @llvm.$o.$M($T $0, $T $1)"},
    {"sshl.sat ushl.sat", RULE_INTEGER, FEATURE_INTRINSICS, "TT",
     "$a = urem $T $1, ${bits}\n$r = call $T @llvm.$o.$M($T $0, $T $a)"},
    {"ctlz cttz abs", RULE_INTEGER, FEATURE_INTRINSICS, "T",
     "$r = call $T @llvm.$o.$M($T $0, i1 $'false')"},
    {"ctpop bitreverse", RULE_INTEGER, FEATURE_INTRINSICS, "T", "$r = call $T @llvm.$o.$M($T $0)"},
    {"bswap", RULE_INTEGER | RULE_EVEN_BYTES, FEATURE_INTRINSICS, "T",
     "$r = call $T @llvm.$o.$M($T $0)"},
    {"fshl fshr", RULE_INTEGER, FEATURE_INTRINSICS, "TTT",
     "$r = call $T @llvm.$o.$M($T $0, $T $1, $T $2)"},
    {"sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow "
     "smul.with.overflow umul.with.overflow", RULE_TRUTH, FEATURE_INTRINSICS, "IS",
     "$a = call {$A, $T} @llvm.$o.$N($A $0, $A $1)\n$r = extractvalue {$A, $T} $a, 1"},
    {"sadd.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow", RULE_INTEGER,
     FEATURE_INTRINSICS, "TT",
     "$a = call {$T, $B} @llvm.$o.$M($T $0, $T $1)\n$r = extractvalue {$T, $B} $a, 0"},
    {"reduce.add reduce.mul reduce.and reduce.or reduce.xor reduce.smin reduce.smax reduce.umin "
     "reduce.umax", RULE_BITS | RULE_SCALAR, FEATURE_INTRINSICS | FEATURE_VECTORS, "V",
     "$r = call $T @llvm.vector.$o.$N($A $0)"},

    {"fadd fsub fmul fdiv frem", RULE_FLOAT, 0, "TT", "$r = $o $T $0, $1"},
    {"fneg", RULE_FLOAT, 0, "T", "$r = fneg $T $0"},
    {"oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno", RULE_TRUTH | RULE_COMPARES,
     FEATURE_FLOATS, "FS", "$r = fcmp $o $A $0, $1"},
    {"sitofp uitofp", RULE_FLOAT, 0, "I", "$r = $o $A $0 to $T"},
    {"fpext", RULE_FLOAT, 0, "N", "$r = fpext $A $0 to $T"},
    {"fptrunc", RULE_FLOAT, 0, "W", "$r = fptrunc $A $0 to $T"},
    {"fptosi", RULE_INTEGER, FEATURE_FLOATS, "F",
     "$a = frem $A $0, ${:limit}\n" WITHOUT_NAN("$A", "$a", "$b", "${:0}") "\n"
     "$r = fptosi $A $b to $T"},
    {"fptoui", RULE_INTEGER, FEATURE_FLOATS, "F",
     "$a = frem $A $0, ${:limit}\n$b = fcmp oge $A $a, ${:0}\n$c = select $B $b, $A $a, $A ${:1}\n"
     "$r = fptoui $A $c to $T"},
    {"fptosi.sat fptoui.sat", RULE_INTEGER, FEATURE_FLOATS | FEATURE_INTRINSICS, "F",
     "$r = call $T @llvm.$o.$M.$N($A $0)"},
    {"bitcast", RULE_FLOAT, 0, "U", "$a = bitcast $A $0 to $T\n" WITHOUT_NAN("$T", "$a", "$r", "${1}")},
    {"fabs sqrt floor ceil trunc rint nearbyint round roundeven", RULE_FLOAT, FEATURE_INTRINSICS, "T",
     "$r = call $T @llvm.$o.$M($T $0)"},
    {"fma", RULE_FLOAT | RULE_32_BITS | RULE_64_BITS, FEATURE_INTRINSICS, "TTT",
     "$r = call $T @llvm.fma.$M($T $0, $T $1, $T $2)"},
    {"copysign", RULE_FLOAT, FEATURE_INTRINSICS, "TT",
     WITHOUT_NAN("$T", "$1", "$a", "${-1}") "\n$r = call $T @llvm.copysign.$M($T $0, $T $a)"},
    {"minimum maximum", RULE_FLOAT, FEATURE_INTRINSICS, "TT", "$r = call $T @llvm.$o.$M($T $0, $T $1)"},
    // These may give either zero.
    {"minnum maxnum", RULE_FLOAT, FEATURE_INTRINSICS, "TT",
     "$a = call $T @llvm.$o.$M($T $0, $T $1)\n$r = fadd $T $a, ${0}"},

    {"constant-table", RULE_LONG, FEATURE_VARIABLES, "i",
     "$a = and i32 $0, 3\n"
     "$b = getelementptr [4 x {i8, i64}], $[[4 x {i8, i64}],2] @table, i32 0, i32 $a, i32 1\n"
     "$r = load i64, $[i64,2] $b"},
    {"constant-pointer", RULE_LONG, FEATURE_VARIABLES, "i",
     "$a = and i32 $0, 1\n"
     "$b = getelementptr [2 x $[i64,2]], $[[2 x $[i64,2]],2] @entries, i32 0, i32 $a\n"
     "$c = load $[i64,2], $[$[i64,2],2] $b\n$r = load i64, $[i64,2] $c"},
    {"global-variable", RULE_WORD, FEATURE_VARIABLES, "T",
     "$a = udiv i64 %id, $g\n"
     "$b = getelementptr [2 x [$g x i32]], $[[2 x [$g x i32]],1] @state, i32 0, i64 $a, i64 %local_id\n"
     "$c = load i32, $[i32,1] $b\nstore i32 $0, $[i32,1] $b\n$r = add i32 $c, 1"},
    {"private-constant", RULE_WORD, FEATURE_VARIABLES, "T",
     "$a = and i32 $0, 3\n$b = call spir_func $[i32,0] @prime_at(i32 $a)\n"
     "$c = getelementptr [4 x i32], $[[4 x i32],0] @primes, i32 0, i32 1\n"
     "$d = icmp eq $[i32,0] $b, $c\n$e = load i32, $[i32,0] $b\n$r = select i1 $d, i32 -1, i32 $e"},
    {"indirect-call", RULE_WORD, FEATURE_FUNCTION_POINTERS, "Tb",
     "$a = select i1 $1, $[i32 (i32),0] @twice, $[i32 (i32),0] @inverse\n"
     "$r = call spir_func i32 $a(i32 $0)"},
    {"own-builtin", RULE_WORD, FEATURE_CALLS | FEATURE_INTRINSICS, "T",
     "$a = call spir_func i32 @_Z3clzi(i32 $0)\n$b = call i32 @llvm.ctlz.i32(i32 $0, i1 $'false')\n"
     "$r = sub i32 $a, $b"},

    {"barrier-in-call", RULE_LONG | RULE_UNIFORM, FEATURE_BARRIERS, "T",
     "$r = call spir_func i64 @broadcast(i64 $0, i64 %local_id)"},
    {"barrier", RULE_LONG | RULE_UNIFORM, FEATURE_BARRIERS, "Ti",
     "$a = getelementptr [$g x i64], $[[$g x i64],3] @shared, i64 0, i64 %local_id\n"
     "store i64 $0, $[i64,3] $a\n" BARRIER "$b = urem i32 $1, $g\n"
     "$c = getelementptr [$g x i64], $[[$g x i64],3] @shared, i32 0, i32 $b\n"
     "$d = load i64, $[i64,3] $c\n" BARRIER "$r = xor i64 $d, 1"},
    {"mem_fence", RULE_WORD | RULE_NO_RESULT, FEATURE_ATOMICS, "",
     "call spir_func void @_Z9mem_fencej(i32 $'$(1|2|3)')"},
    {"fence", RULE_WORD | RULE_NO_RESULT, FEATURE_ATOMICS, "",
     "fence " SCOPE "$(acquire|release|acq_rel|seq_cst)"},
    {"xchg add sub and nand or xor max min umax umin", RULE_WORD, FEATURE_ATOMICS, "T",
     OWN_CELL "$r = atomicrmw $o $[i32,1] $a, i32 $0 " SCOPE ORDER},
    {"add sub", RULE_WORD | RULE_NO_RESULT, FEATURE_ATOMICS, "T",
     "$a = getelementptr i32, $[i32,1] %cells, i64 $(30|31)\n$b = atomicrmw $o $[i32,1] $a, i32 $0 " ORDER},
    {"cmpxchg", RULE_WORD, FEATURE_ATOMICS, "TT",
     OWN_CELL "$b = and i32 $0, 7\n$c = cmpxchg $[i32,1] $a, i32 $b, i32 $1 " SCOPE
     ORDER " $(monotonic|acquire|seq_cst)\n$d = extractvalue {i32, i1} $c, 0\n"
     "$e = extractvalue {i32, i1} $c, 1\n$r = select i1 $e, i32 -1, i32 $d"},
    {"load-atomic", RULE_WORD, FEATURE_ATOMICS, "",
     OWN_CELL "$r = load atomic i32, $[i32,1] $a " SCOPE "$(monotonic|acquire|seq_cst), align 4"},
    {"store-atomic", RULE_WORD | RULE_NO_RESULT, FEATURE_ATOMICS, "T",
     OWN_CELL "store atomic i32 $0, $[i32,1] $a " SCOPE "$(monotonic|release|seq_cst), align 4"},

    {"vstore_half_rte vstore_half_rtz vstore_half_rtp vstore_half_rtn",
     RULE_FLOAT | RULE_SCALAR | RULE_32_BITS | RULE_IN_KERNEL | RULE_NO_RESULT, FEATURE_HALF_STORES, "T",
     WITHOUT_NAN("$T", "$0", "$a", "${0}") "\n$b = bitcast $[i64,1] $s to $[half,1]\n"
     "call spir_func void @_Z15$ofmPU3AS1Dh(float $a, i64 $'$(0|3)', $[half,1] $b)"},
    {"vstore_half_rte vstore_half_rtz vstore_half_rtp vstore_half_rtn",
     RULE_FLOAT | RULE_SCALAR | RULE_64_BITS | RULE_IN_KERNEL | RULE_NO_RESULT, FEATURE_HALF_STORES, "T",
     WITHOUT_NAN("$T", "$0", "$a", "${0}") "\n$b = bitcast $[i64,1] $s to $[half,1]\n"
     "call spir_func void @_Z15$odmPU3AS1Dh(double $a, i64 $'$(0|3)', $[half,1] $b)"},
    {0},
};
// clang-format on
