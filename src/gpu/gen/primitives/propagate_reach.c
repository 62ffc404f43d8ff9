/* The pixels that a path reaches from a seed, on two planes with a bit for each pixel. A pixel is
 * OPEN while it is undecided, and LIT once it is reached.
 *
 * Most paths are short, and floods within squares of 32 pixels decide them, a word at a time. What
 * is left joins a forest of disjoint sets. There each open pixel has a label: the key of its
 * parent, or its own if it is a root. All seeds share the greatest key. Labels only rise, by atomic
 * maxima, so items may join sets in any order, and a stale label still names a member of the set.
 * Keys fall along the rows, which keeps trees flat on a device that runs groups one after another.
 */
#include "gpu/gen/primitives/propagate.h"

enum { FLOODS = 2 };

static size_t spare_words(size_t pitch, size_t height)
{
    return (4 + 32) * (pitch / 32 + 1) * height;
}

/* A flood reads one pair of planes and writes the other. Each but the first moves the picture by
 * SHIFT pixels to the right, so that the rims of its squares lie elsewhere. */
static const char common[] =
    "const int FLOODS = 2, SHIFT = 16, SWEEPS = 6;\n"
    "  int words = pitch / 32 + 1, pair = FLOODS & 1;\n"
    "  #define PLANE(i, w, y) WORD(spare + ((i) * height + (y)) * words + (w))\n"
    "  #define PLANE_AT(i, w, y) (UINT(w) < UINT(words) && UINT(y) < UINT(height) ? PLANE(i, w, y) "
    ": 0u)\n"
    "  #define OPEN(w, y) PLANE_AT(2 * pair, w, y)\n"
    "  #define LIT(w, y) PLANE_AT(2 * pair + 1, w, y)\n"
    "  #define EACH_WORD(rows) for (int n = place, w = n % words, y = n / words; y < (rows); n += "
    "places, w = n % words, y = n / words)\n"
    "  #define EACH_BIT(bits) ROLLED for (uint rest = bits, bit = rest & (0u - rest); rest != 0u; "
    "rest ^= bit, bit = rest & (0u - rest))\n"
    "  #define SEED 0xffffffffu\n"
    "  #define OWN_KEY (0xfffffffeu + 127u - UINT(n) * 32u - (BITS(FLOAT(bit)) >> 23))\n"
    "  #define LABEL(key) WORD(UINT(spare + 4 * words * height) + (0xfffffffeu - (key)))\n"
    "  #define PARENT(key) ATOMIC_MAX(LABEL(key), 0u)\n"
    "  #define FIND(key) while (key != SEED) { uint up = PARENT(key); if (up == key) break; uint "
    "far = up == SEED ? up : PARENT(up); if (far != up) ATOMIC_MAX(LABEL(key), far); key = far; }";

static const char pack[] =
    "#define GATHER(tops) ((((tops) & 0x80808080u) >> 7) * 0x10204080u >> 28 << k)\n"
    "  EACH_WORD(height) {\n"
    "    uint marked = 0u, lit = 0u;\n"
    "    for (int k = 0; k < 32; k += 4) {\n"
    "      uint codes = w * 32 + k < width ? CODES(w * 32 + k, y) : 0u, low = codes & "
    "0x7f7f7f7fu;\n"
    "      marked |= GATHER((low + 0x7f7f7f7fu) | codes);\n"
    "      lit |= GATHER((low + 0x01010101u) & codes);\n"
    "    }\n"
    "    uint inside = ~(0xfffffffeu << clamp(width - 1 - w * 32, 0, 31));\n"
    "    PLANE(0, w, y) = marked & ~lit & inside;\n"
    "    PLANE(1, w, y) = lit & inside;\n"
    "  }";

/* An item floods one square from its seeds, and also from its rim. If the floods end in time, what
 * neither has met can never be reached. A sum's carry runs along a row to the right. */
