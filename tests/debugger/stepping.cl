// Steps go by source line through inlined calls, and each is undone by a step back.
// DEFINE: %{debug} = lockstep debug %s --kernel k --global 8 --local 4 i32:8
// RUN: sed -n 's|^// STEP-IN: ||p' %s | %{debug} 2>&1 | FileCheck %s --check-prefix=STEP
// RUN: sed -n 's|^// ITEMS-IN: ||p' %s | %{debug} 2>&1 | FileCheck %s --check-prefix=ITEMS
// RUN: sed -n 's|^// WATCH-IN: ||p' %s | %{debug} 2>&1 | FileCheck %s --check-prefix=WATCH
// RUN: sed -n 's|^// BAD-IN: ||p' %s | %{debug} 2>&1 | FileCheck %s --check-prefix=BAD

// Scripts from other systems are read too.
// RUN: printf '\357\273\277Break inner\r\n  RUN \r\nprint   x\r\n' | %{debug} | grep -x 'x = 0'

// As in Oclgrind, -i starts at the first line and ends with the run.
// RUN: printf 'workitem 2 0 0\nn\np id\nc\np id\n' \
// RUN:   | lockstep run %s --global 8 --local 4 i32:8 -i --print 0 2>&1 | FileCheck %s --check-prefix=OCLGRIND
// OCLGRIND: work-item 0, k (
// OCLGRIND: id = 2
// OCLGRIND: {{^}}3 7 9 13 15 19 21 25
// OCLGRIND-NOT: error

// RUN: %exits 2 %{debug} --json 2>&1 | grep 'the debugger takes no --json'

#line 100
int inner(int x) {
  return x * 3;
}

int outer(int x) {
  int y = inner(x);
  return y + 1;
}

kernel void k(global int *out) {
  int id = get_global_id(0);
  int sum = outer(id);
  for (int i = 0; i < 3; i++) sum += i / 2 * 2;
  if (id % 2)
    sum += 1;
  out[id] = sum;
  printf("done %d\n", id);
}

// STEP-IN: start
// STEP: work-item 0, k (out=&out[0]) at {{.*}}stepping.cl:110
// STEP-IN: step 3
// STEP: work-item 0, inner (x=0) at {{.*}}:101
// STEP-IN: backtrace
// STEP: #0 inner (x=0) at {{.*}}:101
// STEP-NEXT: #1 outer (x=0) at {{.*}}:105
// STEP-NEXT: #2 k (out=&out[0]) at {{.*}}:111
// STEP-IN: up
// STEP-IN: finish
// STEP: work-item 0, k (out=&out[0]) at {{.*}}:111
// STEP: Value returned: 1
// STEP-IN: next
// STEP-NEXT: {{^}}112
// STEP-IN: reverse-step
// STEP-NEXT: outer (x=0) at {{.*}}:106
// STEP-IN: print y
// STEP: y = 0
// STEP-IN: reverse-finish
// STEP-NEXT: k (out=&out[0]) at {{.*}}:111
// STEP-IN: next
// STEP: {{^}}112
// STEP-IN: reverse-next
// STEP-NEXT: {{^}}111
// STEP-IN: reverse-next 5
// STEP-NEXT: There is nothing earlier
// STEP-NEXT: :110
// STEP-IN: break 112 if i == 2 && id == 6
// STEP-IN: continue
// STEP: done 3
// STEP-NEXT: Breakpoint 1, work-item 6
// STEP-IN: delete
// STEP-IN: break 116
// STEP-IN: continue
// STEP-IN: next 3
// STEP: done 7
// STEP-NEXT: work-item 6 has ended.
// STEP-IN: next
// STEP-NEXT: The run has finished.
// STEP-IN: reverse-step
// STEP: work-item 6, k ({{.*}}:117

// ITEMS-IN: break 114
// ITEMS-IN: run
// ITEMS: Breakpoint 1, work-item 1,
// ITEMS-IN: info work-items
// ITEMS: work-item 0: branched ahead from {{.*}}:113
// ITEMS-NEXT: * work-item 1: at {{.*}}:114
// ITEMS-IN: group id / 2
// ITEMS: * work-items 0 to 1: id / 2 = 0
// ITEMS-NEXT: work-items 2 to 3: id / 2 = 1
// ITEMS-IN: work-item 7
// ITEMS-NEXT: Following work-item 7: at {{.*}}:114
// ITEMS-IN: print sum
// ITEMS: sum = 24
// ITEMS-IN: work-item 2
// ITEMS-NEXT: It never reaches the same line
// ITEMS-NEXT: Following work-item 2: at {{.*}}:110
// ITEMS-IN: break outer work-item 5
// ITEMS-IN: continue
// ITEMS: Breakpoint 2, work-item 5, outer (x=5)

// WATCH-IN: watch out[6]
// WATCH-IN: run
// WATCH: Old value = 0
// WATCH-NEXT: New value = 21
// WATCH-NEXT: Written at {{.*}}:115 in k
// WATCH-NEXT: work-item 6,
// WATCH-IN: writer out[7]
// WATCH: out[7] was last written by work-item 7 at {{.*}}:115
// WATCH-IN: reverse-continue
// WATCH-IN: print out[4]@4
// WATCH: out[4]@4 = {0, 0, 0, 0}
// WATCH-IN: writer out[7]
// WATCH-NEXT: No work-item has written out[7].
// WATCH-IN: watch sum if sum < 20
// WATCH-IN: reverse-continue
// WATCH: Watchpoint 2: sum
// WATCH: Watchpoint 2: sum
// WATCH: New value = 19
// WATCH-NEXT: Written at {{.*}}:111 in k

// BAD-IN: frobnicate
// BAD: error: unknown command 'frobnicate'
// BAD-IN: print id
// BAD-NEXT: error: there is no argument 'id', and no work-item is running
// BAD-IN: break 9999
// BAD-NEXT: error: {{.*}} has no code at line 9999 or after it
// BAD-IN: break nowhere
// BAD-NEXT: error: the program has no function 'nowhere'
// BAD-IN: work-item 8
// BAD-NEXT: error: there is no work-item with the global id 8,0,0
// BAD-IN: break 113 if out[id + 8]
// BAD-IN: run
// BAD: The condition cannot be evaluated: cannot read 4 bytes at offset 32 of 'out' (32 bytes)
// BAD-IN: print sum / id
// BAD: error: division by zero
// BAD-IN: print sum = 1
// BAD-NEXT: error: 'sum = 1' assigns
// BAD-IN: print (sum
// BAD-NEXT: error: expected ')' at the end
// BAD-IN: writer sum + 1
// BAD-NEXT: error: that value is not in memory
// BAD-IN: print *(int *)0
// BAD-NEXT: error: cannot read through a null pointer
