#include "job/stream.h"

#include "base/system.h"
#include "job/samples.h"
#include "job/tee.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Long reads and writes go in pieces of about this size, between which a job can be stopped. */
enum { PIECE_BYTES = 16 << 20, SKIP_BYTES = 1 << 20 };

typedef enum stage { READ, FILTER, WRITE, STAGES } stage;

typedef struct stream {
    const pxf_route *route;
    const pxf_bands *bands;
    const pxf_row_sink *sink;
    pxf_image inputs[PXF_BAND_SLOTS], outputs[PXF_BAND_SLOTS];
    int32_t next_row; /* of the source; the reading stage's own */
    double seconds[STAGES];

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed[STAGES];
    int32_t finished[STAGES]; /* bands */
    int64_t rows_moved[STAGES];
    pxf_status status;
    pxf_error *error;
} stream;

static uint8_t *row_of(const pxf_image *image, int32_t row)
{
    return (uint8_t *)image->data + image->stride * row;
}

static const pxf_image *input_of(const stream *s, int32_t band)
{
    return &s->inputs[s->bands->shared ? 0 : band % s->bands->slots];
}

static pxf_image output_of(const stream *s, int32_t band)
{
    pxf_image part = s->outputs[band % s->bands->slots];
    part.height = PXF_MIN(part.height, s->route->result.height - band * s->bands->rows);
    return part;
}

/* Counts rows read or written, and asks whether to go on. Reading is half of the progress. */
static pxf_status advance(stream *s, stage which, int32_t rows, pxf_error *error)
{
    const pxf_io_options *settings = s->route->settings;
    const pxf_job_source *source = s->route->source;
    pthread_mutex_lock(&s->lock);
    s->rows_moved[which] += rows;
    pxf_progress progress = {.done = s->rows_moved[WRITE], .total = s->route->result.height};
    if (source->reader)
        progress.done =
            (progress.done + s->rows_moved[READ] * progress.total / source->image.height) / 2;
    if (s->route->links) {
        progress.done += progress.total * source->options.walk.next;
        progress.total *= s->route->links->most_pages;
    }
    bool go_on = s->status == PXF_OK &&
                 (!settings->progress || settings->progress(settings->user, &progress));
    pthread_mutex_unlock(&s->lock);
    if (go_on)
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped, and not written", s->route->output);
}

/* Asked while a pipe gives nothing, or a codec takes long. */
static bool should_stop(void *user)
{
    return advance(user, READ, 0, NULL) != PXF_OK;
}

static pxf_status read_rows(stream *s, uint8_t *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    const pxf_job_source *source = s->route->source;
    for (int32_t done = 0, piece; done < count; done += piece) {
        piece = (int32_t)PXF_MIN(count - done, PIECE_BYTES / stride + 1);
        uint8_t *into = rows + stride * done;
        PXF_TRY(source->tee ? pxf_tee_read(source, into, stride, piece, error)
                            : pxf_reader_read(source->reader, into, stride, piece, error));
        s->next_row += piece;
        PXF_TRY(advance(s, READ, piece, error));
    }
    return PXF_OK;
}

static pxf_status skip_to(stream *s, int32_t row, pxf_error *error)
{
    if (row <= s->next_row)
        return PXF_OK;
    size_t stride = pxf_image_row_bytes(&s->route->source->image);
    int32_t piece = PXF_MIN(row - s->next_row, (int32_t)(SKIP_BYTES / stride) + 1);
    uint8_t *unwanted = malloc(stride * (size_t)piece);
    pxf_status status = unwanted ? PXF_OK : pxf_fail_memory(error, s->route->source->name);
    while (status == PXF_OK && s->next_row < row)
        status =
            read_rows(s, unwanted, (ptrdiff_t)stride, PXF_MIN(piece, row - s->next_row), error);
    free(unwanted);
    return status;
}

static pxf_status fill_input(stream *s, int32_t band, pxf_error *error)
{
    pxf_span span = s->bands->spans[band];
    const pxf_image *input = input_of(s, band);
    if (span.first == span.end)
        return PXF_OK;
    PXF_TRY(skip_to(s, span.first, error));
    assert(s->next_row <= span.end && span.end - span.first <= input->height);
    /* Rows that the band before has read already. */
    int32_t kept = s->next_row - span.first;
    if (kept > 0 && !s->bands->shared)
        memmove(input->data,
                row_of(input_of(s, band - 1), span.first - s->bands->spans[band - 1].first),
                (size_t)(input->stride * kept));
    return read_rows(s, row_of(input, kept), input->stride, span.end - s->next_row, error);
}

