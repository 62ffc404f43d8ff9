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

char *view_values_from_field(const double *numbers, int32_t count, int32_t index, const char *typed)
{
    GString *text = g_string_new(count > 1 ? "[" : "");
    for (int32_t i = 0; i < count; i++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(digits, sizeof digits, "%.10g", numbers[i] + 0.0);
        g_autofree char *number = g_strdup(i == index ? typed : digits);
        if (!strchr(number, '('))
            g_strdelimit(number, ",", '.');
        g_string_append_printf(text, "%s%s", i ? ", " : "", number);
    }
    return g_string_free(g_string_append(text, count > 1 ? "]" : ""), FALSE);
}

char *view_values_write(const double *numbers, int32_t count)
{
    return view_values_from_field(numbers, count, -1, NULL);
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
