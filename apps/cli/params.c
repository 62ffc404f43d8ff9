#include "params.h"

static const char *const kinds[] = {
    [PXF_PARAM_NUMBER] = "number", [PXF_PARAM_INTEGER] = "integer", [PXF_PARAM_BOOL] = "bool",
    [PXF_PARAM_CHOICE] = "choice", [PXF_PARAM_COLOR] = "color",     [PXF_PARAM_LIST] = "list",
    [PXF_PARAM_TEXT] = "text",     [PXF_PARAM_FILE] = "file",       [PXF_PARAM_IMAGE] = "image",
};

const char *cli_param_kind(const pxf_param_info *param)
{
    return kinds[param->kind];
}

bool cli_param_is_numeric(const pxf_param_info *param)
{
    return param->kind == PXF_PARAM_NUMBER || param->kind == PXF_PARAM_INTEGER;
}

void cli_json_param(cli_json *json, const pxf_param_info *param)
{
    cli_json_open(json, NULL, '{');
    cli_json_string(json, "name", param->name);
    cli_json_string(json, "kind", kinds[param->kind]);
    cli_json_string(json, "help", param->help);
    cli_json_bool(json, "live", param->live);
    cli_json_bool(json, "required", param->required);
    cli_json_string(json, "default", param->default_text);
    if (param->automatic)
        cli_json_string(json, "automatic", param->automatic);
    if (cli_param_is_numeric(param)) {
        cli_json_number(json, "min", param->min);
        cli_json_number(json, "max", param->max);
        cli_json_bool(json, "above_min", param->above_min);
        cli_json_number(json, "slider_min", param->slider_min);
        cli_json_number(json, "slider_max", param->slider_max);
    }
    if (param->choices) {
        cli_json_open(json, "choices", '[');
        for (const char *const *choice = param->choices; *choice; choice++)
            cli_json_string(json, NULL, *choice);
        cli_json_close(json, ']');
    }
    cli_json_close(json, '}');
}
