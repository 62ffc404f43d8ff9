#include "job/parts.h"

#include "job/write.h"
#include "video/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void name_changes(const pxf_part *part, char *text, size_t size)
{
    static const struct {
        uint32_t kind, implied_by;
        const char *name;
    } changes[] = {
        {PXF_CHANGE_SIZE, 0, "size"},
        {PXF_CHANGE_FRAMING, 0, "framing"},
        {PXF_CHANGE_AXES, PXF_CHANGE_FRAMING, "orientation"},
        {PXF_CHANGE_VALUES, 0, "values"},
        {PXF_CHANGE_COLOUR_SPACE, PXF_CHANGE_VALUES, "colour space"},
        {PXF_CHANGE_CHANNELS, 0, "channels"},
        {PXF_CHANGE_TYPE, 0, "depth"},
        {PXF_CHANGE_PAGES, 0, "pages"},
    };
    if (part->false_by & PXF_CHANGE_ENCODING) {
        snprintf(text, size, "encoding");
        return;
    }
    for (size_t i = 0, length = 0; i < PXF_COUNT(changes) && length < size; i++)
        if (part->false_by & changes[i].kind && !(part->false_by & changes[i].implied_by))
            length += (size_t)snprintf(text + length, size - length, "%s%s", length ? ", " : "",
                                       changes[i].name);
}

static pxf_status publish(const pxf_inventory *inventory, bool tried, pxf_file_part **parts,
                          int32_t *count, pxf_error *error)
{
    *count = 0;
    *parts = calloc((size_t)inventory->count + 1, sizeof **parts);
    if (!*parts)
        return pxf_fail_memory(error, "the list of parts");
    for (; *count < inventory->count; ++*count) {
        const pxf_part *from = &inventory->parts[*count];
        pxf_file_part *to = &(*parts)[*count];
        pxf_printable(from->name, to->name, sizeof to->name);
        name_changes(from, to->tied_to, sizeof to->tied_to);
        to->content = pxf_part_is_content(from->kind);
        to->fate = !tried                        ? PXF_FATE_UNKNOWN
                   : from->fate == PXF_PART_KEPT ? PXF_FATE_KEPT
                                                 : PXF_FATE_LOST;
    }
    return PXF_OK;
}

/* Opens the writer that a job with no steps would, and writes no rows. */
static pxf_status try_writer(pxf_route *route, pxf_file_part **parts, int32_t *count,
                             pxf_error *error)
{
    PXF_TRY(pxf_format_check_written(route->format, route->output, error));
    pxf_output *output = NULL;
    pxf_writer *writer = NULL;
    pxf_status status = pxf_route_plan(route, error);
    if (status == PXF_OK)
        status = pxf_output_open_memory(route->output, &output, error);
    if (status == PXF_OK)
        status = pxf_route_open_writer(route, output, &writer, error);
    /* A job would write every frame, with the metadata that a still picture gets. */
    if (status == PXF_OK && route->format->animates &&
        pxf_reader_info(route->source->reader)->animation.frames > 0)
        pxf_inventory_settle(pxf_writer_inventory(writer), PXF_PART_PAGES, PXF_PART_KEPT);
    if (status == PXF_OK)
        status = publish(pxf_writer_inventory(writer), true, parts, count, error);
    pxf_writer_close(writer);
    pxf_output_close(output);
    pxf_route_close(route);
    return status;
}

pxf_status pxf_source_parts(pxf_job_source *source, const pxf_io_options *settings,
                            pxf_file_part **parts, int32_t *count, pxf_error *error)
{
    PXF_TRY(pxf_reader_survey(source->reader, error));
    const pxf_file_info *info = pxf_reader_info(source->reader);
    pxf_io_options quiet = *settings;
    quiet.log = (pxf_log){0};
    pxf_chain *chain;
    PXF_TRY(pxf_chain_open_converter(1, &chain, error));
    pxf_route route = {.source = source,
                       .format = info->format,
                       .output = source->name,
                       .settings = &quiet,
                       .chain = chain};
    pxf_status status = try_writer(&route, parts, count, NULL);
    pxf_chain_destroy(chain);
    /* A format that is only read, or a picture that it cannot take back, still has its list. */
    return status == PXF_OK ? PXF_OK
                            : publish(&info->metadata.inventory, false, parts, count, error);
}

pxf_status pxf_video_parts(const pxf_video *video, pxf_file_part **parts, int32_t *count,
                           pxf_error *error)
{
    if (!video || !parts || !count)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_video_parts needs a video and a result");
    return publish(&video->metadata.inventory, false, parts, count, error);
}
