/* What writing has in common for all formats: rows are cut into strips, which are packed on all
 * threads and written in order. */
#include "base/system.h"
#include "formats/codec.h"
#include "formats/metadata.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A strip stays in cache from the filter to the compressor, and is long enough to compress well. */
enum { STRIP_BYTES = 512 << 10, STRIPS_PER_THREAD = 2, MAX_STRIPS = 64 };

typedef struct pxf_strip_batch {
    pxf_strip *strips;
    uint8_t **scratch; /* for each thread */
    int32_t strip_count, threads, rows;
    int32_t done;    /* rows that were written */
    int32_t waiting; /* rows in `held` */
    uint8_t *held, *above;
} pxf_strip_batch;

/* The output's own messages name the file already. */
static pxf_status name_failure(const pxf_output *output, pxf_status status, pxf_error *error)
{
    if (status != PXF_OK && status != PXF_ERROR_IO)
        pxf_error_prefix(error, "%s", pxf_output_name(output));
    return status;
}

static pxf_status check_request(const pxf_writer *writer, pxf_error *error)
{
    const pxf_format *format = writer->format;
    const pxf_image *shape = &writer->shape, fitted = pxf_format_fit(format, shape);
    if (writer->options.quality < 1 || writer->options.quality > 100)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the quality must be from 1 to 100");
    if (shape->width < 1 || shape->height < 1 || fitted.type != shape->type ||
        fitted.layout != shape->layout)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s cannot hold %dx%d %s %s", format->name,
                        shape->width, shape->height, pxf_layout_name(shape->layout),
                        pxf_type_name(shape->type));
    if (PXF_MAX(shape->width, shape->height) > format->max_side)
        return pxf_fail(error, PXF_ERROR_LIMIT, "%dx%d is over %s's limit of %d pixels a side",
                        shape->width, shape->height, format->name, format->max_side);
    return PXF_OK;
}

static pxf_status prepare_metadata(pxf_writer *writer, pxf_error *error)
{
    const pxf_metadata *given = writer->options.metadata;
    writer->options.metadata = NULL;
    if (!given)
        return PXF_OK;
    pxf_metadata_prepare(writer, given);
    return writer->arena.failed ? pxf_fail_memory(error, "metadata") : PXF_OK;
}

static pxf_status prepare_batch(pxf_writer *writer, pxf_error *error)
{
    int32_t threads = writer->options.pool ? pxf_pool_threads(writer->options.pool) : 1;
    int32_t all = (writer->shape.height - 1) / writer->strip_rows + 1;
    int32_t count = threads > 1 ? PXF_MIN(threads * STRIPS_PER_THREAD, MAX_STRIPS) : 1;
    /* A strip is held twice, as rows and as bytes. Leave most of the memory to others. */
    uint64_t affordable =
        pxf_budget_left(writer->options.budget) / 8 / writer->row_bytes / writer->strip_rows;
    count = (int32_t)PXF_MAX(PXF_MIN((uint64_t)PXF_MIN(count, all), affordable), 1);
    pxf_strip_batch batch = {
        .strips = pxf_arena_alloc(&writer->arena, (size_t)count, sizeof(pxf_strip)),
        .scratch = pxf_arena_alloc(&writer->arena, (size_t)threads, sizeof(uint8_t *)),
        .strip_count = count,
        .threads = threads,
        .rows = count * writer->strip_rows,
        .above = pxf_arena_alloc(&writer->arena, writer->row_bytes, 1)};
    if (!writer->arena.failed)
        writer->batch = pxf_arena_copy(&writer->arena, &batch, 1, sizeof batch);
    return writer->batch ? PXF_OK : pxf_fail_memory(error, "an encoder");
}

static void list_rounding(pxf_writer *writer, const char *name)
{
    pxf_inventory_add(&writer->metadata.inventory, &writer->arena, (pxf_part){.kind = PXF_PART_TAG},
                      "%s", name);
}

