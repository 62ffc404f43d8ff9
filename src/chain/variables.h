/* A chain's variables. They are the parameters of one link, so that they are set, read and
 * overridden as any step's are. */
#ifndef PXF_CHAIN_VARIABLES_H
#define PXF_CHAIN_VARIABLES_H

#include "chain/link.h"

/* With none yet. It becomes the scope's. NULL when memory runs out. */
pxf_link *pxf_variables_create(pxf_scope *scope);

/* Adds those that a text defines. To undo that, even after a failure, truncate. */
pxf_status pxf_variables_add(pxf_link *variables, const pxf_script *script, pxf_chain_source source,
                             pxf_error *error);
void pxf_variables_truncate(pxf_link *variables, int32_t count);

/* Works out those that are formulas, each after those that it reads. */
pxf_status pxf_variables_compute(pxf_link *variables, pxf_site *site, pxf_error *error);

/* Gives a variable that is all of a parameter's value the slider of that parameter. */
void pxf_variables_adopt_sliders(pxf_link *variables, const pxf_link *user);

/* Appends a statement for each, with a space after each but the last. */
void pxf_variables_write(const pxf_link *variables, pxf_text *text);

#endif
