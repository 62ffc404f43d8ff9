/* Finds the pixels that a path reaches from a seed, by a flood over rows of bits that takes 64
 * pixels at a step. Each band floods itself, and one thread then goes on from the seams. */
#include "cpu/network/propagate.h"

#include <string.h>

enum { WORD_BITS = 64, BANDS_FOR_THREAD = 2, LEAST_BAND_ROWS = 32 };

/* Each row ends with a word of zeros, so that no step along it leads into the next. */
typedef struct flood {
    const pxf_propagation_job *job;
    ptrdiff_t pitch;
    int32_t band_rows;
    uint64_t *reached, *open; /* the second: pixels that may yet be reached */
    ptrdiff_t *stack;         /* words whose neighbours have yet to be tried */
    bool *is_stacked;
} flood;

/* The words that one thread may touch. Its stack starts at the first one's place. */
typedef struct flood_part {
    ptrdiff_t first, end, top;
} flood_part;

static ptrdiff_t pitch_of(const pxf_propagation_job *job)
{
    return (job->width + WORD_BITS - 1) / WORD_BITS + 1;
}

static size_t scratch_bytes(const pxf_propagation_job *job)
{
    return (size_t)pitch_of(job) * (size_t)job->height *
           (2 * sizeof(uint64_t) + sizeof(ptrdiff_t) + sizeof(bool));
}

/* The whole runs of `open` that have some of `bits`. A carry runs up them, and doubling down. */
static inline uint64_t whole_runs(uint64_t bits, uint64_t open)
{
    bits |= ((open + bits) ^ open) & open;
#pragma GCC unroll 6
    for (int32_t shift = 1; shift < WORD_BITS; shift *= 2) {
        bits |= bits >> shift & open;
        open &= open >> shift;
    }
    return bits;
}

static inline void enter(const flood *self, flood_part *part, ptrdiff_t word, uint64_t bits)
{
    if (word < part->first || word >= part->end || !(bits &= self->open[word]))
        return;
    bits = whole_runs(bits, self->open[word]);
    self->open[word] &= ~bits;
    self->reached[word] |= bits;
    if (!self->is_stacked[word])
        self->stack[part->top++] = word;
    self->is_stacked[word] = true;
}

static inline void spread(const flood *self, flood_part *part, ptrdiff_t word)
{
    const uint64_t bits = self->reached[word], around = bits | bits << 1 | bits >> 1;
#pragma GCC unroll 3
    for (ptrdiff_t down = -1; down <= 1; down++) {
        const ptrdiff_t other = word + down * self->pitch;
        enter(self, part, other, around);
        enter(self, part, other - 1, bits << (WORD_BITS - 1));
        enter(self, part, other + 1, bits >> (WORD_BITS - 1));
    }
}

static void flood_from(flood self, flood_part part, ptrdiff_t first, ptrdiff_t end)
{
    for (ptrdiff_t start = first; start < end; start++) {
        if (!self.reached[start])
            continue;
        part.top = part.first;
        self.stack[part.top++] = start;
        while (part.top > part.first) {
            const ptrdiff_t word = self.stack[--part.top];
            self.is_stacked[word] = false;
            spread(&self, &part, word);
        }
    }
}

static int32_t end_of_band(const flood *self, int32_t band)
{
    return PXF_MIN((band + 1) * self->band_rows, self->job->height);
}

static void flood_band(void *context, int32_t band, int32_t worker)
{
    (void)worker;
    const flood *self = context;
    const pxf_propagation_job *job = self->job;
    const int32_t top = band * self->band_rows, bottom = end_of_band(self, band);
    for (ptrdiff_t y = top; y < bottom; y++) {
        const ptrdiff_t word = y * self->pitch, last = word + self->pitch - 1;
        job->rows->bytes_to_bits(self->reached + word, self->open + word,
                                 job->data + y * job->stride, (size_t)job->width);
        self->reached[last] = self->open[last] = 0;
    }
    const flood_part part = {.first = top * self->pitch, .end = bottom * self->pitch};
    memset(self->is_stacked + part.first, 0, (size_t)(part.end - part.first));
    flood_from(*self, part, part.first, part.end);
}

static void write_band(void *context, int32_t band, int32_t worker)
{
    (void)worker;
    const flood *self = context;
    const pxf_propagation_job *job = self->job;
    for (ptrdiff_t y = (ptrdiff_t)band * self->band_rows; y < end_of_band(self, band); y++)
        job->rows->bits_to_bytes(job->data + y * job->stride, self->reached + y * self->pitch,
                                 (size_t)job->width);
}

static void run(const pxf_propagation_job *job)
{
    const ptrdiff_t pitch = pitch_of(job), words = pitch * job->height;
    const int32_t parts = job->threads > 1 ? BANDS_FOR_THREAD * job->threads : 1;
    flood self = {.job = job,
                  .pitch = pitch,
                  .band_rows = PXF_MAX((job->height + parts - 1) / parts, LEAST_BAND_ROWS),
                  .reached = (uint64_t *)(void *)job->scratch};
    self.open = self.reached + words;
    self.stack = (ptrdiff_t *)(void *)(self.open + words);
    self.is_stacked = (bool *)(self.stack + words);
    const int32_t bands = (job->height + self.band_rows - 1) / self.band_rows;
    pxf_propagation_run_tasks(job, bands, flood_band, &self);
    for (ptrdiff_t y = self.band_rows; y < job->height; y += self.band_rows)
        flood_from(self, (flood_part){.end = words}, (y - 1) * pitch, (y + 1) * pitch);
    pxf_propagation_run_tasks(job, bands, write_band, &self);
}

const pxf_propagator pxf_reach_propagator = {scratch_bytes, run};
