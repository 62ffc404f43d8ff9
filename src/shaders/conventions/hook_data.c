/* The blocks of an mpv user shader that hold no code: parameters and textures. */
#include "base/samples.h"
#include "shaders/conventions/hook_blocks.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char SPACE[] = " \t\n";

/* An enumeration's body has a name on each line, and the first is its default. */
static pxf_status read_labels(pxf_shader *shader, const pxf_hook_block *block, const char *body,
                              pxf_shader_value *value, pxf_error *error)
{
    enum { MOST_LABELS = 64 };
    const char **labels =
        (const char **)pxf_arena_alloc(&shader->arena, MOST_LABELS + 1, sizeof *labels);
    double *numbers = pxf_arena_alloc(&shader->arena, MOST_LABELS, sizeof *numbers);
    const pxf_token *t = pxf_scan(&shader->arena, body);
    int32_t count = 0;
    if (!labels || !numbers || !t)
        return pxf_fail_memory(error, value->name);
    for (; pxf_token_is_word(t) && count < MOST_LABELS; t++, count++) {
        labels[count] = pxf_shader_printf(shader, "%.*s", t->length, t->text);
        numbers[count] = count;
    }
    if (t->length || !count)
        return pxf_shader_fail(block->directives->line, error, "%s must list 1 to %d names",
                               value->name, MOST_LABELS);
    value->labels = labels;
    value->labelled = numbers;
    value->declares_labels = true;
    value->min = 0;
    value->max = count - 1;
    return PXF_OK;
}

static pxf_status read_default(pxf_shader *shader, const pxf_hook_block *block, const char *body,
                               pxf_shader_value *value, pxf_error *error)
{
    const pxf_token *t = pxf_scan(&shader->arena, body);
    double number;
    if (!t || !t->length || pxf_scan_constant(t, t, &number, 1) != 1)
        return pxf_shader_fail(block->directives->line, error,
                               "%s needs a number for its default, after its directives",
                               value->name);
    pxf_shader_value_default(shader, value, &number, 1);
    return PXF_OK;
}

pxf_status pxf_hook_add_param(pxf_shader *shader, const pxf_hook_block *block, pxf_error *error)
{
    const pxf_directive *name = pxf_hook_find(block, "PARAM", NULL);
    const pxf_directive *type = pxf_hook_find(block, "TYPE", NULL);
    const pxf_directive *help = pxf_hook_find(block, "DESC", NULL);
    const pxf_directive *min = pxf_hook_find(block, "MINIMUM", NULL);
    const pxf_directive *max = pxf_hook_find(block, "MAXIMUM", NULL);
    PXF_TRY(pxf_hook_check_directives(block, " PARAM DESC TYPE MINIMUM MAXIMUM ", error));
    PXF_TRY(pxf_directive_check_name(name, error));
    const char *words = type ? type->value : "float";
    const char *last = strrchr(words, ' ') ? strrchr(words, ' ') + 1 : words;
    pxf_shader_value value = {.name = name->value,
                              .help = help ? help->value : NULL,
                              .form = strstr(words, "DEFINE")     ? PXF_AS_MACRO
                                      : strstr(words, "CONSTANT") ? PXF_AS_CONSTANT
                                                                  : PXF_AS_UNIFORM,
                              .min = -FLT_MAX,
                              .max = FLT_MAX,
                              .is_bounded = true};
    const bool is_enum = strstr(words, "ENUM");
    if (!pxf_shader_value_type(&value, value.form == PXF_AS_MACRO || is_enum ? "int" : last) ||
        value.length != 1)
        return pxf_shader_fail(type ? type->line : name->line, error,
                               "a parameter is a float, an int, a uint or a DEFINE, not '%.80s'",
                               words);
    PXF_TRY(min ? pxf_directive_numbers(min, 1, 1, &value.min, error) : PXF_OK);
    PXF_TRY(max ? pxf_directive_numbers(max, 1, 1, &value.max, error) : PXF_OK);
    const char *body = pxf_shader_printf(shader, "%.*s", (int)block->body.length, block->body.text);
    PXF_TRY((is_enum ? read_labels : read_default)(shader, block, body, &value, error));
    const double initial = value.initial ? value.initial[0] : 0;
    if (!(initial >= value.min && initial <= value.max))
        return pxf_shader_fail(name->line, error, "the default of %s lies outside its range",
                               value.name);
    pxf_shader_add_value(shader, &value);
    return PXF_OK;
}

/* Halves are given as floats to mpv's OpenGL, and as halves elsewhere: the data's size tells. */
static pxf_status read_format(const pxf_directive *format, size_t texel_bytes,
                              pxf_texture_data *data, pxf_error *error)
{
    const char *name = format->value, *samples = name;
    while (samples - name < 4 && *samples == "rgba"[samples - name])
        samples++;
    data->channels = (int32_t)(samples - name);
    data->as_halves = !strcmp(samples, "16f") || !strcmp(samples, "16hf");
    data->type = !strcmp(samples, "8")                                          ? PXF_U8
                 : !strcmp(samples, "16")                                       ? PXF_U16
                 : data->as_halves && texel_bytes == 2 * (size_t)data->channels ? PXF_F16
                                                                                : PXF_F32;
    if (!data->channels ||
        (data->type == PXF_F32 && !data->as_halves && strcmp(samples, "32f") != 0))
        return pxf_shader_fail(format->line, error,
                               "a FORMAT is r, rg, rgb or rgba and then 8, 16, 16f, 16hf or 32f, "
                               "not '%.40s'",
                               name);
    return PXF_OK;
}

