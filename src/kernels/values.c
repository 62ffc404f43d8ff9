#include "kernels/values.h"

#include "kernels/element.h"

#include <math.h>
#include <string.h>

const char *pxf_member_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* One number stands for all. */
static void set_initial(pxf_entry *entry, pxf_variable *variable, const pxf_token *all,
                        const pxf_token *from)
{
    int32_t length = variable->info.length;
    double *numbers = pxf_arena_alloc(&entry->arena, (size_t)length, sizeof *numbers);
    int32_t count = numbers && from ? pxf_scan_constant(all, from, numbers, length) : 0;
    for (int32_t i = 1; count == 1 && i < length; i++)
        numbers[i] = numbers[0];
    if (count == 3 && length == 4 && variable->numbers.rows == 4)
        numbers[3] = 1;
    if (count > 0)
        variable->initial = numbers;
}

static void read_initialiser(pxf_entry *entry, pxf_variable *variable)
{
    const pxf_token *all = entry->source->tokens;
    for (const pxf_token *t = all; (t = pxf_token_find(t, variable->info.name)); t++) {
        const pxf_token *after = t + 1;
        while (pxf_token_is(after, "["))
            after = pxf_token_skip(after);
        if (t->directive || !(pxf_token_is_word(t - 1) || pxf_token_is(t - 1, ",")) || !t->global ||
            !pxf_token_is(after, "="))
            continue;
        set_initial(entry, variable, all, after + 1);
        /* OpenGL has told all of GLSL's initial values but the zeros. */
        if (!variable->initial && entry->source->language == PXF_GLSL)
            variable->initial = pxf_arena_alloc(&entry->arena, (size_t)variable->info.length,
                                                sizeof *variable->initial);
        return;
    }
}

/* The arguments of "@name(...)" in a comment, as a list. */
static const pxf_token *annotation(pxf_arena *arena, const char *comment, const char *name)
{
    const char *open = strstr(comment, name);
    const char *close = open ? strchr(open += strlen(name), ')') : NULL;
    open = close ? strchr(open, '(') : NULL;
    return open && open < close
               ? pxf_scan(arena,
                          pxf_arena_printf(arena, "[%.*s]", (int)(close - open - 1), open + 1))
               : NULL;
}

static bool names_a_variable(const pxf_entry *entry, const pxf_token *token)
{
    for (int32_t i = 0; i < entry->variable_count; i++)
        if (pxf_token_is(token, pxf_member_name(entry->variables[i].info.name)))
            return true;
    return false;
}

/* A comment belongs to the last variable before it on its line. */
static const char *comment_after(pxf_entry *entry, const pxf_token *t)
{
    for (;; t++) {
        const char *gap = pxf_token_end(t);
        size_t length = PXF_MIN((size_t)(t[1].text - gap), strcspn(gap, "\n"));
        if (memchr(gap, '@', length))
            return pxf_arena_printf(&entry->arena, "%.*s", (int)length, gap);
        if (t[1].starts_line || names_a_variable(entry, t + 1))
            return NULL;
    }
}

static void read_comment(pxf_entry *entry, pxf_variable *variable)
{
    const char *name = pxf_member_name(variable->info.name), *comment = NULL;
    for (const pxf_token *t = entry->tokens; !comment && (t = pxf_token_find(t, name)); t++)
        comment = comment_after(entry, t);
    if (!comment)
        return;
    const pxf_token *range = annotation(&entry->arena, comment, "@range");
    double ends[2];
    if (range && pxf_scan_constant(range, range, ends, 2) == 2 && ends[0] < ends[1]) {
        variable->info.slider_min = ends[0];
        variable->info.slider_max = ends[1];
    }
    const pxf_token *initial = annotation(&entry->arena, comment, "@default");
    const double *before = variable->initial;
    set_initial(entry, variable, initial, initial);
    if (variable->initial != before)
        variable->automatic = NULL;
    else if (strstr(comment, "@default"))
        pxf_log_write(&entry->log, PXF_LOG_NOTICE,
                      "%s: the @default of %s is ignored: it should be up to %d numbers in ()",
                      entry->label, variable->info.name, variable->info.length);
}

