/* HEIC, and HEIF with any other codec that libheif has. It is only read. */
#include "formats/modules/errand.h"
#include "formats/modules/heif.h"
#include "formats/modules/whole.h"

#include <libheif/heif.h>
#include <pthread.h>
#include <stdlib.h>

/* How many copies of the picture libheif and its decoder hold at most: tiles are converted one by
 * one, and any other picture passes whole through each stage. */
enum { GRID_COPIES = 2, SINGLE_COPIES = 4 };

typedef struct heic_work {
    uint8_t *file;
    struct heif_context *context;
    struct heif_image_handle *handle;
    struct heif_image *image;
} heic_work;

typedef struct heic_reader {
    void *work;
    uint64_t memory; /* that decoding takes */
    pxf_decoded picture;
} heic_reader;

static void release_work(void *argument)
{
    heic_work *work = argument;
    if (work->image)
        heif_image_release(work->image);
    if (work->handle)
        heif_image_handle_release(work->handle);
    if (work->context)
        heif_context_free(work->context);
    free(work->file);
    free(work);
}

static pxf_status check(struct heif_error result, pxf_error *error)
{
    if (result.code == heif_error_Ok)
        return PXF_OK;
    /* Some of the messages end with a line feed. */
    int length = (int)strcspn(result.message, "\n");
    if (result.subcode == heif_suberror_Security_limit_exceeded)
        return pxf_fail(error, PXF_ERROR_LIMIT, "over libheif's limits: %.*s", length,
                        result.message);
    if (result.subcode == heif_suberror_End_of_data)
        return pxf_fail_format(error, "the file is truncated");
    if (result.code == heif_error_Memory_allocation_error)
        return pxf_fail_memory(error, "the HEIC decoder");
    if (result.subcode == heif_suberror_Unsupported_codec ||
        result.code == heif_error_Plugin_loading_error)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                        "libheif has no decoder for it (HEVC needs its libde265 plugin): %.*s",
                        length, result.message);
    return pxf_fail_format(error, "damaged or unsupported HEIF: %.*s", length, result.message);
}

static void start_library(void)
{
    /* A plugin that fails to load is missed only by the files that need it. */
    heif_init(NULL);
}

/* The job turns the picture, as for any other format, so libheif must not. Its option for that
 * does not reach the alpha picture in every version. */
static void detach_transformations(const pxf_heif *file, const pxf_heif_item *item)
{
    pxf_file_box property;
    for (size_t i = 0; pxf_heif_property_at(file, item, i, &property); i++) {
        size_t size = (size_t)item->index_bytes;
        if (pxf_fourcc_in(property.type, "clap irot imir"))
            memset(pxf_heif_edit(file, item->associations.data + i * size), 0, size);
    }
}

static pxf_heif_view take_view(const pxf_heif *file, int32_t width, int32_t height)
{
    pxf_heif_view view = {.crop = {0, 0, width, height}};
    pxf_file_box property;
    for (size_t i = 0; pxf_heif_property_at(file, file->page, i, &property); i++) {
        uint32_t aperture[8];
        if (pxf_fourcc_in(property.type, "irot")) {
            pxf_heif_view_rotate(&view, (uint32_t)pxf_fields_number(&property.body, 1));
        } else if (pxf_fourcc_in(property.type, "imir")) {
            pxf_heif_view_mirror(&view, (uint32_t)pxf_fields_number(&property.body, 1));
        } else if (pxf_fourcc_in(property.type, "clap")) {
            for (size_t k = 0; k < PXF_COUNT(aperture); k++)
                aperture[k] = (uint32_t)pxf_fields_number(&property.body, 4);
            pxf_heif_view_crop(&view, aperture);
        }
    }
    detach_transformations(file, file->page);
    for (size_t i = 0; i < file->reference_count; i++) {
        const pxf_heif_reference *link = &file->references[i];
        if (link->to == file->page && link->from->level > 0)
            detach_transformations(file, link->from);
    }
    return view;
}

static bool is_gray(const pxf_heif *file)
{
    enum { CHROMA_FORMAT = 16 };
    pxf_box_fields configuration = pxf_heif_property(file, pxf_heif_coded_item(file), "hvcC").body;
    return !pxf_fourcc_in(file->page->type, "iovl") && configuration.size > CHROMA_FORMAT &&
           (configuration.data[CHROMA_FORMAT] & 3) == 0;
}

/* A grid may leave the colour to its tiles. */
static pxf_status read_colour(pxf_reader *reader, const pxf_heif *file, pxf_error *error)
{
    const pxf_heif_item *item =
        pxf_heif_property(file, file->page, "colr").start ? file->page : pxf_heif_coded_item(file);
    pxf_blob profile = {0};
    uint32_t primaries = 0, transfer = 0;
    pxf_file_box box;
    for (size_t i = 0; pxf_heif_property_at(file, item, i, &box); i++) {
        if (!pxf_fourcc_in(box.type, "colr"))
            continue;
        pxf_fourcc kind = pxf_fields_fourcc(&box.body);
        if (pxf_fourcc_in(kind, "prof rICC")) {
            profile = (pxf_blob){box.body.data, box.body.size};
        } else if (pxf_fourcc_in(kind, "nclx")) {
            primaries = (uint32_t)pxf_fields_number(&box.body, 2);
            transfer = (uint32_t)pxf_fields_number(&box.body, 2);
            /* Only lossless coding is worth storing RGB for. */
            reader->info.lossless = pxf_fields_number(&box.body, 2) == 0 && !box.body.overrun;
        }
    }
    return pxf_heif_set_colour(reader, profile, primaries, transfer, error);
}