static pxf_status read_hexadecimal(pxf_shader *shader, const pxf_hook_block *block,
                                   pxf_texture_data *data, size_t *size, pxf_error *error)
{
    uint8_t *bytes = pxf_arena_alloc(&shader->arena, block->body.length / 2 + 1, 1);
    size_t digits = 0;
    const pxf_source_line *line = block->body.lines;
    if (!bytes)
        return pxf_fail_memory(error, "a texture");
    for (const char *c = block->body.text; c < block->body.text + block->body.length; c++) {
        line += *c == '\n';
        if (strchr(SPACE, *c))
            continue;
        if (!isxdigit((unsigned char)*c))
            return pxf_shader_fail(*line, error, "a texture's data is hexadecimal digits alone");
        bytes[digits / 2] = (uint8_t)(bytes[digits / 2] << 4 | strtol((char[]){*c, 0}, NULL, 16));
        digits++;
    }
    data->bytes = bytes;
    *size = digits / 2;
    return PXF_OK;
}

static pxf_status read_sampler(const pxf_hook_block *block, pxf_sampling *modes, pxf_error *error)
{
    const pxf_directive *filter = pxf_hook_find(block, "FILTER", NULL);
    const pxf_directive *border = pxf_hook_find(block, "BORDER", NULL);
    modes->filter = !filter || !strcmp(filter->value, "NEAREST") ? PXF_FILTER_NEAREST
                    : !strcmp(filter->value, "LINEAR")           ? PXF_FILTER_LINEAR
                                                                 : 0;
    modes->address = !border || !strcmp(border->value, "CLAMP") ? PXF_ADDRESS_CLAMP
                     : !strcmp(border->value, "REPEAT")         ? PXF_ADDRESS_REPEAT
                     : !strcmp(border->value, "MIRROR")         ? PXF_ADDRESS_MIRROR
                                                                : 0;
    if (filter && !modes->filter)
        return pxf_shader_fail(filter->line, error, "a FILTER is LINEAR or NEAREST");
    return border && !modes->address
               ? pxf_shader_fail(border->line, error, "a BORDER is CLAMP, REPEAT or MIRROR")
               : PXF_OK;
}

pxf_status pxf_hook_add_texture(pxf_shader *shader, const pxf_hook_block *block, pxf_error *error)
{
    const pxf_directive *name = pxf_hook_find(block, "TEXTURE", NULL);
    const pxf_directive *size = pxf_hook_find(block, "SIZE", NULL);
    const pxf_directive *format = pxf_hook_find(block, "FORMAT", NULL);
    PXF_TRY(pxf_hook_check_directives(block, " TEXTURE SIZE FORMAT FILTER BORDER ", error));
    PXF_TRY(pxf_directive_check_name(name, error));
    if (!size || !format)
        return pxf_shader_fail(name->line, error, "a TEXTURE needs a SIZE and a FORMAT");
    pxf_shader_texture texture = {.name = name->value, .kind = PXF_TEXTURE_DATA};
    pxf_texture_data *data = &texture.data;
    double sides[3] = {1, NAN, NAN};
    size_t texels = 1, bytes;
    PXF_TRY(pxf_directive_numbers(size, 1, 3, sides, error));
    texture.sampler.type = isnan(sides[1])   ? PXF_SAMPLER_1D
                           : isnan(sides[2]) ? PXF_SAMPLER_2D
                                             : PXF_SAMPLER_3D;
    for (int32_t axis = 0; axis < 3; axis++) {
        if (sides[axis] < 1 || sides[axis] > PXF_MAX_TEXTURE_SIDE)
            return pxf_shader_fail(size->line, error, "a texture's sides are from 1 to %d",
                                   PXF_MAX_TEXTURE_SIDE);
        data->size[axis] = isnan(sides[axis]) ? 1 : (int32_t)sides[axis];
        texels *= (size_t)data->size[axis];
    }
    PXF_TRY(read_sampler(block, &texture.sampler.modes, error));
    PXF_TRY(read_hexadecimal(shader, block, data, &bytes, error));
    PXF_TRY(read_format(format, bytes / texels, data, error));
    const size_t needed = texels * (size_t)data->channels * pxf_type_describe(data->type)->bytes;
    if (bytes != needed)
        return pxf_shader_fail(name->line, error, "%s needs %zu bytes of data, and has %zu",
                               texture.name, needed, bytes);
    pxf_shader_add_texture(shader, &texture);
    return PXF_OK;
}
