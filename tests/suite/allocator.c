#include "suite/allocator.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_BLOCKS = 1 << 16 };

static atomic_bool watching;
static atomic_long attempts;
static long first_failure;
static bool stays_failing;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[MAX_BLOCKS];
static long block_count;

void allocator_watch(long failing, bool for_good)
{
    first_failure = failing;
    stays_failing = for_good;
    attempts = block_count = 0;
    watching = true;
}

allocator_report allocator_stop(void)
{
    watching = false;
    return (allocator_report){attempts, block_count};
}

static bool refused(void)
{
    if (!watching)
        return false;
    long attempt = ++attempts;
    if (!first_failure || attempt < first_failure || (attempt > first_failure && !stays_failing))
        return false;
    errno = ENOMEM;
    return true;
}

static void *remember(void *block)
{
    if (!watching || !block)
        return block;
    pthread_mutex_lock(&lock);
    if (block_count == MAX_BLOCKS)
        abort();
    blocks[block_count++] = block;
    pthread_mutex_unlock(&lock);
    return block;
}

static bool forget(const void *block)
{
    if (!watching || !block)
        return false;
    pthread_mutex_lock(&lock);
    long index = block_count - 1;
    while (index >= 0 && blocks[index] != block)
        index--;
    if (index >= 0)
        blocks[index] = blocks[--block_count];
    pthread_mutex_unlock(&lock);
    return index >= 0;
}

/* The linker's own names for the two sides of a wrapped function are reserved ones in C. */
#define WRAP(result, name, ...)                                                                    \
    result real_##name(__VA_ARGS__) __asm__("__real_" #name);                                      \
    result wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                      \
    result wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return refused() ? NULL : remember(real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return refused() ? NULL : remember(real_calloc(count, size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    return refused() ? NULL : remember(real_aligned_alloc(alignment, size));
}

WRAP(char *, strdup, const char *text)
{
    return refused() ? NULL : remember(real_strdup(text));
}

WRAP(char *, strndup, const char *text, size_t length)
{
    return refused() ? NULL : remember(real_strndup(text, length));
}

WRAP(void *, realloc, void *block, size_t size)
{
    if (refused())
        return NULL;
    forget(block);
    return remember(real_realloc(block, size));
}

WRAP(int, posix_memalign, void **block, size_t alignment, size_t size)
{
    int failure = refused() ? ENOMEM : real_posix_memalign(block, alignment, size);
    if (!failure)
        remember(*block);
    return failure;
}

WRAP(void, free, void *block)
{
    forget(block);
    real_free(block);
}