static pxf_status start_encoder(pxf_writer *writer, pxf_error *error)
{
    const pxf_encoder *encoder;
    PXF_TRY(check_request(writer, error));
    PXF_TRY(pxf_encoder_find(writer->format, &encoder, error));
    if (writer->options.timing) {
        assert(writer->format->animates && encoder->animated);
        encoder = encoder->animated;
        writer->timing = *writer->options.timing;
        writer->options.timing = &writer->timing;
        writer->longest_delay = UINT32_MAX;
    }
    writer->row_bytes = pxf_image_row_bytes(&writer->shape);
    writer->coding =
        writer->options.coding.bits ? writer->options.coding : pxf_coding_of_shape(&writer->shape);
    if (writer->coding.form != PXF_ROWS_PICTURE)
        writer->shape = pxf_coding_shape(&writer->coding, PXF_ROWS_PICTURE, &writer->shape);
    PXF_TRY(prepare_metadata(writer, error));
    writer->strip_rows =
        PXF_MIN((int32_t)PXF_MAX(STRIP_BYTES / writer->row_bytes, 1), writer->shape.height);
    writer->state = pxf_arena_alloc(&writer->arena, 1, PXF_MAX(encoder->state_size, 1));
    if (!writer->state)
        return pxf_fail_memory(error, "an encoder");
    writer->encoder = encoder;
    if (encoder->emit == pxf_emit_bottom_up)
        PXF_TRY(pxf_output_make_seekable(writer->output, error));
    int64_t plays = writer->timing.plays;
    PXF_TRY(encoder->open(writer, error));
    if (encoder->add_frame && writer->timing.plays != plays)
        list_rounding(writer, "so high a loop count");
    return encoder->add_frame ? PXF_OK : prepare_batch(writer, error);
}

pxf_status pxf_writer_open(pxf_output *output, const pxf_format *format, const pxf_image *shape,
                           const pxf_writer_options *options, pxf_writer **opened, pxf_error *error)
{
    pxf_writer *writer = malloc(sizeof *writer);
    *opened = NULL;
    if (!writer)
        return pxf_fail_memory(error, pxf_output_name(output));
    *writer = (pxf_writer){.format = format,
                           .shape = pxf_image_shape(shape),
                           .options = options ? *options : (pxf_writer_options){0},
                           .output = output};
    if (!writer->options.quality)
        writer->options.quality = PXF_DEFAULT_QUALITY;
    if (!writer->options.budget) {
        writer->own_budget.limit = pxf_budget_default();
        writer->options.budget = &writer->own_budget;
    }
    pxf_status status = name_failure(output, start_encoder(writer, error), error);
    if (status == PXF_OK)
        *opened = writer;
    else
        pxf_writer_close(writer);
    return status;
}

void pxf_writer_watch(pxf_writer *writer, pxf_watch watch)
{
    writer->watch = watch;
}

int32_t pxf_writer_batch_rows(const pxf_writer *writer)
{
    return writer->batch->rows;
}

static void pack_strip(void *context, int32_t index, int32_t worker)
{
    const pxf_writer *writer = context;
    pxf_strip *strip = &writer->batch->strips[index];
    uint8_t **scratch = &writer->batch->scratch[worker];
    if (!*scratch)
        *scratch = pxf_pixels_alloc(writer->scratch_bytes);
    strip->scratch = *scratch;
    strip->size = 0;
    strip->status = *scratch ? writer->encoder->pack(writer, strip, &strip->error)
                             : pxf_fail_memory(&strip->error, "an encoder");
}

static pxf_status emit_strip(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    if (strip->status != PXF_OK)
        return pxf_fail(error, strip->status, "%s", strip->error.message);
    if (writer->encoder->emit)
        return writer->encoder->emit(writer, strip, error);
    return pxf_output_write(writer->output, strip->bytes, strip->size, error);
}

/* One batch, or the image's last rows. */
static pxf_status encode(pxf_writer *writer, const uint8_t *rows, ptrdiff_t stride, int32_t count,
                         pxf_error *error)
{
    pxf_strip_batch *batch = writer->batch;
    int32_t strips = 0;
    for (int32_t y = 0; y < count; y += writer->strip_rows) {
        pxf_strip *strip = &batch->strips[strips++];
        strip->rows = rows + y * stride;
        strip->above = y > 0 ? strip->rows - stride : batch->above;
        strip->stride = stride;
        strip->first = batch->done + y;
        strip->count = PXF_MIN(writer->strip_rows, count - y);
    }
    if (writer->options.pool)
        pxf_pool_run(writer->options.pool, strips, pack_strip, writer);
    else
        pack_strip(writer, 0, 0);
    for (int32_t i = 0; i < strips; i++)
        PXF_TRY(emit_strip(writer, &batch->strips[i], error));
    memcpy(batch->above, rows + (count - 1) * stride, writer->row_bytes);
    batch->done += count;
    if (batch->done < writer->shape.height)
        return PXF_OK;
    if (writer->encoder->finish)
        PXF_TRY(writer->encoder->finish(writer, error));
    return pxf_output_flush(writer->output, error);
}

