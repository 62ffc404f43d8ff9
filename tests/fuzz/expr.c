/* The statements of an `expr`. */
#include "filters/expr_parser.h"
#include "fuzz.h"
#include "plan/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char names[] = "rgbaxy";
    const pxf_image shape = {.width = 40, .height = 30, .layout = PXF_RGBA};
    static const pxf_policy policy = {.compiles = true, .folds_remaps = true};
    pxf_graph *graph = pxf_graph_create(&policy);
    pxf_picture picture = pxf_graph_load(graph, pxf_graph_source(graph, 0, &shape));
    pxf_expr_variable variables[sizeof names - 1];
    for (size_t i = 0; i < PXF_COUNT(variables); i++)
        variables[i] = (pxf_expr_variable){
            .name = names + i,
            .length = 1,
            .value = i < PXF_MAX_CHANNELS ? picture.channel[i] : pxf_graph_uniform(graph, 2)};
    pxf_error error = {0};
    size_t blamed = 0;
    if (!fuzz_succeeded(pxf_expr_run(graph, (const char *)data, size, variables,
                                     PXF_COUNT(variables), &blamed, &error),
                        &error))
        fuzz_require(blamed <= size);
    pxf_graph_destroy(graph);
    return 0;
}