static const char *type_name(pxf_arena *arena, const pxf_numbers *type)
{
    static const char *const whole[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    static const char *const real[] = {[2] = "half", [4] = "float", [8] = "double"};
    pxf_text text = {0};
    pxf_text_printf(
        &text, "%s%s", type->kind == PXF_UNSIGNED ? "u" : "",
        type->kind == PXF_BOOLEAN ? "bool" : (type->kind == PXF_REAL ? real : whole)[type->bytes]);
    if (type->columns > 1)
        pxf_text_printf(&text, "%dx%d", type->transposed ? type->columns : type->rows,
                        type->transposed ? type->rows : type->columns);
    else if (type->rows > 1)
        pxf_text_printf(&text, "%d", type->rows);
    if (type->length > 1)
        pxf_text_printf(&text, "[%d]", type->length);
    return pxf_arena_take(arena, &text);
}

static const char *element_name(pxf_arena *arena, const pxf_variable *buffer)
{
    enum { MOST_SHOWN = 12 };
    const pxf_member *members = buffer->members;
    if (!buffer->member_count || (pxf_element_is_pixel(buffer) && buffer->numbers.rows == 3))
        return type_name(arena, &buffer->numbers);
    pxf_text text = {0};
    for (int32_t i = 0; i < PXF_MIN(buffer->member_count, MOST_SHOWN); i++)
        pxf_text_printf(&text, "%s%s%s%s", i ? ", " : "{", type_name(arena, &members[i].numbers),
                        members[i].name[0] ? " " : "", members[i].name);
    pxf_text_add(&text, buffer->member_count > MOST_SHOWN ? ", ...}" : "}");
    return pxf_arena_take(arena, &text);
}

static const char *initial_text(pxf_arena *arena, const pxf_variable *variable)
{
    pxf_text text = {0};
    int32_t length = variable->info.length;
    for (int32_t i = 0; i < length; i++) {
        double number = variable->initial ? variable->initial[i] : 0;
        pxf_text_add(&text, length == 1 ? "" : i ? ", " : "[");
        if (length == 1 && variable->numbers.kind == PXF_BOOLEAN)
            pxf_text_add(&text, number != 0 ? "true" : "false");
        else
            pxf_text_number(&text, number);
    }
    pxf_text_add(&text, length == 1 ? "" : "]");
    return pxf_arena_take(arena, &text);
}

void pxf_values_complete(pxf_entry *entry)
{
    for (int32_t i = 0; i < entry->variable_count; i++) {
        pxf_variable *variable = &entry->variables[i];
        if (variable->info.kind == PXF_VARIABLE_BUFFER && pxf_element_count(variable))
            variable->info.type = pxf_arena_printf(&entry->arena, "buffer of %s",
                                                   element_name(&entry->arena, variable));
        if (variable->info.kind != PXF_VARIABLE_VALUE)
            continue;
        variable->info.length = pxf_numbers_count(&variable->numbers);
        variable->info.type = type_name(&entry->arena, &variable->numbers);
        variable->info.read = true;
        if (variable->elements) {
            variable->info.type = pxf_arena_printf(&entry->arena, "list of %s",
                                                   element_name(&entry->arena, variable->elements));
            variable->info.binding = "zeros";
            continue;
        }
        if (!variable->initial && !pxf_language_has_arguments(entry->source->language))
            read_initialiser(entry, variable);
        variable->automatic = pxf_automatic_find(entry, i);
        read_comment(entry, variable);
        variable->info.binding = variable->automatic ? pxf_automatic_name(variable->automatic)
                                 : variable->initial || variable->info.length == 1
                                     ? initial_text(&entry->arena, variable)
                                     : "zeros";
    }
}

static void integer_range(const pxf_numbers *type, double *low, double *high)
{
    /* Doubles hold whole numbers up to 2^53. */
    int bits = PXF_MIN(type->bytes * 8 - (type->kind == PXF_SIGNED), 53);
    *high = ldexp(1, bits) - 1;
    *low = type->kind == PXF_SIGNED ? -*high - 1 : 0;
}

static pxf_status check_number(const pxf_variable *variable, pxf_member member, double number,
                               pxf_status status, pxf_error *error)
{
    double low, high;
    integer_range(&member.numbers, &low, &high);
    if (member.numbers.kind == PXF_REAL ||
        (number == trunc(number) && number >= low && number <= high))
        return PXF_OK;
    return pxf_fail(error, status, "%s (%s) takes whole numbers from %.0f to %.0f%s%s, not %g",
                    variable->info.name, variable->info.type, low, high, member.name ? " for " : "",
                    member.name ? member.name : "", number);
}

static pxf_status check_list(const pxf_variable *list, const double *numbers, int32_t count,
                             pxf_status status, pxf_error *error)
{
    const pxf_variable *buffer = list->elements ? list->elements : list;
    const int32_t each = pxf_element_count(buffer);
    const int32_t most = list->elements ? list->info.length : PXF_MAX_NUMBERS;
    if (!numbers || count < 1 || count > most || !pxf_elements_in(buffer, count))
        return pxf_fail(error, status,
                        "%s (%s) takes whole elements, and at most %d numbers, not %d: each "
                        "element has %d",
                        list->info.name, list->info.type, most, count, each);
    for (int32_t i = 0; i < count; i++)
        PXF_TRY(
            check_number(list, pxf_elements_member(buffer, count, i), numbers[i], status, error));
    return PXF_OK;
}

pxf_status pxf_values_check(const pxf_variable *variable, const double *numbers, int32_t count,
                            pxf_status status, pxf_error *error)
{
    const pxf_variable_info *info = &variable->info;
    const pxf_numbers *type = &variable->numbers;
    if (variable->elements || (info->kind == PXF_VARIABLE_BUFFER && pxf_element_count(variable)))
        return check_list(variable, numbers, count, status, error);
    if (info->kind != PXF_VARIABLE_VALUE)
        return pxf_fail(error, status, "%s (%s) takes no numbers", info->name, info->type);
    const int32_t element = type->rows * type->columns, most = info->length;
    const bool fits =
        type->length > 1 ? count > 0 && count <= most && count % element == 0 : count == most;
    if (!numbers || !fits)
        return pxf_fail(error, status, "%s (%s) takes %s%d number%s, not %d", info->name,
                        info->type, type->length > 1 ? "whole elements, and at most " : "", most,
                        most == 1 ? "" : "s", count);
    for (int32_t i = 0; i < count; i++)
        PXF_TRY(check_number(variable, (pxf_member){NULL, *type}, numbers[i], status, error));
    return PXF_OK;
}

typedef union number_bits {
    float f32;
    double f64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
} number_bits;

static void store_number(const pxf_numbers *type, double number, uint8_t *to)
{
    number_bits bits;
    double low, high;
    integer_range(type, &low, &high);
    uint64_t whole =
        type->kind == PXF_BOOLEAN ? number != 0 : (uint64_t)(int64_t)fmin(fmax(number, low), high);
    if (type->kind == PXF_REAL && type->bytes == 4)
        bits.f32 = (float)number;
    else if (type->kind == PXF_REAL)
        bits.f64 = number;
    else if (type->bytes == 1)
        bits.u8 = (uint8_t)whole;
    else if (type->bytes == 2)
        bits.u16 = (uint16_t)whole;
    else if (type->bytes == 4)
        bits.u32 = (uint32_t)whole;
    else
        bits.u64 = whole;
    memcpy(to, &bits, (size_t)type->bytes);
}

static double load_number(const pxf_numbers *type, const uint8_t *from)
{
    number_bits bits = {0};
    memcpy(&bits, from, (size_t)type->bytes);
    if (type->kind == PXF_REAL)
        return type->bytes == 4 ? bits.f32 : bits.f64;
    const bool is_signed = type->kind == PXF_SIGNED;
    if (type->bytes == 1)
        return is_signed ? (double)(int8_t)bits.u8 : bits.u8;
    if (type->bytes == 2)
        return is_signed ? (double)(int16_t)bits.u16 : bits.u16;
    if (type->bytes == 4)
        return is_signed ? (double)(int32_t)bits.u32 : bits.u32;
    return is_signed ? (double)(int64_t)bits.u64 : (double)bits.u64;
}

static size_t offset_of(const pxf_numbers *layout, int32_t index)
{
    const int32_t element = layout->rows * layout->columns, within = index % element;
    const int32_t row = layout->transposed ? within % layout->rows : within / layout->columns;
    const int32_t column = layout->transposed ? within / layout->rows : within % layout->columns;
    return (size_t)(index / element) * (size_t)layout->array_stride +
           (size_t)(layout->offset + row * layout->row_stride + column * layout->column_stride);
}

void pxf_values_store(const pxf_numbers *layout, const double *numbers, int32_t count,
                      uint8_t *memory)
{
    for (int32_t i = 0; i < count; i++)
        store_number(layout, numbers[i], memory + offset_of(layout, i));
}

void pxf_values_load(const pxf_numbers *layout, const uint8_t *memory, double *numbers)
{
    for (int32_t i = 0; i < pxf_numbers_count(layout); i++)
        numbers[i] = load_number(layout, memory + offset_of(layout, i));
}

void pxf_values_pack(const pxf_entry *entry, const pxf_launch *launch)
{
    for (int32_t i = 0; i < entry->block_count; i++)
        memset(entry->blocks[i].data, 0, entry->blocks[i].bytes);
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const pxf_variable *variable = &entry->variables[i];
        const pxf_argument *given = &launch->arguments[i];
        if (variable->info.kind != PXF_VARIABLE_VALUE || variable->elements)
            continue;
        double filled[4];
        if (variable->automatic)
            pxf_automatic_fill(variable, launch, filled);
        const double *numbers = given->numbers        ? given->numbers
                                : variable->automatic ? filled
                                                      : variable->initial;
        if (numbers)
            pxf_values_store(&variable->numbers, numbers,
                             given->numbers ? given->count : variable->info.length,
                             entry->blocks[variable->block].data);
    }
}
