// Each result of a work-item gets an element of its own.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define START size_t id = get_global_id(0), next = id
#define PUT_IN(buffer, ...) buffer[next] = (__VA_ARGS__), next += get_global_size(0)
#define PUT(...) PUT_IN(out, __VA_ARGS__)
