/* The reference between pipes, for against_peers.py: samples in, as bytes or float32; the result's
 * width, height and channels, then its samples, out as doubles. */
#include "reference/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put(double number)
{
    test_require(fwrite(&number, sizeof number, 1, stdout) == 1);
}

int main(int argc, char **argv)
{
    static const pxf_layout layouts[] = {PXF_GRAY, PXF_GRAY_ALPHA, PXF_RGB, PXF_RGBA};
    long channels = argc == 6 ? strtol(argv[4], NULL, 10) : 0;
    if (channels < 1 || channels > 4) {
        fprintf(stderr, "usage: %s CHAIN WIDTH HEIGHT CHANNELS u8|f32 < samples > result\n",
                argv[0]);
        return 2;
    }
    const bool has_bytes = strcmp(argv[5], "u8") == 0;
    pxf_image input =
        TEST_SHAPE((int32_t)strtol(argv[2], NULL, 10), (int32_t)strtol(argv[3], NULL, 10),
                   has_bytes ? PXF_U8 : PXF_F32, layouts[channels - 1]);
    size_t bytes = (has_bytes ? 1 : sizeof(float)) * input.width * input.height * channels;
    input.data = test_keep(bytes);
    test_require(fread(input.data, 1, bytes, stdin) == bytes);
    ref_image result = ref_run(argv[1], &input, &(ref_context){.directory = "."});
    put(result.width);
    put(result.height);
    put(ref_channels(&result));
    for (size_t i = 0; i < (size_t)result.width * result.height * ref_channels(&result); i++)
        put(result.samples[i].value);
    ref_image_destroy(&result);
    return 0;
}
