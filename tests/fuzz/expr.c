/* The statements of an `expr`. */
#include "filters/expr_parser.h"
#include "fuzz.h"
#include "plan/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char names[] = "xykm";
    const pxf_image shape = {.width = 40, .height = 30, .layout = PXF_RGBA};
    static const pxf_policy policy = {.compiles = true, .folds_remaps = true};
    pxf_graph *graph = pxf_graph_create(&policy);
    pxf_picture picture = pxf_graph_load(graph, pxf_graph_source(graph, 0, &shape));
    pxf_expr_variable variables[sizeof names - 1];
    for (size_t i = 0; i < PXF_COUNT(variables); i++)
        variables[i] = (pxf_expr_variable){.name = names + i,
                                           .length = 1,
                                           .value = pxf_graph_uniform(graph, 2),
                                           .is_picture = names[i] == 'm'};
    pxf_expr_script script = {.text = (const char *)data,
                              .length = size,
                              .variables = variables,
                              .variable_count = PXF_COUNT(variables)};
    for (int32_t c = 0; c < PXF_MAX_CHANNELS; c++) {
        script.pixel[c] = picture.channel[c];
        variables[PXF_COUNT(variables) - 1].rgba[c] = picture.channel[PXF_MAX_CHANNELS - 1 - c];
    }
    pxf_error error = {0};
    if (fuzz_succeeded(pxf_expr_study(graph, &script, &error), &error))
        fuzz_require(!script.misfits);
    else
        fuzz_require(script.blamed <= size);
    pxf_graph_destroy(graph);
    return 0;
}
