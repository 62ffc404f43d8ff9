#include "cpu/network/tally.h"

#include <math.h>
#include <string.h>

/* Neighbours often share a bin. With few bins they take turns at several counts, so that each
 * increment need not wait for the last. */
enum { WAYS = 4, FEW_BINS = 1024 };

static int32_t count_of(const pxf_reduce *reduce)
{
    if (reduce->summary == PXF_SUMMARY_EXTENT)
        return 0;
    return reduce->bins * (reduce->bins <= FEW_BINS ? WAYS : 1);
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

static void count_floats(pxf_tally *tally, int32_t bins, const float *row, size_t count)
{
    const float top = (float)(bins - 1);
    for (size_t i = 0; i < count; i++)
        if (isfinite(row[i]))
            tally->counts[(int32_t)(PXF_MIN(PXF_MAX(row[i], 0), 1) * (double)top + 0.5)]++;
}

static void add_row(pxf_tally *tally, const pxf_reduce *reduce, const pxf_rows *rows,
                    pxf_element element, const void *row, size_t count)
{
    if (reduce->summary == PXF_SUMMARY_EXTENT) {
        rows->extent(row, count, &tally->least, &tally->greatest);
        return;
    }
    if (element == PXF_ELEMENT_F32) {
        count_floats(tally, reduce->bins, row, count);
        return;
    }
    const uint16_t *bins = row;
    const size_t apart = reduce->bins <= FEW_BINS ? reduce->bins : 0;
    uint64_t *counts = tally->counts;
    size_t i = 0;
    for (; i + WAYS <= count; i += WAYS) {
        counts[bins[i]]++;
        counts[apart + bins[i + 1]]++;
        counts[2 * apart + bins[i + 2]]++;
        counts[3 * apart + bins[i + 3]]++;
    }
    for (; i < count; i++)
        counts[bins[i]]++;
}

void pxf_tally_tile(pxf_tally *tally, pxf_flow *flow)
{
    const pxf_network *network = flow->network;
    const pxf_rect tile = flow->tile;
    for (int32_t y = tile.y; y < tile.y + tile.height; y++) {
        for (int32_t i = 0; i < network->outlet_count; i++) {
            const pxf_signal *signal = &network->outlets[i].signal;
            add_row(tally, network->reduce, flow->rows, signal->node->coding.element,
                    pxf_flow_row(flow, signal, tile.x, y), (size_t)tile.width * signal->node->step);
        }
    }
}

void pxf_tally_merge(pxf_tally *tally, const pxf_tally *other, const pxf_reduce *reduce)
{
    tally->least = fminf(tally->least, other->least);
    tally->greatest = fmaxf(tally->greatest, other->greatest);
    for (int32_t i = 0; i < count_of(reduce); i++)
        tally->counts[i] += other->counts[i];
}

static double pixels_in(const pxf_tally *tally, const pxf_reduce *reduce, int32_t bin)
{
    uint64_t pixels = 0;
    for (int32_t i = bin; i < count_of(reduce); i += reduce->bins)
        pixels += tally->counts[i];
    return (double)pixels;
}

static void put(uint8_t *table, int32_t index, double number)
{
    float entry = (float)number;
    memcpy(table + index * sizeof entry, &entry, sizeof entry);
}

static void put_ranks(const pxf_tally *tally, const pxf_reduce *reduce, uint8_t *table)
{
    double all = 0, first = 0, so_far = 0;
    for (int32_t bin = 0; bin < reduce->bins; bin++) {
        all += pixels_in(tally, reduce, bin);
        first = first ? first : all;
    }
    for (int32_t bin = 0; bin < reduce->bins; bin++) {
        so_far += pixels_in(tally, reduce, bin);
        put(table, bin, all > first ? fmax(0, so_far - first) / (all - first) : -1);
    }
}

static int32_t best_split(const pxf_tally *tally, const pxf_reduce *reduce)
{
    double all = 0, moment = 0, below = 0, moment_below = 0, most = 0;
    int32_t best = 0;
    for (int32_t bin = 0; bin < reduce->bins; bin++) {
        all += pixels_in(tally, reduce, bin);
        moment += bin * pixels_in(tally, reduce, bin);
    }
    for (int32_t bin = 0; bin < reduce->bins; bin++) {
        below += pixels_in(tally, reduce, bin);
        moment_below += bin * pixels_in(tally, reduce, bin);
        double gap = moment * below - moment_below * all;
        double variance = below > 0 && below < all ? gap * gap / (below * (all - below)) : 0;
        if (variance > most) {
            most = variance;
            best = bin;
        }
    }
    return best;
}

void pxf_tally_summarise(const pxf_tally *tally, const pxf_reduce *reduce, uint8_t *table)
{
    if (reduce->summary == PXF_SUMMARY_RANKS) {
        put_ranks(tally, reduce, table);
    } else if (reduce->summary == PXF_SUMMARY_SPLIT) {
        put(table, 0, best_split(tally, reduce));
    } else {
        bool any = tally->least <= tally->greatest;
        put(table, 0, any ? tally->least : 0);
        put(table, 1, any ? tally->greatest : 0);
    }
}
