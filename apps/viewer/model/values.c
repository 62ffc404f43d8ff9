#include "model/values.h"

#include "shared/text.h"

#include <math.h>
#include <string.h>

bool view_values_is_computed(const view_param *param)
{
    static const char numbers[] = "^([][, ]++|[-+]?[0-9.]++(e[-+]?[0-9]++)?(?![-+]))*+$";
    const bool numeric = param->kind == PXF_PARAM_NUMBER || param->kind == PXF_PARAM_INTEGER ||
                         param->kind == PXF_PARAM_LIST;
    return numeric && param->value && param->count && param->value[0] != '"' &&
           !g_regex_match_simple(numbers, param->value, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

bool view_values_is_colour(const view_param *param)
{
    return param->kind == PXF_PARAM_COLOR ||
           (view_values_is_vector(param) && param->length >= 3 &&
            g_regex_match_simple("colou?r|tint|albedo|rgb", param->name, G_REGEX_CASELESS, 0));
}

bool view_values_is_vector(const view_param *param)
{
    return param->kind == PXF_PARAM_LIST && param->length >= 2 && param->length <= 4 &&
           !param->advanced && param->declared && !view_values_is_computed(param);
}

int32_t view_values_length(const view_param *param)
{
    return param->kind != PXF_PARAM_LIST ? 1 : param->declared ? param->length : param->count;
}

char *view_values_from_field(const double *numbers, int32_t count, int32_t index, const char *typed)
{
    GString *text = g_string_new(count > 1 ? "[" : "");
    for (int32_t i = 0; i < count; i++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(digits, sizeof digits, "%.10g", numbers[i] + 0.0);
        g_autofree char *number = g_strdup(i == index ? typed : digits);
        if (!strpbrk(number, "(["))
            g_strdelimit(number, ",", '.');
        g_string_append_printf(text, "%s%s", i ? ", " : "", number);
    }
    return g_string_free(g_string_append(text, count > 1 ? "]" : ""), FALSE);
}

char *view_values_write(const double *numbers, int32_t count)
{
    return view_values_from_field(numbers, count, -1, NULL);
}

bool view_values_read_number(const char *text, double *number)
{
    g_autofree char *digits = g_strstrip(g_strdelimit(g_strdup(text), ",", '.'));
    char *end;
    const double read = g_ascii_strtod(digits, &end);
    if (end == digits || *end || !isfinite(read))
        return false;
    *number = read;
    return true;
}

bool view_values_read_table(const char *value, view_table *table)
{
    if (!value || !g_str_has_prefix(value, "[[") || !g_str_has_suffix(value, "]]"))
        return false;
    g_autofree char *inside = g_strndup(value + 2, strlen(value) - 4);
    g_auto(GStrv) rows = g_strsplit(inside, "], [", 0);
    *table = (view_table){0};
    for (int32_t count = 0; rows[table->rows]; table->rows++) {
        g_auto(GStrv) cells = g_strsplit(rows[table->rows], ",", 0);
        if (table->rows && table->columns != (int32_t)g_strv_length(cells))
            return false;
        table->columns = (int32_t)g_strv_length(cells);
        for (char **cell = cells; *cell; cell++)
            if (count == VIEW_MOST_CELLS ||
                !view_values_read_number(*cell, &table->numbers[count++]))
                return false;
    }
    return table->columns > 0;
}

char *view_values_write_table(const view_table *table, int32_t index, const char *typed)
{
    GString *text = g_string_new("[[");
    for (int32_t i = 0; i < table->rows * table->columns; i++) {
        g_autofree char *cell =
            view_values_from_field(&table->numbers[i], 1, i == index ? 0 : -1, typed);
        g_string_append_printf(text, "%s%s", !i ? "" : i % table->columns ? ", " : "], [", cell);
    }
    return g_string_free(g_string_append(text, "]]"), FALSE);
}

char *view_values_write_colour(const double rgba[4])
{
    GString *text = g_string_new("\"#");
    for (int32_t c = 0; c < (rgba[3] < 1 ? 4 : 3); c++)
        g_string_append_printf(text, "%02lx", lround(rgba[c] * 255));
    return g_string_free(g_string_append_c(text, '"'), FALSE);
}

char *view_values_to_text(const view_param *param, const char *directory)
{
    char *value = view_text_shorten(param->value ? param->value : "", directory);
    if (value[0] != '"')
        return value;
    g_autofree char *quoted = value;
    return view_text_unquote(quoted);
}

char *view_values_from_text(pxf_param_kind kind, const char *typed)
{
    bool picture =
        kind == PXF_PARAM_IMAGE && (typed[0] == '$' || g_str_has_prefix(typed, "previous("));
    bool as_it_is = kind == PXF_PARAM_LIST || typed[0] == '[' || picture;
    if (as_it_is)
        return g_strdup(typed);
    /* The field's names start from the current folder, even in a step from a chain file. */
    bool file = kind == PXF_PARAM_FILE || kind == PXF_PARAM_IMAGE;
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *text = file && !g_path_is_absolute(typed)
                                ? g_build_filename(folder, typed, NULL)
                                : g_strdup(typed);
    return view_text_quote(text);
}
