#include <sycl/sycl.hpp> // for the debugger, in suites/producers, which names its lines
struct Scale { float by; int add; };
static float apply(float x, const Scale &s) {
  float y = x * s.by;
  return y + s.add;
}
int main() {
  sycl::queue q;
  std::vector<float> v(16, 2);
  Scale scale{1.5f, 3};
  int *usm = sycl::malloc_shared<int>(16, q);
  {
    sycl::buffer<float> b(v.data(), 16);
    q.submit([&](sycl::handler &h) {
      sycl::accessor a(b, h);
      h.parallel_for(sycl::nd_range<1>(16, 4), [=](sycl::nd_item<1> it) {
        size_t i = it.get_global_id(0);
        sycl::float2 pair{a[i], float(i)};
        a[i] = apply(pair.x() + pair.y(), scale);
        usm[i] = i * 2;
      });
    });
  }
}
