// printf takes any number of arguments on both engines.
// RUN: lockstep diff %s
#define TEN(x) x x x x x x x x x x
#define TEN_MORE(x) , x, x + 1, x, x, x, x, x, x, x, x

kernel void k(int n) {
  printf(TEN("%d %d %d %d %d %d %d ") "\n" TEN_MORE(n) TEN_MORE(1) TEN_MORE(2) TEN_MORE(3)
             TEN_MORE(4) TEN_MORE(5) TEN_MORE(n / 2));
}
