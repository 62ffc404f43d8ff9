/* A kernel's values: their defaults, the ones that their names ask for, and their bytes. */
#ifndef PXF_KERNELS_VALUES_H
#define PXF_KERNELS_VALUES_H

#include "kernels/entry.h"

static inline int32_t pxf_numbers_count(const pxf_numbers *numbers)
{
    return numbers->rows * numbers->columns * numbers->length;
}

/* The name without the blocks and structs around it. */
const char *pxf_member_name(const char *name);

/* Reads initialisers and comments, finds the values that are filled in by name, and describes
 * every value. */
void pxf_values_complete(pxf_entry *entry);

/* Fails, with `status`, unless a value or a buffer can take these numbers. */
pxf_status pxf_values_check(const pxf_variable *variable, const double *numbers, int32_t count,
                            pxf_status status, pxf_error *error);

/* Writes `count` numbers, which need not be all, to memory of this layout. */
void pxf_values_store(const pxf_numbers *layout, const double *numbers, int32_t count,
                      uint8_t *memory);

/* The reverse, for all the numbers. */
void pxf_values_load(const pxf_numbers *layout, const uint8_t *memory, double *numbers);

/* Fills the blocks' `data` for a launch. */
void pxf_values_pack(const pxf_entry *entry, const pxf_launch *launch);

/* What a value gets by its name and type, or NULL; its description; and its numbers. */
const struct pxf_automatic *pxf_automatic_find(const pxf_entry *entry, int32_t variable);
const char *pxf_automatic_name(const struct pxf_automatic *automatic);
void pxf_automatic_fill(const pxf_variable *variable, const pxf_launch *launch, double numbers[4]);

#endif