static const char flood[] =
    "int done = INT(args.iteration), shift = done > 0 ? SHIFT : 0;\n"
    "  pair = done & 1;\n"
    "  #define MOVED(BITS_OF) (BITS_OF(w, first + k) << shift | BITS_OF(w - 1, first + k) >> 1 >> "
    "(31 - shift))\n"
    "  #define SPREAD(rows, from) { uint near = rows[from], r = rows[k] | ((near | near << 1 | "
    "near >> 1) & by1); r |= ((r + by1) ^ by1) & by1; r |= by1 & r >> 1; r |= by2 & r >> 2; r |= "
    "by4 & r >> 4; grown |= r ^ rows[k]; rows[k] = r; }\n"
    "  #define STEP(from) { uint by1 = paths[k], by2 = by1 & by1 >> 1, by4 = by2 & by2 >> 2; "
    "SPREAD(lit, from) SPREAD(kept, from) }\n"
    "  EACH_WORD((height + done * SHIFT + 31) / 32) {\n"
    "    int first = y * 32 - done * SHIFT;\n"
    "    uint paths[32], lit[32], kept[32], grown = 0u;\n"
    "    IN_REGISTERS for (int k = 0; k < 32; k++) {\n"
    "      uint open = MOVED(OPEN);\n"
    "      lit[k] = MOVED(LIT);\n"
    "      paths[k] = open | lit[k];\n"
    "      kept[k] = lit[k] | (open & (k == 0 || k == 31 ? 0xffffffffu : 0x80000001u));\n"
    "      grown |= open;\n"
    "    }\n"
    "    ROLLED for (int sweep = 0; sweep < SWEEPS && grown != 0u; sweep++) {\n"
    "      grown = 0u;\n"
    "      IN_REGISTERS for (int k = 1; k < 32; k++) STEP(k - 1)\n"
    "      IN_REGISTERS for (int k = 30; k >= 0; k--) STEP(k + 1)\n"
    "    }\n"
    "    IN_REGISTERS for (int k = 0; k < 32; k++) {\n"
    "      if (UINT(first + k) >= UINT(height)) continue;\n"
    "      PLANE(2 - 2 * pair, w, first + k) = (grown == 0u ? kept[k] : paths[k]) & ~lit[k];\n"
    "      PLANE(3 - 2 * pair, w, first + k) = lit[k];\n"
    "    }\n"
    "  }";

static const char label[] =
    "#define BESIDE(y) (LIT(w, y) | LIT(w, y) << 1 | LIT(w, y) >> 1 | LIT(w - 1, y) >> 31 | LIT(w "
    "+ 1, y) << 31)\n"
    "  EACH_WORD(height) {\n"
    "    uint open = OPEN(w, y), near = open != 0u ? BESIDE(y - 1) | BESIDE(y) | BESIDE(y + 1) : "
    "0u;\n"
    "    EACH_BIT(open) LABEL(OWN_KEY) = (near & bit) != 0u ? SEED : OWN_KEY;\n"
    "  }";

/* Each pixel joins its earlier neighbours, but for those that have joined each other. */
static const char join[] =
    "EACH_WORD(height) {\n"
    "    uint open = OPEN(w, y), row = UINT(words) * 32u;\n"
    "    if (open == 0u) continue;\n"
    "    uint north = OPEN(w, y - 1), west = open << 1 | OPEN(w - 1, y) >> 31;\n"
    "    uint north_west = north << 1 | OPEN(w - 1, y - 1) >> 31;\n"
    "    uint north_east = north >> 1 | OPEN(w + 1, y - 1) << 31;\n"
    "    ROLLED for (int side = 0; side < 2; side++) {\n"
    "      EACH_BIT(open & (side == 0 ? north | west | north_west : north_east & ~north)) {\n"
    "        uint a = OWN_KEY;\n"
    "        uint b = a + (side != 0 ? row - 1u : (north & bit) != 0u ? row : (west & bit) != 0u ? "
    "1u : row + 1u);\n"
    "        while (a != b) {\n"
    "          FIND(a) FIND(b)\n"
    "          uint lesser = min(a, b);\n"
    "          b = max(a, b);\n"
    "          a = lesser == b ? b : ATOMIC_MAX(LABEL(lesser), b);\n"
    "          if (a == lesser) break;\n"
    "        }\n"
    "      }\n"
    "    }\n"
    "  }";

static const char resolve[] = "EACH_WORD(height) {\n"
                              "    uint lit = 0u;\n"
                              "    EACH_BIT(OPEN(w, y)) {\n"
                              "      uint root = OWN_KEY;\n"
                              "      FIND(root)\n"
                              "      lit |= root == SEED ? bit : 0u;\n"
                              "    }\n"
                              "    if (lit != 0u) PLANE(2 * pair + 1, w, y) |= lit;\n"
                              "  }";

static const char summary[] = "for (int i = ITEM; i < SIDE * SIDE / 4; i += ITEMS) {\n"
                              "    int x = left + i % (SIDE / 4) * 4, y = top + i / (SIDE / 4), at "
                              "= x + (FLOODS - 1) * SHIFT;\n"
                              "    if (x >= width || y >= height) continue;\n"
                              "    uint lit = LIT(at >> 5, y) >> (at & 31) & 15u;\n"
                              "    RESULT(y, x >> 2) = (lit * 0x204081u & 0x01010101u) * 255u;\n"
                              "  }";

const pxf_propagation_code pxf_reach_code = {.spare_words = spare_words,
                                             .common = common,
                                             .early = {{pack, 1}},
                                             .heavy = {{flood, FLOODS}},
                                             .late = {{label, 1}, {join, 1}, {resolve, 1}},
                                             .summary = summary};
