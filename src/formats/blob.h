/* Looking into a run of bytes. */
#ifndef PXF_FORMATS_BLOB_H
#define PXF_FORMATS_BLOB_H

#include "formats/inventory.h"

#include <assert.h>
#include <string.h>

/* A string literal without its last zero. */
#define PXF_BLOB(literal) ((pxf_blob){(const uint8_t *)(literal), sizeof(literal) - 1})

static inline pxf_blob pxf_blob_after(pxf_blob blob, size_t count)
{
    assert(count <= blob.size);
    return (pxf_blob){blob.data + count, blob.size - count};
}

static inline bool pxf_blob_starts(pxf_blob blob, pxf_blob prefix)
{
    return blob.size >= prefix.size && memcmp(blob.data, prefix.data, prefix.size) == 0;
}

static inline pxf_blob pxf_blob_without(pxf_blob blob, pxf_blob prefix)
{
    return pxf_blob_starts(blob, prefix) ? pxf_blob_after(blob, prefix.size) : blob;
}

/* NULL if it is not there. */
static inline const uint8_t *pxf_blob_find(pxf_blob blob, pxf_blob wanted)
{
    return blob.size ? memmem(blob.data, blob.size, wanted.data, wanted.size) : NULL;
}

/* Whether the bytes can say nothing: they are all alike, or all white space. */
static inline bool pxf_blob_is_padding(pxf_blob blob)
{
    size_t blank = 0;
    while (blank < blob.size && strchr(" \t\r\n", blob.data[blank]))
        blank++;
    return blank == blob.size || memcmp(blob.data, blob.data + 1, blob.size - 1) == 0;
}

#endif
