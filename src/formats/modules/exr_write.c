/* OpenEXR in scan lines, in ZIP chunks that we compress ourselves, on all threads. From an OpenEXR
 * source, channels keep their names and types, and those beside the picture come along. */
#include "formats/bytes.h"
#include "formats/deflate.h"
#include "formats/modules/exr.h"

#include <math.h>
#include <stdlib.h>

enum { CHUNK_ROWS = 16, MAX_CHUNK_BYTES = 1 << 30, VERSION = 2, LONG_NAMES = 1 << 10 };

typedef struct channel {
    const char *name;
    exr_pixel_type_t type;
    int32_t ours;   /* its place in the rows, or -1 */
    int32_t stored; /* else the source's channel that it is copied from */
} channel;

typedef struct exr_writer {
    const pxf_exr_file *source; /* NULL unless that is OpenEXR too */
    pxf_homography back;        /* from the result to the source, if `mapped` */
    bool mapped;
    channel *channels; /* in order of their names */
    int32_t count;
    size_t line_bytes;
    int32_t top;
    int64_t table; /* the position of the chunks' positions */
    uint8_t *positions;
    atomic_bool has_glow;
} exr_writer;

static const char *join_name(pxf_arena *arena, const char *sibling, const char *last)
{
    pxf_text name = {0};
    pxf_text_append(&name, sibling, pxf_exr_layer_length(sibling));
    pxf_text_append(&name, last, strlen(last) + 1);
    const char *joined = (const char *)pxf_blob_of_text(&name, arena).data;
    return joined ? joined : last;
}

/* Channel `c` of the rows. Integers stay integers only where they are copied from the source. */
static channel describe_ours(pxf_writer *writer, int32_t c)
{
    static const char *const names[][PXF_MAX_CHANNELS] = {
        {"Y"}, {"Y", "A"}, {"R", "G", "B"}, {"R", "G", "B", "A"}};
    const exr_writer *state = writer->state;
    const pxf_exr_file *source = state->source;
    const pxf_change *change = &writer->options.change;
    int32_t channels = (uint8_t)pxf_layout_describe(writer->shape.layout)->channels;
    channel made = {names[channels - 1][c], EXR_PIXEL_FLOAT, c, -1};
    if (!source)
        return made;
    bool same = channels == source->channels && !source->luminance_chroma;
    int32_t stored = source->sources[same ? c : 0];
    const exr_attr_chlist_entry_t *entry = &source->list->entries[stored];
    made.name = same ? entry->name.str : join_name(&writer->arena, entry->name.str, made.name);
    if (writer->options.depth_asked)
        return made;
    if (entry->pixel_type == EXR_PIXEL_UINT && same && change->copies && !change->fills &&
        state->mapped)
        return (channel){made.name, EXR_PIXEL_UINT, -1, stored};
    made.type = entry->pixel_type == EXR_PIXEL_HALF ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT;
    return made;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const channel *)a)->name, ((const channel *)b)->name);
}

/* They come all or none: none if the picture has taken one's name, or they do not fit in memory. */
static void add_others(const pxf_writer *writer, exr_writer *state)
{
    const exr_attr_chlist_t *list = state->source->list;
    const int32_t ours = state->count;
    uint64_t pixel_bytes = 0;
    bool clash = false;
    for (int32_t i = 0; i < list->num_channels; i++) {
        const channel other = {list->entries[i].name.str, list->entries[i].pixel_type, -1, i};
        if (pxf_exr_in_picture(state->source, i))
            continue;
        for (int32_t c = 0; c < ours; c++)
            clash |= by_name(&state->channels[c], &other) == 0;
        state->channels[state->count++] = other;
        pixel_bytes += pxf_exr_sample_bytes(other.type);
    }
    uint64_t pixels = (uint64_t)state->source->width * (uint64_t)state->source->height;
    if (clash || pixel_bytes > pxf_budget_left(writer->options.budget) / 4 * 3 / pixels)
        state->count = ours;
    else
        pxf_exr_claim(&writer->metadata.inventory, PXF_EXR_CHANNELS);
}

static pxf_status choose_channels(pxf_writer *writer, exr_writer *state, pxf_error *error)
{
    size_t stored = state->source ? (size_t)state->source->list->num_channels : 0;
    bool *wanted = pxf_arena_alloc(&writer->arena, stored + 1, sizeof *wanted), copies = false;
    state->channels = pxf_arena_alloc(&writer->arena, stored + PXF_MAX_CHANNELS, sizeof(channel));
    if (!wanted || !state->channels)
        return pxf_fail_memory(error, "an encoder");
    for (; state->count < pxf_layout_describe(writer->shape.layout)->channels; state->count++) {
        state->channels[state->count] = describe_ours(writer, state->count);
        if (state->channels[state->count].ours < 0)
            pxf_exr_claim(&writer->metadata.inventory, PXF_EXR_INTEGERS);
    }
    if (state->source && state->mapped)
        add_others(writer, state);
    qsort(state->channels, (size_t)state->count, sizeof(channel), by_name);
    for (const channel *one = state->channels; one < state->channels + state->count; one++) {
        state->line_bytes += pxf_exr_sample_bytes(one->type) * (size_t)writer->shape.width;
        if (one->ours < 0)
            copies = wanted[one->stored] = true;
    }
    if (state->line_bytes > MAX_CHUNK_BYTES / CHUNK_ROWS)
        return pxf_fail(error, PXF_ERROR_LIMIT, "the image is too wide for OpenEXR");
    return copies ? pxf_exr_load_planes(writer->options.source, wanted, error) : PXF_OK;
}

