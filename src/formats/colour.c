#include "formats/colour.h"

#include "base/system.h"
#include "formats/bytes.h"

enum { HEADER_BYTES = 132, TASK_PIXELS = 1 << 15 };

typedef struct pxf_colour {
    const pxf_colour_engine *engine;
    void *transform;
} pxf_colour;

/* The number of colours that a profile is for, and its true size; 0 if it is unusable. */
static int32_t inspect_profile(pxf_blob *profile)
{
    static const char spaces[][5] = {"GRAY", "----", "RGB ", "CMYK"};
    if (profile->size < HEADER_BYTES || memcmp(profile->data + 36, "acsp", 4) != 0)
        return 0;
    size_t size = pxf_get_be(profile->data, 4);
    if (size < HEADER_BYTES || size > profile->size)
        return 0;
    profile->size = size;
    for (int32_t i = 0; i < 4; i++)
        if (i != 1 && memcmp(profile->data + 16, spaces[i], 4) == 0)
            return i + 1;
    return 0;
}

static const pxf_colour_engine *load_engine(const pxf_log *log, const char *name)
{
    const pxf_colour_engine *(*entry)(void);
    pxf_error error;
    if (pxf_module_open("colour", "pxf_module_colour",
                        "pixfuse needs to be built with liblcms2-dev", &entry, &error) == PXF_OK)
        return entry();
    pxf_log_write(log, PXF_LOG_NOTICE, "%s: the colour profile is ignored: %s", name,
                  error.message);
    return NULL;
}

void pxf_profile_notice_unusable(const pxf_log *log, const char *name)
{
    pxf_log_write(log, PXF_LOG_NOTICE,
                  "%s: the colour profile is ignored: it is damaged or for other channels", name);
}

pxf_status pxf_colour_open(pxf_reader *reader, pxf_error *error)
{
    pxf_blob profile = reader->info.metadata.icc;
    if (profile.size == 0)
        return PXF_OK;
    reader->info.metadata.icc = (pxf_blob){0};
    int32_t colours = reader->cmyk ? 4 : pxf_layout_describe(reader->info.shape.layout)->colours;
    int32_t profile_colours = inspect_profile(&profile);
    if (profile_colours == 0 || (profile_colours == 4) != reader->cmyk) {
        pxf_profile_notice_unusable(reader->options.log, reader->name);
        return PXF_OK;
    }
    if (!reader->cmyk && !reader->options.to_srgb) {
        reader->info.metadata.icc = profile;
        return PXF_OK;
    }
    pxf_colour *colour = pxf_arena_alloc(&reader->arena, 1, sizeof *colour);
    if (!colour)
        return pxf_fail_memory(error, "a colour transform");
    if (!(colour->engine = load_engine(reader->options.log, reader->name)))
        return PXF_OK;
    if (profile_colours != colours)
        profile = colour->engine->refit(profile, &reader->arena);
    if (!colour->engine->open(profile, &reader->info.shape, reader->cmyk, &colour->transform))
        pxf_profile_notice_unusable(reader->options.log, reader->name);
    else if (colour->transform)
        reader->colour = colour;
    return PXF_OK;
}

/* Without a profile, each ink takes its share of the light. */
static void convert_plain_inks(const pxf_image *shape, const uint8_t *inks, uint8_t *row)
{
    uint32_t max = (uint32_t)pxf_type_max(shape->type);
    size_t channels = (size_t)pxf_image_samples(shape), step = channels + 1;
    for (size_t x = 0; x < (size_t)shape->width; x++) {
        uint32_t light = max - pxf_get_sample(inks, step * x + 3, shape->type);
        if (shape->layout == PXF_RGBA)
            pxf_put_sample(row, 4 * x + 3, shape->type,
                           pxf_get_sample(inks, step * x + 4, shape->type));
        for (size_t c = 0; c < 3; c++) {
            uint32_t share = max - pxf_get_sample(inks, step * x + c, shape->type);
            pxf_put_sample(row, channels * x + c, shape->type, pxf_rescale(share, max, light));
        }
    }
}

typedef struct conversion {
    const pxf_reader *reader;
    const uint8_t *from;
    uint8_t *to;
    ptrdiff_t from_stride, to_stride;
    int32_t count, task_rows;
} conversion;

static void convert_some(void *context, int32_t index, int32_t worker)
{
    (void)worker;
    const conversion *work = context;
    const pxf_colour *colour = work->reader->colour;
    const pxf_image *shape = &work->reader->info.shape;
    int32_t first = index * work->task_rows;
    for (int32_t y = first; y < PXF_MIN(first + work->task_rows, work->count); y++) {
        const uint8_t *from = work->from + y * work->from_stride;
        uint8_t *to = work->to + y * work->to_stride;
        if (colour)
            colour->engine->convert(colour->transform, from, to, shape->width);
        else
            convert_plain_inks(shape, from, to);
    }
}

void pxf_colour_convert(const pxf_reader *reader, const uint8_t *from, ptrdiff_t from_stride,
                        uint8_t *to, ptrdiff_t to_stride, int32_t count)
{
    conversion work = {reader, from, NULL, from_stride, to_stride, count, count};
    work.to = to;
    if (!reader->options.pool) {
        convert_some(&work, 0, 0);
        return;
    }
    work.task_rows = PXF_MAX(TASK_PIXELS / reader->info.shape.width, 1);
    pxf_pool_run(reader->options.pool, (count - 1) / work.task_rows + 1, convert_some, &work);
}

void pxf_colour_close(pxf_reader *reader)
{
    if (reader->colour)
        reader->colour->engine->close(reader->colour->transform);
}

pxf_blob pxf_profile_fit(pxf_writer *writer, pxf_blob profile)
{
    if (profile.size == 0)
        return profile;
    const char *name = pxf_output_name(writer->output);
    int32_t colours = inspect_profile(&profile);
    if (colours == pxf_layout_describe(writer->shape.layout)->colours)
        return (pxf_blob){pxf_arena_copy(&writer->arena, profile.data, profile.size, 1),
                          profile.size};
    pxf_blob fitted = {0};
    const pxf_colour_engine *engine = load_engine(writer->options.log, name);
    if (engine && (colours == 1 || colours == 3))
        fitted = engine->refit(profile, &writer->arena);
    if (engine && fitted.size == 0)
        pxf_profile_notice_unusable(writer->options.log, name);
    return fitted;
}
