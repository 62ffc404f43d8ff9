/* PXF_OP_HASH: a random number for each pixel, with no state to share between threads.
 *
 * a and b are truncated to a column and a row, and the key is the bits of c as a float. The result
 * is an odd int32 times 2^-31, so it is uniform from -1 to 1, and never 0. Seeded results rest on
 * these numbers, so they never change. */
#ifndef PXF_PLAN_HASH_H
#define PXF_PLAN_HASH_H

#define PXF_MIX_FIRST 0x85ebca6bU
#define PXF_MIX_SECOND 0xc2b2ae35U
#define PXF_HASH_ROW 0x9e3779b1U
#define PXF_HASH_KEY 0x27d4eb2fU

/* MurmurHash3's finaliser. These work on a uint32_t, and on a vector of them. */
#define PXF_MIX_BITS(word)                                                                         \
    ((word) = ((word) ^ (word) >> 16) * PXF_MIX_FIRST,                                             \
     (word) = ((word) ^ (word) >> 13) * PXF_MIX_SECOND, (word) ^= (word) >> 16)

/* The column is mixed before it meets the row, so that no row is another one shifted. */
#define PXF_HASH_PLACE(word, x, y, key)                                                            \
    ((word) = (x) + (key), PXF_MIX_BITS(word),                                                     \
     (word) ^= PXF_HASH_ROW * (y) + PXF_HASH_KEY * (key), PXF_MIX_BITS(word), (word) |= 1)

#endif
