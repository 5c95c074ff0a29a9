// A kernel that uses TWIN is two kernels: a faulty one and, with -DREPAIRED, its nearest clean one.
#ifdef REPAIRED
#define TWIN(faulty, repaired) repaired
#else
#define TWIN(faulty, repaired) faulty
#endif

#define ID get_global_id(0)
#define LOCAL_ID get_local_id(0)

// The memory model's words, short enough for a litmus test to fit in a few lines.
#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE
#define IMAGE CLK_IMAGE_MEM_FENCE
#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define ACQ_REL memory_order_acq_rel
#define SEQ_CST memory_order_seq_cst
#define SUB_GROUP memory_scope_sub_group
#define WORK_GROUP memory_scope_work_group
#define DEVICE memory_scope_device
#define load atomic_load_explicit
#define store atomic_store_explicit
#define add atomic_fetch_add_explicit
#define exchange atomic_exchange_explicit
#define fence atomic_work_item_fence
#define await(flag, value, order, scope) while (load(flag, order, scope) != (value))
