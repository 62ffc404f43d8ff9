/* The pixels that a path reaches from a seed, by a forest of disjoint sets.
 *
 * Only a pixel that is open, neither 0 nor a seed, has a label: the key of its parent, or its own
 * if it is a root. All seeds share the greatest key. Labels only rise, by atomic maxima, so items
 * may join sets in any order, and a stale label still names a member of the set. Keys fall along
 * the rows, which keeps trees flat on a device that runs groups one after another. */
#include "gpu/gen/primitives/propagate.h"

static size_t spare_words(size_t pitch, size_t height)
{
    return pitch * height;
}

static const char common[] = "#define SEED 0xffffffffu\n"
                             "  #define KEY(x, y) (0xfffffffeu - UINT((y) * pitch + (x)))\n"
                             "  #define LABEL(key) WORD(UINT(spare) + (0xfffffffeu - (key)))\n"
                             "  #define IS_OPEN(code) ((code) - 1u < 254u)\n"
                             "  #define OPEN_BITS(codes) (((codes) ^ (codes) >> 1) & 0x7f7f7f7fu)";

/* The first iteration labels, the second joins each pixel to its earlier neighbours, and the third
 * points what is reached straight at the seeds. FIND halves its path on the way to the root. */
static const char iteration[] =
    "#define CODE(x, y) (UINT(x) < UINT(width) && UINT(y) < UINT(height) ? CODES(x, y) >> ((x) & "
    "3) * 8 & 255u : 0u)\n"
    "  #define FIND(key) while (key != SEED) { uint up = LABEL(key); if (up == key) break; uint "
    "far = up == SEED ? up : LABEL(up); if (far != up) ATOMIC_MAX(LABEL(key), far); key = far; }\n"
    "  ROLLED for (int i = ITEM; i < SIDE * SIDE / 4; i += ITEMS) {\n"
    "    int x = left + i % (SIDE / 4) * 4, y = top + i / (SIDE / 4);\n"
    "    uint rest = x < width && y < height ? CODES(x, y) : 0u;\n"
    "    ROLLED for (; OPEN_BITS(rest) != 0u && x < width; rest >>= 8, x++) {\n"
    "      if (!IS_OPEN(rest & 255u)) continue;\n"
    "      uint own = KEY(x, y);\n"
    "      if (args.iteration == 0u) {\n"
    "        uint most = 0u;\n"
    "        for (int k = 0; k < 9; k++) most = max(most, CODE(x + k % 3 - 1, y + k / 3 - 1));\n"
    "        LABEL(own) = most == 255u ? SEED : own;\n"
    "      } else if (args.iteration == 1u) {\n"
    "        uint others[2]; others[0] = others[1] = own;\n"
    "        if (IS_OPEN(CODE(x, y - 1))) others[0] = KEY(x, y - 1);\n"
    "        else {\n"
    "          if (IS_OPEN(CODE(x - 1, y))) others[0] = KEY(x - 1, y);\n"
    "          else if (IS_OPEN(CODE(x - 1, y - 1))) others[0] = KEY(x - 1, y - 1);\n"
    "          if (IS_OPEN(CODE(x + 1, y - 1))) others[1] = KEY(x + 1, y - 1);\n"
    "        }\n"
    "        for (int k = 0; k < 2; k++) {\n"
    "          for (uint a = own, b = others[k]; a != b;) {\n"
    "            FIND(a) FIND(b)\n"
    "            uint lesser = min(a, b);\n"
    "            b = max(a, b);\n"
    "            a = lesser == b ? b : ATOMIC_MAX(LABEL(lesser), b);\n"
    "            if (a == lesser) break;\n"
    "          }\n"
    "        }\n"
    "      } else {\n"
    "        uint root = own;\n"
    "        FIND(root)\n"
    "        if (root == SEED) ATOMIC_MAX(LABEL(own), root);\n"
    "      }\n"
    "    }\n"
    "  }";

static const char summary[] = "for (int i = ITEM; i < SIDE * SIDE / 4; i += ITEMS) {\n"
                              "    int x = left + i % (SIDE / 4) * 4, y = top + i / (SIDE / 4);\n"
                              "    if (x >= width || y >= height) continue;\n"
                              "    uint codes = CODES(x, y);\n"
                              "    for (int k = 0; OPEN_BITS(codes) != 0u && k < 4; k++)\n"
                              "      if (IS_OPEN(codes >> 8 * k & 255u))\n"
                              "        codes = x + k < width && LABEL(KEY(x + k, y)) == SEED ? "
                              "codes | 255u << 8 * k : codes & ~(255u << 8 * k);\n"
                              "    RESULT(y, x >> 2) = codes;\n"
                              "  }";

const pxf_propagation_code pxf_reach_code = {.spare_words = spare_words,
                                             .iterations = 3,
                                             .common = common,
                                             .iteration = iteration,
                                             .summary = summary};
