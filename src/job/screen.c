/* The colours of files, videos and previews, and their way to an sRGB screen. */
#include "chain/preview.h"
#include "engine/chain.h"
#include "engine/steps.h"
#include "formats/colour.h"
#include "job/sdr.h"
#include "job/source.h"
#include "video/source.h"

#include <stdlib.h>
#include <string.h>

struct pxf_colours {
    pxf_colour_space space;
    double peak;     /* of PQ, in cd/m²; or 0 */
    bool is_unknown; /* floats that no tag calls linear may be light or codes */
    uint8_t icc[];
};

static pxf_status copy(const pxf_colours *model, pxf_colours **colours, pxf_error *error)
{
    pxf_colours *made = *colours = malloc(sizeof *made + model->space.icc_size);
    if (!made)
        return pxf_fail_memory(error, "a colour profile");
    *made = *model;
    if (model->space.icc_size)
        made->space.icc = memcpy(made->icc, model->space.icc, model->space.icc_size);
    return PXF_OK;
}

pxf_status pxf_file_colours(const char *path, const pxf_io_options *options, pxf_colours **colours,
                            pxf_error *error)
{
    if (!path || !colours)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_file_colours needs a path and a result");
    pxf_io_options settings;
    PXF_TRY(pxf_settings_read(options, &settings, error));
    pxf_job_source source = {0};
    pxf_file_kind kind;
    pxf_status status = pxf_source_open(&source, path, &kind, error);
    if (status == PXF_OK)
        status = pxf_source_start(&source, &settings, settings.strip || settings.srgb, error);
    if (status == PXF_OK)
        status = copy(
            &(pxf_colours){.space = pxf_source_colour_space(&source),
                           .is_unknown = pxf_type_is_float(source.image.type) && !source.linear},
            colours, error);
    pxf_source_close(&source);
    return status;
}

pxf_status pxf_video_colours(const pxf_video *video, pxf_colours **colours, pxf_error *error)
{
    if (!video || !colours)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_video_colours needs a video and a result");
    return copy(
        &(pxf_colours){.space = pxf_frames_colour_space(video),
                       .peak = video->info.peak,
                       .is_unknown = pxf_type_is_float(video->info.shape.type) && !video->linear},
        colours, error);
}

void pxf_chain_set_input_colours(pxf_chain *chain, const pxf_colours *colours)
{
    if (!chain)
        return;
    if (colours)
        chain->input_colours = (pxf_colour_goal){
            colours->space, colours->is_unknown || pxf_chain_changes_transfer(chain)};
    pxf_chain_set_colours(chain, colours ? &chain->input_colours : NULL);
}

static pxf_status load_engine(const pxf_colour_engine **engine, pxf_error *error)
{
    *engine = pxf_colour_engine_load(NULL, "");
    return *engine ? PXF_OK
                   : pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                              "this build has no lcms2, which converts colours");
}

static pxf_status recode(pxf_colour_space *space, const pxf_recoding *steps, pxf_error *error)
{
    const bool changes_curve = pxf_recoding_changes_curve(steps) ||
                               (steps->transfer[0] && space->curve == PXF_CURVE_LINEAR);
    const pxf_colour_engine *engine;
    if (!changes_curve && !pxf_recoding_changes_gamut(steps))
        return PXF_OK;
    if (space->icc_size) {
        PXF_TRY(load_engine(&engine, error));
        *space = engine->describe(space);
        space->icc = NULL;
        space->icc_size = 0;
    }
    if (pxf_recoding_changes_gamut(steps) || !pxf_chromaticities_known(&space->primaries))
        space->primaries = pxf_primaries_of_code(pxf_recoding_primaries(steps, PXF_H273_BT709));
    const pxf_curve last = pxf_colour_space_of_codes(PXF_H273_BT709, steps->transfer[1]).curve;
    if (changes_curve || space->curve == PXF_CURVE_UNKNOWN)
        space->curve = pxf_curve_is_hdr(last) ? last : PXF_CURVE_SRGB;
    return PXF_OK;
}

