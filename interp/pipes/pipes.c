#include "interp/pipes/pipes.h"

#include "interp/lower/tables.h"
#include "interp/machine/members.h"
#include "interp/machine/view.h"
#include "runtime/execution/steps.h"

#include <stdlib.h>

enum { SMALL_PACKET = 256, BATCH_BYTES = 16 * MAX_LANES };
#define TRANSFER_FAILED UINT32_MAX // -1

// The operands of a call or collective. Those that an instruction lacks are zero.
enum { PIPE, RESERVATION, NUMBER, POINTER, PACKET_SIZE, OPERAND_COUNT };

// Which of them an instruction has, in the same order.
enum {
  QUERIES = 1 << PIPE,
  RESERVES = 1 << PIPE | 1 << NUMBER,
  COMMITS = 1 << PIPE | 1 << RESERVATION,
  MOVES = 1 << PIPE | 1 << POINTER | 1 << PACKET_SIZE,
  MOVES_RESERVED = MOVES | 1 << RESERVATION | 1 << NUMBER,
};

// One work-item's operands.
struct pipe_call {
  struct batch *batch;
  uint32_t lane;
  enum pipe_end end;
  struct pipe *pipe;
  uint32_t reservation, number, packet_size;
  uint64_t pointer;
  struct pipe_user user;
};

enum pipe_form { PER_ITEM, PER_GROUP, BLOCKING };

struct pipe_instruction {
  SpvOp opcode;
  const char *name;
  enum pipe_end end;
  enum pipe_form form;
  unsigned operands;
  uint32_t (*serve)(const struct pipe_call *request);
};

static void note_change(const struct pipe_call *request) {
  worker_note_change(request->batch->worker);
}

static enum pipe_result move_through(const struct pipe_call *request, bool is_reserved,
                                     void *packet) {
  const struct place *place = request->user.place;
  const size_t size = request->packet_size;
  if (request->end == PIPE_WRITE && size == pipe_packet_size(request->pipe) &&
      !batch_read(request->batch, request->lane, place, request->pointer, packet, size))
    return PIPE_MISUSED;
  const enum pipe_result result =
      is_reserved ? pipe_move_reserved(request->pipe, request->end, request->reservation,
                                       request->number, packet, size, &request->user)
                  : pipe_move(request->pipe, request->end, packet, size, &request->user);
  if (result != PIPE_MOVED)
    return result;
  note_change(request);
  if (request->end == PIPE_READ)
    batch_write(request->batch, request->lane, place, request->pointer, packet, size);
  return result;
}

static enum pipe_result move_packet(const struct pipe_call *request, bool is_reserved) {
  uint8_t small[SMALL_PACKET];
  const size_t size = pipe_packet_size(request->pipe);
  void *packet = size <= sizeof small ? small : malloc(size);
  if (!packet) {
    worker_fail(request->batch->worker, "out of memory for a packet of %zu bytes", size);
    return PIPE_MISUSED;
  }
  const enum pipe_result result = move_through(request, is_reserved, packet);
  if (packet != small)
    free(packet);
  return result;
}

static uint32_t transfer(const struct pipe_call *request) {
  return move_packet(request, false) == PIPE_MOVED ? 0 : TRANSFER_FAILED;
}

static uint32_t transfer_reserved(const struct pipe_call *request) {
  return move_packet(request, true) == PIPE_MOVED ? 0 : TRANSFER_FAILED;
}

// Gives whether the wait is over.
static uint32_t try_transfer(const struct pipe_call *request) {
  return TRUTH(move_packet(request, false) != PIPE_NOT_READY);
}

static uint32_t reserve(const struct pipe_call *request) {
  const uint32_t id = pipe_reserve(request->pipe, request->end, request->number, &request->user);
  if (pipe_reservation_is_valid(id))
    note_change(request);
  return id;
}

static uint32_t commit(const struct pipe_call *request) {
  pipe_commit(request->pipe, request->end, request->reservation, &request->user);
  if (pipe_reservation_is_valid(request->reservation))
    note_change(request);
  return 0;
}

static uint32_t count_packets(const struct pipe_call *request) {
  return (uint32_t)pipe_count(request->pipe);
}

static uint32_t count_room(const struct pipe_call *request) {
  return (uint32_t)pipe_capacity(request->pipe);
}