static bool add_channel_list(const exr_writer *state, pxf_text *header)
{
    pxf_text list = {0};
    bool long_names = false;
    for (const channel *one = state->channels; one < state->channels + state->count; one++) {
        /* The type, a hint for lossy compression, and the steps between samples. */
        const uint32_t words[] = {one->type, 0, 1, 1};
        long_names |= strlen(one->name) > PXF_EXR_SHORT_NAME;
        pxf_text_append(&list, one->name, strlen(one->name) + 1);
        for (size_t i = 0; i < PXF_COUNT(words); i++)
            pxf_exr_add_word(&list, words[i]);
    }
    pxf_text_append(&list, "", 1);
    pxf_exr_add_attribute(header, "channels", "chlist", list.data, list.failed ? 0 : list.length);
    header->failed |= list.failed;
    pxf_text_free(&list);
    return long_names;
}

static size_t table_bytes(const pxf_writer *writer)
{
    return 8 * (size_t)((writer->shape.height - 1) / CHUNK_ROWS + 1);
}

static pxf_status write_header(pxf_writer *writer, exr_writer *state, pxf_error *error)
{
    pxf_text text = {0};
    bool long_names = add_channel_list(state, &text);
    pxf_exr_write_attributes(writer, state->source, &text, &state->top, &long_names);
    pxf_text_append(&text, "", 1);
    pxf_blob header = pxf_blob_of_text(&text, &writer->arena);
    uint8_t start[8] = {'v', '/', '1', 1};
    pxf_put_number(start + 4, 4, false, VERSION | (long_names ? LONG_NAMES : 0));
    state->positions = pxf_arena_alloc(&writer->arena, table_bytes(writer), 1);
    if (writer->arena.failed)
        return pxf_fail_memory(error, "an encoder");
    PXF_TRY(pxf_output_make_seekable(writer->output, error));
    PXF_TRY(pxf_output_write(writer->output, start, sizeof start, error));
    PXF_TRY(pxf_output_write(writer->output, header.data, header.size, error));
    state->table = pxf_output_position(writer->output);
    return pxf_output_write(writer->output, state->positions, table_bytes(writer), error);
}

static pxf_status open_exr(pxf_writer *writer, pxf_error *error)
{
    exr_writer *state = writer->state;
    pxf_reader *reader = writer->options.source;
    const pxf_change *change = &writer->options.change;
    if (reader && reader->decoder == &pxf_exr_decoder) {
        /* Only reading finds the light at alpha 0. */
        reader->info.tailored = pxf_layout_describe(reader->info.shape.layout)->alpha;
        state->source = reader->state;
        state->mapped = change->mapped && pxf_homography_invert(&change->matrix, &state->back);
    }
    PXF_TRY(choose_channels(writer, state, error));
    writer->strip_rows = CHUNK_ROWS;
    writer->scratch_bytes = PXF_DEFLATE_WORK + state->line_bytes * CHUNK_ROWS;
    return write_header(writer, state, error);
}

/* The source's pixel under the centre of one of the result's. False outside the source. */
static bool trace_back(const exr_writer *state, int32_t x, int32_t y, size_t found[2])
{
    const int32_t size[] = {state->source->width, state->source->height};
    for (int axis = 0; axis < 2; axis++) {
        double at = pxf_homography_apply(&state->back, axis, x + 0.5, y + 0.5);
        if (!(at >= 0 && at < size[axis]))
            return false;
        found[axis] = (size_t)at;
    }
    return true;
}

/* Depths and object numbers must not be mixed, so each pixel takes the nearest sample. */
static void copy_stored(const pxf_writer *writer, const channel *one, int32_t y, uint8_t *out)
{
    const exr_writer *state = writer->state;
    const exr_attr_chlist_entry_t *entry = &state->source->list->entries[one->stored];
    const pxf_exr_plane *plane = &state->source->planes[one->stored];
    size_t size = pxf_exr_sample_bytes(one->type), at[2];
    memset(out, 0, size * (size_t)writer->shape.width);
    for (int32_t x = 0; x < writer->shape.width; x++, out += size)
        if (trace_back(state, x, y, at))
            memcpy(out,
                   plane->samples +
                       size * (at[1] / (size_t)entry->y_sampling * (size_t)plane->width +
                               at[0] / (size_t)entry->x_sampling),
                   size);
}

