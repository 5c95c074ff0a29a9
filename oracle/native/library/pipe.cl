// Pipes, under the names that clang calls them by. Both kinds of handle arrive as pointers.
#include "library.h"

typedef global void *pipe_handle;
typedef private void *reservation;

// clang-format off
#define RESERVING(prefix, verb, end, scope) \
  reservation prefix##reserve_##verb##_pipe(pipe_handle p, uint count, uint size, uint alignment) { \
    return (reservation)(long)(int)__lockstep_pipe_reserve((ulong)p, end, count, scope); \
  } \
  void prefix##commit_##verb##_pipe(pipe_handle p, reservation id, uint size, uint alignment) { \
    __lockstep_pipe_commit((ulong)p, end, (ulong)id, scope); \
  }

#define END(verb, access, end) \
  int __##verb##_pipe_2(pipe_handle p, void *packet, uint size, uint alignment) { \
    return __lockstep_pipe_move((ulong)p, end, (ulong)packet, size, false); \
  } \
  int __##verb##_pipe_2_bl(pipe_handle p, void *packet, uint size, uint alignment) { \
    return __lockstep_pipe_move((ulong)p, end, (ulong)packet, size, true); \
  } \
  int __##verb##_pipe_4(pipe_handle p, reservation id, uint index, void *packet, uint size, \
                        uint alignment) { \
    return __lockstep_pipe_move_reserved((ulong)p, end, (ulong)id << 32 | index, (ulong)packet, size); \
  } \
  RESERVING(__, verb, end, NATIVE_WORK_ITEM) \
  RESERVING(__work_group_, verb, end, NATIVE_WORK_GROUP) \
  RESERVING(__sub_group_, verb, end, NATIVE_SUB_GROUP) \
  uint __get_pipe_num_packets_##access(pipe_handle p, uint size, uint alignment) { \
    return __lockstep_pipe_query((ulong)p, false); \
  } \
  uint __get_pipe_max_packets_##access(pipe_handle p, uint size, uint alignment) { \
    return __lockstep_pipe_query((ulong)p, true); \
  }
END(read, ro, NATIVE_PIPE_READ)
END(write, wo, NATIVE_PIPE_WRITE)

DECLARE_HANDLE(reserve_id_t)
BUILTIN bool is_valid_reserve_id(reserve_id_t id) { return __lockstep_handle(id) >> 30 == 1; }
