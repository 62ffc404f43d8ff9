#include "chain/compose.h"

#include <assert.h>

/* Its spelling is left empty, and made only if the chain is written as text. */
static pxf_setting number_setting(const double *number)
{
    return (pxf_setting){
        .form = PXF_FORM_NUMBER, .text = "", .numbers = number, .count = 1, .choice = -1};
}

static pxf_setting setting_of(const pxf_value_spec *value, pxf_arena *arena)
{
    assert(value->count <= PXF_SPEC_NUMBERS && !(value->word && value->count));
    if (value->word)
        return (pxf_setting){.form = PXF_FORM_WORD, .text = value->word, .choice = -1};
    if (value->count == 1)
        return number_setting(value->numbers);
    pxf_setting *items = pxf_arena_alloc(arena, (size_t)value->count, sizeof *items);
    for (int32_t i = 0; items && i < value->count; i++)
        items[i] = number_setting(&value->numbers[i]);
    return (pxf_setting){
        .form = PXF_FORM_LIST, .choice = -1, .items = items, .item_count = value->count};
}

bool pxf_compose_call(const pxf_step_spec *spec, pxf_arena *arena, pxf_call *call)
{
    *call =
        (pxf_call){.name = spec->filter->info.name,
                   .arguments = pxf_arena_alloc(arena, PXF_SPEC_VALUES, sizeof *call->arguments)};
    for (int32_t i = 0; call->arguments && i < PXF_SPEC_VALUES; i++) {
        const pxf_value_spec *value = &spec->values[i];
        if (!value->word && !value->count)
            break;
        call->arguments[call->argument_count++] =
            (pxf_call_argument){.key = value->key, .value = setting_of(value, arena)};
    }
    return !arena->failed;
}
