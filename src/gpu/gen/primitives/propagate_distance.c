/* Exact squared distances to the nearest zero: first along the rows, by words of bits, and then
 * down the columns, where neighbouring items read side by side.
 *
 * The row of the nearest zero never moves up as the pixel moves down. So it is found for every 64th
 * row, then for every 8th between those, and then for the rest. A pixel tries about 15 rows in all,
 * however far its zero is. */
#include "gpu/gen/primitives/propagate.h"

static size_t spare_words(size_t pitch, size_t height)
{
    return 3 * (pitch / 32) * height + pitch * height + pitch * (height / 8 + 1);
}

/* ZEROS has a bit for each pixel, and BESIDE the nearest zero's column on each side of such a word.
 * SQUARE is the squared distance along a row. SEARCH goes by the rows that are `spacing` apart. */
static const char common[] =
    "int words = pitch / 32, squares = spare + 3 * words * height;\n"
    "  #define ZEROS(w, y) WORD(spare + (y) * words + (w))\n"
    "  #define BESIDE(side, w, y) WORD(spare + (((side) + 1) * height + (y)) * words + (w))\n"
    "  #define SQUARE(x, y) WORD(squares + (y) * pitch + (x))\n"
    "  #define NEAREST(x, y) SQUARE(x, height + ((y) >> 3))\n"
    "  #define TRY(row) { float apart = FLOAT(row - y), own = fma(apart, apart, REAL(SQUARE(x, "
    "row))); if (own < best) { best = own; nearest = row; } }\n"
    "  #define SEARCH(spacing) int nearest = y, next = (y + spacing - 1) & -spacing; float best = "
    "REAL(SQUARE(x, y)); int one = INT(NEAREST(x, y & -spacing)), other = next < height ? "
    "INT(NEAREST(x, next)) : height - 1; int reach = INT(SQRT(min(best, 2e14f))) + 1, last = "
    "min(max(one, other), y + reach); for (int row = max(min(one, other), y - reach); row <= last; "
    "row++) TRY(row)";

/* A bit's place is a float's exponent, once no rounding can carry into that. */
static const char iteration[] =
    "#define HIGHEST(bits) (INT(BITS(FLOAT((bits) & ~((bits) >> 1))) >> 23) - 127)\n"
    "  #define LOWEST(bits) HIGHEST((bits) & (0u - (bits)))\n"
    "  for (int i = ITEM; args.iteration < 2u && i < SIDE * SIDE / 32; i += ITEMS) {\n"
    "    int w = left / 32 + i % (SIDE / 32), y = top + i / (SIDE / 32);\n"
    "    if (y >= height) continue;\n"
    "    if (args.iteration == 0u) {\n"
    "      uint bits = 0u;\n"
    "      for (int k = 0; k < 32 && w * 32 + k < width; k += 4) {\n"
    "        uint codes = CODES(w * 32 + k, y);\n"
    "        uint marks = ~(((codes & 0x7f7f7f7fu) + 0x7f7f7f7fu) | codes) & 0x80808080u;\n"
    "        bits |= (marks >> 7) * 0x10204080u >> 28 << k;\n"
    "      }\n"
    "      ZEROS(w, y) = bits & ~(0xfffffffeu << clamp(width - 1 - w * 32, 0, 31));\n"
    "      continue;\n"
    "    }\n"
    "    int before = w - 1, after = w + 1;\n"
    "    while (before >= 0 && ZEROS(before, y) == 0u) before--;\n"
    "    while (after < words && ZEROS(after, y) == 0u) after++;\n"
    "    BESIDE(0, w, y) = before < 0 ? 0xc0000000u : UINT(before * 32 + HIGHEST(ZEROS(before, "
    "y)));\n"
    "    BESIDE(1, w, y) = after == words ? 0x41000000u : UINT(after * 32 + LOWEST(ZEROS(after, "
    "y)));\n"
    "  }\n"
    "  for (int i = ITEM; args.iteration == 2u && i < SIDE * SIDE; i += ITEMS) {\n"
    "    int x = left + i % SIDE, y = top + i / SIDE, w = x >> 5;\n"
    "    if (x >= width || y >= height) continue;\n"
    "    uint early = ZEROS(w, y) << (~x & 31), late = ZEROS(w, y) >> (x & 31);\n"
    "    int back = early != 0u ? 31 - HIGHEST(early) : x - INT(BESIDE(0, w, y));\n"
    "    float apart = FLOAT(min(back, late != 0u ? LOWEST(late) : INT(BESIDE(1, w, y)) - x));\n"
    "    SQUARE(x, y) = BITS(apart * apart);\n"
    "  }\n"
    "  for (int x = left + ITEM; args.iteration == 3u && x < min(left + SIDE, width); x += ITEMS) "
    "{\n"
    "    int y = top, nearest = y;\n"
    "    float best = REAL(SQUARE(x, y));\n"
    "    for (int k = 1; FLOAT(k) * FLOAT(k) < best && (k <= y || y + k < height); k++) {\n"
    "      int above = max(y - k, 0), below = min(y + k, height - 1);\n"
    "      TRY(above) TRY(below)\n"
    "    }\n"
    "    NEAREST(x, y) = UINT(nearest);\n"
    "  }\n"
    "  for (int i = ITEM + SIDE; args.iteration == 4u && i < SIDE * SIDE / 8; i += ITEMS) {\n"
    "    int x = left + i % SIDE, y = top + i / SIDE * 8;\n"
    "    if (x >= width || y >= height) continue;\n"
    "    SEARCH(SIDE)\n"
    "    NEAREST(x, y) = UINT(nearest);\n"
    "  }";

static const char summary[] = "for (int i = ITEM; i < SIDE * SIDE; i += ITEMS) {\n"
                              "    int x = left + i % SIDE, y = top + i / SIDE;\n"
                              "    if (x >= width || y >= height) continue;\n"
                              "    SEARCH(8)\n"
                              "    RESULT(y, x) = BITS(best);\n"
                              "  }";

const pxf_propagation_code pxf_distance_code = {.spare_words = spare_words,
                                                .row_turns = 1,
                                                .common = common,
                                                .late = {{iteration, 5}},
                                                .summary = summary};
