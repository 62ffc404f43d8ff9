/* The last step of lowering, once every node knows its readers. */
#include "cpu/lower/build.h"

/* A ring holds its readers' windows, and the rows by which one reader runs ahead of another. While
 * the outlets make row y, readers use a node's rows from y + trail to y + lead. Both follow from
 * those of the readers, so this goes from the last node to the first. */
static void size_rings(pxf_build *build)
{
    const pxf_network *network = build->network;
    int32_t *lead = pxf_build_alloc(build, network->node_count, sizeof *lead);
    int32_t *trail = pxf_build_alloc(build, network->node_count, sizeof *trail);
    for (int32_t i = 0; i < network->node_count; i++)
        trail[i] = INT32_MAX;
    for (int32_t i = 0; i < network->outlet_count; i++)
        trail[network->outlets[i].signal.node->index] = 0;
    for (int32_t i = network->node_count - 1; i >= 0; i--) {
        pxf_cpu_node *node = network->nodes[i];
        if (trail[i] == INT32_MAX) {
            node->cost = 0;
            node->ring = 0;
            continue;
        }
        node->ring = PXF_MAX(node->ring, lead[i] - trail[i] + 1) + node->batch - 1;
        int32_t ahead = lead[i] + node->radius[1] + node->batch - 1;
        for (int32_t k = 0; k < node->input_count; k++) {
            pxf_cpu_node *input = node->inputs[k].node;
            int32_t held = node->window == PXF_WHOLE_TILE ? 1 : node->window;
            lead[input->index] = PXF_MAX(lead[input->index], ahead);
            trail[input->index] = PXF_MIN(trail[input->index], ahead - held + 1);
            if (node->window == PXF_WHOLE_TILE && !pxf_node_is_source(input))
                input->ring = PXF_WHOLE_TILE;
        }
    }
}

static bool is_private(const pxf_network *network, const pxf_cpu_node *node)
{
    int32_t readers = 0;
    uint32_t stored = 0;
    for (int32_t i = 0; i < network->outlet_count; i++) {
        const pxf_signal *signal = &network->outlets[i].signal;
        readers += signal->node == node;
        stored |= (uint32_t)(signal->node == node) << signal->plane;
    }
    if (stored + 1 != 1U << node->planes ||
        (node->planes > 1 && node->planes != network->outlet_count))
        return false;
    for (int32_t i = node->index + 1; i < network->node_count; i++)
        for (int32_t k = 0; network->nodes[i]->ring && k < network->nodes[i]->input_count; k++)
            readers += network->nodes[i]->inputs[k].node == node;
    return readers == node->planes && node->batch == 1 && node->input_count;
}

void pxf_build_finish(pxf_build *build)
{
    size_rings(build);
    for (int32_t i = 0; i < build->network->outlet_count; i++) {
        pxf_outlet *outlet = &build->network->outlets[i];
        outlet->is_private = is_private(build->network, outlet->signal.node);
    }
}