static const struct pipe_instruction instructions[] = {
    {SpvOpReadPipe, "read_pipe", PIPE_READ, PER_ITEM, MOVES, transfer},
    {SpvOpWritePipe, "write_pipe", PIPE_WRITE, PER_ITEM, MOVES, transfer},
    {SpvOpReadPipeBlockingINTEL, "read_pipe", PIPE_READ, BLOCKING, MOVES, try_transfer},
    {SpvOpWritePipeBlockingINTEL, "write_pipe", PIPE_WRITE, BLOCKING, MOVES, try_transfer},
    {SpvOpReservedReadPipe, "read_pipe", PIPE_READ, PER_ITEM, MOVES_RESERVED, transfer_reserved},
    {SpvOpReservedWritePipe, "write_pipe", PIPE_WRITE, PER_ITEM, MOVES_RESERVED, transfer_reserved},
    {SpvOpReserveReadPipePackets, "reserve_read_pipe", PIPE_READ, PER_ITEM, RESERVES, reserve},
    {SpvOpReserveWritePipePackets, "reserve_write_pipe", PIPE_WRITE, PER_ITEM, RESERVES, reserve},
    {SpvOpGroupReserveReadPipePackets, "reserve_read_pipe", PIPE_READ, PER_GROUP, RESERVES,
     reserve},
    {SpvOpGroupReserveWritePipePackets, "reserve_write_pipe", PIPE_WRITE, PER_GROUP, RESERVES,
     reserve},
    {SpvOpCommitReadPipe, "commit_read_pipe", PIPE_READ, PER_ITEM, COMMITS, commit},
    {SpvOpCommitWritePipe, "commit_write_pipe", PIPE_WRITE, PER_ITEM, COMMITS, commit},
    {SpvOpGroupCommitReadPipe, "commit_read_pipe", PIPE_READ, PER_GROUP, COMMITS, commit},
    {SpvOpGroupCommitWritePipe, "commit_write_pipe", PIPE_WRITE, PER_GROUP, COMMITS, commit},
    {SpvOpGetNumPipePackets, "get_pipe_num_packets", PIPE_READ, PER_ITEM, QUERIES, count_packets},
    {SpvOpGetMaxPipePackets, "get_pipe_max_packets", PIPE_READ, PER_ITEM, QUERIES, count_room},
};

static struct pipe *find_pipe(struct worker *worker, uint64_t handle) {
  if (handle / PIPE_IN_STORAGE == 1)
    return pipe_storage_find(worker->run->program->pipes, handle % PIPE_IN_STORAGE);
  const struct argument *argument = worker_argument(worker, handle, PARAMETER_PIPE);
  return argument ? argument->pipe : pipe_storage_find_at(worker, handle);
}

// A reserved packet is its work-item's own, and the capacity never changes.
static bool is_step(const struct pipe_instruction *instruction) {
  return instruction->operands != MOVES_RESERVED && instruction->serve != count_room;
}

// What the operation gives if an execution has decided that it leaves the pipe alone.
static uint32_t answer(const struct pipe_instruction *instruction,
                       const struct execution_step *step) {
  if (instruction->serve == count_packets)
    return step->answer;
  return instruction->form == BLOCKING ? 0 : UINT32_MAX;
}

static uint32_t perform(const struct pipe_instruction *instruction,
                        const struct pipe_call *request) {
  struct worker *worker = request->batch->worker;
  struct execution *execution = worker->run->launch->execution;
  struct actor *actor = execution && is_step(instruction)
                            ? execution_actor(execution, request->batch->first_item + request->lane)
                            : NULL;
  const struct execution_step *step = actor ? actor_step(actor) : NULL;
  INSTRUMENTS_CALL(worker->run->instruments, before_pipe, worker, request->pipe);
  const uint32_t result =
      step && step->has_answer ? answer(instruction, step) : instruction->serve(request);
  INSTRUMENTS_CALL(worker->run->instruments, after_pipe, worker, request->pipe);
  if (step)
    actor_end_step(actor);
  return result;
}

