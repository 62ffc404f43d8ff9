#include "cpu/network/tally.h"

#include <math.h>
#include <string.h>

/* Neighbours often share a bin. With few bins they take turns at several counts, so that each
 * increment need not wait for the last. */
enum { WAYS = 4, FEW_BINS = 256 };

static int32_t count_of(const pxf_reduce *reduce)
{
    return reduce->bins * (reduce->bins == FEW_BINS ? WAYS : 1);
}

size_t pxf_tally_bytes(const pxf_reduce *reduce)
{
    return sizeof(pxf_tally) + count_of(reduce) * sizeof(uint64_t);
}

void pxf_tally_clear(pxf_tally *tally, const pxf_reduce *reduce)
{
    memset(tally, 0, pxf_tally_bytes(reduce));
    tally->least = INFINITY;
    tally->greatest = -INFINITY;
}

static inline __attribute__((always_inline)) void
count_bins(uint64_t *counts, const uint8_t *row, size_t count, int32_t bytes, size_t apart)
{
    const size_t together = sizeof(uint64_t) / bytes, mask = bytes == 1 ? UINT8_MAX : UINT16_MAX;
    size_t i = 0;
    for (; i + together <= count; i += together) {
        uint64_t bins;
        memcpy(&bins, row + i * bytes, sizeof bins);
#pragma GCC unroll 8
        for (size_t k = 0; k < together; k++)
            counts[k % WAYS * apart + (bins >> 8 * bytes * k & mask)]++;
    }
    for (; i < count; i++)
        counts[bytes == 1 ? row[i] : ((const uint16_t *)row)[i]]++;
}

static void count_floats(const pxf_rows *rows, uint64_t *counts, int32_t bins, const float *row,
                         size_t count)
{
    enum { PART = 1024 };
    _Alignas(64) uint8_t words[PART * sizeof(uint16_t) + PXF_ROW_PADDING];
    for (size_t done = 0; done < count; done += PART) {
        const size_t part = PXF_MIN(count - done, (size_t)PART);
        counts[0] -= rows->find_bins(words, row + done, bins, part);
        count_bins(counts, words, part, 2, 0);
    }
}

/* The parts alone could overflow. They stay from 0 up to a whole, so a sum has one form. */
static void add_parts(pxf_tally *tally, int64_t parts)
{
    parts += tally->parts;
    tally->parts = parts & (PXF_MEAN_PARTS - 1);
    tally->wholes += (parts - tally->parts) / PXF_MEAN_PARTS;
}

static void add_samples(pxf_tally *tally, const pxf_flow *flow, const pxf_cpu_node *node,
                        const uint8_t *row, size_t count)
{
    const pxf_element element = node->coding.element;
    if (flow->network->reduce->summary == PXF_SUMMARY_EXTENT) {
        float least = INFINITY, greatest = -INFINITY;
        flow->rows->extent[element](row, count, flow->network->counted, &least, &greatest);
        tally->least = fminf(tally->least, least * (float)node->coding.unit);
        tally->greatest = fmaxf(tally->greatest, greatest * (float)node->coding.unit);
    } else if (flow->network->reduce->summary == PXF_SUMMARY_MEAN) {
        tally->samples += count;
        add_parts(tally,
                  flow->rows->add_parts((const float *)row, flow->network->is_within_limit, count));
    } else if (element == PXF_ELEMENT_F32) {
        count_floats(flow->rows, tally->counts, flow->network->reduce->bins, (const float *)row,
                     count);
    } else if (element == PXF_ELEMENT_U8) {
        count_bins(tally->counts, row, count, 1, FEW_BINS);
    } else {
        count_bins(tally->counts, row, count, 2, 0);
    }
}

static void add_rows(pxf_tally *tally, pxf_flow *flow, const pxf_signal *signal, int32_t y,
                     int32_t end)
{
    const pxf_cpu_node *node = signal->node;
    const size_t width = flow->tile.width;
    while (y < end) {
        const pxf_row_strip strip = pxf_flow_strip(flow, signal, flow->tile.x, y, end - y);
        const bool is_gapless = strip.stride == (ptrdiff_t)width * pxf_node_pixel_bytes(node);
        const int32_t together = is_gapless ? strip.count : 1;
        for (int32_t i = 0; i < strip.count; i += together)
            add_samples(tally, flow, node, strip.data + i * strip.stride,
                        width * node->step * together);
        y += strip.count;
    }
}

void pxf_tally_tile(pxf_tally *tally, pxf_flow *flow)
{
    const pxf_network *network = flow->network;
    const int32_t bottom = flow->tile.y + flow->tile.height;
    /* Outlets share earlier nodes, so they go down the tile side by side. */
    const int32_t rows = network->outlet_count > 1 ? network->outlets->signal.node->batch
                         : flow->watch.cancelled   ? PXF_WATCHED_ROWS
                                                   : flow->tile.height;
    for (int32_t y = flow->tile.y; y < bottom && !pxf_watch_says_stop(&flow->watch); y += rows)
        for (int32_t i = 0; i < network->outlet_count; i++)
            add_rows(tally, flow, &network->outlets[i].signal, y, PXF_MIN(y + rows, bottom));
}