/* The last band waits for the end of the file, so that not even a pipe gets a whole result from a
 * damaged one. */
static pxf_status read_band(stream *s, int32_t band, pxf_error *error)
{
    if (!s->route->source->reader)
        return PXF_OK;
    PXF_TRY(fill_input(s, band, error));
    return band + 1 < s->bands->count ? PXF_OK : skip_to(s, s->route->source->image.height, error);
}

static pxf_status filter_band(stream *s, int32_t band, pxf_error *error)
{
    const pxf_job_source *source = s->route->source;
    pxf_image input = source->image, output = output_of(s, band);
    uint64_t band_pixels = (uint64_t)input.width * (uint64_t)input.height / s->bands->count;
    pxf_run_options options = {.size = sizeof options,
                               .time = source->time,
                               .frame = source->frame,
                               .full_width = input.width,
                               .full_height = input.height,
                               .output_y = band * s->bands->rows,
                               .pixels_to_come = s->route->settings->pixels_to_come +
                                                 band_pixels * (s->bands->count - 1 - band)};
    pxf_span span = s->bands->spans[band];
    if (span.first < span.end) {
        input = *input_of(s, band);
        input.height = span.end - span.first;
        options.input_y = span.first;
    }
    pxf_status status = pxf_samples_run(s->route, &input, &output, &options, error);
    if (status != PXF_OK && source->reader)
        pxf_error_prefix(error, "%s", source->name);
    return status;
}

static pxf_status write_band(stream *s, int32_t band, pxf_error *error)
{
    pxf_image output = output_of(s, band);
    size_t batch = (size_t)PXF_MAX(s->sink->batch_rows, 1);
    int32_t most = (int32_t)pxf_round_up((size_t)(PIECE_BYTES / output.stride) + 1, batch);
    for (int32_t done = 0, piece; done < output.height; done += piece) {
        piece = PXF_MIN(output.height - done, most);
        PXF_TRY(
            s->sink->write(s->sink->context, row_of(&output, done), output.stride, piece, error));
        PXF_TRY(advance(s, WRITE, piece, error));
    }
    return PXF_OK;
}

/* Whether the stage before has made the band, and the stage after has freed its buffer. */
static bool may_start(const stream *s, stage which, int32_t band)
{
    if (which != READ && s->finished[which - 1] <= band)
        return false;
    return which == WRITE || (which == READ && s->bands->shared) ||
           band - s->finished[which + 1] < s->bands->slots;
}

/* Takes every band through the stages from `first` to `last`, until the first failure anywhere. */
static void run_stages(stream *s, stage first, stage last)
{
    static pxf_status (*const work[])(stream *, int32_t, pxf_error *) = {read_band, filter_band,
                                                                         write_band};
    pxf_error error;
    pthread_mutex_lock(&s->lock);
    for (int32_t band = 0; band < s->bands->count && s->status == PXF_OK; band++) {
        for (stage which = first; which <= last; which++) {
            while (s->status == PXF_OK && !may_start(s, which, band))
                pthread_cond_wait(&s->changed[which], &s->lock);
            if (s->status != PXF_OK)
                break;
            pthread_mutex_unlock(&s->lock);
            double start = pxf_seconds();
            pxf_status status = work[which](s, band, &error);
            s->seconds[which] += pxf_seconds() - start;
            pthread_mutex_lock(&s->lock);
            s->finished[which]++;
            if (status != PXF_OK && s->status == PXF_OK) {
                s->status = status;
                pxf_error_set_lines(s->error, status, "%s", error.message);
            }
            for (stage other = READ; other < STAGES; other++)
                if (s->status != PXF_OK || may_start(s, other, s->finished[other]))
                    pthread_cond_signal(&s->changed[other]);
        }
    }
    pthread_mutex_unlock(&s->lock);
}

static void *run_reader(void *argument)
{
    run_stages(argument, READ, READ);
    return NULL;
}