// All ones is at once a failed transfer, no reservation, and the end of a wait.
static uint32_t serve(const struct pipe_instruction *instruction, const struct operand *operands,
                      struct batch *batch, uint32_t lane, const struct place *place) {
  const struct run *run = batch->worker->run;
  const struct pipe_call request = {
      .batch = batch,
      .lane = lane,
      .end = instruction->end,
      .pipe = find_pipe(batch->worker, operand_get(batch, operands[PIPE], lane)),
      .reservation = (uint32_t)operand_get(batch, operands[RESERVATION], lane),
      .number = (uint32_t)operand_get(batch, operands[NUMBER], lane),
      .pointer = operand_get(batch, operands[POINTER], lane),
      .packet_size = (uint32_t)operand_get(batch, operands[PACKET_SIZE], lane),
      .user = {run->launch, run->signature, place, batch_work_item(batch, lane)},
  };
  if (request.pipe)
    return perform(instruction, &request);
  batch_report(batch, lane, place, FINDING_PIPE_MISUSE, NULL, "%s on a value that is not a pipe",
               instruction->name);
  return UINT32_MAX;
}

// The pipe, if the lanes all move packets that fit it, and nothing watches each of them do so.
static struct pipe *pipe_of_batch(const struct call *call) {
  const struct pipe_instruction *instruction = call->data;
  const struct batch *batch = call->batch;
  const struct run *run = batch->worker->run;
  const struct operand handle = call->operands[PIPE], size = call->operands[PACKET_SIZE];
  if (instruction->operands != MOVES || run->instruments.count || run->launch->execution ||
      !handle.is_uniform || !size.is_uniform)
    return NULL;
  struct pipe *pipe = find_pipe(batch->worker, operand_get(batch, handle, 0));
  const size_t bytes = operand_get(batch, size, 0);
  return pipe && bytes == pipe_packet_size(pipe) && bytes <= BATCH_BYTES ? pipe : NULL;
}

static uint32_t result_of(const struct pipe_instruction *instruction, enum pipe_result result) {
  if (instruction->form == BLOCKING) // whether the wait is over
    return TRUTH(result != PIPE_NOT_READY);
  return result == PIPE_MOVED ? 0 : TRANSFER_FAILED;
}

// Moves the packets of the lanes from `lane` on, as many as fit a buffer, under one lock. Gives the
// lane to go on with.
static uint32_t transfer_together(const struct call *call, struct pipe *pipe, uint32_t lane) {
  const struct pipe_instruction *instruction = call->data;
  struct batch *batch = call->batch;
  const struct operand pointer = call->operands[POINTER];
  const size_t size = operand_get(batch, call->operands[PACKET_SIZE], 0);
  const bool writes = instruction->end == PIPE_WRITE;
  uint8_t packets[BATCH_BYTES], lanes[MAX_LANES];
  size_t count = 0;
  for (; lane <= batch->last_lane && (count + 1) * size <= sizeof packets; lane++) {
    if (!(batch->active.chunks[lane / CHUNK_LANES] >> lane % CHUNK_LANES & 1))
      continue;
    if (!writes || batch_read(batch, lane, call->place, operand_get(batch, pointer, lane),
                              packets + count * size, size))
      lanes[count++] = (uint8_t)lane;
    else
      operand_set(batch, call->result, lane, result_of(instruction, PIPE_MISUSED));
  }
  const size_t moved = writes ? pipe_fill(pipe, packets, count) : pipe_drain(pipe, packets, count);
  if (moved)
    worker_note_change(batch->worker);
  for (size_t index = 0; index < count; index++) {
    if (!writes && index < moved)
      batch_write(batch, lanes[index], call->place, operand_get(batch, pointer, lanes[index]),
                  packets + index * size, size);
    operand_set(batch, call->result, lanes[index],
                result_of(instruction, index < moved ? PIPE_MOVED : PIPE_NOT_READY));
  }
  return lane;
}

