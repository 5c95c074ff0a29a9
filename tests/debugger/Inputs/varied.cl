// Kernels for printf.test. A comment after a declaration lists what it brings into scope, as
// EXPRESSION:KIND. A kind is i (signed), u (unsigned) or f (real); i4 is four of them in an array or
// a vector, and .a=i,.b=f are the members of a struct. Each statement has a line of its own.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef struct { char tag; float weight; short pair[2]; long total; } Record;
typedef struct { Record inner; float2 point; } Nested;
typedef struct __attribute__((packed)) { char first; int second; } Packed;
typedef union { uint bits; float real; } Pun;
typedef struct Node { int value; struct Node *next; } Node;
enum Colour { RED, GREEN = 5, BLUE };
constant int PRIMES[5] = {2, 3, 5, 7, 11};
global int tally = 40;

static int square(int x) { // x:i
  int product = x * x; // product:i
  return product;
}

static float mean(float a, float b) { // a:f b:f
  float sum = a + b; // sum:f
  sum += square(2) - 4;
  return sum / 2;
}

static Record grown(Record r, int by) { // r:.tag=i,.weight=f,.pair[0]=i,.pair[1]=i,.total=i by:i
  r.total += by;
  r.weight *= 2;
  return r;
}

static void swap(int *a, int *b) { // *a:i *b:i
  int kept = *a; // kept:i
  *a = *b;
  *b = kept;
}

kernel void integers(global float *f, global int *n, int k) { // k:i
  char c = -100 - get_global_id(0); // c:i
  uchar uc = c; // uc:u
  short s = c * 300; // s:i
  ushort us = s; // us:u
  uint u = -k; // u:u
  long l = (long)s << 35; // l:i l>>3:i u/7:u c%k:i uc+us:i
  ulong ul = l; // ul:u ul>>60:u (char)ul:i ~u&0xff:u
  n[get_global_id(0)] = ul % 1000;
}

kernel void reals(global float *f, global int *n, int k) {
  float x = f[get_global_id(0)] / 3; // x:f x*x+1:f
  double d = x / 7.0; // d:f d-x:f (int)(d*1000):i
  half h = x; // h:f
  float tiny = 0x1p-140f * k, huge = x / (k - k); // tiny:f huge:f isinf(huge):i
  x = -x;
  f[get_global_id(0)] = x + d + h + tiny;
}

kernel void vectors(global float *f, global int *n, int k) {
  float4 v = vload4(1, f) / k; // v:f4 v.wzy:f3 v.hi:f2 v*2:f4
  float3 w = v.xyz + 1; // w:f3
  int8 wide = (int8)(k) * (int8)(0, 1, 2, 3, 4, 5, 6, -7); // wide:i8 wide.s7:i wide.odd:i4 wide>5:i8
  uchar16 bytes = (uchar16)(250); // bytes:u16
  v.y = w.z;
  bytes.sa += k;
  n[get_global_id(0)] = wide.s3 + bytes.sa + v.y;
}

kernel void arrays(global float *f, global int *n, int k) {
  int row[4] = {1, 2, 3, 4}; // row:i4 row[k%4]:i *(row+1):i sizeof(row):u
  for (int i = 1; i < 4; i++) { // i:i row[i-1]:i
    row[i] += row[i - 1] * get_global_id(0);
  }
  n[get_global_id(0)] = row[k % 4];
}

kernel void matrices(global float *f, global int *n, int k) {
  short m[2][3] = {{1, 2, 3}, {4, 5, 6}}; // m:[0][0]=i,[0][1]=i,[0][2]=i,[1][0]=i,[1][1]=i,[1][2]=i
  for (int y = 0; y < 2; y++) { // y:i m[y]:i3
    for (int x = 0; x < 3; x++) { // x:i m[y][x]:i
      m[y][x] *= -k;
    }
  }
  n[get_global_id(0)] = m[1][2];
}

kernel void structs(global float *f, global int *n, int k) {
  Record r = {7, 0.25f, {-1, 2}, 1L << 40}; // r:.tag=i,.weight=f,.pair[0]=i,.pair[1]=i,.total=i
  Nested nest = {r, (float2)(1, k)}; // nest.inner.pair:i2 nest.point:f2 sizeof(nest):u
  Packed packed = {1, -k}; // packed:.first=i,.second=i
  nest.inner.pair[1] = get_global_id(0);
  r = nest.inner;
  n[get_global_id(0)] = r.pair[1] + packed.second;
}

