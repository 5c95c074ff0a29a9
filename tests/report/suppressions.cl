// Which findings a rule of --suppress silences, and how a bad rule is refused.
// DEFINE: %{run} = lockstep run %s --global 2 i32:2 --suppress %t
// DEFINE: %{k} = %{run} --kernel overrun

void put(global int *p, int i) { p[i] = 1; }

kernel void overrun(global int *out) {
  put(out, 2);
}

kernel void diverge(global int *out) {
  if (get_global_id(0)) barrier(CLK_LOCAL_MEM_FENCE);
}

// RUN: echo 'out-of-bounds' > %t && %{k}
// RUN: echo '* over* *.cl:5' > %t && %{k}
// RUN: echo '* * report/suppressions.cl:8:3 # the caller' > %t && %{k}
// RUN: printf '\357\273\277# known\r\n\r\n  Out-Of-Bounds \t overrun  suppressions.cl:5 \r\n' > %t && %{k}
// RUN: echo 'data-race overrun' > %t && %exits 1 %{k}
// RUN: echo 'out-of-bounds over' > %t && %exits 1 %{k}
// RUN: echo '* * suppressions.cl:6' > %t && %exits 1 %{k}
// RUN: echo '* * suppressions.cl:8:4' > %t && %exits 1 %{k}
// RUN: echo '* * ressions.cl' > %t && %exits 1 %{k}

// RUN: printf '\nout-of-bound k\n' > %t && %exits 2 %{k} 2>&1 | grep ":2: 'out-of-bound' is no kind of finding"
// RUN: echo '* k my file.cl' > %t && %exits 2 %{k} 2>&1 | grep ":1: 'file.cl' follows"

// Writing keeps the old rules. A launch that stopped is not passed off as checked.
// RUN: echo 'out-of-bounds' > %t && %exits 1 %{run} --kernel diverge --write-suppressions %t && %{k}
// RUN: %{run} --kernel diverge 2>&1 | grep 'not checked: the rest of a launch'

// A name with a space and the marks of a pattern survives both files.
// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d && cp %s 'a [b]#.cl'
// RUN: %exits 1 lockstep run 'a [b]#.cl' --kernel overrun --global 2 i32:2 --write-suppressions rules --sarif sarif
// RUN: lockstep run 'a [b]#.cl' --kernel overrun --global 2 i32:2 --suppress rules
// RUN: grep -E '"uri": "a.20.5Bb.5D.23\.cl"' sarif