// Moves one lane's packet straight from or to its memory, if that is plainly there in one piece.
static bool transfer_in_place(const struct call *call, struct pipe *pipe) {
  const struct pipe_instruction *instruction = call->data;
  const struct batch *batch = call->batch;
  const uint32_t lane = batch->first_lane;
  const bool writes = instruction->end == PIPE_WRITE;
  uint64_t offset;
  const struct object *object =
      worker_locate(batch->worker, operand_get(batch, call->operands[POINTER], lane),
                    operand_get(batch, call->operands[PACKET_SIZE], 0), &offset);
  if (!object || !((writes ? object->readable : object->writable) & 1U << SPACE_GENERIC) ||
      (!object->data && batch->worker->run->lanes > 1))
    return false;
  uint8_t *packet = view_address(view_of(batch, object, layout_of(object)), offset, lane, 1);
  const bool has_moved = writes ? pipe_fill(pipe, packet, 1) : pipe_drain(pipe, packet, 1);
  if (has_moved)
    worker_note_change(batch->worker);
  operand_set(batch, call->result, lane,
              result_of(instruction, has_moved ? PIPE_MOVED : PIPE_NOT_READY));
  return true;
}

static __attribute__((noinline)) void serve_lanes(const struct call *call, struct pipe *pipe) {
  for (uint32_t lane = call->batch->first_lane; pipe && lane <= call->batch->last_lane;)
    lane = transfer_together(call, pipe, lane);
  if (!pipe)
    LANES_FOR_EACH (lane, &call->batch->active)
      operand_set(call->batch, call->result, lane,
                  serve(call->data, call->operands, call->batch, lane, call->place));
}

static void run_for_items(const struct call *call) {
  struct pipe *pipe = pipe_of_batch(call);
  if (!pipe || call->batch->first_lane != call->batch->last_lane || !transfer_in_place(call, pipe))
    serve_lanes(call, pipe);
}

static bool passes_the_same(const struct meeting *meeting, struct meeting_member member) {
  for (size_t i = 0; i < OPERAND_COUNT; i++)
    if (operand_get(member.batch, meeting->operands[i], member.lane) !=
        members_first_operand(meeting, i))
      return false;
  return true;
}

static void run_for_group(const struct meeting *meeting) {
  const struct pipe_instruction *instruction = meeting->data;
  bool is_uniform = true;
  for (size_t i = 0; i < OPERAND_COUNT; i++)
    is_uniform &= !members_find_different(meeting, i).batch;
  if (!is_uniform)
    MEETING_FOR_EACH_RUN (run, meeting)
      RUN_FOR_EACH_LANE (lane, run)
        if (!passes_the_same(meeting, (struct meeting_member){run->batch, lane}))
          batch_report(run->batch, lane, meeting->place, FINDING_PIPE_MISUSE, NULL,
                       "the work-items of a group pass different arguments to its %s",
                       instruction->name);
  members_broadcast(meeting, serve(instruction, meeting->operands, meeting->runs->batch,
                                   meeting->runs->lane, meeting->place));
}

const struct pipe_instruction *pipe_step_of(const struct ir_value *value) {
  const struct pipe_instruction *instruction = NULL;
  if (value->op == IR_CALL && value->call->run == run_for_items)
    instruction = value->call->data;
  else if (value->op == IR_MEET && value->collective->run == run_for_group)
    instruction = value->collective->data;
  return instruction && is_step(instruction) ? instruction : NULL;
}

bool pipe_request_step(struct actor *actor, const struct call *call) {
  const struct pipe_instruction *instruction = call->data;
  const struct batch *batch = call->batch;
  const struct run *run = batch->worker->run;
  struct pipe_request request = {
      .pipe = find_pipe(batch->worker, operand_get(batch, call->operands[PIPE], batch->first_lane)),
      .end = instruction->end,
      .is_query = instruction->operands == QUERIES,
      .name = instruction->name,
      .place = call->place,
  };
  if (!request.pipe)
    return false;
  request.object = pipe_name_for(request.pipe, &(struct pipe_user){run->launch, run->signature});
  if (instruction->operands == MOVES)
    request.needs = 1;
  else if (instruction->operands == RESERVES)
    request.needs = (uint32_t)operand_get(batch, call->operands[NUMBER], batch->first_lane);
  actor_request_pipe(actor, &request);
  return true;
}

static void lower_operands(struct lowering *lowering, const struct pipe_instruction *instruction,
                           struct ir_value **operands) {
  size_t index = instruction->form == PER_GROUP; // after the scope
  for (size_t role = 0; role < OPERAND_COUNT; role++)
    operands[role] = instruction->operands >> role & 1 ? lower_scalar(lowering, index++)
                                                       : ir_constant(lowering->function, IR_32, 0);
}

