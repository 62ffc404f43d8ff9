#include "base/nearest.h"

enum { LONGEST = 64 };

static bool alike(char a, char b)
{
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

/* Insertions, deletions, changes and swaps of neighbours, in any letter case. */
static size_t edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int least = (int)(i + j);
            if (i && j) {
                least = PXF_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                least = PXF_MIN(least, cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                least = PXF_MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[a_length][b_length];
}

void pxf_nearest_offer(pxf_nearest *nearest, const char *name, size_t length)
{
    if (nearest->length > LONGEST || length > LONGEST)
        return;
    size_t shorter = PXF_MIN(nearest->length, length), longer = PXF_MAX(nearest->length, length);
    size_t distance = edits(nearest->wanted, nearest->length, name, length);
    bool contained = shorter >= 3 && distance == longer - shorter && distance <= 2 * shorter;
    bool near = distance * 5 <= longer * 2 || contained;
    if (near && (!nearest->best || distance < nearest->distance)) {
        nearest->best = name;
        nearest->best_length = length;
        nearest->distance = distance;
    }
}

bool pxf_nearest_suggest(const pxf_nearest *nearest, pxf_text *text)
{
    if (nearest->best)
        pxf_text_printf(text, "; did you mean '%.*s'?", (int)nearest->best_length, nearest->best);
    return nearest->best != NULL;
}
