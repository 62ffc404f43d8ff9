/* Medians of small windows, by sorting networks whose parts neighbouring results share. */
#include "gpu/gen/primitives/median.h"

enum { MAX_NETWORK_TAPS = 121 };

/* In ascending order. */
typedef struct list {
    pxf_name item[MAX_NETWORK_TAPS];
    int32_t count;
} list;

static list every_other(const list *all, int32_t first)
{
    list some = {0};
    for (int32_t i = first; i < all->count; i += 2)
        some.item[some.count++] = all->item[i];
    return some;
}

typedef struct network {
    pxf_generator *gen;
    int32_t stage, channel, side;
    int32_t paired; /* if not 0, each word also holds the code this many rows further down */
    pxf_at corner;  /* of the first result's window */
    pxf_name *results;
} network;

static void append_ordered(const network *net, list *to, pxf_name a, pxf_name b)
{
    pxf_generator *gen = net->gen;
    for (int32_t i = 0; i < 2; i++)
        to->item[to->count++] = net->paired ? LET_UINT("PAIR_%s(%s, %s)", i ? "MAX" : "MIN", a, b)
                                            : LET_REAL("%s(%s, %s)", i ? "MAX" : "MIN", a, b);
}

/* Batcher's odd-even merge. What no median depends on is dropped with the other unused code. */
static list merge(const network *net, const list *a, const list *b)
{
    if (!a->count || !b->count)
        return a->count ? *a : *b;
    list merged = {0};
    if (a->count == 1 && b->count == 1) {
        append_ordered(net, &merged, a->item[0], b->item[0]);
        return merged;
    }
    list parts[2];
    for (int32_t i = 0; i < 2; i++) {
        list from_a = every_other(a, i), from_b = every_other(b, i);
        parts[i] = merge(net, &from_a, &from_b);
    }
    merged.item[merged.count++] = parts[0].item[0];
    for (int32_t i = 0; i < parts[1].count || i + 1 < parts[0].count; i++) {
        if (i < parts[1].count && i + 1 < parts[0].count)
            append_ordered(net, &merged, parts[1].item[i], parts[0].item[i + 1]);
        else
            merged.item[merged.count++] =
                i < parts[1].count ? parts[1].item[i] : parts[0].item[i + 1];
    }
    return merged;
}

/* Packs two codes as half floats. The bits 0x6400 + code are the half float 1024 + code, so the
 * halves are in the codes' order, and their low bytes are the codes. */
static pxf_name make_pair(pxf_generator *gen, const pxf_name values[2])
{
    pxf_name halves[2];
    if (pxf_recall_code(gen, values[0], 255, &halves[0]) &&
        pxf_recall_code(gen, values[1], 255, &halves[1]))
        return LET_UINT("%s * 65536u + (%s + 0x64006400u)", halves[1], halves[0]);
    for (int32_t i = 0; i < 2; i++)
        halves[i] =
            LET_UINT("BITS(%s)", LET_REAL("fma(%s, 255.0f, %d.0f)", values[i], 0x800000 + 0x6400));
    return LET_UINT("JOIN_HALVES(%s, %s)", halves[0], halves[1]);
}

static pxf_name read_pair(const network *net, pxf_at at)
{
    pxf_generator *gen = net->gen;
    bool in_registers = gen->schedule.stages[net->stage].in_registers;
    pxf_name values[2];
    for (int32_t i = 0; i < 2; i++) {
        pxf_at here = pxf_at_plus(at, 0, i * net->paired);
        values[i] = (in_registers ? pxf_emit_extended(gen, net->stage, here, 2)
                                  : pxf_emit_tap(gen, net->stage, here))
                        .channel[net->channel];
    }
    pxf_name pair = make_pair(gen, values);
    if (!in_registers || at.offset[0] == 0)
        return pair;
    pxf_name nearer = read_pair(net, pxf_at_plus(at, at.offset[0] < 0 ? 1 : -1, 0));
    return LET_UINT("%s ? %s : %s", pxf_emit_inside(gen, net->stage, at, 0), pair, nearer);
}

static pxf_name read_tap(const network *net, int32_t x, int32_t y)
{
    pxf_at at = pxf_at_plus(net->corner, x, y);
    return net->paired ? read_pair(net, at)
                       : pxf_emit_tap(net->gen, net->stage, at).channel[net->channel];
}

static void set_result(const network *net, int32_t x, int32_t y, pxf_name median)
{
    int32_t width = net->gen->phase->block[0];
    net->results[y * width + x] = median;
    for (int32_t i = 0; net->paired && i < 2; i++)
        net->results[(y + i * net->paired) * width + x] =
            pxf_emit_sample(net->gen, PXF_U8, median, 2 * i);
}