/* Gathers rows until there are `wanted`. */
static pxf_status hold(pxf_writer *writer, const uint8_t *rows, ptrdiff_t stride, int32_t count,
                       int32_t wanted, pxf_error *error)
{
    pxf_strip_batch *batch = writer->batch;
    if (!batch->held && !(batch->held = pxf_pixels_alloc(writer->row_bytes * (size_t)wanted)))
        return pxf_fail_memory(error, "rows to encode");
    for (int32_t y = 0; y < count; y++)
        memcpy(batch->held + writer->row_bytes * (size_t)batch->waiting++, rows + y * stride,
               writer->row_bytes);
    if (batch->waiting < wanted)
        return PXF_OK;
    batch->waiting = 0;
    return encode(writer, batch->held, (ptrdiff_t)writer->row_bytes, wanted, error);
}

pxf_status pxf_writer_write(pxf_writer *writer, const void *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    pxf_strip_batch *batch = writer->batch;
    pxf_status status = PXF_OK;
    if (count < 0 || count > writer->shape.height - batch->done - batch->waiting)
        status = pxf_fail(error, PXF_ERROR_ARGUMENT, "a write past the last row");
    for (int32_t y = 0, some; y < count && status == PXF_OK; y += some) {
        const uint8_t *next = (const uint8_t *)rows + y * stride;
        int32_t wanted = PXF_MIN(batch->rows, writer->shape.height - batch->done);
        some = PXF_MIN(wanted - batch->waiting, count - y);
        status = some == wanted ? encode(writer, next, stride, some, error)
                                : hold(writer, next, stride, some, wanted, error);
    }
    return name_failure(writer->output, status, error);
}

pxf_status pxf_writer_add_frame(pxf_writer *writer, const pxf_image *frame, double seconds,
                                pxf_error *error)
{
    assert(writer->encoder->add_frame && pxf_shape_equal(frame, &writer->shape) && seconds >= 0);
    double rate = (double)writer->timing.ticks_per_second;
    double ticks = fmax(round((writer->seconds + seconds) * rate) - (double)writer->ticks, 0);
    int64_t delay = (int64_t)fmin(ticks, (double)writer->longest_delay);
    pxf_status status = writer->encoder->add_frame(writer, frame, delay, error);
    if (ticks > (double)delay)
        list_rounding(writer, "so long a delay");
    writer->frames++;
    writer->ticks += delay;
    /* What a delay has too much is not passed on to the next. */
    writer->seconds =
        ticks > (double)delay ? (double)writer->ticks / rate : writer->seconds + seconds;
    return name_failure(writer->output, status, error);
}

pxf_status pxf_writer_end_frames(pxf_writer *writer, pxf_error *error)
{
    assert(writer->frames > 1);
    PXF_TRY(name_failure(writer->output, writer->encoder->finish(writer, error), error));
    return pxf_output_flush(writer->output, error);
}

pxf_status pxf_writer_lacks(pxf_writer *writer, pxf_part_kind kind, const char *name,
                            pxf_error *error)
{
    pxf_inventory_add(&writer->metadata.inventory, &writer->arena, (pxf_part){.kind = kind}, "%s",
                      name);
    return writer->arena.failed ? pxf_fail_memory(error, "metadata") : PXF_OK;
}

const pxf_inventory *pxf_writer_inventory(const pxf_writer *writer)
{
    return &writer->metadata.inventory;
}

void pxf_writer_close(pxf_writer *writer)
{
    if (!writer)
        return;
    if (writer->encoder && writer->encoder->close)
        writer->encoder->close(writer);
    if (writer->batch) {
        for (int32_t i = 0; i < writer->batch->strip_count; i++)
            free(writer->batch->strips[i].bytes);
        for (int32_t i = 0; i < writer->batch->threads; i++)
            free(writer->batch->scratch[i]);
        free(writer->batch->held);
    }
    pxf_arena_free(&writer->arena);
    free(writer);
}
