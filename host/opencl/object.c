#include "host/opencl/object.h"

#include "host/opencl/driver.h"

#include <search.h>
#include <stdlib.h>

static int compare_addresses(const void *left, const void *right) {
  return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

void *object_create(struct api_call *call, const struct object_class *class, size_t size) {
  struct api_object *object = call_allocate(call, 1, size);
  if (!object)
    return NULL;
  object->dispatch = &dispatch_table;
  object->class = class;
  atomic_init(&object->references, 1);

  struct registry *registry = &driver_get()->registry;
  pthread_mutex_lock(&registry->lock);
  const bool registered = tsearch(object, &registry->tree, compare_addresses);
  pthread_mutex_unlock(&registry->lock);
  if (REQUIRE(call, registered, CL_OUT_OF_HOST_MEMORY, "out of memory"))
    return object;
  free(object);
  return NULL;
}

void *object_give(void *object) {
  if (object)
    atomic_fetch_add(&((struct api_object *)object)->host_references, 1);
  return object;
}

void *object_retain(void *object) {
  if (object)
    atomic_fetch_add(&((struct api_object *)object)->references, 1);
  return object;
}

void object_release(void *object) {
  struct api_object *header = object;
  if (!header || atomic_fetch_sub(&header->references, 1) != 1)
    return;
  struct registry *registry = &driver_get()->registry;
  pthread_mutex_lock(&registry->lock);
  tdelete(object, &registry->tree, compare_addresses);
  pthread_mutex_unlock(&registry->lock);

  header->class->destroy(object);

  pthread_mutex_lock(&registry->lock);
  void **grave = &registry->remains[registry->deaths++ % REGISTRY_REMAINS];
  void *oldest = *grave;
  *grave = object;
  pthread_mutex_unlock(&registry->lock);
  free(oldest);
}

void *object_retain_if_live(const struct object_class *class, void *handle) {
  struct registry *registry = &driver_get()->registry;
  struct api_object *object = handle;
  pthread_mutex_lock(&registry->lock);
  const bool is_known = tfind(handle, &registry->tree, compare_addresses) && object->class == class;
  unsigned count = is_known ? atomic_load(&object->references) : 0; // at 0 it is about to die
  while (count && !atomic_compare_exchange_weak(&object->references, &count, count + 1))
    ;
  pthread_mutex_unlock(&registry->lock);
  return count ? handle : NULL;
}

bool object_is_live(const struct object_class *class, const void *handle) {
  struct registry *registry = &driver_get()->registry;
  pthread_mutex_lock(&registry->lock);
  const bool is_live = handle && tfind(handle, &registry->tree, compare_addresses) &&
                       ((const struct api_object *)handle)->class == class;
  pthread_mutex_unlock(&registry->lock);
  return is_live;
}

bool object_check(struct api_call *call, const struct object_class *class, const void *handle) {
  if (object_is_live(class, handle))
    return true;
  call_refuse(call, class->invalid, class->invalid_name, "the %s %s", class->name,
              handle ? "has been released, or is not one of this platform" : "is NULL");
  return false;
}

cl_int object_host_retain(struct api_call call, const struct object_class *class, void *handle) {
  if (object_check(&call, class, handle))
    object_give(object_retain(handle));
  return call.status;
}

cl_int object_host_release(struct api_call call, const struct object_class *class, void *handle) {
  if (!object_check(&call, class, handle))
    return call.status;
  struct api_object *object = handle;
  unsigned count = atomic_load(&object->host_references);
  while (count && !atomic_compare_exchange_weak(&object->host_references, &count, count - 1))
    ;
  if (!count)
    return call_refuse(&call, class->invalid, class->invalid_name,
                       "the %s is released more often than it was retained", class->name);
  object_release(object);
  return CL_SUCCESS;
}

cl_int object_answer_references(struct api_call *call, const void *object) {
  return ANSWER(call, cl_uint, atomic_load(&((const struct api_object *)object)->host_references));
}

cl_int destructor_add(struct api_call *call, struct destructor **list, void (*function)(void),
                      void *data) {
  if (!function)
    return REFUSE(call, CL_INVALID_VALUE, "pfn_notify is NULL");
  struct destructor *destructor = call_allocate(call, 1, sizeof *destructor);
  if (!destructor)
    return call->status;
  driver_lock();
  *destructor = (struct destructor){*list, function, data};
  *list = destructor;
  driver_unlock();
  return CL_SUCCESS;
}

bool destructor_take(struct destructor **list, struct destructor *next) {
  if (!*list)
    return false;
  *next = **list;
  free(*list);
  *list = next->next;
  return true;
}
