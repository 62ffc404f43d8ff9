/* The caller's chain, with the steps around it that take one source to one format. */
#ifndef PXF_JOB_ROUTE_H
#define PXF_JOB_ROUTE_H

#include "job/source.h"

/* The caller fills in the first six members, and closes it whatever happens. */
typedef struct pxf_route {
    pxf_job_source *source;
    const pxf_format *format;
    const char *output;
    const pxf_io_options *settings;
    pxf_chain *chain;      /* becomes `clone` once a step is added */
    bool replaces;         /* the output is the source's own file */
    pxf_page_links *links; /* if the source's pages are walked; else NULL */
    int32_t peers;         /* other routes that draw on the source's budget at the same time */
    bool stays_whole;      /* its chain is not cut in two, as arrays are read from it */
    pxf_chain *clone;
    pxf_colour_goal sdr; /* of second images, if the picture is tone-mapped first */
    bool needs_floats;   /* which the format has, whatever the source stores */
    pxf_image made;      /* the shape of the result, if the format held any */
    pxf_image result;    /* the shape that the writer gets */
    pxf_change change;
    pxf_file_coding coding; /* of the output */
    pxf_image picture;      /* the source's shape without further bands, as the chain takes it */
    pxf_chain *band_chain;  /* for bands beside a picture that is not gray; else NULL */
} pxf_route;

/* May let the source's decoder shrink the picture. */
pxf_status pxf_route_plan(pxf_route *route, pxf_error *error);

/* Widens `needed` by the pixels of the source that the result is made from. */
pxf_status pxf_route_add_needs(const pxf_route *route, pxf_rect *needed, pxf_error *error);

void pxf_route_close(pxf_route *route);

#endif
