#include "job/sdr.h"

#include "filters/gamut.h"

#include <math.h>

/* In cd/m²: HLG's display, and the usual one that PQ is mastered on. */
static const double USUAL_PEAK = 1000, MOST_PEAK = 10000;

bool pxf_sdr_suits_still(const pxf_io_options *settings, const pxf_format *format, pxf_type input,
                         pxf_type result)
{
    return result == PXF_U8 && (input != PXF_U8 || !format->cicp || settings->depth == PXF_DEPTH_8);
}

bool pxf_sdr_is_due(const pxf_sdr_request *request, const pxf_chain *chain)
{
    const pxf_recoding own = pxf_chain_recoding(chain);
    return pxf_transfer_is_hdr(request->transfer) &&
           request->settings->transfer != PXF_TRANSFER_KEEP && !own.tone_maps &&
           (!pxf_transfer_is_hdr(own.transfer[0]) || pxf_transfer_is_hdr(own.transfer[1]));
}

/* Filters are to see the colours that the output shows. But a chain may be written for HDR; and
 * after one that only shrinks or crops, there are fewer pixels to map. */
static bool comes_first(const pxf_sdr_request *request, pxf_chain *chain)
{
    const pxf_recoding own = pxf_chain_recoding(chain);
    if (pxf_transfer_is_hdr(own.transfer[0]))
        return false;
    pxf_change change;
    return pxf_chain_uses(chain) ||
           pxf_chain_change(chain, &request->shape, &change, NULL) != PXF_OK ||
           change.kinds & PXF_CHANGE_VALUES || change.fills ||
           (double)change.to[0] * change.to[1] >= (double)change.from[0] * change.from[1];
}

static pxf_status add_steps(pxf_chain *chain, bool first, bool pq, int32_t primaries, double peak,
                            bool video, pxf_error *error)
{
    const char *gamut = pxf_gamut_name(primaries);
    const pxf_step_spec steps[] = {
        {&pxf_filter_linear, {{.word = pq ? "pq" : "hlg"}}},
        {&pxf_filter_gamut, {{.word = gamut ? gamut : "bt2020"}, {.word = "bt709"}}},
        {&pxf_filter_tonemap, {{.word = "bt2390"}, PXF_NUMBER_SPEC(peak)}},
        {&pxf_filter_encode, {{.word = video ? "bt1886" : "srgb"}}}};
    for (int32_t i = 0; i < (int32_t)PXF_COUNT(steps); i++)
        PXF_TRY(pxf_chain_add(chain, first ? i : PXF_AT_END, &steps[i], error));
    return PXF_OK;
}

pxf_status pxf_sdr_add_for_space(const pxf_colour_space *space, pxf_chain *chain, pxf_error *error)
{
    return add_steps(chain, false, space->curve == PXF_CURVE_PQ,
                     pxf_code_of_primaries(&space->primaries), USUAL_PEAK, false, error);
}

pxf_status pxf_sdr_add(const pxf_sdr_request *request, pxf_chain *chain, bool *first,
                       pxf_error *error)
{
    *first = comes_first(request, chain);
    const pxf_recoding own = *first ? (pxf_recoding){0} : pxf_chain_recoding(chain);
    const bool pq = pxf_recoding_transfer(&own, request->transfer) == PXF_H273_PQ;
    const double peak = pq && request->peak >= 1 ? fmin(request->peak, MOST_PEAK) : USUAL_PEAK;
    PXF_TRY(add_steps(chain, *first, pq, pxf_recoding_primaries(&own, request->primaries), peak,
                      request->video, error));
    const pxf_io_options *settings = request->settings;
    pxf_log_write(&settings->log, PXF_LOG_NOTICE,
                  "%s: its HDR (%s, up to %g cd/m²) is tone-mapped to BT.709%s", request->name,
                  pq ? "PQ" : "HLG", peak,
                  PXF_ADVICE(settings->option_names, "; {transfer=keep} leaves it as it is"));
    return PXF_OK;
}
