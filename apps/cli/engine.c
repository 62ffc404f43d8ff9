/* From the options to a device, a chain and something to run it on. */
#include "names.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_WIDTH = 1920, DEFAULT_HEIGHT = 1080 };

static int bind_file(const cli_args *args, pxf_chain *chain, const char *name, const char *file)
{
    pxf_io_options options = args->io;
    /* --page is for the main input alone. */
    static const pxf_option_name limits[] = {
        {"max_memory", "--max-memory"}, {"max_pixels", "--max-pixels"}, {NULL, NULL}};
    options.page = 0;
    options.option_names = limits;
    pxf_error error;
    return pxf_chain_bind_file(chain, name, file, &options, &error) ? cli_error(&error) : CLI_DONE;
}

static bool is_video(const char *path)
{
    pxf_file_kind kind;
    return pxf_file_classify(path, &kind, NULL) == PXF_OK &&
           (kind == PXF_FILE_VIDEO || kind == PXF_FILE_CAMERA);
}

/* One image is read once for all the files. A pipe may hold anything, and serves only one job. */
static bool is_deferred(const cli_args *args, const char *path)
{
    cli_pattern pattern = cli_pattern_read(path, NULL);
    free(pattern.text);
    if (cli_path_is_pipe(path))
        return !cli_names_several(&args->operands);
    pxf_file_summary summary;
    return pattern.named || is_video(path) ||
           (pxf_file_describe(path, NULL, &summary, NULL) == PXF_OK && summary.frames > 0);
}

static int bind_input(const cli_args *args, cli_engine *engine, const cli_pair *binding)
{
    if (!is_deferred(args, binding->value))
        return bind_file(args, engine->chain, binding->name, binding->value);
    cli_pairs *deferred = &engine->deferred;
    deferred->items = cli_grow(deferred->items, (size_t)deferred->count, sizeof *deferred->items);
    deferred->items[deferred->count++] = *binding;
    return CLI_DONE;
}

pxf_device_options cli_device_options(const cli_args *args)
{
    return (pxf_device_options){.size = sizeof(pxf_device_options),
                                .threads = args->io.threads,
                                .max_memory = args->io.max_memory,
                                .log = args->io.log,
                                .listener = args->io.listener};
}

static int open_engine(const cli_args *args, cli_engine *engine)
{
    pxf_device_options options = cli_device_options(args);
    pxf_error error;
    if (pxf_device_open(args->device, &options, &engine->device, &error) != PXF_OK ||
        pxf_chain_create(engine->device, "", NULL, &engine->chain, &error) != PXF_OK)
        return cli_error(&error);
    CLI_TRY(cli_chain_build(args, engine->chain));
    for (int32_t i = 0; i < args->bindings.count; i++)
        CLI_TRY(bind_input(args, engine, &args->bindings.items[i]));
    return cli_chain_check_names(args, engine->chain);
}

static int sample_file(const cli_args *args, const char *path, bool pixels, pxf_image *image);

static int bind_sample(const cli_args *args, pxf_chain *chain, const char *name, const char *path,
                       pxf_image *sample)
{
    if (!is_video(path))
        return bind_file(args, chain, name, path);
    cli_args unsized = *args;
    unsized.io.width = unsized.io.height = 0;
    CLI_TRY(sample_file(&unsized, path, true, sample));
    pxf_error error;
    return pxf_chain_bind(chain, name, sample, &error) ? cli_error(&error) : CLI_DONE;
}

static int bind_samples(const cli_args *args, cli_engine *engine)
{
    const cli_pairs *deferred = &engine->deferred;
    const char *input = args->operands.count ? cli_path_base(args->operands.items[0]) : NULL;
    engine->samples = cli_resize(NULL, (size_t)deferred->count, sizeof *engine->samples);
    memset(engine->samples, 0, (size_t)deferred->count * sizeof *engine->samples);
    int status = CLI_DONE;
    for (int32_t i = 0; status == CLI_DONE && i < deferred->count; i++) {
        const cli_pair *pair = &deferred->items[i];
        cli_pattern pattern = cli_pattern_read_input(pair->value);
        char *path = cli_pattern_expand(&pattern, input, "");
        status =
            pattern.named && !input
                ? cli_fail(CLI_USAGE, "with no input, --input %s needs a file's name", pair->name)
                : bind_sample(args, engine->chain, pair->name, path, &engine->samples[i]);
        free(path);
        free(pattern.text);
    }
    return status;
}

static int use_engine(const cli_args *args, bool for_jobs, cli_engine_fn *use)
{
    cli_engine engine = {0};
    int status = open_engine(args, &engine);
    if (status == CLI_DONE && !for_jobs)
        status = bind_samples(args, &engine);
    if (status == CLI_DONE)
        status = use(args, &engine);
    pxf_chain_destroy(engine.chain);
    for (int32_t i = 0; engine.samples && i < engine.deferred.count; i++)
        pxf_image_destroy(&engine.samples[i]);
    free(engine.samples);
    free(engine.deferred.items);
    pxf_device_close(engine.device);
    return status;
}

