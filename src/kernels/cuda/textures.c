/* tex3D over a plain buffer. A texture object is that buffer's address: see volume.c. */
#include "kernels/cuda/cuda_kernel.h"

#include <string.h>

_Static_assert(PXF_FILTER_NEAREST == 1 && PXF_ADDRESS_REPEAT == 2 && PXF_ADDRESS_MIRROR == 3 &&
                   PXF_ADDRESS_BORDER == 4,
               "the code spells these out");

static const char TEX3D[] =
    "__device__ inline int pxf_address(int i, int n, int mode) {\n"
    "  if (mode == 2) return (i % n + n) % n;\n"
    "  if (mode == 3) { i = (i % (2 * n) + 2 * n) % (2 * n); return i < n ? i : 2 * n - 1 - i; }\n"
    "  return mode == 4 && (i < 0 || i >= n) ? -1 : min(max(i, 0), n - 1);\n"
    "}\n"
    "__device__ inline float4 pxf_sample(const float4 *table, float x, float y, float z) {\n"
    "  const float4 head = table[0];\n"
    "  const int n = (int)head.x;\n"
    "  const float at[3] = {x, y, z};\n"
    "  int index[3][2];\n"
    "  float weight[3][2];\n"
    "  for (int a = 0; a < 3; a++) {\n"
    "    float p = fminf(fmaxf(at[a] * n, -1e7f), 1e7f);\n"
    "    p = head.y == 1 ? floorf(p) : p - 0.5f;\n"
    "    const float low = floorf(p);\n"
    "    for (int k = 0; k < 2; k++) {\n"
    "      const int i = pxf_address((int)low + k, n, (int)head.z);\n"
    "      index[a][k] = max(i, 0);\n"
    "      weight[a][k] = i < 0 ? 0 : k ? p - low : 1 - (p - low);\n"
    "    }\n"
    "  }\n"
    "  float4 sum = {0, 0, 0, 0};\n"
    "  for (int k = 0; k < 8; k++) {\n"
    "    const int i = k & 1, j = k >> 1 & 1, l = k >> 2;\n"
    "    const float4 t = table[1 + (index[2][l] * n + index[1][j]) * n + index[0][i]];\n"
    "    const float w = weight[0][i] * weight[1][j] * weight[2][l];\n"
    "    sum.x += w * t.x; sum.y += w * t.y; sum.z += w * t.z; sum.w += w * t.w;\n"
    "  }\n"
    "  return sum;\n"
    "}\n"
    "__device__ inline void pxf_take(float4 *to, float4 texel) { *to = texel; }\n"
    "__device__ inline void pxf_take(float *to, float4 texel) { *to = texel.x; }\n"
    "template <class T> __device__ void pxf_tex3D(T *to, unsigned long long table,\n"
    "                                             float x, float y, float z) {\n"
    "  pxf_take(to, pxf_sample((const float4 *)table, x, y, z));\n"
    "}\n"
    "template <class T> __device__ T pxf_tex3D(unsigned long long table,\n"
    "                                          float x, float y, float z) {\n"
    "  T texel;\n"
    "  pxf_tex3D(&texel, table, x, y, z);\n"
    "  return texel;\n"
    "}\n"
    "#define tex3D pxf_tex3D\n";

const char *pxf_cuda_texture_code(const pxf_token *all)
{
    return pxf_token_find(all, "tex3D") ? TEX3D : "";
}

/* tex1D, tex2DLod and their like, which need a texture of the hardware's. */
static bool is_other_fetch(const pxf_token *t)
{
    return pxf_token_starts(t, "texCubemap") ||
           (pxf_token_starts(t, "tex") && t->length > 4 && strchr("123", t->text[3]) &&
            t->text[4] == 'D' && !pxf_token_is(t, "tex3D"));
}

bool pxf_cuda_reads_only_volumes(const pxf_token *all)
{
    for (const pxf_token *t = all; t->length; t++)
        if (is_other_fetch(t) && (pxf_token_is(t + 1, "<") || pxf_token_is(t + 1, "(")))
            return false;
    return pxf_token_find(all, "tex3D") != NULL;
}
