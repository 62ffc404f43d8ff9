/* JPEG XL, by libjxl. */
#ifndef PXF_FORMATS_MODULES_JXL_H
#define PXF_FORMATS_MODULES_JXL_H

#include "formats/codec.h"

#include <jxl/decode.h>
#include <jxl/encode.h>
#include <jxl/thread_parallel_runner.h>
#include <lcms2.h>

extern const pxf_decoder pxf_jxl_decoder;
extern const pxf_encoder pxf_jxl_encoder;

/* The code of the part that holds the peak brightness, as a float. */
enum { PXF_JXL_INTENSITY_TARGET = 1 };

static inline JxlPixelFormat pxf_jxl_pixel_format(const pxf_image *shape)
{
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    return (JxlPixelFormat){.num_channels = (uint32_t)layout->colours + layout->alpha,
                            .data_type = shape->type == PXF_U8    ? JXL_TYPE_UINT8
                                         : shape->type == PXF_U16 ? JXL_TYPE_UINT16
                                                                  : JXL_TYPE_FLOAT};
}

/* NULL when memory runs out. It is not the job's pool, which an abandoned call would outlive. */
static inline void *pxf_jxl_create_threads(int32_t threads)
{
    return JxlThreadParallelRunnerCreate(NULL, threads > 1 ? (size_t)threads : 0);
}

/* Keeps a container's metadata and lists its other boxes. `file` becomes what libjxl needs. */
pxf_status pxf_jxl_read_boxes(pxf_reader *reader, pxf_blob *file, pxf_error *error);

/* How a lossy file's pixels return to its ICC profile. Zeroed for other files. */
typedef struct pxf_jxl_conversion {
    bool from_srgb;          /* libjxl is to be asked for sRGB: as linear floats, if there is... */
    cmsHTRANSFORM transform; /* ...this, which makes the reader's rows of them */
} pxf_jxl_conversion;

/* Sets the reader's colour tags. */
pxf_status pxf_jxl_read_colour(pxf_reader *reader, JxlDecoder *decoder, const JxlBasicInfo *info,
                               pxf_jxl_conversion *conversion, pxf_error *error);
bool pxf_jxl_prefer_srgb(JxlDecoder *decoder, const pxf_image *shape, bool linear);

/* The writer's colour tags, where it has no profile to write. False if JPEG XL lacks their curve.
 */
bool pxf_jxl_colour_encoding(const pxf_writer *writer, JxlColorEncoding *encoding);

/* Whether libjxl would clip the writer's colours on their way to XYB, as old versions do to sRGB's.
 */
bool pxf_jxl_would_clip(const pxf_writer *writer);

#endif
