#include "kernels/guard.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20 };
_Static_assert((int)PXF_GUARDED_ROWS >= (int)PXF_DEFAULT_GROUP,
               "a group may reach past the last row");

/* Each buffer has its own pattern, or a kernel that copies one guard to another would pass. */
static uint64_t seed_of(const char *name)
{
    return pxf_hash(PXF_HASH_SEED, name, strlen(name)) | 1U;
}

/* At least `bytes` of the pattern, then room for as much again. */
static uint8_t *make_pattern(uint64_t state, size_t bytes)
{
    const size_t count = bytes / sizeof(uint64_t) + 1;
    uint64_t *words = malloc(2 * count * sizeof *words);
    for (size_t i = 0; words && i < count; i++) {
        state ^= state << 13U;
        state ^= state >> 7U;
        words[i] = state ^= state << 17U;
    }
    return (uint8_t *)words;
}

/* Fills so many bytes from `first` with a pattern that repeats after `period`, or with `intact`
 * compares them. */
static pxf_status visit(pxf_queue *queue, uint64_t seed, pxf_memory *buffer, size_t first,
                        size_t bytes, size_t period, bool *intact, pxf_error *error)
{
    period = PXF_MIN(period, bytes);
    uint8_t *pattern = make_pattern(seed, period);
    if (!pattern)
        return pxf_fail_memory(error, "a buffer's guard");
    pxf_status status = PXF_OK;
    for (size_t at = 0; at < bytes && status == PXF_OK; at += period) {
        size_t size = PXF_MIN(bytes - at, period);
        status = intact ? pxf_queue_read(queue, buffer, first + at, pattern + period, size, error)
                        : pxf_queue_write(queue, buffer, first + at, pattern, size, error);
        if (intact && status == PXF_OK && memcmp(pattern, pattern + period, size) != 0)
            *intact = false;
    }
    free(pattern);
    return status;
}

static pxf_status visit_rear(pxf_queue *queue, const pxf_variable *variable, pxf_memory *buffer,
                             size_t reach, bool *intact, pxf_error *error)
{
    const size_t used = PXF_MIN(variable->bytes_in_use, buffer->bytes);
    return visit(queue, seed_of(variable->info.name), buffer, used,
                 PXF_MIN(buffer->bytes - used, reach), CHUNK_BYTES, intact, error);
}

/* The pattern repeats with each unit, so that the near part can be checked alone. */
static pxf_status visit_front(pxf_queue *queue, uint64_t seed, pxf_memory *buffer, size_t reach,
                              bool *intact, pxf_error *error)
{
    _Static_assert(PXF_GUARD_NEAR % PXF_FRONT_UNIT == 0, "a check starts where the pattern does");
    const size_t front = pxf_memory_front(buffer), bytes = PXF_MIN(front, reach);
    return visit(queue, seed, buffer->whole, front - bytes, bytes, PXF_FRONT_UNIT, intact, error);
}

pxf_status pxf_guard_fill(pxf_queue *queue, const pxf_variable *variable, pxf_memory *buffer,
                          size_t reach, pxf_error *error)
{
    return visit_rear(queue, variable, buffer, reach, NULL, error);
}

pxf_status pxf_guard_check(pxf_queue *queue, const pxf_variable *variable, pxf_memory *buffer,
                           size_t reach, bool *intact, pxf_error *error)
{
    *intact = true;
    return visit_rear(queue, variable, buffer, reach, intact, error);
}

pxf_status pxf_guard_fill_front(pxf_queue *queue, const char *name, pxf_memory *buffer,
                                pxf_error *error)
{
    if (!buffer->whole || buffer->front_seed)
        return PXF_OK;
    PXF_TRY(visit_front(queue, seed_of(name), buffer, PXF_GUARD_ALL, NULL, error));
    buffer->front_seed = seed_of(name);
    return PXF_OK;
}

pxf_status pxf_guard_check_front(pxf_queue *queue, const char *name, pxf_memory *buffer,
                                 size_t reach, pxf_error *error)
{
    bool intact = true;
    if (buffer->front_seed)
        PXF_TRY(visit_front(queue, buffer->front_seed, buffer, reach, &intact, error));
    if (intact)
        return PXF_OK;
    buffer->front_seed = 0;
    return pxf_fail(error, PXF_ERROR_KERNEL,
                    "it wrote before the start of %s. An index may come from a sample below 0 or "
                    "above 1, as resize and others leave them: put clamp before the kernel",
                    name);
}