void pxf_tally_merge(pxf_tally *tally, const pxf_tally *other, const pxf_reduce *reduce)
{
    tally->least = fminf(tally->least, other->least);
    tally->greatest = fmaxf(tally->greatest, other->greatest);
    tally->samples += other->samples;
    tally->wholes += other->wholes;
    add_parts(tally, other->parts);
    for (int32_t i = 0; i < count_of(reduce); i++)
        tally->counts[i] += other->counts[i];
}

static void put(uint8_t *table, int32_t index, double number)
{
    float entry = (float)number;
    memcpy(table + index * sizeof entry, &entry, sizeof entry);
}

static void put_ranks(const uint64_t *counts, int32_t bins, uint8_t *table)
{
    int64_t all = 0, first = 0, so_far = 0;
    for (int32_t bin = 0; bin < bins; bin++) {
        all += (int64_t)counts[bin];
        first = first ? first : all;
    }
    for (int32_t bin = 0; bin < bins; bin++) {
        so_far += (int64_t)counts[bin];
        put(table, bin,
            all > first ? (double)PXF_MAX(so_far - first, 0) / (double)(all - first) : -1);
    }
}

static void put_shares(const uint64_t *counts, const pxf_reduce *reduce, uint8_t *table)
{
    const int32_t bins = reduce->bins, apart = reduce->tiles[0];
    const uint64_t most = reduce->most;
    uint64_t all = 0, cut = 0, so_far = 0;
    /* With a fixed length and no comparison, the inner loop becomes vectors. */
    for (const uint64_t *part = counts; part < counts + bins; part += FEW_BINS)
        for (int32_t bin = 0; bin < FEW_BINS; bin++) {
            const uint64_t excess = part[bin] - most;
            all += part[bin];
            cut += excess & ((excess >> 63) - 1);
        }
    const uint64_t even = cut / (uint64_t)bins;
    const int32_t rest = (int32_t)(cut % (uint64_t)bins), step = bins / PXF_MAX(rest, 1);
    const double share = all ? 1 / (double)all : 0;
    /* Each run of bins starts with one of the remainder, and the last goes on to the end. */
    for (int32_t run = 1, bin = 0; bin < bins; run++) {
        so_far += rest > 0;
        for (const int32_t end = run < rest ? run * step : bins; bin < end; bin++) {
            so_far += PXF_MIN(counts[bin], most) + even;
            put(table, bin * apart, (double)(int64_t)so_far * share);
        }
    }
}

static int32_t best_split(const uint64_t *counts, int32_t bins)
{
    int64_t all = 0, moment = 0, below = 0, moment_below = 0;
    for (int32_t bin = 0; bin < bins; bin++) {
        all += (int64_t)counts[bin];
        moment += bin * (int64_t)counts[bin];
    }
    double most = 0;
    int32_t best = 0;
    for (int32_t bin = 0; bin < bins; bin++) {
        below += (int64_t)counts[bin];
        moment_below += bin * (int64_t)counts[bin];
        if (!counts[bin] || below == all)
            continue;
        const double gap = (double)moment * (double)below - (double)moment_below * (double)all;
        const double variance = gap * gap / ((double)below * (double)(all - below));
        if (variance > most) {
            most = variance;
            best = bin;
        }
    }
    return best;
}

void pxf_tally_summarise(pxf_tally *tally, const pxf_reduce *reduce, uint8_t *table)
{
    for (int32_t bin = 0; reduce->bins == FEW_BINS && bin < FEW_BINS; bin++)
        for (int32_t way = 1; way < WAYS; way++)
            tally->counts[bin] += tally->counts[way * FEW_BINS + bin];
    if (reduce->summary == PXF_SUMMARY_RANKS) {
        put_ranks(tally->counts, reduce->bins, table);
    } else if (reduce->summary == PXF_SUMMARY_TOTALS) {
        uint64_t so_far = 0;
        for (int32_t bin = 0; bin < reduce->bins; bin++) {
            so_far += tally->counts[bin];
            put(table, bin, (double)so_far);
        }
    } else if (reduce->summary == PXF_SUMMARY_TILE_SHARES) {
        put_shares(tally->counts, reduce, table);
    } else if (reduce->summary == PXF_SUMMARY_SPLIT) {
        put(table, 0, best_split(tally->counts, reduce->bins));
    } else if (reduce->summary == PXF_SUMMARY_MEAN) {
        const double sum = (double)tally->wholes + (double)tally->parts / PXF_MEAN_PARTS;
        put(table, 0, sum / (double)tally->samples);
    } else {
        bool any = tally->least <= tally->greatest;
        put(table, 0, any ? tally->least : 0);
        put(table, 1, any ? tally->greatest : 0);
    }
}
