#include "job/video_losses.h"

#include "job/losses.h"

/* `format` is room for the format's name. */
static pxf_losses losses_of(const pxf_frame_writer *writer, bool replaces,
                            const pxf_io_options *settings, char format[PXF_WORD_BYTES])
{
    static const pxf_inventory nothing = {0};
    const pxf_video *source = writer->options.source;
    /* A reader of one file may have met more since the start. */
    const pxf_metadata *held = !source                            ? NULL
                               : source->file && !source->numbers ? &source->file->metadata
                                                                  : &source->metadata;
    if (writer->container)
        pxf_next_word(writer->container->names, format);
    return (pxf_losses){.input = source ? source->name : writer->name,
                        .format = writer->container ? format : writer->stills->name,
                        .held = held ? &held->inventory : &nothing,
                        .written = &writer->inventory,
                        .replaces = replaces,
                        .settings = settings};
}

pxf_status pxf_video_check_in_place(pxf_video_sink *sink, const pxf_io_options *settings,
                                    pxf_error *error)
{
    pxf_frame_writer *writer = &sink->writer;
    if (writer->options.source->stored.lossless && !writer->stored.lossless)
        pxf_inventory_add(&writer->inventory, &writer->arena,
                          (pxf_part){.kind = PXF_PART_PRECISION}, "its lossless coding%s",
                          PXF_ADVICE(settings->option_names, " ({lossless} keeps it)"));
    /* Only an animation's writer leaves it to the end to say what content it keeps. */
    bool known = writer->container || !writer->output;
    char format[PXF_WORD_BYTES];
    pxf_losses losses = losses_of(writer, true, settings, format);
    return pxf_losses_check(&losses, known, error);
}

/* What the original still has there may be of use to another program. */
static void list_damage(pxf_frame_writer *writer)
{
    const pxf_video *source = writer->options.source;
    long long frames = source->damage.missing + source->damage.patched;
    const pxf_part unknown = {.kind = PXF_PART_UNKNOWN};
    if (frames)
        pxf_inventory_add(&writer->inventory, &writer->arena, unknown,
                          "what is left of %lld damaged frames", frames);
    if (source->damage.packets)
        pxf_inventory_add(&writer->inventory, &writer->arena, unknown,
                          "what is left of its damaged sound or subtitles");
}

pxf_status pxf_video_check_replacing(pxf_video_sink *sink, const pxf_io_options *settings,
                                     pxf_error *error)
{
    list_damage(&sink->writer);
    char format[PXF_WORD_BYTES];
    pxf_losses losses = losses_of(&sink->writer, true, settings, format);
    if (sink->writer.arena.failed)
        return pxf_fail_memory(error, "a video's metadata");
    PXF_TRY(pxf_losses_check(&losses, true, error));
    return sink->writer.output ? pxf_output_sync(sink->writer.output, error) : PXF_OK;
}

pxf_status pxf_video_commit(pxf_video_sink *sink, bool whole, bool replaces,
                            const pxf_io_options *settings, pxf_error *error)
{
    char format[PXF_WORD_BYTES];
    pxf_losses losses = losses_of(&sink->writer, replaces, settings, format);
    if (sink->writer.arena.failed)
        return pxf_fail_memory(error, "a video's metadata");
    PXF_TRY(pxf_sink_commit(sink, whole, error));
    pxf_losses_report(&losses);
    return PXF_OK;
}