// A valid reservation is positive, so its sign extends it as well as the invalid one.
static void define_result(struct lowering *lowering, struct ir_value *result) {
  const spirv_id type = lowering->instruction.type;
  if (type == 0)
    return;
  const unsigned bits = spirv_scalar_bits(lowering->module, type);
  lower_define_scalar(lowering, ir_resize(lowering->function, result, 32,
                                          bits ? bits : lowering->module->address_bits, true));
}

static void lower_pause(struct lowering *lowering) {
  INSTRUMENTS_CALL(lowering->instruments, lowering_pipe, lowering);
}

static struct ir_value *lower_for_group(struct lowering *lowering,
                                        const struct pipe_instruction *instruction,
                                        struct ir_value *const *operands) {
  struct ir_collective *collective = ARENA_NEW(lowering->function->arena, struct ir_collective);
  *collective = (struct ir_collective){.name = instruction->name,
                                       .run = run_for_group,
                                       .data = instruction,
                                       .scope = lower_execution_scope(lowering, 0)};
  lower_pause(lowering);
  return ir_meet(lowering->function, collective, IR_32, operands, OPERAND_COUNT);
}

static struct ir_value *lower_for_items(struct lowering *lowering,
                                        const struct pipe_instruction *instruction,
                                        struct ir_value *const *operands) {
  struct ir_call *call = ARENA_NEW(lowering->function->arena, struct ir_call);
  *call = (struct ir_call){
      .name = instruction->name, .run = run_for_items, .data = instruction, .polls = true};
  lower_pause(lowering);
  return ir_call(lowering->function, call, IR_32, operands, OPERAND_COUNT);
}

// A loop that polls, so that it yields and deadlocks as one in the source would.
static void lower_blocking(struct lowering *lowering, const struct pipe_instruction *instruction,
                           struct ir_value *const *operands) {
  struct ir_function *function = lowering->function;
  struct ir_block *again = ir_block(function), *done = ir_block(function);
  ir_jump(function, again);
  ir_insert_at_end(function, again);
  ir_branch(function, lower_for_items(lowering, instruction, operands), done, again);
  ir_insert_at_end(function, done);
}

static void lower_pipe_instruction(struct lowering *lowering,
                                   const struct pipe_instruction *instruction) {
  struct ir_value *operands[OPERAND_COUNT];
  lower_operands(lowering, instruction, operands);
  if (instruction->form == BLOCKING)
    lower_blocking(lowering, instruction, operands);
  else if (instruction->form == PER_GROUP)
    define_result(lowering, lower_for_group(lowering, instruction, operands));
  else
    define_result(lowering, lower_for_items(lowering, instruction, operands));
}

static struct ir_value *lower_is_valid(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  struct ir_value *top_bits =
      ir_with(function, IR_LSHR, lower_scalar(lowering, 0), PIPE_VALID_SHIFT);
  return ir_with(function, IR_EQ, top_bits, 1); // as pipe_reservation_is_valid
}

static struct ir_value *lower_storage(struct lowering *lowering) {
  struct ir_value *storage = lower_scalar(lowering, 0);
  if (spirv_opcode_of(lowering->module, lower_operand_type(lowering, 0)) == SpvOpTypePipeStorage)
    return storage;
  return lower_to_address(lowering, storage, lowering->module->address_bits);
}

bool lower_pipes(struct lowering *lowering) {
  const struct spirv_instruction current = lowering->instruction;
  switch (current.opcode) {
  case SpvOpIsValidReserveId: lower_define_scalar(lowering, lower_is_valid(lowering)); return true;
  case SpvOpCreatePipeFromPipeStorage:
    lower_define_scalar(lowering, lower_storage(lowering));
    return true;
  case SpvOpConstantPipeStorage:
    lower_define_scalar(lowering,
                        ir_constant(lowering->function, ir_type_for(lowering->module->address_bits),
                                    PIPE_IN_STORAGE | current.result));
    return true;
  default: break;
  }
  for (size_t i = 0; i < COUNT_OF(instructions); i++)
    if (instructions[i].opcode == current.opcode) {
      lower_pipe_instruction(lowering, &instructions[i]);
      return true;
    }
  return false;
}
