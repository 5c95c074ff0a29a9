// CLK_NULL_RESERVE_ID is not a valid reservation, in either engine and at any optimisation level.
// RUN: for options in "" --optimize "--address-bits 32" "--engine native" --build-options=-cl-std=CL2.0; do \
// RUN:   lockstep run %s $options --global 1 i32:1=7 --print 0 | FileCheck %s || exit; done
// CHECK: {{^}}0{{$}}
kernel void k(global int *out) {
  reserve_id_t id = CLK_NULL_RESERVE_ID;
  *out = is_valid_reserve_id(id);
}
