/* Messages name an option as their reader spells it, and suggest none that the reader lacks.
 * An option is known by its member in pxf_io_options. Here NULL `names` list no option at all: the
 * public functions replace a caller's NULL by the members of the struct that they took. */
#ifndef PXF_BASE_ADVICE_H
#define PXF_BASE_ADVICE_H

#include "base/error.h"

/* For an option that the caller has set: its spelling, or failing that `option` itself. */
const char *pxf_option_spelling(const pxf_option_name *names, const char *option);

typedef struct pxf_advice {
    char text[200];
} pxf_advice;

/* Formats a clause in which "{page}" stands for an option, and "{depth=16}" for one with a value.
 * The clause is empty if the reader lacks any of them. Keep file names out of it. */
pxf_advice pxf_advise(const pxf_option_name *names, const char *format, ...) PXF_PRINTF(2, 3);

/* That clause as an argument for "%s". It lasts until the end of the statement. */
#define PXF_ADVICE(names, ...) (pxf_advise(names, __VA_ARGS__).text)

#endif
