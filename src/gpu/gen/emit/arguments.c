/* Whatever is live reaches a kernel as a word of its arguments or in the data buffer. */
#include "gpu/gen/emit/emit.h"

#include <string.h>

pxf_name pxf_emit_known(const pxf_generator *gen, const char *name)
{
    for (int32_t i = 0; i < gen->bindings.word_count; i++)
        if (strcmp(gen->word_names[i] + strlen("p."), name) == 0)
            return gen->word_names[i];
    return NULL;
}

static pxf_name add_word(pxf_generator *gen, const char *type, const char *name, pxf_word word)
{
    pxf_name known = pxf_emit_known(gen, name);
    if (known)
        return known;
    pxf_name member = TEXT("p.%s", name);
    gen->overflowed |= gen->bindings.word_count == PXF_MAX_WORDS;
    if (gen->overflowed || pxf_code_failed(&gen->code))
        return "0";
    int32_t index = gen->bindings.word_count++;
    gen->bindings.words[index] = word;
    gen->word_types[index] = type;
    return gen->word_names[index] = member;
}

pxf_name pxf_emit_field(pxf_generator *gen, pxf_field field, int32_t buffer, int32_t plane)
{
    static const char *const names[] = {
        [PXF_FIELD_GRID_X] = "grid_x", [PXF_FIELD_GRID_Y] = "grid_y", [PXF_FIELD_TIME] = "time",
        [PXF_FIELD_FRAME] = "frame",   [PXF_FIELD_LEFT] = "left",     [PXF_FIELD_TOP] = "top",
        [PXF_FIELD_RIGHT] = "right",   [PXF_FIELD_BOTTOM] = "bottom", [PXF_FIELD_BASE] = "base",
        [PXF_FIELD_STRIDE] = "stride", [PXF_FIELD_LOW] = "low_b",     [PXF_FIELD_HIGH] = "high_b",
    };
    pxf_word word = {field, buffer, plane, 0};
    if (field >= PXF_FIELD_BASE)
        return add_word(gen, "uint", TEXT("%s%d_%d", names[field], buffer, plane), word);
    if (field >= PXF_FIELD_LOW)
        return add_word(gen, "int", TEXT("%s%d", names[field], buffer), word);
    return add_word(gen, field >= PXF_FIELD_TIME ? "float" : "int", names[field], word);
}

pxf_name pxf_emit_data(pxf_generator *gen, const char *name, const void *words, int32_t count,
                       int32_t rows)
{
    pxf_name known = pxf_emit_known(gen, name);
    if (known)
        return known;
    static const char padding[16];
    size_t start = gen->data.length, bytes = (size_t)count * 4;
    for (size_t row = 0; row < (size_t)rows; row++) {
        pxf_text_append(&gen->data, (const char *)words + row * bytes, bytes);
        pxf_text_append(&gen->data, padding, pxf_round_up(bytes, 16) - bytes);
    }
    return add_word(gen, "uint", name, (pxf_word){.fixed = (uint32_t)start});
}

pxf_name pxf_emit_live_int(pxf_generator *gen, const char *name, int32_t value)
{
    return add_word(gen, "int", name, (pxf_word){.fixed = (uint32_t)value});
}

pxf_name pxf_emit_live_real(pxf_generator *gen, const char *name, float value)
{
    pxf_word word = {.field = PXF_FIELD_FIXED};
    memcpy(&word.fixed, &value, sizeof value);
    return add_word(gen, "float", name, word);
}

pxf_name pxf_emit_input_size(pxf_generator *gen, int32_t stage, int32_t axis)
{
    const pxf_stage *of = pxf_stage_at(gen, stage);
    return pxf_emit_live_int(gen, TEXT("%s%d", axis ? "height" : "width", stage),
                             axis ? of->input_height : of->input_width);
}

int32_t pxf_emit_buffer(pxf_generator *gen, int32_t slot)
{
    pxf_bindings *bindings = &gen->bindings;
    for (int32_t i = PXF_BUFFER_DATA + 1; i < bindings->buffer_count; i++)
        if (bindings->slots[i] == slot)
            return i;
    gen->overflowed |= bindings->buffer_count == PXF_MAX_BUFFERS;
    if (gen->overflowed)
        return PXF_BUFFER_DATA;
    bindings->slots[bindings->buffer_count] = slot;
    return bindings->buffer_count++;
}

pxf_name pxf_emit_word(pxf_generator *gen, int32_t buffer, pxf_name start, int32_t index,
                       int32_t width)
{
    gen->vectors[buffer] |= (uint32_t)width;
    if (gen->schedule.target.pointers) {
        pxf_emit_field(gen, PXF_FIELD_LOW, buffer, 0);
        pxf_emit_field(gen, PXF_FIELD_HIGH, buffer, 0);
    }
    pxf_name vector = pxf_code_let(&gen->code, width == 1 ? "uint" : TEXT("uint%d", width),
                                   "IN%d(b%d, %s, %d)", width, buffer, start, index / width);
    return width == 1 ? vector : TEXT("%s.%c", vector, "xyzw"[index % width]);
}
