/* Describing a parameter of a filter or of a shader. */
#ifndef CLI_PARAMS_H
#define CLI_PARAMS_H

#include "json.h"

#include <pixfuse/describe.h>

const char *cli_param_kind(const pxf_param_info *param);
bool cli_param_is_numeric(const pxf_param_info *param);
void cli_json_param(cli_json *json, const pxf_param_info *param);

#endif