static pxf_status open_page(const pxf_reader *reader, heic_work *work, const pxf_heif *file,
                            pxf_error *error)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_library);
    if (!(work->context = heif_context_alloc()))
        return pxf_fail_memory(error, "the HEIC decoder");
    int32_t threads = pxf_threads_of(reader->options.pool);
    heif_context_set_max_decoding_threads(work->context, threads > 1 ? threads : 0);
    PXF_TRY(check(
        heif_context_read_from_memory_without_copy(work->context, file->bytes, file->size, NULL),
        error));
    return check(heif_context_get_primary_image_handle(work->context, &work->handle), error);
}

static pxf_status open_heic(pxf_reader *reader, pxf_error *error)
{
    heic_reader *state = reader->state;
    heic_work *work = state->work = calloc(1, sizeof *work);
    if (!work)
        return pxf_fail_memory(error, "the HEIC decoder");
    pxf_heif file = {0};
    PXF_TRY(pxf_whole_file(reader, &work->file, &file.size, error));
    file.bytes = work->file;
    PXF_TRY(pxf_heif_parse(reader, &file, error));
    PXF_TRY(pxf_heif_choose_page(reader, &file, false, error));
    if (!file.page)
        return pxf_fail_format(error, "damaged or unsupported HEIF: it names no primary picture");

    pxf_box_fields size = pxf_heif_property(&file, file.page, "ispe").body;
    pxf_box_version(&size, NULL);
    int64_t width = (int64_t)pxf_fields_number(&size, 4);
    int64_t height = (int64_t)pxf_fields_number(&size, 4);
    PXF_TRY(pxf_reader_set_shape(reader, width, height, PXF_U8, PXF_RGB, error));
    pxf_heif_view view = take_view(&file, (int32_t)width, (int32_t)height);
    pxf_heif_set_tracks_aside(reader, &file, false);
    PXF_TRY(open_page(reader, work, &file, error));

    bool alpha = heif_image_handle_has_alpha_channel(work->handle);
    int32_t bits = PXF_MAX(heif_image_handle_get_luma_bits_per_pixel(work->handle), 8);
    PXF_TRY(pxf_heif_view_apply(reader, &view, bits,
                                pxf_layout_for(is_gray(&file) ? 1 : 3, alpha, PXF_RGB), error));
    state->picture = (pxf_decoded){
        .left = view.crop.x,
        .top = view.crop.y,
        .premultiplied = alpha && heif_image_handle_is_premultiplied_alpha(work->handle)};
    state->memory = (uint64_t)(width * height) * (alpha ? 4 : 3) * (bits > 8 ? 2 : 1) *
                    (pxf_fourcc_in(file.page->type, "grid") ? GRID_COPIES : SINGLE_COPIES);
    PXF_TRY(read_colour(reader, &file, error));
    return pxf_heif_list_parts(reader, &file, false, error);
}

static pxf_status decode(void *argument, pxf_error *error)
{
    heic_work *work = argument;
    return check(
        heif_decode_image(work->handle, &work->image, heif_colorspace_RGB, heif_chroma_444, NULL),
        error);
}

static void add_plane(pxf_decoded *picture, const struct heif_image *image,
                      enum heif_channel channel)
{
    int stride = 0;
    const uint8_t *data = heif_image_get_plane_readonly(image, channel, &stride);
    int32_t bits = data ? heif_image_get_bits_per_pixel_range(image, channel) : 0;
    picture->planes[picture->count++] =
        (pxf_decoded_plane){.data = data,
                            .stride = (size_t)stride,
                            .step = bits > 8 ? 2 : 1,
                            .width = heif_image_get_width(image, channel),
                            .height = heif_image_get_height(image, channel),
                            .bits = bits};
}

static pxf_status read_heic(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    static const enum heif_channel colours[] = {heif_channel_R, heif_channel_G, heif_channel_B};
    heic_reader *state = reader->state;
    if (state->picture.count == 0) {
        PXF_TRY(pxf_budget_take(reader->options.budget, state->memory,
                                "a HEIC is decoded whole, which", error));
        PXF_TRY(pxf_errand_run((pxf_errand){decode, release_work}, &state->work,
                               pxf_whole_watch(reader), error));
        const heic_work *work = state->work;
        const pxf_layout_info *layout = pxf_layout_describe(reader->info.shape.layout);
        for (size_t i = 0; i < (layout->colours == 1 ? 1 : PXF_COUNT(colours)); i++)
            add_plane(&state->picture, work->image, colours[i]);
        if (layout->alpha)
            add_plane(&state->picture, work->image, heif_channel_Alpha);
    }
    return pxf_decoded_read(reader, &state->picture, rows, stride, count, error);
}

static void close_heic(pxf_reader *reader)
{
    const heic_reader *state = reader->state;
    if (state->work)
        release_work(state->work);
}

pxf_codec pxf_module_codec(void)
{
    static const pxf_decoder decoder = {sizeof(heic_reader), open_heic, read_heic,
                                        .close = close_heic};
    return (pxf_codec){.decoder = &decoder};
}
