/* Tone mapping from HDR, for an output that cannot show it. */
#ifndef PXF_JOB_SDR_H
#define PXF_JOB_SDR_H

#include "job/settings.h"

typedef struct pxf_sdr_request {
    const pxf_io_options *settings;
    const char *name;            /* the input's */
    int32_t primaries, transfer; /* its codes of ITU-T H.273 */
    double peak;                 /* in cd/m²; 0 if it does not say */
    pxf_image shape;             /* packed, as the chain gets it */
    bool video;                  /* the output is for a television's curve, and not sRGB's */
} pxf_sdr_request;

/* Whether a still of this format and type loses the input's HDR. One that had 8 bits keeps its tags
 * if it can. */
bool pxf_sdr_suits_still(const pxf_io_options *settings, const pxf_format *format, pxf_type input,
                         pxf_type result);

/* Whether the chain's result would be the input's HDR, and the user has not seen to that. */
bool pxf_sdr_is_due(const pxf_sdr_request *request, const pxf_chain *chain);

/* Adds the steps, with a notice. `first` tells whether the chain's own steps then see SDR. */
pxf_status pxf_sdr_add(const pxf_sdr_request *request, pxf_chain *chain, bool *first,
                       pxf_error *error);

/* Appends the steps that take a picture of this HDR space, with the usual peak, to sRGB. */
pxf_status pxf_sdr_add_for_space(const pxf_colour_space *space, pxf_chain *chain, pxf_error *error);

#endif
