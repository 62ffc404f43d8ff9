/* What steps do to the meaning of samples as colours, so that a file's tags can follow them. */
#ifndef PXF_BASE_RECODING_H
#define PXF_BASE_RECODING_H

#include <stdbool.h>
#include <stdint.h>

/* Codes are those of ITU-T H.273: first what the steps take their input to have, and then what
 * they give. Both are 0 if no step is concerned. Zeroed means no change. */
typedef struct pxf_recoding {
    int32_t encodings; /* less the decodings: `linear | srgb` makes 0 */
    uint8_t transfer[2], primaries[2];
    bool tone_maps;
} pxf_recoding;

pxf_recoding pxf_recoding_join(pxf_recoding first, pxf_recoding second);

static inline bool pxf_recoding_changes_curve(const pxf_recoding *recoding)
{
    return recoding->encodings != 0 || recoding->transfer[0] != recoding->transfer[1];
}

static inline bool pxf_recoding_changes_gamut(const pxf_recoding *recoding)
{
    return recoding->primaries[0] != recoding->primaries[1];
}

static inline bool pxf_recoding_changes(const pxf_recoding *recoding)
{
    return pxf_recoding_changes_curve(recoding) || pxf_recoding_changes_gamut(recoding);
}

/* The result's transfer, for an input with this one. It is unspecified if the input does not have
 * the curve that a lone decoding or encoding takes it to have. */
int32_t pxf_recoding_transfer(const pxf_recoding *recoding, int32_t input);

static inline int32_t pxf_recoding_primaries(const pxf_recoding *recoding, int32_t input)
{
    return pxf_recoding_changes_gamut(recoding) ? recoding->primaries[1] : input;
}

#endif
