#include "cli.h"
#include "json.h"
#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Without --repeat, timings are taken for this long, within these counts. */
static const double BUDGET_SECONDS = 0.4;
enum { FEWEST_TIMINGS = 5, MOST_TIMINGS = 101 };

/* Runs are queued for this long, so that the wait at the end does not count for much. */
static const double BATCH_SECONDS = 0.005;
enum { LONGEST_BATCH = 256 };

typedef struct pair {
    pxf_image input, output;
} pair;

typedef struct bench {
    const cli_args *args;
    pxf_chain *chain; /* borrowed, unless it is `settled` */
    pxf_chain *settled;
    pxf_image sample;
    pair host, resident;
    double compute_ms, total_ms;
    pxf_error error;
} bench;

static uint32_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 32);
}

/* `image` is packed. */
static void fill_random(const pxf_image *image)
{
    uint64_t state = 1;
    size_t bytes = pxf_image_bytes(image);
    if (image->type == PXF_F32)
        for (size_t i = 0; i < bytes / sizeof(float); i++)
            ((float *)image->data)[i] = (float)(next_random(&state) >> 8) * 0x1p-24F;
    else if (image->type == PXF_U8)
        for (size_t i = 0; i < bytes; i++)
            ((uint8_t *)image->data)[i] = (uint8_t)(next_random(&state) >> 24);
    else
        for (size_t i = 0; i < bytes / sizeof(uint16_t); i++)
            ((uint16_t *)image->data)[i] =
                (uint16_t)(next_random(&state) >> (image->type == PXF_U10 ? 22 : 16));
}

static pxf_image shape_of(const pxf_image *image)
{
    return (pxf_image){.width = image->width,
                       .height = image->height,
                       .type = image->type,
                       .layout = image->layout,
                       .matrix = image->matrix,
                       .range = image->range,
                       .site = image->site};
}

/* "auto" may change its mind between runs, so a chain that it puts on one device is moved there. */
static pxf_status settle_device(bench *b, const pxf_image *output)
{
    if (pxf_device_describe(pxf_chain_device(b->chain))->api != PXF_API_AUTO)
        return PXF_OK;
    pxf_image input = shape_of(&b->sample);
    const pxf_run_options run = cli_run_options(b->args);
    pxf_status status = pxf_chain_plan_with(b->chain, &input, output, &run, &b->error);
    const pxf_pass_info *pass = status == PXF_OK ? pxf_chain_pass(b->chain, 0) : NULL;
    if (!pass)
        return status;
    const pxf_device_info *chosen = pass->device;
    for (int32_t i = 1; (pass = pxf_chain_pass(b->chain, i)); i++)
        if (strcmp(pass->device->id, chosen->id) != 0)
            return PXF_OK;
    pxf_device_options options = cli_device_options(b->args);
    pxf_device *device = NULL;
    status = pxf_device_open(chosen->id, &options, &device, &b->error);
    if (status == PXF_OK)
        status = pxf_chain_clone(b->chain, device, &b->settled, &b->error);
    pxf_device_close(device);
    if (status == PXF_OK)
        b->chain = b->settled;
    return status;
}

static bool create_pair(bench *b, pxf_place place, const pxf_image *output, pair *images)
{
    pxf_device *device = pxf_chain_device(b->chain);
    *images = (pair){shape_of(&b->sample), shape_of(output)};
    return pxf_image_create(device, place, &images->input, &b->error) == PXF_OK &&
           pxf_image_create(device, place, &images->output, &b->error) == PXF_OK &&
           pxf_image_copy(&b->sample, &images->input, &b->error) == PXF_OK;
}

