#include "job/recolour.h"

#include "engine/steps.h"
#include "formats/colour.h"
#include "job/sdr.h"

#include <pixfuse/device.h>

/* The goal's space, or its primaries with the image's own kind of light. */
static pxf_colour_space choose_target(const pxf_image *image, const pxf_colour_space *space,
                                      const pxf_colour_goal *goal, const char *name)
{
    bool linear = space->curve == PXF_CURVE_LINEAR;
    /* Floats that no tag calls linear may be either. */
    bool keeps_light = goal->keeps_light || (image->type == PXF_F32 && !linear);
    if (!keeps_light || linear == (goal->space.curve == PXF_CURVE_LINEAR))
        return goal->space;
    const pxf_colour_engine *engine =
        goal->space.icc_size ? pxf_colour_engine_load(NULL, name) : NULL;
    return (pxf_colour_space){.primaries = engine ? engine->describe(&goal->space).primaries
                                                  : goal->space.primaries,
                              .curve = linear ? PXF_CURVE_LINEAR : PXF_CURVE_SRGB};
}

/* `hdr`, if given, is the image's space, from which it is tone-mapped to sRGB. */
static pxf_status widen(const pxf_image *image, const pxf_colour_space *hdr, pxf_image *wide,
                        pxf_error *error)
{
    pxf_chain *chain = NULL;
    PXF_TRY(pxf_image_create(NULL, PXF_ON_HOST, wide, error));
    PXF_TRY(pxf_chain_open_converter(1, &chain, error));
    pxf_status status = hdr ? pxf_sdr_add_for_space(hdr, chain, error) : PXF_OK;
    if (status == PXF_OK)
        status = pxf_chain_run(chain, image, wide, error);
    pxf_chain_destroy(chain);
    return status;
}

static void scale_colours(float *row, const pxf_image *shape, float scale)
{
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    for (int32_t x = 0; x < shape->width; x++, row += layout->channels)
        for (int32_t c = 0; c < layout->colours; c++)
            row[c] *= scale;
}

pxf_status pxf_image_recolour(const pxf_image *image, const pxf_colour_space *space,
                              const pxf_colour_goal *goal, const char *name, const pxf_log *log,
                              pxf_image *converted, pxf_error *error)
{
    const pxf_colour_space target = choose_target(image, space, goal, name);
    const pxf_colour_engine *engine =
        pxf_colour_space_equal(space, &target) ? NULL : pxf_colour_engine_load(log, name);
    if (!engine)
        return PXF_OK;
    /* The result is rounded once more, so this step takes more bits than a file has. */
    pxf_image wide = pxf_image_shape(image);
    bool hdr = pxf_curve_is_hdr(target.curve);
    wide.type =
        image->type == PXF_F32 || target.curve == PXF_CURVE_LINEAR || hdr ? PXF_F32 : PXF_U16;
    const bool maps = pxf_curve_is_hdr(space->curve) && !hdr && target.curve != PXF_CURVE_LINEAR;
    const pxf_colour_space widened = maps ? PXF_SRGB_SPACE : *space;
    void *transform = NULL;
    if (!pxf_colour_space_known(space) || !pxf_colour_space_known(&target) ||
        !engine->open(&widened, &target, &wide, false, &transform)) {
        pxf_log_write(log, PXF_LOG_NOTICE, "%s: cannot be converted to the input's colours", name);
        return PXF_OK;
    }
    if (maps)
        pxf_log_write(log, PXF_LOG_NOTICE, "%s: its HDR is tone-mapped, as the input has none",
                      name);
    else if (!transform)
        return PXF_OK;
    *converted = wide;
    pxf_status status = widen(image, maps ? space : NULL, converted, error);
    for (int32_t y = 0; status == PXF_OK && transform && y < converted->height; y++) {
        void *row = (uint8_t *)converted->data + y * converted->stride;
        engine->convert(transform, row, row, converted->width);
        if (hdr)
            scale_colours(row, converted, (float)pxf_curve_white(target.curve));
    }
    if (transform)
        engine->close(transform);
    return status;
}