/* Colour under an alpha of 0 is light only where the source had some: elsewhere it is unused. */
static bool glows(const exr_writer *state, int32_t x, int32_t y)
{
    const uint8_t *bits = state->mapped ? atomic_load(&state->source->glow) : NULL;
    size_t at[2];
    return bits && trace_back(state, x, y, at) &&
           bits[at[1] * (((size_t)state->source->width + 7) / 8) + at[0] / 8] >> at[0] % 8 & 1;
}

static void copy_ours(const pxf_writer *writer, const channel *one, const uint8_t *row, int32_t y,
                      uint8_t *out)
{
    exr_writer *state = writer->state;
    const pxf_layout_info *layout = pxf_layout_describe(writer->shape.layout);
    const size_t step = (size_t)layout->channels, width = (size_t)writer->shape.width;
    const size_t c = (size_t)one->ours, size = pxf_exr_sample_bytes(one->type);
    const bool weighed = layout->alpha && c < step - 1;
    bool has_glow = false;
    for (size_t x = 0; x < width; x++) {
        float value = pxf_get_float(row, x * step + c);
        float alpha = weighed ? pxf_get_float(row, x * step + step - 1) : 1;
        if (alpha > 0 || value == 0 || !glows(state, (int32_t)x, y))
            value *= alpha;
        else
            has_glow = true;
        if (size == sizeof value)
            pxf_put_float(out, x, value);
        else
            pxf_put_sample(out, x, PXF_U16, pxf_float_to_half(value));
    }
    pxf_copy_ordered(out, out, size * width, (int32_t)size, false);
    if (has_glow)
        atomic_store(&state->has_glow, true);
}

/* Each row holds one channel after another. */
static void arrange(const pxf_writer *writer, const pxf_strip *strip, uint8_t *out)
{
    const exr_writer *state = writer->state;
    for (int32_t y = 0; y < strip->count; y++)
        for (const channel *one = state->channels; one < state->channels + state->count; one++) {
            if (one->ours < 0)
                copy_stored(writer, one, strip->first + y, out);
            else
                copy_ours(writer, one, strip->rows + y * strip->stride, strip->first + y, out);
            out += pxf_exr_sample_bytes(one->type) * (size_t)writer->shape.width;
        }
}

/* The even bytes and then the odd ones, each as its difference from the one before. */
static void predict(const uint8_t *restrict bytes, size_t size, uint8_t *restrict out)
{
    size_t half = size / 2;
    out[0] = bytes[0];
    out[half] = (uint8_t)(bytes[1] - bytes[size - 2] + 128);
    for (size_t i = 1; i < half; i++) {
        out[i] = (uint8_t)(bytes[2 * i] - bytes[2 * i - 2] + 128);
        out[half + i] = (uint8_t)(bytes[2 * i + 1] - bytes[2 * i - 1] + 128);
    }
}

static pxf_status pack_exr(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    uint8_t *predicted = strip->scratch + PXF_DEFLATE_WORK;
    size_t size = ((const exr_writer *)writer->state)->line_bytes * (size_t)strip->count;
    PXF_TRY(pxf_strip_reserve(strip, pxf_deflate_bound(size), error));
    arrange(writer, strip, strip->bytes);
    predict(strip->bytes, size, predicted);
    strip->size = pxf_deflate_stream(strip->scratch, predicted, size, strip->bytes);
    if (strip->size >= size) {
        arrange(writer, strip, strip->bytes);
        strip->size = size;
    }
    return strip->size ? PXF_OK : pxf_fail_memory(error, "deflate");
}

static pxf_status emit_exr(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    const exr_writer *state = writer->state;
    uint8_t head[8];
    pxf_put_number(state->positions + 8 * (size_t)(strip->first / CHUNK_ROWS), 8, false,
                   (uint64_t)pxf_output_position(writer->output));
    pxf_put_number(head, 4, false, (uint32_t)(state->top + strip->first));
    pxf_put_number(head + 4, 4, false, strip->size);
    PXF_TRY(pxf_output_write(writer->output, head, sizeof head, error));
    return pxf_output_write(writer->output, strip->bytes, strip->size, error);
}

static pxf_status finish_exr(pxf_writer *writer, pxf_error *error)
{
    exr_writer *state = writer->state;
    /* The reader met this part after the writer had taken its copy of the list. */
    if (state->mapped && (writer->options.change.copies || atomic_load(&state->has_glow)))
        pxf_exr_claim(&writer->options.source->info.metadata.inventory, PXF_EXR_GLOW);
    int64_t end = pxf_output_position(writer->output);
    PXF_TRY(pxf_output_seek(writer->output, state->table, error));
    PXF_TRY(pxf_output_write(writer->output, state->positions, table_bytes(writer), error));
    return pxf_output_seek(writer->output, end, error);
}

const pxf_encoder pxf_exr_encoder = {sizeof(exr_writer), open_exr, pack_exr, emit_exr,
                                     .finish = finish_exr};
