#include "model/frame.h"

#include "model/paths.h"

#include <string.h>

static size_t count_pixels(const view_picture *picture)
{
    return (size_t)picture->shape.width * (size_t)picture->shape.height;
}

bool view_frame_take(view_frame *frame, const view_session *session)
{
    const view_picture *shown = &session->after;
    const view_look *look = session->looks[VIEW_AFTER];
    const size_t bytes = count_pixels(shown) * view_picture_pixel_bytes(shown);
    *frame = (view_frame){{shown->shape, g_try_malloc(bytes)},
                          g_memdup2(look, sizeof *look),
                          session->port.picture.aspect};
    if (frame->picture.pixels)
        memcpy(frame->picture.pixels, shown->pixels, bytes);
    return frame->picture.pixels;
}

void view_frame_clear(view_frame *frame)
{
    g_clear_pointer(&frame->picture.pixels, g_free);
    g_clear_pointer(&frame->look, g_free);
}

/* Leaves the 8-bit codes that the screen gets. In place, as no pixel grows. */
static void apply_look(view_picture *picture, const view_look *look)
{
    const view_shape shape = picture->shape;
    const int32_t colours = shape.channels < 3 ? 1 : 3;
    const uint8_t *curve = shape.linear ? view_srgb_curve() : NULL;
    const size_t bytes = view_picture_pixel_bytes(picture);
    for (size_t i = 0; i < count_pixels(picture); i++) {
        const uint8_t *pixel = picture->pixels + i * bytes;
        uint16_t codes[4];
        for (int32_t c = 0; c < 3; c++)
            codes[c] = (uint16_t)view_fine_code(pixel, c % colours, shape.type, curve);
        codes[3] = 0;
        view_look_apply(look, &codes, 1);
        if (shape.channels > colours)
            codes[colours] = (uint16_t)view_code(pixel, colours, shape.type, NULL);
        for (int32_t c = 0; c < shape.channels; c++)
            picture->pixels[i * (size_t)shape.channels + (size_t)c] = (uint8_t)codes[c];
    }
    picture->shape.type = PXF_U8;
    picture->shape.linear = false;
}

static pxf_status write_through(const char *steps, const pxf_image *image, pxf_image made,
                                const char *path, const pxf_io_options *options, pxf_error *error)
{
    pxf_device *device = NULL;
    pxf_chain *chain = NULL;
    const bool failed = pxf_device_open("cpu", NULL, &device, error) ||
                        pxf_chain_create(device, steps, NULL, &chain, error) ||
                        pxf_image_create(NULL, PXF_ON_HOST, &made, error) ||
                        pxf_chain_run(chain, image, &made, error) ||
                        pxf_image_write(path, &made, options, error);
    pxf_image_destroy(&made);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    return failed ? error->status : PXF_OK;
}

pxf_status view_frame_write(view_frame *frame, const char *path, const pxf_io_options *options,
                            const char **loss, pxf_error *error)
{
    const view_shape *shape = &frame->picture.shape;
    const bool linear_file = view_path_has_extension(path, "exr|hdr|rgbe");
    const bool keeps_floats =
        shape->type == PXF_F32 && (linear_file || view_path_has_extension(path, "pfm|tiff?"));
    if (frame->look && !keeps_floats)
        apply_look(&frame->picture, frame->look);
    if (frame->look)
        *loss = keeps_floats ? "It does not say which colours its samples stand for."
                             : "Its colours are those on the screen: sRGB, in 8 bits.";

    /* The curve that `pixfuse run` puts between linear and coded files. */
    const char *curve = keeps_floats    ? NULL
                        : linear_file   ? "linear"
                        : shape->linear ? "srgb"
                                        : NULL;
    const pxf_image image = view_picture_image(&frame->picture);
    const pxf_image made = {.width =
                                (int32_t)CLAMP(round(image.width * frame->aspect), 1, PXF_MAX_SIDE),
                            .height = image.height,
                            .type = curve ? PXF_F32 : image.type,
                            .layout = image.layout};
    g_autoptr(GString) steps = g_string_new(curve);
    if (made.width != image.width)
        g_string_append_printf(steps, "%sresize(%d, %d)", curve ? " | " : "", made.width,
                               made.height);
    return steps->len ? write_through(steps->str, &image, made, path, options, error)
                      : pxf_image_write(path, &image, options, error);
}
