#include "job/write.h"

#include "engine/chain.h"
#include "job/losses.h"
#include "job/shrink.h"

#include <stdlib.h>

typedef struct encoded_file {
    void *bytes;
    size_t size;
} encoded_file;

/* What the pages of one output share. */
typedef struct destination {
    encoded_file *encoded;
    pxf_output *output; /* opened once the first page has a plan */
    pxf_inventory lost;
    pxf_arena arena;
} destination;

static pxf_status write_rows(void *writer, const void *rows, ptrdiff_t stride, int32_t count,
                             pxf_error *error)
{
    return pxf_writer_write(writer, rows, stride, count, error);
}

static const pxf_inventory NOTHING;

static pxf_losses losses_of(const pxf_route *route, const pxf_inventory *held,
                            const pxf_inventory *written)
{
    return (pxf_losses){.input = route->source->name,
                        .format = route->format->name,
                        .held = held,
                        .written = written,
                        .replaces = route->replaces,
                        .settings = route->settings};
}

static pxf_status fill_page(const pxf_route *route, pxf_writer *writer, destination *to,
                            pxf_error *error)
{
    const pxf_reader *reader = route->source->reader;
    pxf_losses losses =
        losses_of(route, reader ? &pxf_reader_info(reader)->metadata.inventory : &NOTHING,
                  pxf_writer_inventory(writer));
    PXF_TRY(pxf_losses_check(&losses, false, error));
    pxf_row_sink sink = {write_rows, writer, pxf_writer_batch_rows(writer), writer};
    PXF_TRY(pxf_shrink_or_stream(route, &sink, error));
    PXF_TRY(pxf_losses_check(&losses, true, error));
    pxf_losses_gather(&losses, &to->lost, &to->arena);
    return to->arena.failed ? pxf_fail_memory(error, "metadata") : PXF_OK;
}

static pxf_status list_shortfalls(const pxf_route *route, pxf_writer *writer, pxf_error *error)
{
    /* Bands and stored words hold all of the picture, whatever their layout says. */
    if (route->coding.form != PXF_ROWS_PICTURE)
        return PXF_OK;
    const pxf_layout_info *from = pxf_layout_describe(route->made.layout);
    const pxf_layout_info *to = pxf_layout_describe(route->result.layout);
    if (from->alpha && !to->alpha)
        PXF_TRY(pxf_writer_lacks(writer, PXF_PART_BAND, "alpha (flattened over white)", error));
    if (from->colours > to->colours)
        PXF_TRY(pxf_writer_lacks(writer, PXF_PART_BAND, "colour (made gray)", error));
    const pxf_type_info *wanted = pxf_type_describe(route->made.type);
    if (!route->source->reader || wanted->bytes <= pxf_type_describe(route->result.type)->bytes)
        return PXF_OK;
    return pxf_writer_lacks(writer, PXF_PART_PRECISION,
                            pxf_type_is_float(route->made.type)
                                ? "the range and precision of floats"
                                : "the precision beyond 8 bits",
                            error);
}

pxf_status pxf_route_open_writer(const pxf_route *route, pxf_output *output, pxf_writer **writer,
                                 pxf_error *error)
{
    pxf_job_source *source = route->source;
    pxf_writer_options options = pxf_settings_writer(
        route->settings, route->format, source->reader ? pxf_reader_info(source->reader) : NULL);
    options.change = route->change;
    options.coding = route->coding;
    options.source = source->reader;
    options.depth_asked = route->settings->depth != PXF_DEPTH_AUTO;
    options.links = route->links;
    options.budget = &source->budget;
    options.pool = source->pool;
    PXF_TRY(pxf_writer_open(output, route->format, &route->result, &options, writer, error));
    return list_shortfalls(route, *writer, error);
}

static pxf_status encode(pxf_route *route, destination *to, pxf_error *error)
{
    if (!to->output)
        PXF_TRY(to->encoded ? pxf_output_open_memory(route->output, &to->output, error)
                            : pxf_output_open(route->output, &to->output, error));
    route->output = pxf_output_name(to->output);
    pxf_writer *writer = NULL;
    pxf_status status = pxf_route_open_writer(route, to->output, &writer, error);
    if (status == PXF_OK)
        status = fill_page(route, writer, to, error);
    pxf_writer_close(writer);
    return status;
}

