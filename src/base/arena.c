#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 16384, FIRST_CAPACITY = 8 };

struct pxf_arena_block {
    struct pxf_arena_block *next;
    size_t used, capacity;
    alignas(max_align_t) unsigned char bytes[];
};

static struct pxf_arena_block *add_block(pxf_arena *arena, size_t bytes)
{
    size_t capacity = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
    struct pxf_arena_block *block = calloc(1, sizeof *block + capacity);
    if (!block)
        return NULL;
    block->capacity = capacity;
    /* A large request must not retire the block that still has room. */
    struct pxf_arena_block **link =
        bytes > BLOCK_BYTES / 2 && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *link;
    *link = block;
    return block;
}

void *pxf_arena_alloc(pxf_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    struct pxf_arena_block *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2) {
        bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
        block = arena->blocks;
        if (!block || block->capacity - block->used < bytes)
            block = add_block(arena, bytes);
    }
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

void *pxf_arena_copy(pxf_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = pxf_arena_alloc(arena, count, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

char *pxf_arena_string(pxf_arena *arena, const char *text, size_t length)
{
    char *copy = pxf_arena_alloc(arena, length + 1, 1);
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

void *pxf_arena_grow(pxf_arena *arena, void *items, size_t count, size_t size)
{
    if (items && (count < FIRST_CAPACITY || (count & (count - 1))))
        return items;
    void *grown = pxf_arena_alloc(arena, count ? count * 2 : FIRST_CAPACITY, size);
    if (grown && items)
        memcpy(grown, items, count * size);
    return grown;
}

void pxf_arena_reset(pxf_arena *arena)
{
    struct pxf_arena_block *block = arena->blocks;
    arena->failed = false;
    if (block && !block->next) {
        memset(block->bytes, 0, block->used);
        block->used = 0;
    } else if (block) {
        /* One block that is a little larger than all of these serves the next round by itself. */
        size_t used = 0;
        for (; block; block = block->next)
            used += block->used;
        pxf_arena_free(arena);
        add_block(arena, used + used / 4);
    }
}

void pxf_arena_free(pxf_arena *arena)
{
    while (arena->blocks) {
        struct pxf_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->failed = false;
}