static void *run_writer(void *argument)
{
    run_stages(argument, WRITE, WRITE);
    return NULL;
}

/* The caller's thread filters, and does the work of any thread that was not started. */
static pxf_status run_threads(stream *s)
{
    pthread_mutex_init(&s->lock, NULL);
    for (stage which = READ; which < STAGES; which++)
        pthread_cond_init(&s->changed[which], NULL);
    pthread_t reader, writer;
    bool overlap = s->bands->slots > 1;
    bool reads = overlap && s->route->source->reader && pxf_thread_start(&reader, run_reader, s);
    bool writes = overlap && pxf_thread_start(&writer, run_writer, s);
    run_stages(s, reads ? FILTER : READ, writes ? FILTER : WRITE);
    if (reads)
        pthread_join(reader, NULL);
    if (writes)
        pthread_join(writer, NULL);
    for (stage which = READ; which < STAGES; which++)
        pthread_cond_destroy(&s->changed[which]);
    pthread_mutex_destroy(&s->lock);
    return s->status;
}

/* Pinned where the device is a GPU, unless it cannot give that much. */
static pxf_status create_buffer(const stream *s, const pxf_image *shape, int32_t rows,
                                pxf_image *buffer)
{
    pxf_image wanted = pxf_image_shape(shape);
    wanted.height = rows;
    *buffer = wanted;
    if (pxf_image_create(pxf_chain_device(s->route->chain), PXF_ON_HOST, buffer, NULL) == PXF_OK)
        return PXF_OK;
    *buffer = wanted;
    pxf_status status = pxf_image_create(NULL, PXF_ON_HOST, buffer, s->error);
    if (status != PXF_OK)
        pxf_error_prefix(s->error, "%s", s->route->source->name);
    return status;
}

static pxf_status create_buffers(stream *s)
{
    const pxf_bands *bands = s->bands;
    for (int32_t i = 0; i < bands->slots; i++) {
        if (bands->held_rows > 0 && (i == 0 || !bands->shared))
            PXF_TRY(create_buffer(s, &s->route->source->image, bands->held_rows, &s->inputs[i]));
        PXF_TRY(create_buffer(s, &s->route->result, bands->rows, &s->outputs[i]));
    }
    return PXF_OK;
}

static void report_times(const stream *s, double seconds)
{
    const pxf_io_options *settings = s->route->settings;
    pxf_event event = {.kind = PXF_EVENT_JOB_TIMED,
                       .name = s->route->output,
                       .seconds = seconds,
                       .read_seconds = s->seconds[READ],
                       .filter_seconds = s->seconds[FILTER],
                       .write_seconds = s->seconds[WRITE]};
    pxf_event_send(&settings->listener, &settings->log, event,
                   "%s: decode %.1f ms, filter %.1f ms, encode %.1f ms; %.1f ms in all, in %d "
                   "band%s of %d rows",
                   event.name, event.read_seconds * 1e3, event.filter_seconds * 1e3,
                   event.write_seconds * 1e3, seconds * 1e3, s->bands->count,
                   s->bands->count == 1 ? "" : "s", s->bands->rows);
}

pxf_status pxf_stream_run(const pxf_route *route, const pxf_bands *bands, const pxf_row_sink *sink,
                          pxf_error *error)
{
    stream s = {.route = route, .bands = bands, .sink = sink, .error = error};
    double start = pxf_seconds();
    pxf_status status = create_buffers(&s);
    pxf_input *input = route->source->tee ? NULL : route->source->input;
    if (input)
        pxf_input_watch(input, should_stop, &s);
    if (sink->writer)
        pxf_writer_watch(sink->writer, (pxf_watch){should_stop, &s});
    if (status == PXF_OK)
        status = run_threads(&s);
    if (sink->writer)
        pxf_writer_watch(sink->writer, (pxf_watch){0});
    if (input)
        pxf_input_watch(input, NULL, NULL);
    for (int32_t i = 0; i < bands->slots; i++) {
        pxf_image_destroy(&s.inputs[i]);
        pxf_image_destroy(&s.outputs[i]);
    }
    if (status == PXF_OK)
        report_times(&s, pxf_seconds() - start);
    return status;
}