int cli_with_job_engine(const cli_args *args, cli_engine_fn *use)
{
    return use_engine(args, true, use);
}

int cli_with_engine(const cli_args *args, cli_engine_fn *use)
{
    return use_engine(args, false, use);
}

pxf_run_options cli_run_options(const cli_args *args)
{
    return (pxf_run_options){.size = sizeof(pxf_run_options), .seed = &args->seed};
}

int cli_check_size(const cli_args *args, const char *input)
{
    if (!args->io.width || pxf_video_detect(input) == PXF_VIDEO_CAMERA)
        return CLI_DONE;
    return cli_fail(CLI_USAGE,
                    "--size is for starting without an input; to change the size of %s, use -f "
                    "'resize(%d, %d)'",
                    input, args->io.width, args->io.height);
}

pxf_video_options cli_video_options(const cli_args *args)
{
    return (pxf_video_options){.size = sizeof(pxf_video_options),
                               .width = args->io.width,
                               .height = args->io.height,
                               .max_pixels = args->io.max_pixels,
                               .log = args->io.log,
                               .option_names = args->io.option_names};
}

static int copy_first_frame(pxf_video *video, const char *path, pxf_image *image)
{
    pxf_error error;
    const pxf_frame *frame;
    if (pxf_video_read(video, &frame, &error) != PXF_OK)
        return cli_error(&error);
    if (!frame)
        return cli_fail(CLI_FAILED, "%s: the video has no frames", path);
    if (pxf_image_create(NULL, PXF_ON_HOST, image, &error) != PXF_OK ||
        pxf_image_copy(&frame->image, image, &error) != PXF_OK)
        return cli_error(&error);
    return CLI_DONE;
}

static int sample_file(const cli_args *args, const char *path, bool pixels, pxf_image *image)
{
    pxf_error error;
    pxf_file_summary info;
    if (pxf_file_classify(path, &info.kind, &error) != PXF_OK)
        return cli_error(&error);
    if (info.kind == PXF_FILE_VIDEO || info.kind == PXF_FILE_CAMERA) {
        pxf_video_options options = cli_video_options(args);
        pxf_video *video;
        if (pxf_video_open(path, &options, &video, &error) != PXF_OK)
            return cli_error(&error);
        *image = pxf_video_describe(video)->shape;
        int status = pixels ? copy_first_frame(video, path, image) : CLI_DONE;
        pxf_video_close(video);
        return status;
    }
    if (pixels)
        return pxf_image_read(path, &args->io, image, NULL, &error) ? cli_error(&error) : CLI_DONE;
    if (pxf_file_describe(path, &args->io, &info, &error) != PXF_OK)
        return cli_error(&error);
    if (info.kind != PXF_FILE_IMAGE)
        return cli_fail(CLI_FAILED, "%s: not an image or a video", path);
    *image = info.shape;
    return CLI_DONE;
}

static pxf_type depth_type(pxf_depth depth, pxf_layout layout)
{
    if (depth == PXF_DEPTH_16)
        return layout >= PXF_YUV420P ? PXF_U10 : PXF_U16;
    return depth == PXF_DEPTH_FLOAT ? PXF_F32 : PXF_U8;
}

int cli_sample_input(const cli_args *args, bool pixels, pxf_image *input)
{
    *input = (pxf_image){0};
    if (args->operands.count > 0) {
        if (args->type >= 0 || args->layout >= 0)
            return cli_fail(CLI_USAGE, "--type and --layout are for starting without an input");
        CLI_TRY(cli_check_size(args, args->operands.items[0]));
        return sample_file(args, args->operands.items[0], pixels, input);
    }
    input->width = args->io.width ? args->io.width : DEFAULT_WIDTH;
    input->height = args->io.height ? args->io.height : DEFAULT_HEIGHT;
    input->layout = args->layout >= 0 ? (pxf_layout)args->layout : PXF_RGB;
    input->type =
        args->type >= 0 ? (pxf_type)args->type : depth_type(args->io.depth, input->layout);
    if (args->io.max_pixels && (uint64_t)input->width * input->height > args->io.max_pixels)
        return cli_fail(CLI_FAILED, "%dx%d is more than --max-pixels allows", input->width,
                        input->height);
    return CLI_DONE;
}

int cli_sample_output(const cli_args *args, pxf_chain *chain, const pxf_image *input,
                      pxf_image *output)
{
    pxf_error error;
    const pxf_run_options options = cli_run_options(args);
    const char *path = args->operands.count > 0 ? args->operands.items[0] : NULL;
    if (pxf_chain_set_path(chain, path, &error) != PXF_OK ||
        pxf_chain_output_with(chain, input, &options, output, &error) != PXF_OK)
        return cli_error(&error);
    if (args->io.depth != PXF_DEPTH_AUTO)
        output->type = depth_type(args->io.depth, output->layout);
    return CLI_DONE;
}
