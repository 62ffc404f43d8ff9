#include "formats/jpeg/jpeg.h"

enum { FULL_CHROMA_QUALITY = 90 };

void pxf_jpeg_check(pxf_jpeg_errors *errors, pxf_status status)
{
    errors->status = status;
    if (status != PXF_OK)
        longjmp(errors->escape, 1);
}

static void on_error(j_common_ptr jpeg)
{
    pxf_jpeg_errors *errors = (pxf_jpeg_errors *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
        pxf_jpeg_check(errors, pxf_fail_memory(errors->error, "the JPEG codec"));
    pxf_jpeg_check(errors,
                   pxf_fail_format(errors->error, "damaged or unsupported JPEG: %s", message));
}

static void stay_silent(j_common_ptr jpeg)
{
    (void)jpeg;
}

struct jpeg_error_mgr *pxf_jpeg_errors_init(pxf_jpeg_errors *errors, pxf_error *error)
{
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = on_error;
    errors->manager.output_message = stay_silent;
    errors->status = PXF_OK;
    errors->error = error;
    return &errors->manager;
}

pxf_rect pxf_jpeg_unit(const pxf_writer *writer)
{
    int32_t subsampling = writer->shape.layout == PXF_GRAY ? 444 : writer->options.subsampling;
    if (!subsampling)
        subsampling = writer->options.quality < FULL_CHROMA_QUALITY ? 420 : 444;
    return (pxf_rect){.width = subsampling == 444 ? DCTSIZE : 2 * DCTSIZE,
                      .height = subsampling == 420 ? 2 * DCTSIZE : DCTSIZE};
}

void pxf_jpeg_configure(j_compress_ptr jpeg, const pxf_writer *writer, int32_t height)
{
    bool gray = writer->shape.layout == PXF_GRAY;
    pxf_rect unit = pxf_jpeg_unit(writer);
    jpeg->image_width = (JDIMENSION)writer->shape.width;
    jpeg->image_height = (JDIMENSION)height;
    jpeg->input_components = gray ? 1 : 3;
    jpeg->in_color_space = gray ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, writer->options.quality, TRUE);
    jpeg->comp_info[0].h_samp_factor = unit.width / DCTSIZE;
    jpeg->comp_info[0].v_samp_factor = unit.height / DCTSIZE;
    jpeg->write_JFIF_header = FALSE;
}

void pxf_jpeg_write_strip(j_compress_ptr jpeg, const pxf_strip *strip)
{
    for (int32_t y = 0; y < strip->count;) {
        JSAMPROW pointers[2 * DCTSIZE];
        int32_t some = PXF_MIN(2 * DCTSIZE, strip->count - y);
        for (int32_t i = 0; i < some; i++)
            pointers[i] = (JSAMPROW)(strip->rows + (y + i) * strip->stride);
        y += (int32_t)jpeg_write_scanlines(jpeg, pointers, (JDIMENSION)some);
    }
}