/* Merge sort of a rectangle of taps. It splits at odd columns and rows, where the taps that two
 * neighbouring results share begin, so that the same parts come up again and are written once. */
static list sorted(const network *net, pxf_rect taps)
{
    if (pxf_rect_empty(taps))
        return (list){0};
    if (taps.width == 1 && taps.height == 1)
        return (list){{read_tap(net, taps.x, taps.y)}, 1};
    pxf_rect first = taps, second = taps;
    bool across = taps.width > 1;
    int32_t start = across ? taps.x : taps.y, length = across ? taps.width : taps.height;
    int32_t part = length / 2;
    part += length > 2 && (start + part) % 2 == 0;
    *(across ? &first.width : &first.height) = part;
    *(across ? &second.width : &second.height) -= part;
    *(across ? &second.x : &second.y) += part;
    list a = sorted(net, first), b = sorted(net, second);
    return merge(net, &a, &b);
}

static pxf_rect common_taps(const network *net, pxf_rect results)
{
    return (pxf_rect){results.x + results.width - 1, results.y + results.height - 1,
                      net->side - results.width + 1, net->side - results.height + 1};
}

/* Finds the medians of a rectangle of results. `core` is a sorted list of those of their common
 * taps that may still be a median, and `below` counts the common taps dropped as too small. Each
 * half of the results has one more strip of taps in common, which is merged in. */
static void narrow(const network *net, pxf_rect results, const list *core, int32_t below)
{
    pxf_rect taps = common_taps(net, results);
    int32_t middle = net->side * net->side / 2;
    int32_t unseen = net->side * net->side - taps.width * taps.height;
    int32_t first = PXF_MAX(middle - unseen - below, 0);
    list kept = {0};
    for (int32_t i = first; i < core->count && below + i <= middle; i++)
        kept.item[kept.count++] = core->item[i];
    if (!unseen) {
        set_result(net, results.x, results.y, kept.item[0]);
        return;
    }
    bool across = results.width >= results.height;
    for (int32_t half = 0; half < 2; half++) {
        pxf_rect part = results, strip = taps;
        if (across) {
            strip.width = part.width /= 2;
            part.x += half * part.width;
            strip.x += half ? taps.width : -strip.width;
        } else {
            strip.height = part.height /= 2;
            part.y += half * part.height;
            strip.y += half ? taps.height : -strip.height;
        }
        list added = sorted(net, strip), merged = merge(net, &kept, &added);
        narrow(net, part, &merged, below + first);
    }
}

static void solve(const network *net)
{
    const int32_t block[2] = {net->gen->phase->block[0], net->gen->phase->block[1] - net->paired};
    int32_t most = net->side > 5 ? 4 : 2;
    pxf_rect results = {0, 0, PXF_MIN(block[0], most), PXF_MIN(block[1], 2)};
    for (results.y = 0; results.y < block[1]; results.y += results.height) {
        for (results.x = 0; results.x < block[0]; results.x += results.width) {
            list core = sorted(net, common_taps(net, results));
            narrow(net, results, &core, 0);
        }
    }
}

void pxf_emit_median_network(pxf_generator *gen, int32_t stage, pxf_at at, pxf_name *values)
{
    int32_t radius = pxf_stage_at(gen, stage)->primitive.median.radius;
    int32_t pixels = gen->phase->block[0] * gen->phase->block[1], channels = pxf_lanes(gen, stage);
    int32_t tile = gen->schedule.stages[stage].tile;
    bool pairs = gen->schedule.target.pairs && pxf_takes_codes(pxf_stage_at(gen, stage));
    int32_t paired = pairs ? gen->phase->block[1] / 2 : 0;
    gen->pairs |= paired > 0;
    network net = {gen,   stage, 0, 2 * radius + 1, paired, pxf_at_plus(at, -radius, -radius),
                   values};
    if (tile < 0 || channels == 1 || (radius == 1 && !gen->schedule.target.compact)) {
        for (; net.channel < channels; net.channel++, net.results += pixels)
            solve(&net);
        return;
    }
    /* One network in a loop over the tile's planes, whose results move up a channel each turn. */
    for (int32_t i = 0; i < channels * pixels; i++)
        values[i] = "0.0f";
    pxf_carry carry = pxf_code_carry(&gen->code, values, channels * pixels);
    int32_t rows = gen->schedule.phases[tile].rows;
    pxf_name plane = pxf_code_loop(&gen->code, "0", TEXT("%d", channels * rows), rows);
    net.corner = pxf_emit_moved(gen, net.corner, 1, plane);
    for (int32_t i = 0; i < (channels - 1) * pixels; i++)
        values[i] = values[i + pixels];
    net.results += (channels - 1) * pixels;
    solve(&net);
    pxf_code_close_carry(&gen->code, &carry);
}