pxf_status pxf_chain_preview_colours(const pxf_chain *chain, const pxf_colours *input,
                                     pxf_colours **colours, pxf_error *error)
{
    const pxf_preview_state *preview = chain ? pxf_recipe_preview(chain->recipe) : NULL;
    if (!preview || preview->stage != PXF_PREVIEW_ON || !colours)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "pxf_chain_preview_colours needs a chain in preview, and a result");
    pxf_colours shown = {.space = input ? input->space : PXF_SRGB_SPACE,
                         .peak = input ? input->peak : 0};
    PXF_TRY(recode(&shown.space, &preview->recoding, error));
    return copy(&shown, colours, error);
}

bool pxf_colours_equal(const pxf_colours *one, const pxf_colours *other)
{
    return one && other && one->peak == other->peak &&
           pxf_colour_space_equal(&one->space, &other->space);
}

bool pxf_colours_are_linear(const pxf_colours *colours)
{
    return colours && colours->space.curve == PXF_CURVE_LINEAR;
}

static pxf_status tone_map(const pxf_colours *colours, const pxf_image *row, pxf_error *error)
{
    const pxf_io_options silent = {.size = sizeof silent};
    const pxf_sdr_request request = {
        .settings = &silent,
        .name = "",
        .primaries = pxf_code_of_primaries(&colours->space.primaries),
        .transfer = colours->space.curve == PXF_CURVE_PQ ? PXF_H273_PQ : PXF_H273_HLG,
        .peak = colours->peak,
        .shape = pxf_image_shape(row)};
    pxf_chain *chain;
    bool first;
    PXF_TRY(pxf_chain_open_converter(1, &chain, error));
    pxf_status status = pxf_sdr_add(&request, chain, &first, error);
    if (status == PXF_OK)
        status = pxf_chain_append(chain, &(pxf_step_spec){.filter = &pxf_filter_linear}, error);
    if (status == PXF_OK)
        status = pxf_chain_run(chain, row, row, error);
    pxf_chain_destroy(chain);
    return status;
}

/* Leaves `row` as it is if that has no pixels, or `differs` comes out false. */
static pxf_status convert(const pxf_colour_space *from, const pxf_colour_space *to,
                          const pxf_image *row, bool *differs, pxf_error *error)
{
    const pxf_colour_engine *engine;
    void *transform;
    PXF_TRY(load_engine(&engine, error));
    if (!engine->open(from, to, row, false, &transform))
        return pxf_fail(error, PXF_ERROR_FORMAT, "the colour profile cannot be used");
    *differs = transform != NULL;
    if (transform && row->data)
        engine->convert(transform, row->data, row->data, row->width);
    if (transform)
        engine->close(transform);
    return PXF_OK;
}

pxf_status pxf_colours_to_screen(const pxf_colours *colours, float *rgb, int32_t count,
                                 bool *differs, pxf_error *error)
{
    if (!colours || !rgb || count < 1 || !differs)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "pxf_colours_to_screen needs colours, some samples and a result");
    const pxf_colour_space *space = &colours->space, coded = PXF_SRGB_SPACE,
                           light = pxf_colour_space_of_codes(PXF_H273_BT709, PXF_H273_LINEAR);
    const pxf_colour_space *usual = pxf_colours_are_linear(colours) ? &light : &coded;
    pxf_image row = {.width = count, .height = 1, .type = PXF_F32, .layout = PXF_RGB};
    const bool hdr = pxf_curve_is_hdr(space->curve);
    *differs = pxf_colour_space_known(space) && !pxf_colour_space_equal(space, usual);
    if (*differs && !hdr)
        PXF_TRY(convert(space, usual, &row, differs, error));
    if (!*differs)
        return PXF_OK;
    bool has_changed;
    row.data = rgb;
    return hdr ? tone_map(colours, &row, error) : convert(space, &light, &row, &has_changed, error);
}
