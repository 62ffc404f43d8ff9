/* From the options to a device, a chain and something to run it on. */
#include "cli.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_WIDTH = 1920, DEFAULT_HEIGHT = 1080 };

static int append_piece(const cli_args *args, pxf_chain *chain, const cli_piece *piece)
{
    pxf_error error;
    char *path = piece->file && strchr(piece->file, '/') ? cli_format("%s", piece->file) : NULL;
    int32_t length = pxf_chain_length(chain);
    pxf_status status =
        pxf_chain_insert(chain, length, piece->text, path ? dirname(path) : NULL, &error);
    free(path);
    if (status == PXF_OK && piece->file && pxf_chain_length(chain) == length && !args->quiet)
        cli_say("%s: the chain file has no steps", piece->file);
    if (status == PXF_OK)
        return CLI_DONE;
    cli_say_error(piece->file, &error);
    return cli_exit_status(status);
}

static int bind_input(const cli_args *args, cli_engine *engine, const char *binding)
{
    const char *file = strchr(binding, '=') + 1;
    binding += binding[0] == '$';
    pxf_io_options options = args->io;
    /* --page is for the main input alone. */
    static const pxf_option_name limits[] = {
        {"max_memory", "--max-memory"}, {"max_pixels", "--max-pixels"}, {NULL, NULL}};
    options.page = 0;
    options.option_names = limits;
    pxf_error error;
    char *name = cli_format("%.*s", (int)(file - 1 - binding), binding);
    pxf_status status = pxf_chain_bind_file(engine->chain, name, file, &options, &error);
    free(name);
    return status == PXF_OK ? CLI_DONE : cli_error(&error);
}

/* The library would say so only as it runs: once for each file, and as that file's failure. */
static int check_names(pxf_chain *chain)
{
    pxf_error error;
    return pxf_chain_check_names(chain, NULL, &error) == PXF_OK ? CLI_DONE : cli_error(&error);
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
    for (int32_t i = 0; i < args->piece_count; i++)
        CLI_TRY(append_piece(args, engine->chain, &args->pieces[i]));
    for (int32_t i = 0; i < args->bindings.count; i++)
        CLI_TRY(bind_input(args, engine, args->bindings.items[i]));
    return check_names(engine->chain);
}

int cli_with_engine(const cli_args *args, int (*use)(const cli_args *args, cli_engine *engine))
{
    cli_engine engine = {0};
    int status = open_engine(args, &engine);
    if (status == CLI_DONE)
        status = use(args, &engine);
    pxf_chain_destroy(engine.chain);
    pxf_device_close(engine.device);
    return status;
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
    if (pxf_chain_output(chain, input, output, &error) != PXF_OK)
        return cli_error(&error);
    if (args->io.depth != PXF_DEPTH_AUTO)
        output->type = depth_type(args->io.depth, output->layout);
    return CLI_DONE;
}
