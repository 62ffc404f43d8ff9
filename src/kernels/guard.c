#include "kernels/guard.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20 };
_Static_assert((int)PXF_GUARDED_ROWS >= (int)PXF_DEFAULT_GROUP,
               "a group may reach past the last row");

/* The pattern, then room for as much again. Each buffer has its own, or a kernel that copies one
 * guard to another would pass. */
static uint64_t *make_pattern(const pxf_variable *variable)
{
    uint64_t *words = malloc((size_t)2 * CHUNK_BYTES);
    uint64_t state = pxf_hash(PXF_HASH_SEED, variable->info.name, strlen(variable->info.name));
    for (size_t i = 0; words && i < CHUNK_BYTES / sizeof *words; i++) {
        state ^= state << 13U;
        state ^= state >> 7U;
        words[i] = state ^= state << 17U;
    }
    return words;
}

/* Fills the guard, or with `intact` compares it. */
static pxf_status visit(pxf_queue *queue, const pxf_variable *variable, pxf_memory *buffer,
                        bool *intact, pxf_error *error)
{
    uint8_t *pattern = (uint8_t *)make_pattern(variable);
    if (!pattern)
        return pxf_fail_memory(error, "a buffer's guard");
    pxf_status status = PXF_OK;
    for (size_t at = variable->bytes_in_use; at < buffer->bytes && status == PXF_OK;
         at += CHUNK_BYTES) {
        size_t size = PXF_MIN(buffer->bytes - at, CHUNK_BYTES);
        status = intact ? pxf_queue_read(queue, buffer, at, pattern + CHUNK_BYTES, size, error)
                        : pxf_queue_write(queue, buffer, at, pattern, size, error);
        if (intact && status == PXF_OK && memcmp(pattern, pattern + CHUNK_BYTES, size) != 0)
            *intact = false;
    }
    free(pattern);
    return status;
}

pxf_status pxf_guard_fill(pxf_queue *queue, const pxf_variable *variable, pxf_memory *buffer,
                          pxf_error *error)
{
    return visit(queue, variable, buffer, NULL, error);
}

pxf_status pxf_guard_check(pxf_queue *queue, const pxf_variable *variable, pxf_memory *buffer,
                           bool *intact, pxf_error *error)
{
    *intact = true;
    return visit(queue, variable, buffer, intact, error);
}
