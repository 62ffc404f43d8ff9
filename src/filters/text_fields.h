/* The fields of a text: {time}, {frame}, {name} and {newline}. In doubled braces, one stands for
 * its own spelling. Every other brace is only a character. */
#ifndef PXF_FILTERS_TEXT_FIELDS_H
#define PXF_FILTERS_TEXT_FIELDS_H

#include "base/text.h"
#include "filters/filter.h"

/* PXF_USES_CLOCK and PXF_USES_PATH, for the fields that it has. */
uint32_t pxf_text_fields_uses(const char *string);

/* Appends the string with its fields filled in. What they give is not looked at again. */
void pxf_text_fields_fill(const char *string, const pxf_lowering *lowering, pxf_text *filled);

#endif
