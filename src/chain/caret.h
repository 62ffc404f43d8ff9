/* Shows where in a chain's text a mistake lies. */
#ifndef PXF_CHAIN_CARET_H
#define PXF_CHAIN_CARET_H

#include "chain/syntax.h"

/* Adds two lines to the message: the text around byte `at`, and a caret under it. */
void pxf_caret_show(pxf_error *error, pxf_chain_source source, size_t at);

/* Also puts the line and column before the message. */
void pxf_caret_point(pxf_error *error, pxf_chain_source source, size_t at);

#endif