kernel void unions(global float *f, global int *n, int k) {
  Pun pun = {0x40490fdb}; // pun:.bits=u,.real=f as_uint(pun.real):u
  enum Colour colour = k > 2 ? BLUE : RED; // (int)colour:i colour==BLUE:i
  bool is_odd = get_global_id(0) & 1; // (int)is_odd:i !is_odd:i
  pun.real *= k;
  n[get_global_id(0)] = pun.bits + colour + is_odd;
}

kernel void pointers(global float *f, global int *n, int k) {
  int a = 1, b = k; // a:i b:i
  int *p = &a; // *p:i p==&b:i
  global float *q = f + 20 + get_global_id(0); // *q:f q[-1]:f q-f:i
  *p += 10;
  p = &b;
  *p *= 3;
  q++;
  n[get_global_id(0)] = *p + a + *q;
}

kernel void links(global float *f, global int *n, int k) {
  Node last = {k, 0}, first = {1, &last}; // first.next->value:i last.value:i
  int sum = 0; // sum:i
  Node *node = &first;
  while (node) { // node->value:i node->next==0:i
    sum += node->value;
    node = node->next;
  }
  n[get_global_id(0)] = sum;
}

kernel void calls(global float *f, global int *n, int k) {
  int a = square(k), b = square(a); // a:i b:i
  float m = mean(a, b); // m:f
  swap(&a, &b);
  f[get_global_id(0)] = mean(m, a);
}

kernel void by_value(global float *f, global int *n, int k) {
  Record before = {1, 1.5f, {2, 3}, 4}; // before.total:i
  Record after = grown(before, k); // after.total:i after.weight:f
  after = grown(after, get_global_id(0));
  n[get_global_id(0)] = after.total + before.total;
}

kernel void scopes(global float *f, global int *n, int k) {
  int x = 1; // x:i
  if (k > 0) {
    x += 1;
    float x = 2.5f; // x:f
    if (x > 0) {
      long x = -3; // x:i
      n[get_global_id(0)] = x;
    }
    x *= 2;
  }
  x += 5;
}

kernel void branches(global float *f, global int *n, int k) {
  int id = get_global_id(0), kind = -1; // id:i kind:i
  if (id % 2) {
    kind = 10;
  } else {
    kind = 20;
  }
  switch (id % 3) {
  case 0:
    kind += 1;
    break;
  case 2:
    kind += 2;
  default:
    kind += 3;
  }
  n[id] = kind;
}

kernel void collatz(global float *f, global int *n, int k) {
  uint x = get_global_id(0) + 1, steps = 0; // x:u steps:u
  while (x != 1) {
    steps++;
    if (x % 2 == 0) {
      x /= 2;
      continue;
    }
    x = 3 * x + 1;
  }
  n[get_global_id(0)] = steps;
}

kernel void reduction(global float *f, global int *n, int k) {
  local int partial[4];
  int l = get_local_id(0); // l:i
  partial[l] = get_global_id(0) * k;
  barrier(CLK_LOCAL_MEM_FENCE); // partial[l]:i
  for (int d = 2; d > 0; d /= 2) { // d:i
    if (l < d) {
      partial[l] += partial[l + d];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  n[get_global_id(0)] = partial[0];
}

kernel void constants(global float *f, global int *n, int k) { // PRIMES:i5
  const int index = get_global_id(0) % 5; // index:i PRIMES[index]:i
  constant int *entry = PRIMES + index; // *entry:i
  if (get_global_id(0) == 5) { // tally:i
    tally += *entry;
    n[5] = tally;
  }
}

kernel void atomics(global float *f, global int *n, int k) {
  global int *own = n + 8 + get_global_id(0); // *own:i
  int old = atomic_add(own, k); // old:i
  old = atomic_cmpxchg(own, old + k, -1);
  old = atomic_max(own, 9);
  n[get_global_id(0)] = old;
}

kernel void collectives(global float *f, global int *n, int k) {
  int own = get_global_id(0) * k; // own:i get_group_id(0):u get_local_size(0):u
  int sum = work_group_reduce_add(own); // sum:i
  int before = work_group_scan_exclusive_add(own); // before:i
  own = work_group_broadcast(own, 2);
  n[get_global_id(0)] = own + sum + before;
}

kernel void results(global float *f, global int *n, int k) {
  float whole = 0, x = 2.75f * k; // whole:f x:f
  int exponent = 0; // exponent:i
  float part = modf(x, &whole); // part:f
  part = frexp(x, &exponent);
  f[get_global_id(0)] = part + whole + exponent;
}

kernel void views(global float *f, global int *n, int k) {
  global Record *records = (global Record *)(f + 64);
  int id = get_global_id(0); // records[id].weight:f records[id].pair:i2 ((global uchar*)f)[4*id+3]:u
  records[id].weight = id;
  records[id].pair[0] = -k;
  n[id] = records[id].pair[0];
}