/* Each page gets a route of its own, as it may differ from the others in size, type and colours. */
static pxf_status write_page(pxf_route route, destination *to, pxf_error *error)
{
    pxf_chain *given = route.chain;
    const pxf_colour_goal colours =
        pxf_settings_colours(route.settings, given, pxf_source_colour_space(route.source),
                             (pxf_light){route.source->linear, route.source->image.type});
    pxf_chain_set_colours(given, &colours);
    pxf_status status = pxf_route_plan(&route, error);
    if (status == PXF_OK)
        status = encode(&route, to, error);
    pxf_route_close(&route);
    pxf_chain_set_colours(given, NULL);
    return status;
}

static pxf_status write_next_page(const pxf_route *route, destination *to, pxf_error *error)
{
    pxf_status status = pxf_source_turn_page(route->source, error);
    if (status == PXF_OK)
        status = write_page(*route, to, error);
    const pxf_page_walk *walk = &route->source->options.walk;
    if (status != PXF_OK && status != PXF_ERROR_CANCELLED)
        pxf_error_prefix(error, "page %d of %d", walk->next + 1, walk->pages);
    return status;
}

/* The output takes its place only once it is known what that would cost. */
static pxf_status write_pages(pxf_route route, destination *to, pxf_error *error)
{
    const pxf_job_source *source = route.source;
    pxf_page_links links = {.most_pages =
                                source->reader ? pxf_reader_info(source->reader)->walk.pages : 0};
    route.links = links.most_pages ? &links : NULL;
    PXF_TRY(write_page(route, to, error));
    while (route.links && pxf_reader_info(source->reader)->walk.position)
        PXF_TRY(write_next_page(&route, to, error));
    if (route.replaces)
        PXF_TRY(pxf_output_sync(to->output, error));
    PXF_TRY(pxf_output_commit(to->output, error));
    const pxf_losses losses = losses_of(&route, &NOTHING, &to->lost);
    pxf_losses_report(&losses);
    return PXF_OK;
}

/* Into `encoded`, or if that is NULL to the route's path. */
static pxf_status write_route(pxf_route route, encoded_file *encoded, pxf_error *error)
{
    destination to = {.encoded = encoded};
    pxf_status status = write_pages(route, &to, error);
    if (status == PXF_OK && encoded) {
        encoded->size = (size_t)pxf_output_size(to.output);
        encoded->bytes = pxf_output_take_memory(to.output);
    }
    pxf_output_close(to.output);
    pxf_arena_free(&to.arena);
    return status;
}

pxf_status pxf_route_write(pxf_route route, pxf_error *error)
{
    return write_route(route, NULL, error);
}

static pxf_status write_image(const char *output, const pxf_image *image,
                              const pxf_io_options *options, encoded_file *encoded,
                              pxf_error *error)
{
    pxf_io_options settings;
    PXF_TRY(pxf_settings_read(options, &settings, error));
    settings.transfer = PXF_TRANSFER_KEEP;
    if (encoded && !settings.format)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "encoding needs a format, such as \"png\"");
    pxf_job_source source = {0};
    pxf_route route = {.source = &source, .output = output, .settings = &settings};
    pxf_image resolved;
    PXF_TRY(pxf_settings_format(&settings, output, false, &route.format, error));
    PXF_TRY(pxf_image_resolve(image, "image", &resolved, error));
    if (route.format->codings < PXF_CODINGS_WHOLE)
        PXF_TRY(pxf_image_refuse_bands(&resolved, "an image file other than TIFF or .npy", error));
    pxf_status status = pxf_source_adopt(&source, &resolved, output, &settings, error);
    if (status == PXF_OK)
        status = pxf_chain_open_converter(settings.threads, &route.chain, error);
    if (status == PXF_OK)
        status = write_route(route, encoded, error);
    pxf_chain_destroy(route.chain);
    pxf_source_close(&source);
    return status;
}

pxf_status pxf_image_write(const char *path, const pxf_image *image, const pxf_io_options *options,
                           pxf_error *error)
{
    if (!path || !image || !image->data)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "pxf_image_write needs a path, and an image with pixels in host memory");
    return write_image(path, image, options, NULL, error);
}

pxf_status pxf_image_encode(const pxf_image *image, const pxf_io_options *options, void **bytes,
                            size_t *size, pxf_error *error)
{
    if (!image || !image->data || !bytes || !size)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "pxf_image_encode needs an image with pixels in host memory, and a result");
    encoded_file encoded = {0};
    pxf_status status = write_image(PXF_NAME_IN_MEMORY, image, options, &encoded, error);
    *bytes = encoded.bytes;
    *size = encoded.size;
    return status;
}
