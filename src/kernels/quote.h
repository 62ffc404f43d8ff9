/* A line of the user's source under a compiler's message, with a caret. */
#ifndef PXF_KERNELS_QUOTE_H
#define PXF_KERNELS_QUOTE_H

#include "kernels/source.h"

typedef struct pxf_column {
    long number;       /* from 1; 0 if the compiler gives none */
    bool preprocessed; /* counted after macros were expanded and runs of spaces became one */
} pxf_column;

/* Appends the line at `index` of the source's text, if there is one. The caret points at a word
 * that the message cites, or else at the column, unless that cannot be trusted. */
void pxf_source_quote(const pxf_source *source, long index, pxf_column column, const char *message,
                      pxf_text *text);

#endif
