/* Many small allocations that are freed together. A zeroed arena is ready for use. */
#ifndef PXF_BASE_ARENA_H
#define PXF_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct pxf_arena {
    struct pxf_arena_block *blocks;
    bool failed; /* some allocation has failed */
} pxf_arena;

/* Zeroed and aligned for any scalar. NULL when memory runs out or the size overflows. */
void *pxf_arena_alloc(pxf_arena *arena, size_t count, size_t size);
void *pxf_arena_copy(pxf_arena *arena, const void *items, size_t count, size_t size);
char *pxf_arena_string(pxf_arena *arena, const char *text, size_t length);

/* Returns an array with room for one more item, moving `items` when `count` is a power of two. */
void *pxf_arena_grow(pxf_arena *arena, void *items, size_t count, size_t size);

/* Forgets every allocation, but keeps room for as many again. */
void pxf_arena_reset(pxf_arena *arena);

void pxf_arena_free(pxf_arena *arena);

#endif
