#include "kernels/probe.h"

#include "kernels/element.h"
#include "kernels/footprint.h"
#include "kernels/trial.h"

#include <stdlib.h>
#include <string.h>

typedef struct pxf_probe_memo {
    int32_t input_samples, output_samples; /* of a pixel; 4 unless another number was shown */
    bool certain;
    int32_t width, height; /* of the latest output that was tried */
} pxf_probe_memo;

/* Samples on the host, as many as a trial's input or output has room for. */
typedef struct samples {
    uint8_t *bytes;
    pxf_type type;
    size_t size, count;
} samples;

typedef struct probing {
    pxf_entry *entry;
    const pxf_launch *real;
    pxf_trial trial;
    bool asks_input, asks_output, in_place;
    samples input, start, first, result; /* `first` is the result of the first run */
    uint8_t *written;
    pxf_footprint footprint;
    pxf_text notice;
    pxf_error *error;
} probing;

enum { INPUT_SEED = 1, START_SEED = 2, OTHER_START_SEED = 3 };

static bool is_in_question(const pxf_entry *entry, const pxf_launch *launch, int32_t index)
{
    if (index < 0 || !pxf_language_has_arguments(entry->source->language))
        return false;
    const pxf_variable *variable = &entry->variables[index];
    const pxf_image *shape = &launch->arguments[index].shape;
    return variable->info.kind == PXF_VARIABLE_BUFFER && shape->layout == PXF_RGBA &&
           pxf_element_count(variable) == 1 &&
           pxf_element_bytes(variable) * 4 == pxf_plane_row_bytes(shape, 0, 1);
}

static samples samples_for(const pxf_image *room)
{
    const size_t size = pxf_plane_row_bytes(room, 0, 1) / (size_t)pxf_image_samples(room);
    return (samples){malloc(pxf_image_bytes(room)), room->type, size, pxf_image_bytes(room) / size};
}

/* From 1 to 254, so that clamping to either end changes it. */
static unsigned noise_at(size_t index, uint32_t seed)
{
    uint32_t bits = ((uint32_t)index + seed * 0x632be5abU) * 0x9e3779b1U;
    bits = (bits ^ bits >> 15U) * 0x85ebca6bU;
    return 1 + (bits ^ bits >> 13U) % 254;
}

static void set_sample(const samples *to, size_t index, unsigned code)
{
    if (to->type == PXF_F32)
        memcpy(to->bytes + index * sizeof(float), &(float){(float)code / 255}, sizeof(float));
    else
        memset(to->bytes + index * to->size, (int)code, to->size);
}

/* Noise repeats after a prime number of samples, which is quick to fill and fits no row. */
static void fill_range(const samples *to, uint32_t seed, size_t first, size_t end, bool opposite)
{
    enum { PERIOD = 16381 };
    for (size_t i = first; i < PXF_MIN(end, first + PERIOD); i++)
        set_sample(to, i, opposite ? 255 - noise_at(i % PERIOD, seed) : noise_at(i % PERIOD, seed));
    for (size_t i = first + PERIOD; i < end; i += PERIOD)
        memcpy(to->bytes + i * to->size, to->bytes + first * to->size,
               PXF_MIN(end - i, PERIOD) * to->size);
}

/* The samples from `first` up to `end` are the other noise's opposites. */
static void fill_noise(const samples *to, uint32_t seed, size_t first, size_t end)
{
    end = PXF_MIN(end, to->count);
    fill_range(to, seed, 0, first, false);
    fill_range(to, seed, first, end, true);
    fill_range(to, seed, end, to->count, false);
}

/* Counts the samples that differ, and sets their `marks` unless that is NULL. */
static size_t compare(const samples *a, const samples *b, uint8_t *marks)
{
    const uint8_t *first = a->bytes, *second = b->bytes;
    const size_t size = a->size, count = a->count;
    size_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        const bool differs = size == 1   ? first[i] != second[i]
                             : size == 2 ? memcmp(first + 2 * i, second + 2 * i, 2) != 0
                                         : memcmp(first + 4 * i, second + 4 * i, 4) != 0;
        differing += differs;
        if (marks)
            marks[i] |= differs;
    }
    return differing;
}

static pxf_status run(probing *now, const samples *result)
{
    return pxf_trial_run(&now->trial, now->asks_input || now->in_place ? now->input.bytes : NULL,
                         now->start.bytes, result->bytes, now->error);
}

static void mark_written(probing *now, const samples *result)
{
    compare(now->in_place ? &now->input : &now->start, result, now->written);
    now->footprint = pxf_footprint_of(now->written, result->count);
}

static size_t pixels_of(const pxf_image *shape)
{
    return (size_t)shape->width * (size_t)shape->height;
}

