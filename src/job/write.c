#include "job/write.h"

#include "engine/chain.h"
#include "job/arrays.h"
#include "job/fan.h"
#include "job/losses.h"

#include <stdlib.h>

typedef struct encoded_file {
    void *bytes;
    size_t size;
} encoded_file;

/* One output. Set the first two members, and zero the rest. */
typedef struct destination {
    pxf_route given;
    encoded_file *encoded; /* in place of the route's path, unless NULL */
    pxf_output *output;    /* opened once the first page has a plan */
    pxf_page_links links;
    pxf_inventory lost;
    pxf_arena arena;
    bool ended; /* it takes no further page */
    bool discarded;
    int64_t pages; /* that it has taken */

    /* Each page gets a route of its own, as it may differ from the others in size, type and
     * colours. */
    pxf_route route;
    pxf_colour_goal colours;
    pxf_writer *writer;
} destination;

typedef struct delivery {
    const pxf_job *job;
    destination *list, *end;
    pxf_branch *branches; /* room for one each */
} delivery;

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

static pxf_losses page_losses(const destination *to)
{
    const pxf_reader *reader = to->route.source->reader;
    return losses_of(&to->route, reader ? &pxf_reader_info(reader)->metadata.inventory : &NOTHING,
                     pxf_writer_inventory(to->writer));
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
    options.budget = source->budget;
    options.pool = source->pool;
    PXF_TRY(pxf_writer_open(output, route->format, &route->result, &options, writer, error));
    return list_shortfalls(route, *writer, error);
}

static pxf_status open_page(destination *to, pxf_error *error)
{
    pxf_route *route = &to->route;
    const pxf_job_source *source = to->given.source;
    *route = to->given;
    to->colours =
        pxf_settings_colours(route->settings, route->chain, pxf_source_colour_space(source),
                             (pxf_light){source->linear, source->image.type});
    pxf_chain_set_colours(route->chain, &to->colours);
    PXF_TRY(pxf_route_plan(route, error));
    if (!to->output)
        PXF_TRY(to->encoded ? pxf_output_open_memory(route->output, &to->output, error)
                            : pxf_output_open(route->output, &to->output, error));
    route->output = pxf_output_name(to->output);
    PXF_TRY(pxf_route_open_writer(route, to->output, &to->writer, error));
    const pxf_losses losses = page_losses(to);
    return pxf_losses_check(&losses, false, error);
}

static pxf_status finish_page(destination *to, pxf_error *error)
{
    const pxf_losses losses = page_losses(to);
    PXF_TRY(pxf_losses_check(&losses, true, error));
    pxf_losses_gather(&losses, &to->lost, &to->arena);
    to->ended = !to->given.links || !pxf_reader_info(to->given.source->reader)->walk.position;
    return to->arena.failed ? pxf_fail_memory(error, "metadata") : PXF_OK;
}

static pxf_status fill_page(const delivery *all, pxf_error *error)
{
    int32_t count = 0;
    for (destination *to = all->list; to < all->end; to++) {
        if (to->ended)
            continue;
        PXF_TRY(open_page(to, error));
        all->branches[count++] = (pxf_branch){
            &to->route, {write_rows, to->writer, pxf_writer_batch_rows(to->writer), to->writer}};
    }
    PXF_TRY(pxf_fan_run(all->job, all->branches, count, error));
    if (all->job && !all->list->ended)
        PXF_TRY(pxf_arrays_take(all->job, all->list->route.chain, ++all->list->pages, error));
    for (destination *to = all->list; to < all->end; to++)
        if (!to->ended)
            PXF_TRY(finish_page(to, error));
    return PXF_OK;
}

static pxf_status write_page(const delivery *all, pxf_error *error)
{
    const pxf_status status = fill_page(all, error);
    for (destination *to = all->list; to < all->end; to++) {
        pxf_writer_close(to->writer);
        pxf_route_close(&to->route);
        pxf_chain_set_colours(to->given.chain, NULL);
        to->writer = NULL;
        to->route = (pxf_route){0};
    }
    return status;
}

/* `first` is the first that takes it. */
static pxf_status write_next_page(const delivery *all, destination *first, pxf_error *error)
{
    pxf_status status = PXF_OK;
    for (destination *to = first; status == PXF_OK && to < all->end; to++)
        if (!to->ended)
            status = pxf_source_turn_page(to->given.source, error);
    if (status == PXF_OK)
        status = write_page(all, error);
    const pxf_page_walk *walk = &first->given.source->options.walk;
    if (status != PXF_OK && status != PXF_ERROR_CANCELLED)
        pxf_error_prefix(error, "page %d of %d", walk->next + 1, walk->pages);
    return status;
}

static pxf_status commit(destination *to, pxf_error *error)
{
    if (to->discarded)
        return PXF_OK;
    if (to->given.replaces)
        PXF_TRY(pxf_output_sync(to->output, error));
    PXF_TRY(pxf_output_commit(to->output, error));
    const pxf_losses losses = losses_of(&to->given, &NOTHING, &to->lost);
    pxf_losses_report(&losses);
    if (to->encoded) {
        to->encoded->size = (size_t)pxf_output_size(to->output);
        to->encoded->bytes = pxf_output_take_memory(to->output);
    }
    return PXF_OK;
}

/* An output takes its place only once it is known what that would cost, and the input's last. */
static pxf_status write_pages(const delivery *all, pxf_error *error)
{
    for (destination *to = all->list; to < all->end; to++) {
        const pxf_reader *reader = to->given.source->reader;
        to->links.most_pages = reader ? pxf_reader_info(reader)->walk.pages : 0;
        to->given.links = to->links.most_pages ? &to->links : NULL;
    }
    PXF_TRY(write_page(all, error));
    for (destination *to = all->list; to < all->end; to++)
        while (!to->ended)
            PXF_TRY(write_next_page(all, to, error));
    if (all->job)
        PXF_TRY(pxf_arrays_commit(all->job, false, error));
    for (int32_t replaces = 0; replaces < 2; replaces++)
        for (destination *to = all->list; to < all->end; to++)
            if (to->given.replaces == replaces)
                PXF_TRY(commit(to, error));
    return PXF_OK;
}

static pxf_status deliver(delivery all, pxf_error *error)
{
    const pxf_status status = write_pages(&all, error);
    for (destination *to = all.list; to < all.end; to++) {
        pxf_output_close(to->output);
        pxf_arena_free(&to->arena);
    }
    return status;
}

pxf_status pxf_job_write(const pxf_job *job, pxf_job_source *sources, pxf_error *error)
{
    const size_t count = (size_t)job->target_count;
    destination *list = calloc(count, sizeof *list);
    pxf_branch *branches = calloc(count, sizeof *branches);
    for (size_t i = 0; list && i < count; i++) {
        const pxf_job_target *target = &job->targets[i];
        list[i].given = (pxf_route){.source = &sources[i],
                                    .format = target->format,
                                    .output = target->path,
                                    .settings = &target->settings,
                                    .chain = target->chain,
                                    .replaces = target->replaces,
                                    .stays_whole = !i && job->array_count};
        list[i].discarded = target->discards;
    }
    const pxf_status status = list && branches
                                  ? deliver((delivery){job, list, list + count, branches}, error)
                                  : pxf_fail_memory(error, "a job");
    free(list);
    free(branches);
    return status;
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
    destination to = {.given = route, .encoded = encoded};
    if (status == PXF_OK)
        status = deliver((delivery){NULL, &to, &to + 1, &(pxf_branch){0}}, error);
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
