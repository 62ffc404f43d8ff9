/* The elements of a buffer as lists of numbers: member by member, and without padding. */
#ifndef PXF_KERNELS_ELEMENT_H
#define PXF_KERNELS_ELEMENT_H

#include "kernels/entry.h"

/* From one element to the next. One of a type that is not understood is taken to have 16. */
static inline size_t pxf_element_bytes(const pxf_variable *buffer)
{
    return buffer->numbers.array_stride ? (size_t)buffer->numbers.array_stride : 16;
}

/* The numbers in one element; 0 if its type is not understood. */
int32_t pxf_element_count(const pxf_variable *buffer);

/* The kind and the bytes of a number that holds every member: a double where they are mixed. */
pxf_numbers pxf_element_type(const pxf_variable *buffer);

/* Whether an element could be a pixel, or one of its samples. */
bool pxf_element_is_pixel(const pxf_variable *buffer);

/* The elements in a list of `count` numbers; 0 if they are not whole ones. */
int32_t pxf_elements_in(const pxf_variable *buffer, int32_t count);

/* The member that the number at `index` of such a list goes to. Its name is NULL if there are no
 * members. */
pxf_member pxf_elements_member(const pxf_variable *buffer, int32_t count, int32_t index);

/* Both take whole elements, which `count` numbers make up. Padding is left alone. */
void pxf_elements_store(const pxf_variable *buffer, const double *numbers, int32_t count,
                        uint8_t *bytes);
void pxf_elements_load(const pxf_variable *buffer, const uint8_t *bytes, int64_t count,
                       double *numbers);

#endif