static bool time_batch(bench *b, const pair *images, int32_t runs, double *seconds_each)
{
    pxf_run_options options = cli_run_options(b->args);
    options.no_wait = images == &b->resident;
    double start = cli_seconds();
    for (int32_t i = 0; i < runs; i++)
        if (pxf_chain_run_with(b->chain, &images->input, &images->output, &options, &b->error))
            return false;
    if (pxf_chain_wait(b->chain, &b->error) != PXF_OK)
        return false;
    *seconds_each = (cli_seconds() - start) / runs;
    return true;
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static bool time_median(bench *b, const pair *images, double *milliseconds)
{
    /* The first run compiles and touches the memory; the second shows how long one takes. */
    double once = 0;
    for (int i = 0; i < 2; i++)
        if (!time_batch(b, images, 1, &once))
            return false;
    int32_t runs = (int32_t)fmin(ceil(BATCH_SECONDS / once), LONGEST_BATCH);
    int32_t count = b->args->repeat;
    if (count == 0)
        count = (int32_t)fmax(FEWEST_TIMINGS, fmin(BUDGET_SECONDS / (once * runs), MOST_TIMINGS));
    double *seconds = cli_resize(NULL, (size_t)count, sizeof *seconds);
    bool ok = true;
    for (int32_t i = 0; ok && i < count; i++)
        ok = time_batch(b, images, runs, &seconds[i]);
    if (ok) {
        qsort(seconds, (size_t)count, sizeof *seconds, compare_numbers);
        *milliseconds = (seconds[(count - 1) / 2] + seconds[count / 2]) * 500;
    }
    free(seconds);
    return ok;
}

static void report(const bench *b)
{
    const pxf_device_info *device = pxf_device_describe(pxf_chain_device(b->chain));
    const pxf_image *input = &b->host.input;
    int32_t passes = 0;
    uint64_t read = 0;
    for (const pxf_pass_info *pass; (pass = pxf_chain_pass(b->chain, passes)); passes++)
        read += pass->bytes_read;
    /* A generator does not read its input, nor a crop all of it. */
    double bytes = (double)pxf_image_bytes(input);
    bytes = (passes ? fmin(bytes, (double)read) : bytes) + (double)pxf_image_bytes(&b->host.output);
    double gb_per_s = bytes / b->compute_ms / 1e6;
    if (!b->args->json) {
        printf("device   %s (%s; %s)\n", device->id, device->name, device->driver);
        printf("input    %dx%d %s %s, in %d pass%s\n", input->width, input->height,
               pxf_layout_name(input->layout), pxf_type_name(input->type), passes,
               passes == 1 ? "" : "es");
        printf("compute  %.4f ms, %.1f GB/s\ntotal    %.4f ms, %.1f frames/s\n", b->compute_ms,
               gb_per_s, b->total_ms, 1000 / b->total_ms);
        return;
    }
    cli_json json = {0};
    cli_json_open(&json, NULL, '{');
    cli_json_string(&json, "device", device->id);
    cli_json_string(&json, "device_name", device->name);
    cli_json_string(&json, "driver", device->driver);
    cli_json_shape(&json, input);
    cli_json_number(&json, "passes", passes);
    cli_json_number(&json, "compute_ms", b->compute_ms);
    cli_json_number(&json, "total_ms", b->total_ms);
    cli_json_number(&json, "gb_per_s", gb_per_s);
    cli_json_close(&json, '}');
}

static int measure(bench *b)
{
    pxf_image output;
    CLI_TRY(cli_sample_input(b->args, true, &b->sample));
    CLI_TRY(cli_sample_output(b->args, b->chain, &b->sample, &output));
    if (!b->sample.data) {
        if (pxf_image_create(NULL, PXF_ON_HOST, &b->sample, &b->error) != PXF_OK)
            return cli_error(&b->error);
        fill_random(&b->sample);
    }
    if (settle_device(b, &output) != PXF_OK || !create_pair(b, PXF_ON_HOST, &output, &b->host) ||
        !time_median(b, &b->host, &b->total_ms))
        return cli_error(&b->error);
    pxf_api api = pxf_device_describe(pxf_chain_device(b->chain))->api;
    if (api == PXF_API_CPU || api == PXF_API_AUTO)
        b->compute_ms = b->total_ms; /* host memory is the device's */
    else if (!create_pair(b, PXF_ON_DEVICE, &output, &b->resident) ||
             !time_median(b, &b->resident, &b->compute_ms))
        return cli_error(&b->error);
    report(b);
    return CLI_DONE;
}

static int run_bench(const cli_args *args, cli_engine *engine)
{
    bench b = {.args = args, .chain = engine->chain};
    int status = measure(&b);
    pxf_chain_destroy(b.settled);
    pxf_image *images[] = {&b.sample, &b.host.input, &b.host.output, &b.resident.input,
                           &b.resident.output};
    for (size_t i = 0; i < CLI_COUNT(images); i++)
        pxf_image_destroy(images[i]);
    return status;
}

int cli_bench(const cli_args *args)
{
    return cli_with_engine(args, run_bench);
}
