#include "shared/protocol.h"

const pxf_option_name view_option_names[] = {{"width", "--size"}, {NULL, NULL}};

#define CARRY_EACH(wire, items, count, carry)                                                      \
    do {                                                                                           \
        (items) = view_wire_array(wire, items, &(count), sizeof *(items));                         \
        for (int32_t each = 0; each < (count); each++)                                             \
            carry(wire, &(items)[each]);                                                           \
    } while (0)

static void carry_name(view_wire *wire, const char **name)
{
    view_wire_text(wire, name);
    wire->failed |= !*name;
}

static void carry_edit(view_wire *wire, view_edit *edit)
{
    carry_name(wire, &edit->name);
    view_wire_text(wire, &edit->value);
    view_wire_text(wire, &edit->written);
    VIEW_WIRE_VALUE(wire, edit->yields);
    VIEW_WIRE_VALUE(wire, edit->insists);
}

static void carry_order(view_wire *wire, view_order *order)
{
    VIEW_WIRE_VALUE(wire, order->id);
    carry_name(wire, &order->piece.text);
    VIEW_WIRE_VALUE(wire, order->piece.kind);
    view_wire_text(wire, &order->directory);
    view_wire_text(wire, &order->file);
    VIEW_WIRE_VALUE(wire, order->piece.line);
    VIEW_WIRE_VALUE(wire, order->piece.column);
    CARRY_EACH(wire, order->edits, order->edit_count, carry_edit);
}

void view_carry_request(view_wire *wire, view_request *request)
{
    view_wire_text(wire, &request->subject.input);
    VIEW_WIRE_VALUE(wire, request->subject.width);
    VIEW_WIRE_VALUE(wire, request->subject.height);
    view_wire_text(wire, &request->subject.device);
    view_wire_texts(wire, &request->subject.bindings);
    VIEW_WIRE_VALUE(wire, request->subject.seed);
    VIEW_WIRE_VALUE(wire, request->source_serial);
    VIEW_WIRE_VALUE(wire, request->chain_serial);
    CARRY_EACH(wire, request->orders, request->order_count, carry_order);
    VIEW_WIRE_VALUE(wire, request->time);
    VIEW_WIRE_VALUE(wire, request->playing);
    VIEW_WIRE_VALUE(wire, request->blank);
    view_wire_text(wire, &request->picture);
    VIEW_WIRE_VALUE(wire, request->reset_serial);
    VIEW_WIRE_VALUE(wire, request->before_step);
    VIEW_WIRE_VALUE(wire, request->comparing);
    VIEW_WIRE_VALUE(wire, request->has_pointer);
    VIEW_WIRE_VALUE(wire, request->pointer);
    VIEW_WIRE_VALUE(wire, request->port);
    VIEW_WIRE_VALUE(wire, request->edited);
    VIEW_WIRE_VALUE(wire, request->refines);
    VIEW_WIRE_VALUE(wire, request->shown_slots);
}

static void carry_number(view_wire *wire, double *number)
{
    VIEW_WIRE_VALUE(wire, *number);
}

static void carry_param(view_wire *wire, view_param *param)
{
    carry_name(wire, &param->name);
    view_wire_text(wire, &param->help);
    VIEW_WIRE_VALUE(wire, param->kind);
    view_wire_text(wire, &param->label);
    view_wire_texts(wire, &param->choices);
    CARRY_EACH(wire, param->choice_numbers, param->choice_count, carry_number);
    VIEW_WIRE_VALUE(wire, param->momentary);
    VIEW_WIRE_VALUE(wire, param->unset);
    VIEW_WIRE_VALUE(wire, param->unit);
    VIEW_WIRE_VALUE(wire, param->slider_min);
    VIEW_WIRE_VALUE(wire, param->slider_max);
    view_wire_text(wire, &param->automatic);
    VIEW_WIRE_VALUE(wire, param->advanced);
    VIEW_WIRE_VALUE(wire, param->declared);
    VIEW_WIRE_VALUE(wire, param->optional);
    view_wire_text(wire, &param->value);
    view_wire_text(wire, &param->written);
    VIEW_WIRE_VALUE(wire, param->numbers);
    VIEW_WIRE_VALUE(wire, param->count);
    VIEW_WIRE_VALUE(wire, param->length);
}

static void carry_notice(view_wire *wire, view_notice *notice)
{
    carry_name(wire, &notice->text);
    view_wire_text(wire, &notice->param);
    VIEW_WIRE_VALUE(wire, notice->remark);
}

static void carry_sketch(view_wire *wire, view_sketch *sketch)
{
    VIEW_WIRE_VALUE(wire, sketch->id);
    view_wire_text(wire, &sketch->text);
    CARRY_EACH(wire, sketch->params, sketch->param_count, carry_param);
    CARRY_EACH(wire, sketch->refused, sketch->refused_count, carry_edit);
    CARRY_EACH(wire, sketch->notices, sketch->notice_count, carry_notice);
    VIEW_WIRE_VALUE(wire, sketch->input_width);
    VIEW_WIRE_VALUE(wire, sketch->input_height);
    VIEW_WIRE_VALUE(wire, sketch->width);
    VIEW_WIRE_VALUE(wire, sketch->height);
}

void view_carry_outline(view_wire *wire, view_outline *outline)
{
    VIEW_WIRE_VALUE(wire, outline->chain_serial);
    CARRY_EACH(wire, outline->sketches, outline->sketch_count, carry_sketch);
    view_wire_texts(wire, &outline->files);
    VIEW_WIRE_VALUE(wire, outline->width);
    VIEW_WIRE_VALUE(wire, outline->height);
    VIEW_WIRE_VALUE(wire, outline->uses);
    view_wire_text(wire, &outline->problem);
    view_wire_text(wire, &outline->refusal);
}

static void carry_pass(view_wire *wire, view_pass *pass)
{
    carry_name(wire, &pass->steps);
    carry_name(wire, &pass->device);
    VIEW_WIRE_VALUE(wire, pass->milliseconds);
}

static void carry_look(view_wire *wire, view_look **look)
{
    int32_t present = *look != NULL;
    VIEW_WIRE_VALUE(wire, present);
    if (present && wire->reading)
        *look = view_wire_own(wire, g_new0(view_look, 1));
    if (present)
        VIEW_WIRE_VALUE(wire, **look);
}

void view_carry_result(view_wire *wire, view_result *result)
{
    view_wire_text(wire, &result->problem);
    view_wire_text(wire, &result->notice);
    VIEW_WIRE_VALUE(wire, result->is_shown);
    VIEW_WIRE_VALUE(wire, result->is_draft);
    VIEW_WIRE_VALUE(wire, result->extent);
    VIEW_WIRE_VALUE(wire, result->shapes);
    VIEW_WIRE_VALUE(wire, result->part);
    VIEW_WIRE_VALUE(wire, result->has_new_look);
    for (int32_t side = 0; side < VIEW_SIDES; side++)
        carry_look(wire, &result->looks[side]);
    VIEW_WIRE_VALUE(wire, result->moment);
    CARRY_EACH(wire, result->passes, result->pass_count, carry_pass);
    VIEW_WIRE_VALUE(wire, result->milliseconds);
    VIEW_WIRE_VALUE(wire, result->compilations);
    VIEW_WIRE_VALUE(wire, result->histogram);
}
