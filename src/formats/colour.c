#include "formats/colour.h"

#include "base/system.h"
#include "formats/bytes.h"

enum { HEADER_BYTES = 132, TASK_PIXELS = 1 << 15 };

typedef struct pxf_colour {
    const pxf_colour_engine *engine;
    void *transform;
} pxf_colour;

int32_t pxf_profile_inspect(pxf_blob *profile)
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

const pxf_colour_engine *pxf_colour_engine_load(const pxf_log *log, const char *name)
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

static void check_profile(pxf_reader *reader)
{
    pxf_blob *profile = &reader->info.metadata.icc;
    if (profile->size == 0)
        return;
    int32_t colours = pxf_profile_inspect(profile);
    if (colours == 0 || (colours == 4) != reader->cmyk) {
        pxf_profile_notice_unusable(reader->options.log, reader->name);
        *profile = (pxf_blob){0};
    }
}

static bool is_srgb_gamut(const pxf_colour_space *space)
{
    return pxf_code_of_primaries(&space->primaries) == PXF_H273_BT709;
}

static bool must_convert(const pxf_reader *reader, const pxf_colour_space *space)
{
    const pxf_format *destination = reader->options.destination;
    const pxf_metadata *metadata = &reader->info.metadata;
    if (reader->cmyk || reader->options.to_srgb)
        return true;
    if (!destination || destination->profile ||
        (destination->cicp && pxf_cicp_known(metadata->cicp) && !reader->info.linear))
        return false;
    /* A gamma on its own is too often wrong to change pixels unasked, so it is named as lost. */
    return metadata->gamma == 0 || space->icc_size > 0 || pxf_cicp_known(metadata->cicp) ||
           !is_srgb_gamut(space);
}

/* A linear format has primaries of its own choice, so the curve alone must change: to the one that
 * a job then decodes, or for floats, which a job leaves alone, to linear light. */
static pxf_colour_space choose_target(const pxf_reader *reader, const pxf_colour_space *space)
{
    const pxf_format *destination = reader->options.to_srgb ? NULL : reader->options.destination;
    pxf_colour_space target = PXF_SRGB_SPACE;
    bool to_linear = destination && destination->linear;
    if (reader->info.linear || (to_linear && reader->info.shape.type == PXF_F32))
        target.curve = PXF_CURVE_LINEAR;
    if (to_linear && destination->chromaticities && !reader->cmyk) {
        const pxf_colour_engine *engine =
            space->icc_size ? pxf_colour_engine_load(NULL, reader->name) : NULL;
        pxf_colour_space described = engine ? engine->describe(space) : *space;
        if (pxf_chromaticities_known(&described.primaries))
            target.primaries = described.primaries;
    }
    return target;
}

/* False if the tags stay, as they cannot be applied. */
static bool open_conversion(pxf_reader *reader, const pxf_colour_space *from,
                            const pxf_colour_space *to)
{
    if (pxf_colour_space_equal(from, to))
        return true;
    pxf_colour *colour = pxf_arena_alloc(&reader->arena, 1, sizeof *colour);
    if (!colour || !pxf_colour_space_known(from) ||
        !(colour->engine = pxf_colour_engine_load(reader->options.log, reader->name)))
        return false;
    if (!colour->engine->open(from, to, &reader->info.shape, reader->cmyk, &colour->transform))
        pxf_profile_notice_unusable(reader->options.log, reader->name);
    else if (colour->transform)
        reader->colour = colour;
    if (pxf_curve_is_hdr(from->curve))
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG}, "the HDR range");
    return true;
}

pxf_status pxf_colour_open(pxf_reader *reader, pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    check_profile(reader);
    pxf_colour_tags_read(reader);
    const pxf_colour_space space = pxf_colour_space_of(metadata, reader->info.linear);
    bool tagged = metadata->icc.size > 0 || pxf_cicp_known(metadata->cicp) || metadata->gamma > 0 ||
                  pxf_chromaticities_known(&metadata->chromaticities);
    if (tagged && must_convert(reader, &space)) {
        const pxf_colour_space target = choose_target(reader, &space);
        if (open_conversion(reader, &space, &target) || reader->cmyk) {
            reader->info.linear = target.curve == PXF_CURVE_LINEAR;
            metadata->icc = (pxf_blob){0};
            metadata->cicp = (pxf_cicp){0};
            metadata->chromaticities =
                is_srgb_gamut(&target) ? (pxf_chromaticities){0} : target.primaries;
            metadata->gamma = reader->info.linear && !is_srgb_gamut(&target) ? 1 : 0;
            pxf_inventory_settle(&metadata->inventory, PXF_PART_ICC, PXF_PART_KEPT);
            pxf_inventory_settle(&metadata->inventory, PXF_PART_CICP, PXF_PART_KEPT);
        }
    }
    return reader->arena.failed ? pxf_fail_memory(error, "a colour transform") : PXF_OK;
}

/* Without a profile, each ink takes its share of the light. */
static void convert_plain_inks(const pxf_image *shape, const uint8_t *inks, uint8_t *row,
                               int32_t width)
{
    uint32_t max = (uint32_t)pxf_type_max(shape->type);
    size_t channels = (size_t)pxf_image_samples(shape), step = channels + 1;
    for (size_t x = 0; x < (size_t)width; x++) {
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
    int32_t width, count, task_rows;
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
            colour->engine->convert(colour->transform, from, to, work->width);
        else
            convert_plain_inks(shape, from, to, work->width);
    }
}

void pxf_colour_convert(const pxf_reader *reader, const uint8_t *from, ptrdiff_t from_stride,
                        uint8_t *to, ptrdiff_t to_stride, int32_t count)
{
    const pxf_rect part = pxf_reader_part(reader, reader->row - count, count);
    if (pxf_rect_empty(part))
        return;
    const pxf_image *shape = &reader->info.shape;
    const ptrdiff_t above = part.y - (reader->row - count), samples = pxf_image_samples(shape),
                    before = (ptrdiff_t)part.x * pxf_type_bytes(shape->type);
    conversion work = {reader,    NULL,       NULL,        from_stride,
                       to_stride, part.width, part.height, part.height};
    work.from = from + above * from_stride + before * (samples + reader->cmyk);
    work.to = to + above * to_stride + before * samples;
    if (!reader->options.pool) {
        convert_some(&work, 0, 0);
        return;
    }
    work.task_rows = PXF_MAX(TASK_PIXELS / part.width, 1);
    pxf_pool_run(reader->options.pool, (part.height - 1) / work.task_rows + 1, convert_some, &work);
}

void pxf_colour_close(pxf_reader *reader)
{
    if (reader->colour)
        reader->colour->engine->close(reader->colour->transform);
}
