#include "formats/jpegs.h"

#include "support/support.h"

#include <setjmp.h>
#include <stdlib.h>

pxf_blob make_jpeg(jpeg_recipe how, int width, int height)
{
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    unsigned char *bytes = NULL, *row = test_keep(4 * (size_t)width);
    unsigned long size = 0;
    const bool inks = how.space == JCS_CMYK || how.space == JCS_YCCK;
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = (JDIMENSION)width;
    jpeg.image_height = (JDIMENSION)height;
    jpeg.in_color_space = inks ? JCS_CMYK : JCS_RGB;
    jpeg.input_components = inks ? 4 : 3;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, how.space);
    jpeg_set_quality(&jpeg, how.quality, TRUE);
    jpeg.comp_info[0].h_samp_factor = how.across;
    jpeg.comp_info[0].v_samp_factor = how.down;
    jpeg.restart_interval = (unsigned)how.restart_interval;
    jpeg.optimize_coding = how.optimised;
    jpeg.arith_code = how.arithmetic;
    if (how.progressive)
        jpeg_simple_progression(&jpeg);
    if (how.coarse)
        jpeg.num_scans = 2;
    static const jpeg_scan_info scans[] = {
        {1, {0}, .Se = 63}, {1, {1}, .Se = 63}, {1, {2}, .Se = 63}};
    if (how.separate) {
        jpeg.scan_info = scans;
        jpeg.num_scans = TEST_COUNT(scans);
    }
    jpeg_start_compress(&jpeg, TRUE);
    /* Noise fills blocks to their last coefficient, and a ramp ends them early. */
    uint32_t noise = 1;
    for (int y = 0; y < height; y++) {
        for (size_t i = 0; i < 4 * (size_t)width; i++) {
            noise = noise * 1664525 + 1013904223;
            row[i] = (unsigned char)(y < height / 2 ? noise >> 24 : i + (noise >> 30));
        }
        jpeg_write_scanlines(&jpeg, (JSAMPROW[]){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    const pxf_blob kept = {memcpy(test_keep(size + 1), bytes, size), size};
    free(bytes);
    return kept;
}

static void escape(j_common_ptr jpeg)
{
    longjmp(*(jmp_buf *)jpeg->client_data, 1);
}

static void escape_from_warnings(j_common_ptr jpeg, int level)
{
    if (level < 0)
        escape(jpeg);
}

static bool read_scanlines(j_decompress_ptr jpeg, pxf_blob file, int shrink, uint8_t *pixels,
                           size_t size)
{
    if (setjmp(*(jmp_buf *)jpeg->client_data))
        return false;
    jpeg_mem_src(jpeg, file.data, file.size);
    jpeg_read_header(jpeg, TRUE);
    jpeg->scale_num = 1;
    jpeg->scale_denom = (unsigned)shrink;
    jpeg_start_decompress(jpeg);
    const size_t stride = (size_t)jpeg->output_width * (size_t)jpeg->output_components;
    if (stride * jpeg->output_height != size)
        return false;
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, (JSAMPROW[]){pixels + stride * jpeg->output_scanline}, 1);
    return jpeg_finish_decompress(jpeg);
}

bool decode_by_libjpeg(pxf_blob file, int shrink, uint8_t *pixels, size_t size)
{
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jpeg.err = jpeg_std_error(&errors);
    errors.error_exit = escape;
    errors.emit_message = escape_from_warnings;
    jpeg_create_decompress(&jpeg);
    jmp_buf failure;
    jpeg.client_data = &failure;
    const bool sound = read_scanlines(&jpeg, file, shrink, pixels, size);
    jpeg_destroy_decompress(&jpeg);
    return sound;
}
