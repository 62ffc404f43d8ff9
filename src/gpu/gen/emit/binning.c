/* A resampling that takes the mean of whole squares: it needs neither weights nor a tile. Whether
 * it does depends on the sizes, so a kernel has this beside the general way, and picks as it runs.
 */
#include "gpu/gen/emit/emit.h"

void pxf_emit_binned(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    int32_t factor = gen->binning, channels = pxf_lanes(gen, stage);
    int32_t width = gen->phase->block[0] * factor, run = width & -width;
    for (int32_t y = 0; y < factor; y++) {
        for (int32_t x = 0; x < width; x++) {
            pxf_at from = {{LET_INT("%s * %d + %d", at.base[0], factor, x / run * run),
                            LET_INT("%s * %d", at.base[1], factor)},
                           {x % run, y},
                           run};
            pxf_pixel pixel = pxf_emit_program(gen, stage, from);
            pxf_name *sums = block->pixel[x / factor].channel;
            for (int32_t c = 0; c < channels; c++)
                sums[c] = y || x % factor ? LET_REAL("%s + %s", sums[c], pixel.channel[c])
                                          : pixel.channel[c];
        }
    }
    for (int32_t i = 0; i < gen->phase->block[0] * channels; i++) {
        pxf_name *sum = &block->pixel[i / channels].channel[i % channels];
        *sum = LET_REAL("%s * %s", *sum, NUMBER(1.0F / (float)(factor * factor)));
    }
}