/* The kernel has the trial's width, or else one of its own, which is right only if it is the real
 * one. */
static bool writes_picture(const probing *now, size_t each)
{
    const pxf_image *tried = &now->trial.launch.output, *real = &now->real->output;
    return pxf_footprint_is_picture(&now->footprint, (size_t)tried->width, (size_t)tried->height,
                                    each) ||
           pxf_footprint_is_picture(&now->footprint, (size_t)real->width, (size_t)real->height,
                                    each);
}

/* A sample that is given the value that it had shows in a second run, on other values. */
static pxf_status find_output_samples(probing *now, int32_t *found)
{
    mark_written(now, &now->first);
    if (now->footprint.end > now->first.count / 4 * 3)
        return PXF_OK;
    fill_noise(&now->input, INPUT_SEED, 0, SIZE_MAX);
    fill_noise(&now->start, OTHER_START_SEED, 0, 0);
    PXF_TRY(run(now, &now->result));
    mark_written(now, &now->result);
    fill_noise(&now->start, START_SEED, 0, 0);
    *found = writes_picture(now, 1) ? 1 : writes_picture(now, 3) ? 3 : 4;
    return PXF_OK;
}

/* How many samples of the result depend on those of the input from `first` up to `end`. */
static pxf_status count_dependants(probing *now, size_t first, size_t end, size_t *count)
{
    fill_noise(&now->input, INPUT_SEED, first, end);
    PXF_TRY(run(now, &now->result));
    *count = compare(&now->first, &now->result, NULL);
    return PXF_OK;
}

/* For a kernel that is known not to write RGBA, the likeliest will do: on RGBA a quarter of its
 * result hangs on what follows the end of an RGB picture, and on RGB two thirds on what follows a
 * gray one. */
static pxf_status estimate_input_samples(probing *now, int32_t output_samples, int32_t *found)
{
    const size_t pixels = pixels_of(&now->trial.launch.input);
    size_t all, past_rgb, past_gray;
    PXF_TRY(count_dependants(now, 0, SIZE_MAX, &all));
    PXF_TRY(count_dependants(now, 3 * pixels, SIZE_MAX, &past_rgb));
    PXF_TRY(count_dependants(now, pixels, SIZE_MAX, &past_gray));
    *found = !all                         ? output_samples
             : past_rgb * 100 > all * 15  ? 4
             : past_gray * 100 > all * 40 ? 3
                                          : 1;
    return PXF_OK;
}

/* Any other may be right to read only a part of an RGBA picture, so its reads must end with the
 * very last sample of another, where no pixel of RGBA does. */
static pxf_status prove_input_samples(probing *now, int32_t *found)
{
    const size_t pixels = pixels_of(&now->trial.launch.input);
    size_t past_rgb, past_gray, on_last;
    PXF_TRY(count_dependants(now, 3 * pixels, SIZE_MAX, &past_rgb));
    if (past_rgb)
        return PXF_OK;
    PXF_TRY(count_dependants(now, pixels, SIZE_MAX, &past_gray));
    const size_t end = past_gray ? 3 * pixels : pixels;
    PXF_TRY(count_dependants(now, end - 1, end, &on_last));
    if (on_last && end % 4 != 0) {
        *found = past_gray ? 3 : 1;
        return PXF_OK;
    }
    size_t all = past_gray;
    if (!all)
        PXF_TRY(count_dependants(now, 0, SIZE_MAX, &all));
    if (all * 8 > pixels && pixels == pixels_of(&now->trial.launch.output))
        pxf_text_printf(&now->notice,
                        "it reads at most the first %d%% of %s. If it does not read RGBA, give "
                        "layout=",
                        past_gray ? 75 : 25,
                        now->entry->variables[now->trial.roles.input].info.name);
    return PXF_OK;
}

/* Borders, and a few pixels here and there, are no sign of a mistake. */
static void notice_unwritten(probing *now)
{
    const pxf_footprint *footprint = &now->footprint;
    const size_t all = 4 * pixels_of(&now->trial.launch.output);
    if (footprint->count * 40 < all || footprint->end * 10 > all * 9 ||
        footprint->first * 2 >= all - footprint->end)
        return;
    pxf_text_free(&now->notice);
    pxf_text_printf(
        &now->notice,
        "it writes only the first %zu%% of %s, which no layout explains for certain. If "
        "it does not write RGBA of this width, give layout=, grid= or size=",
        (footprint->end * 100 + all / 2) / all,
        now->entry->variables[now->trial.roles.output].info.name);
}

