/* A graph's structure as a string of words. Graphs with equal signatures can share a program. */
#ifndef PXF_PLAN_SIGNATURE_H
#define PXF_PLAN_SIGNATURE_H

#include "base/image.h"

#include <string.h>

/* A zeroed one is empty. After a failed allocation additions do nothing: check `failed` once. */
typedef struct pxf_signature {
    uint32_t *words;
    size_t count, capacity;
    bool failed;
} pxf_signature;

/* Makes room for `more` words; false without memory. */
bool pxf_signature_grow(pxf_signature *signature, size_t more);

/* `size` is a multiple of 4, and the bytes hold no padding. */
static inline void pxf_signature_add(pxf_signature *signature, const void *bytes, size_t size)
{
    const size_t words = size / sizeof(uint32_t);
    if (!words ||
        (signature->capacity - signature->count < words && !pxf_signature_grow(signature, words)))
        return;
    memcpy(signature->words + signature->count, bytes, size);
    signature->count += words;
}

/* Adds a list of integers. */
#define PXF_SIGN(signature, ...)                                                                   \
    do {                                                                                           \
        const int32_t signed_words[] = {__VA_ARGS__};                                              \
        pxf_signature_add(signature, signed_words, sizeof signed_words);                           \
    } while (0)

/* Adds a shape, but for its size. */
void pxf_sign_format(pxf_signature *signature, const pxf_image *shape);

#endif
