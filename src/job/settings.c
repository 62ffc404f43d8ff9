#include "job/settings.h"

#include "base/system.h"
#include "formats/foreign.h"
#include "video/pattern.h"

enum { MOST_THREADS = 1024, MOST_NAMED_FILES = 256 };

static const struct {
    pxf_type type;
    const char *name;
} depths[] = {[PXF_DEPTH_8] = {PXF_U8, "8"},
              [PXF_DEPTH_16] = {PXF_U16, "16"},
              [PXF_DEPTH_FLOAT] = {PXF_F32, "float"}};

/* The options that messages may suggest to a C program. */
static const pxf_option_name MEMBERS[] = {{"max_memory", NULL},
                                          {"bands", NULL},
                                          {"max_pixels", NULL},
                                          {"page", NULL},
                                          {"width", "width/height"},
                                          {"format", NULL},
                                          {"depth", NULL},
                                          {"in_place", NULL},
                                          {"frames", NULL},
                                          {"discard", NULL},
                                          {"strip_gps", NULL},
                                          {"srgb", NULL},
                                          {"lossless", NULL},
                                          {"quality", NULL},
                                          {"transfer", NULL},
                                          {"deinterlace", NULL},
                                          {NULL, NULL}};

static pxf_status check_encoding(const pxf_io_options *settings, pxf_error *error)
{
    const pxf_option_name *names = settings->option_names;
    int chroma = settings->subsampling;
    if (chroma && chroma != 444 && chroma != 422 && chroma != 420)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the option %s is %d, not 444, 422 or 420",
                        pxf_option_spelling(names, "subsampling"), chroma);
    if (settings->lossless && (settings->quality || (chroma && chroma != 444)))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s and %s do not go together",
                        pxf_option_spelling(names, "lossless"),
                        pxf_option_spelling(names, settings->quality ? "quality" : "subsampling"));
    return PXF_OK;
}

static pxf_status check_files(const pxf_named_file *files, size_t count, const char *what,
                              pxf_error *error)
{
    if (count > MOST_NAMED_FILES)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a job may have %d %ss, not %zu",
                        MOST_NAMED_FILES, what, count);
    for (size_t i = 0; i < count; i++)
        if (!files || !files[i].name || !files[i].path)
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s %zu has no name or no path", what, i);
    return PXF_OK;
}

pxf_status pxf_settings_read(const pxf_io_options *given, pxf_io_options *settings,
                             pxf_error *error)
{
    PXF_TRY(pxf_options_read(settings, sizeof *settings, given, error));
    const struct {
        const char *name;
        int64_t value, most;
    } ranges[] = {
        {"threads", settings->threads, MOST_THREADS},
        {"page", settings->page, INT32_MAX},
        {"width", settings->width, PXF_MAX_SIDE},
        {"height", settings->height, PXF_MAX_SIDE},
        {"depth", settings->depth, PXF_DEPTH_FLOAT},
        {"quality", settings->quality, 100},
        {"transfer", settings->transfer, PXF_TRANSFER_KEEP},
        {"frames", settings->frames, INT64_MAX},
    };
    for (size_t i = 0; i < PXF_COUNT(ranges); i++)
        if (ranges[i].value < 0 || ranges[i].value > ranges[i].most)
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "the option %s is %lld, not from 0 to %lld",
                            pxf_option_spelling(settings->option_names, ranges[i].name),
                            (long long)ranges[i].value, (long long)ranges[i].most);
    PXF_TRY(check_encoding(settings, error));
    PXF_TRY(check_files(settings->results, settings->result_count, "further result", error));
    PXF_TRY(check_files(settings->inputs, settings->input_count, "second input", error));
    settings->size = sizeof *settings;
    if (!settings->option_names)
        settings->option_names = MEMBERS;
    if (!settings->threads)
        settings->threads = pxf_core_count();
    if (!settings->max_memory)
        settings->max_memory = pxf_budget_default();
    if (!settings->max_pixels)
        settings->max_pixels = PXF_DEFAULT_MAX_PIXELS;
    return PXF_OK;
}

static pxf_status fail_format(const pxf_io_options *settings, const char *output, bool or_video,
                              pxf_error *error)
{
    pxf_text known = {0};
    const pxf_format *format;
    for (int32_t i = 0; (format = pxf_format_at(i)); i++)
        pxf_text_printf(&known, "%s%s", i ? ", " : "", format->name);
    if (or_video)
        pxf_text_add(&known, ", and video such as mp4, mkv and y4m");
    const char *foreign = pxf_foreign_by_extension(output);
    if (!settings->format && foreign)
        pxf_error_set(error, PXF_ERROR_ARGUMENT,
                      "%s: %s files can be neither read nor written. There are %s", output, foreign,
                      pxf_text_string(&known));
    else if (settings->format)
        pxf_error_set(error, PXF_ERROR_ARGUMENT, "unknown format '%s'; there are %s",
                      settings->format, pxf_text_string(&known));
    else
        pxf_error_set(error, PXF_ERROR_ARGUMENT,
                      "%s: the name's extension is of no format that can be written; change it%s. "
                      "There are %s",
                      output, PXF_ADVICE(settings->option_names, " or give {format}"),
                      pxf_text_string(&known));
    pxf_text_free(&known);
    return PXF_ERROR_ARGUMENT;
}

