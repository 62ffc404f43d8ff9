/* Finds what someone meant by a name that is no filter's. */
#ifndef PXF_FILTERS_SUGGEST_H
#define PXF_FILTERS_SUGGEST_H

#include "base/text.h"

/* Steps that do a job, and the names that other tools have for it, between spaces. */
typedef struct pxf_synonyms {
    const char *steps, *names;
} pxf_synonyms;

/* NULL past the end. */
const pxf_synonyms *pxf_synonyms_at(size_t index);

/* Appends "; did you mean ...?" with the few filters whose names or synonyms are most like this
 * one, or else says where the filters are listed. */
void pxf_filter_suggest(const char *name, pxf_text *text);

#endif
