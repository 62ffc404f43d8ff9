/* How values are held in the elements of a row. */
#include "cpu/lower/sum.h"

#include <math.h>
#include <string.h>

pxf_coding pxf_coding_for(int32_t codes)
{
    if (!codes)
        return (pxf_coding){PXF_ELEMENT_F32, 1};
    return (pxf_coding){codes == UINT8_MAX ? PXF_ELEMENT_U8 : PXF_ELEMENT_U16, 1.0 / codes};
}

pxf_coding pxf_coding_fixed(double low, double high)
{
    /* An 8-bit code is then a power of two, so that bytes convert exactly both ways. */
    double unit = 1.0 / (UINT8_MAX * 64), peak = fmax(-low, high);
    while (peak > unit * (INT16_MAX / 2 - 1) && isfinite(unit))
        unit *= 2;
    return (pxf_coding){PXF_ELEMENT_I16, unit};
}

pxf_coding pxf_coding_within(pxf_precision precision, double low, double high)
{
    pxf_coding fixed = pxf_coding_fixed(low, high);
    return !precision.codes && fixed.unit / 2 <= precision.error_budget
               ? fixed
               : pxf_coding_for(precision.codes);
}

bool pxf_coding_equal(pxf_coding a, pxf_coding b)
{
    return a.element == b.element && fabs(a.unit - b.unit) <= 1e-9 * a.unit;
}

pxf_packing pxf_coding_packing(pxf_coding coding)
{
    float scale = (float)(1 / coding.unit);
    if (coding.element == PXF_ELEMENT_I16)
        return (pxf_packing){coding.element, scale, 32768.5F, UINT16_MAX};
    /* Ties are common, as at one half. The noise of float32 sums would round them both ways and
     * stripe a flat image, so the bias has a nudge that is larger than that noise. */
    return (pxf_packing){coding.element, scale, 0.5F + scale * 0x1p-21F, scale};
}

void pxf_encode_sample(pxf_coding coding, float value, uint8_t *sample)
{
    double code = isnan(value) ? 0 : round(value / coding.unit);
    if (coding.element == PXF_ELEMENT_F32) {
        memcpy(sample, &value, sizeof value);
        return;
    }
    bool is_signed = coding.element == PXF_ELEMENT_I16;
    code =
        fmin(fmax(code, is_signed ? INT16_MIN : 0), is_signed ? INT16_MAX : round(1 / coding.unit));
    uint16_t word = (uint16_t)(int32_t)code;
    if (coding.element == PXF_ELEMENT_U8)
        *sample = (uint8_t)word;
    else
        memcpy(sample, &word, sizeof word);
}

pxf_packing pxf_build_packing(const pxf_build *build, pxf_coding coding)
{
    pxf_packing packing = pxf_coding_packing(coding);
    /* The nudge is 1/32 of a 16-bit code, and would carry all of a flat image across a tie. One
     * unit in the last place is enough for point code to round most of its own ties alike. */
    if (coding.element == PXF_ELEMENT_U16 && !build->may_be_uneven) {
        packing.scale = nextafterf(packing.scale, INFINITY);
        packing.bias = 0.5F;
    }
    return packing;
}

pxf_signal pxf_build_convert(pxf_build *build, pxf_signal signal, pxf_coding coding)
{
    if (pxf_coding_equal(signal.node->coding, coding))
        return signal;
    pxf_term term = {.weight = 1, .signal = signal};
    pxf_formula formula = {.terms = &term, .count = 1};
    return pxf_build_mix(build, &formula, pxf_sum_into(build, &formula, coding, 0));
}