static pxf_status check_depth(const pxf_io_options *settings, const pxf_format *format,
                              const char *output, pxf_error *error)
{
    pxf_depth depth = settings->depth;
    if (depth == PXF_DEPTH_AUTO || format->types & 1 << depths[depth].type)
        return PXF_OK;
    pxf_text held = {0};
    for (size_t i = PXF_DEPTH_8; i < PXF_COUNT(depths); i++)
        if (format->types & 1 << depths[i].type)
            pxf_text_printf(&held, "%s%s", held.length ? " or " : "", depths[i].name);
    pxf_error_set(error, PXF_ERROR_ARGUMENT, "%s: %s is written with %s %s, not %s", output,
                  format->name, pxf_option_spelling(settings->option_names, "depth"),
                  pxf_text_string(&held), depths[depth].name);
    pxf_text_free(&held);
    return PXF_ERROR_ARGUMENT;
}

/* A format that never loses anything is lossless, and has all its chroma, without being told. */
pxf_status pxf_settings_check_modes(const pxf_io_options *settings, const pxf_format *format,
                                    const char *output, pxf_error *error)
{
    bool full_chroma = settings->subsampling == 444 && (!format->lossy || settings->lossless);
    const char *option = NULL;
    if (settings->progressive && !format->progressive)
        option = "progressive";
    else if (settings->lossless && format->lossy && !format->lossless)
        option = "lossless";
    else if (settings->subsampling && !format->subsampling && !full_chroma)
        option = "subsampling";
    if (!option)
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: %s cannot be written with %s", output,
                    format->name, pxf_option_spelling(settings->option_names, option));
}

pxf_status pxf_settings_format(const pxf_io_options *settings, const char *output, bool or_video,
                               const pxf_format **format, pxf_error *error)
{
    *format = settings->format ? pxf_format_named(settings->format) : pxf_format_of_path(output);
    if (!*format)
        return fail_format(settings, output, or_video, error);
    PXF_TRY(pxf_format_check_written(*format, output, error));
    if ((*format)->usually_moves) {
        PXF_TRY(pxf_format_check_codec(*format, settings->codec, output, error));
        return pxf_settings_check_modes(settings, *format, output, error);
    }
    if (settings->codec || (settings->encoder_options && settings->encoder_options[0]))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: %s and %s are for video, not for %s",
                        output, pxf_option_spelling(settings->option_names, "codec"),
                        pxf_option_spelling(settings->option_names, "encoder_options"),
                        (*format)->name);
    PXF_TRY(pxf_settings_check_modes(settings, *format, output, error));
    return check_depth(settings, *format, output, error);
}

pxf_writer_options pxf_settings_writer(const pxf_io_options *settings, const pxf_format *format,
                                       const pxf_file_info *source)
{
    bool stays_lossless = source && source->lossless && format->lossless && !settings->quality &&
                          !settings->subsampling;
    return (pxf_writer_options){.quality = settings->quality,
                                .progressive = settings->progressive,
                                .lossless = settings->lossless || stays_lossless,
                                .subsampling = settings->subsampling,
                                .source_bits = source ? source->bits : 0,
                                .source_linear = source && source->linear,
                                .source_keyed = source && source->keyed,
                                .strip = settings->strip,
                                .strip_gps = settings->strip_gps,
                                .metadata = source ? &source->metadata : NULL,
                                .log = &settings->log};
}

pxf_type pxf_settings_type(const pxf_io_options *settings, pxf_type otherwise)
{
    return settings->depth == PXF_DEPTH_AUTO ? otherwise : depths[settings->depth].type;
}

bool pxf_settings_numbered(const pxf_io_options *settings, const char *output)
{
    return !settings->plain_output && pxf_pattern_numbered(output);
}

pxf_colour_goal pxf_settings_colours(const pxf_io_options *settings, const pxf_chain *chain,
                                     pxf_colour_space space, pxf_light input)
{
    /* The light is left as it is in the same cases as at the output. */
    return (pxf_colour_goal){space, settings->transfer == PXF_TRANSFER_KEEP ||
                                        pxf_chain_changes_transfer(chain) ||
                                        (pxf_type_is_float(input.type) && !input.linear)};
}

const pxf_filter *pxf_settings_curve(const pxf_io_options *settings, const pxf_chain *chain,
                                     pxf_light from, pxf_light to)
{
    if (settings->transfer == PXF_TRANSFER_KEEP || from.linear == to.linear ||
        pxf_chain_changes_transfer(chain))
        return NULL;
    /* Floats in any other format may be linear or coded, so they are left as they are. */
    if (pxf_type_is_float(from.linear ? to.type : from.type))
        return NULL;
    return from.linear ? &pxf_filter_srgb : &pxf_filter_linear;
}
