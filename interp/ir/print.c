// The scalar IR as text. %N varies from lane to lane, and uN is the same in all.
#include "interp/ir/cfg.h"

#include <ctype.h>
#include <inttypes.h>

static void print_operand(const struct ir_value *value, struct text *text) {
  if (value->op == IR_CONSTANT)
    text_format(text, value->constant < 65536 ? "%" PRIu64 : "0x%" PRIx64, value->constant);
  else if (value->op == IR_OBJECT)
    text_format(text, "&%s", value->variable->name);
  else
    text_format(text, "%c%" PRIu32, value->is_varying ? '%' : 'u', value->id);
}

static void print_name(enum ir_op op, struct text *text) {
  for (const char *letter = ir_op_name(op); *letter; letter++)
    text_format(text, "%c", tolower((unsigned char)*letter));
}

static void print_detail(const struct ir_value *value, struct text *text) {
  static const char *const INDEXES[] = {"i32", "u32", "i64", "pointer"};
  switch (value->op) {
  case IR_BRANCH:
    text_append_string(text, " if ");
    print_name((enum ir_op)value->constant, text);
    break;
  case IR_MAP: text_format(text, " %s", value->map->name); break;
  case IR_CALL: text_format(text, " %s", value->call->name); break;
  case IR_MEET: text_format(text, " %s", value->collective->name); break;
  case IR_SHAPE:
    text_format(text, " %s*%" PRIu32, INDEXES[value->constant >> 32], (uint32_t)value->constant);
    break;
  case IR_INPUT:
  case IR_RESULT:
  case IR_GET:
  case IR_SET: text_format(text, " #%" PRIu64, value->constant); break;
  case IR_LOAD:
  case IR_READ:
  case IR_STORE:
  case IR_WRITE:
  case IR_ATOMIC:
  case IR_UPDATE:
    text_format(text, " %s %ux%u", ir_space_name(value->access->space), value->access->count,
                value->access->size);
    if (value->type != IR_VOID && value->access->count > 1)
      text_format(text, " #%" PRIu64, value->constant);
    break;
  default: break;
  }
}

static void print_value(const struct ir_value *value, struct text *text) {
  text_append_string(text, "  ");
  if (value->type != IR_VOID) {
    print_operand(value, text);
    text_append_string(text, " = ");
  }
  print_name(value->op, text);
  if (value->type != IR_VOID)
    text_format(text, ".%u", ir_bits(value->type));
  print_detail(value, text);
  for (size_t index = 0; index < value->operand_count; index++) {
    text_append_string(text, index ? ", " : " ");
    print_operand(ir_operand(value, index), text);
    if (value->op == IR_PHI)
      text_format(text, " from b%" PRIu32, value->block->predecessors.items[index]->order);
  }
  for (size_t index = 0; !value->next && index < value->block->successor_count; index++)
    text_format(text, " b%" PRIu32, value->block->successors[index]->order);
  if (ir_has_flag(value->op, IR_EFFECT) && value->next && value->place->line)
    text_format(text, " ; line %" PRIu32, value->place->line);
  text_append_string(text, "\n");
}

void ir_print(const struct ir_function *function, struct text *text) {
  IR_FOR_EACH_BLOCK (block, function) {
    text_format(text, "b%" PRIu32 ":", block->order);
    if (cfg_is_header(block))
      text_append_string(text, block->loop->is_divergent ? " ; divergent loop" : " ; loop");
    text_append_string(text, block->is_join ? " ; lanes meet\n" : "\n");
    IR_FOR_EACH_VALUE (value, block)
      print_value(value, text);
  }
}
