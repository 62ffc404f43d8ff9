#include "kernels/binding.h"

#include "kernels/element.h"

/* Scores a variable as the chain's input or output. The highest score wins, and 0 rules it out. */
typedef int32_t scoring(const pxf_entry *entry, int32_t index, int32_t other);

static bool holds_records(const pxf_variable *variable)
{
    return variable->member_count && !pxf_element_is_pixel(variable);
}

static int32_t kind_score(const pxf_variable *variable)
{
    if (variable->info.kind == PXF_VARIABLE_IMAGE)
        return 16;
    return variable->table ? 0 : holds_records(variable) ? 4 : 8;
}

/* Scanning the source rarely shows whether a kernel reads or writes through a pointer, so
 * for pointers the order of the arguments mostly decides. */
static bool is_pointer(const pxf_entry *entry, const pxf_variable *variable)
{
    return pxf_language_has_arguments(entry->source->language) &&
           variable->info.kind == PXF_VARIABLE_BUFFER;
}

static bool is_assigned(const pxf_entry *entry, const pxf_variable *variable)
{
    return pxf_scan_access(entry->tokens, variable->info.name).written;
}

static bool is_only_assigned(const pxf_entry *entry, const pxf_variable *variable)
{
    pxf_access access = pxf_scan_access(entry->tokens, variable->info.name);
    return access.written && !access.read;
}

static int32_t score_output(const pxf_entry *entry, int32_t index, int32_t input)
{
    const pxf_variable *variable = &entry->variables[index];
    if (!variable->info.written)
        return 0;
    if (!is_pointer(entry, variable))
        return kind_score(variable) + (variable->info.read ? 1 : 2);
    /* What only atomic functions change holds counts, and rarely pixels. */
    return kind_score(variable) + (index == input ? 1
                                   : pxf_scan_access(entry->tokens, variable->info.name).stored
                                       ? 3
                                       : 2);
}

static int32_t score_input(const pxf_entry *entry, int32_t index, int32_t output)
{
    const pxf_variable *variable = &entry->variables[index];
    if (!variable->info.read)
        return 0;
    /* When the output is an image, a buffer that is constant, is written to or holds structs that
     * are no pixels is most likely a table or scratch space, and not the input. */
    bool beside_image = output >= 0 && entry->variables[output].info.kind == PXF_VARIABLE_IMAGE;
    if (variable->info.kind == PXF_VARIABLE_BUFFER && beside_image &&
        (variable->table || holds_records(variable) ||
         (variable->info.written &&
          (!is_pointer(entry, variable) || is_assigned(entry, variable)))))
        return 0;
    if (is_pointer(entry, variable))
        return kind_score(variable) + (variable->table ? 9 : 2) - (index == output) -
               is_only_assigned(entry, variable);
    return kind_score(variable) + (!variable->info.written ? 3 : index == output ? 2 : 1);
}

static int32_t best(const pxf_entry *entry, const bool *given, scoring *score, int32_t other)
{
    int32_t chosen = -1, highest = 0;
    for (int32_t i = 0; i < entry->variable_count; i++) {
        if (!pxf_variable_holds_pixels(&entry->variables[i]) || (given && given[i]))
            continue;
        int32_t points = score(entry, i, other);
        if (points > highest) {
            highest = points;
            chosen = i;
        }
    }
    return chosen;
}

pxf_roles pxf_roles_choose(const pxf_entry *entry, const bool *given, pxf_roles fixed)
{
    pxf_roles roles = fixed;
    if (roles.output < 0) {
        int32_t likely = fixed.input >= 0 ? fixed.input : best(entry, given, score_input, -1);
        roles.output = best(entry, given, score_output, likely);
        if (roles.output < 0)
            roles.output = best(entry, NULL, score_output, likely);
    }
    if (roles.input < 0)
        roles.input = best(entry, given, score_input, roles.output);
    return roles;
}

static pxf_status buffer_texel(const pxf_variable *variable, pxf_image *shape, pxf_error *error)
{
    const pxf_numbers *element = &variable->numbers;
    bool real = element->kind == PXF_REAL;
    /* A lone 32-bit integer holds the four bytes of a pixel. */
    bool packed = !real && element->bytes == 4 && element->rows == 1;
    if (real ? element->bytes != 4 : element->bytes != 1 && element->bytes != 2 && !packed)
        return pxf_fail(error, PXF_ERROR_CHAIN,
                        "%s (%s) has no layout of pixels by default: give layout= or out_layout=",
                        variable->info.name, variable->info.type);
    shape->type = real ? PXF_F32 : element->bytes == 2 ? PXF_U16 : PXF_U8;
    shape->layout = element->array_stride == 3 * element->bytes ? PXF_RGB : PXF_RGBA;
    return PXF_OK;
}

pxf_status pxf_variable_texel(const pxf_variable *variable, const pxf_image *wanted,
                              pxf_image *shape, pxf_error *error)
{
    bool buffer = variable->info.kind == PXF_VARIABLE_BUFFER;
    if (buffer && !wanted)
        return buffer_texel(variable, shape, error);
    const pxf_image *texel = wanted && !variable->format ? wanted : &variable->texel;
    if (!buffer &&
        (pxf_texel_samples(texel) == 3 || (variable->integer && pxf_type_is_float(texel->type))))
        return pxf_fail(error, PXF_ERROR_CHAIN, "%s (%s) cannot hold %s %s pixels",
                        variable->info.name, variable->info.type, pxf_layout_name(texel->layout),
                        pxf_type_name(texel->type));
    shape->type = texel->type;
    shape->layout = texel->layout;
    return PXF_OK;
}

bool pxf_variables_alike(const pxf_variable *a, const pxf_variable *b)
{
    return a->info.kind == b->info.kind && a->integer == b->integer &&
           (a->numbers.kind == PXF_REAL) == (b->numbers.kind == PXF_REAL) &&
           a->numbers.bytes == b->numbers.bytes;
}

pxf_image pxf_variable_scratch(const pxf_variable *variable, const pxf_variable *output,
                               const pxf_image *output_shape)
{
    pxf_image shape = *output_shape;
    int32_t element = (int32_t)pxf_element_bytes(variable);
    if (variable->info.kind == PXF_VARIABLE_IMAGE) {
        shape.type = variable->texel.type;
        shape.layout = variable->texel.layout;
    } else if (!pxf_variables_alike(variable, output) ||
               pxf_plane_row_bytes(&shape, 0, 1) < (size_t)element) {
        shape.type = element <= 4 ? PXF_U8 : element <= 8 ? PXF_U16 : PXF_F32;
        shape.layout = PXF_RGBA;
    }
    return shape;
}
