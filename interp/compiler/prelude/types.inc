// What operations.h takes from the C library. Compiled code includes no file and links to nothing.
typedef unsigned char uint8_t, u8;
typedef unsigned short uint16_t, u16;
typedef unsigned uint32_t;
typedef unsigned long uint64_t;
typedef int int32_t;
typedef long int64_t;

#define INT32_MAX __INT32_MAX__
#define INT64_MAX __INT64_MAX__
#define UINT32_MAX __UINT32_MAX__
#define UINT64_MAX __UINT64_MAX__
#define floorf __builtin_floorf
#define floor __builtin_floor
#define ceilf __builtin_ceilf
#define ceil __builtin_ceil
#define truncf __builtin_truncf
#define trunc __builtin_trunc
#define rintf __builtin_rintf
#define rint __builtin_rint