static pxf_status examine(probing *now, pxf_probe_memo *memo)
{
    fill_noise(&now->input, INPUT_SEED, 0, 0);
    fill_noise(&now->start, START_SEED, 0, 0);
    PXF_TRY(run(now, &now->first));
    if (now->asks_output)
        PXF_TRY(find_output_samples(now, &memo->output_samples));
    if (now->in_place)
        memo->input_samples = memo->output_samples;
    else if (now->asks_input && memo->output_samples != 4)
        PXF_TRY(estimate_input_samples(now, memo->output_samples, &memo->input_samples));
    else if (now->asks_input)
        PXF_TRY(prove_input_samples(now, &memo->input_samples));
    if (now->asks_output && memo->output_samples == 4)
        notice_unwritten(now);
    memo->certain = !now->asks_output || now->footprint.count > 0;
    return PXF_OK;
}

static pxf_status probe(probing *now, pxf_roles roles, pxf_probe_memo *memo)
{
    PXF_TRY(pxf_trial_open(&now->trial, now->entry, now->real, roles, now->error));
    now->input = samples_for(&now->trial.input_room);
    now->start = samples_for(&now->trial.output_room);
    now->first = samples_for(&now->trial.output_room);
    now->result = samples_for(&now->trial.output_room);
    now->written = calloc(now->result.count, 1);
    if (!now->input.bytes || !now->start.bytes || !now->first.bytes || !now->result.bytes ||
        !now->written)
        return pxf_fail_memory(now->error, now->entry->label);
    return examine(now, memo);
}

static pxf_layout layout_of(int32_t samples_per_pixel)
{
    return samples_per_pixel == 1 ? PXF_GRAY : samples_per_pixel == 3 ? PXF_RGB : PXF_RGBA;
}

static void write_option(pxf_text *text, const char *name, int32_t samples_per_pixel, pxf_type type)
{
    pxf_text_printf(text, "%s=%s%s", name, pxf_layout_name(layout_of(samples_per_pixel)),
                    type == PXF_F32   ? "f"
                    : type == PXF_U16 ? "16"
                                      : "8");
}

static void notice_layouts(probing *now, const pxf_probe_memo *memo)
{
    const pxf_type in = now->real->input.type, out = now->real->output.type;
    const bool same = memo->input_samples == memo->output_samples && in == out;
    pxf_text *text = &now->notice;
    pxf_text_free(text);
    pxf_text_add(text, "trial runs show that it needs ");
    if (now->asks_input)
        write_option(text, "layout", memo->input_samples, in);
    if (now->asks_output && !(now->asks_input && same))
        write_option(text, now->asks_input ? ", out_layout" : "out_layout", memo->output_samples,
                     out);
    pxf_text_add(text, ", so it gets that");
    if (memo->input_samples == 3 || memo->output_samples == 3)
        pxf_text_add(text, " (they cannot tell rgb from bgr)");
}

static pxf_status remember(probing *now, pxf_roles roles, pxf_probe_memo *memo, const char **notice)
{
    *memo = (pxf_probe_memo){4, 4, false, now->real->output.width, now->real->output.height};
    const pxf_status status = probe(now, roles, memo);
    if (status != PXF_OK)
        *memo = (pxf_probe_memo){0};
    else if (memo->input_samples != 4 || memo->output_samples != 4)
        notice_layouts(now, memo);
    if (now->notice.length)
        *notice = pxf_arena_printf(&now->entry->arena, "%s: %s", now->entry->label,
                                   pxf_text_string(&now->notice));
    pxf_text_free(&now->notice);
    pxf_trial_close(&now->trial);
    free(now->input.bytes);
    free(now->start.bytes);
    free(now->first.bytes);
    free(now->result.bytes);
    free(now->written);
    return status;
}

pxf_status pxf_probe_layouts(pxf_entry *entry, const pxf_launch *launch, pxf_roles roles,
                             pxf_probe *found, pxf_error *error)
{
    *found = (pxf_probe){launch->input.layout, launch->output.layout, NULL};
    probing now = {.entry = entry,
                   .real = launch,
                   .asks_input = is_in_question(entry, launch, roles.input),
                   .asks_output = is_in_question(entry, launch, roles.output),
                   .in_place = roles.input == roles.output,
                   .error = error};
    if (roles.output < 0 || (!now.asks_input && !now.asks_output))
        return PXF_OK;
    if (!entry->probed)
        entry->probed = pxf_arena_alloc(&entry->arena, 1, sizeof *entry->probed);
    pxf_probe_memo *memo = entry->probed;
    if (!memo)
        return pxf_fail_memory(error, entry->label);
    if (!memo->certain &&
        (memo->width != launch->output.width || memo->height != launch->output.height))
        PXF_TRY(remember(&now, roles, memo, &found->notice));
    found->input = now.asks_input ? layout_of(memo->input_samples) : found->input;
    found->output = now.asks_output ? layout_of(memo->output_samples) : found->output;
    return PXF_OK;
}
