/* The last step of lowering, once every node knows its readers. */
#include "cpu/lower/build.h"

/* While the outlets make row y, a node's readers use its rows from y + trail to y + lead. */
typedef struct demand {
    int32_t trail, lead;
    int32_t first_asked; /* the earliest that the last row which they ask for may be */
    int32_t held;        /* the most rows that one of them holds at once */
    int32_t readers;
} demand;

static void add_reader(demand *of, demand reader)
{
    of->trail = of->readers ? PXF_MIN(of->trail, reader.trail) : reader.trail;
    of->lead = PXF_MAX(of->lead, reader.lead);
    of->first_asked = PXF_MAX(of->first_asked, reader.first_asked);
    of->held = PXF_MAX(of->held, reader.held);
    of->readers++;
}

static bool is_read_twice(const pxf_cpu_node *node, int32_t k)
{
    return k && node->inputs[node->sequence[k]].node == node->inputs[node->sequence[k - 1]].node;
}

/* A ring holds its reader's window, and with several readers also the rows by which one runs ahead
 * of another. Both follow from the readers' own, so this goes from the last node to the first. */
static void size_rings(pxf_build *build)
{
    const pxf_network *network = build->network;
    demand *demands = pxf_build_alloc(build, network->node_count, sizeof *demands);
    const int32_t stored = network->outlet_count > 1 ? network->outlets->signal.node->batch : 1;
    for (int32_t i = 0; i < network->outlet_count; i++)
        add_reader(&demands[network->outlets[i].signal.node->index],
                   (demand){.lead = stored - 1, .held = 1});
    for (int32_t i = network->node_count - 1; i >= 0; i--) {
        pxf_cpu_node *node = network->nodes[i];
        const demand *own = &demands[i];
        if (!own->readers) {
            node->cost = 0;
            node->ring = 0;
            continue;
        }
        node->has_one_reader = own->readers == 1;
        const int32_t rows =
            own->readers > 1 ? PXF_MAX(own->lead - own->trail + 1, own->held) : own->held;
        const int32_t batches = (PXF_MAX(node->ring, rows) + 2 * (node->batch - 1)) / node->batch;
        node->ring = batches * node->batch;
        const int32_t held = pxf_node_held_rows(node), asked = own->first_asked + node->radius[1];
        const demand reading = {.trail =
                                    asked - (node->window == PXF_WHOLE_TILE ? 0 : node->window - 1),
                                .lead = own->lead + node->batch - 1 + node->radius[1],
                                .first_asked = asked,
                                .held = held};
        for (int32_t k = 0; k < node->input_count; k++) {
            pxf_cpu_node *input = node->inputs[node->sequence[k]].node;
            if (!is_read_twice(node, k))
                add_reader(&demands[input->index], reading);
            if (node->window == PXF_WHOLE_TILE && !pxf_node_is_source(input))
                input->ring = PXF_WHOLE_TILE;
        }
    }
}

static bool is_pointwise(const pxf_network *network)
{
    for (int32_t i = 0; i < network->node_count; i++)
        if (network->nodes[i]->ring && network->nodes[i]->input_count &&
            !network->nodes[i]->type->make_span)
            return false;
    return true;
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
    return readers == node->planes && node->input_count;
}

void pxf_build_finish(pxf_build *build)
{
    pxf_network *network = build->network;
    size_rings(build);
    network->is_pointwise = is_pointwise(network);
    /* All its nodes then make the same rows together. */
    for (int32_t i = 0; network->is_pointwise && i < network->node_count; i++)
        network->nodes[i]->ring = PXF_MIN(network->nodes[i]->ring, network->nodes[i]->batch);
    for (int32_t i = 0; i < network->outlet_count; i++) {
        pxf_outlet *outlet = &network->outlets[i];
        pxf_cpu_node *node = outlet->signal.node;
        outlet->is_private = is_private(network, node);
        /* One loop from memory to memory keeps enough loads in flight by itself. */
        bool is_one_loop = node->type->make_span || node->type->has_any_height;
        for (int32_t k = 0; k < node->input_count; k++)
            is_one_loop &= pxf_node_is_source(node->inputs[k].node);
        for (int32_t k = 0; is_one_loop && k < node->input_count; k++)
            node->inputs[k].node->is_fetched = true;
        node->is_fetched |= network->reduce != NULL;
    }
}
