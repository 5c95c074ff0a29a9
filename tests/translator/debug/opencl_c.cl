// What clang -g says of OpenCL C is valid SPIR-V, and comes back as the source has it.
// REQUIRES: current-spirv
// DEFINE: %{trip} = lockstep-spirv %t.bc -o %t.spv && spirv-val %t.spv && \
// DEFINE:   lockstep-spirv -r %t.spv -o %t.back.bc && llvm-dis %t.back.bc -o %t.ll 2>&1 \
// DEFINE:   | count 0 && FileCheck %s --input-file %t.ll
// RUN: clang -target spir64 -cl-std=CL2.0 -g -O0 -emit-llvm -c %s -o %t.bc && %{trip}
// RUN: lockstep-spirv %t.bc --spirv-debug-info-version=nonsemantic-shader-100 -o - | spirv-val
// RUN: clang -target spir -cl-std=CL2.0 -g -O2 -emit-llvm -c %s -o %t.bc && %{trip}

// CHECK-DAG: @table = {{.*}} !dbg
// CHECK-DAG: !DIGlobalVariable(name: "table", {{.*}} line: [[@LINE+3]], type: ![[TABLE:[0-9]+]]
// CHECK-DAG: ![[TABLE]] = !DICompositeType(tag: DW_TAG_array_type, {{.*}} size: 96, elements: ![[SHAPE:[0-9]+]])
// CHECK-DAG: ![[SHAPE]] = !{!{{[0-9]+}}, !{{[0-9]+}}}
constant short table[2][3] = {{1, 2, 3}, {4, 5, 6}};

// CHECK-DAG: !DIEnumerator(name: "BEHIND", value: -1)
enum side { BEHIND = -1, AHEAD = 1 };

// CHECK-DAG: ![[NODE:[0-9]+]] = !DICompositeType(tag: DW_TAG_structure_type, name: "node", {{.*}} size: 512
// CHECK-DAG: name: "next", scope: ![[NODE]], {{.*}} baseType: ![[NEXT:[0-9]+]]
// CHECK-DAG: ![[NEXT]] = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: ![[NODE]], {{.*}} dwarfAddressSpace: 1)
// CHECK-DAG: name: "wide", scope: ![[NODE]], {{.*}} size: 256, offset: 256
// CHECK-DAG: !DICompositeType(tag: DW_TAG_array_type, {{.*}} size: 256, flags: DIFlagVector
typedef struct node {
  global struct node *next;
  enum side side;
  union {
    uint3 narrow;
    char bytes[4];
  };
  float8 wide;
} node;

// CHECK-DAG: ![[TWICE:[0-9]+]] = distinct !DISubprogram(name: "twice", {{.*}} line: [[@LINE+2]],
// CHECK-DAG: !DILocation(line: [[@LINE+2]], column: 12, scope: ![[TWICE]], inlinedAt:
static inline __attribute__((always_inline)) float twice(float x) {
  return x * 2;
}

// CHECK-DAG: !DILocalVariable(name: "nodes", arg: 1, {{.*}} line: [[@LINE+4]],
// CHECK-DAG: !DIDerivedType(tag: DW_TAG_const_type
// CHECK-DAG: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null
// CHECK-DAG: name: "opencl_image2d_ro_t", {{.*}} flags: DIFlagFwdDecl
kernel void k(global const node *restrict nodes, global float *out, global void *unused,
              read_only image2d_t image, int count) {
  local float tile[4];
  // CHECK-DAG: !DILocalVariable(name: "i", scope: ![[LOOP:[0-9]+]], {{.*}} line: [[@LINE+3]],
  // CHECK-DAG: ![[LOOP]] = distinct !DILexicalBlock({{.*}} line: [[@LINE+2]], column: 3)
  // CHECK-DAG: {{dbg.(declare|value)}}(
  for (size_t i = 0; i < count; i++) {
    const long scaled = (long)count * 7 + i;
    tile[i & 3] = twice(nodes[i].wide.s7) + table[i & 1][count] + nodes[i].side;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[scaled] = tile[count & 3];
  }
}
