/* A program of release 0.1.0's time. It prints cases for replay.py: a name, a tab and JSON. */
#include <pixfuse/pixfuse.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pxf_error error;

#define MUST(call) must(call, #call)

static void must(pxf_status status, const char *call)
{
    if (status != PXF_OK) {
        fprintf(stderr, "%s: %s\n", call, error.message);
        exit(1);
    }
}

static void print_image(const char *name, const pxf_image *image)
{
    pxf_image packed = {.width = image->width,
                        .height = image->height,
                        .type = image->type,
                        .layout = image->layout};
    size_t size = pxf_image_bytes(&packed);
    packed.data = malloc(size);
    MUST(pxf_image_copy(image, &packed, &error));
    printf("%s\t{\"shape\": [%d, %d, \"%s\"], \"%s\": \"", name, image->height, image->width,
           pxf_layout_name(image->layout), pxf_type_name(image->type));
    if (image->type == PXF_U8) {
        for (size_t i = 0; i < size; i++)
            printf("%02x", ((uint8_t *)packed.data)[i]);
    } else {
        for (size_t i = 0; i < size / 2; i++)
            printf("%04x", ((uint16_t *)packed.data)[i]);
    }
    printf("\"}\n");
    free(packed.data);
}

static void print_run(const char *name, pxf_chain *chain, const pxf_image *input)
{
    pxf_image output;
    MUST(pxf_chain_output(chain, input, &output, &error));
    MUST(pxf_image_create(pxf_chain_device(chain), PXF_ON_DEVICE, &output, &error));
    MUST(pxf_chain_run(chain, input, &output, &error));
    print_image(name, &output);
    pxf_image_destroy(&output);
}

static void convert_to_each_layout(pxf_device *device, const pxf_image *rgb)
{
    pxf_chain *copy, *gray;
    MUST(pxf_chain_create(device, "crop(0, 0, 4, 2)", NULL, &copy, &error));
    MUST(pxf_chain_create(device, "crop(0, 0, 4, 2) | channels(g)", NULL, &gray, &error));
    for (pxf_layout layout = PXF_RGB; layout <= PXF_YUYV; layout++) {
        bool is_gray = layout == PXF_GRAY || layout == PXF_GRAY_ALPHA;
        uint8_t pixels[4 * 2 * 4];
        pxf_image output = {.data = pixels, .width = 4, .height = 2, .layout = layout};
        char name[32];
        snprintf(name, sizeof name, "%c to layout %d", layout < PXF_YUV420P ? '=' : '~', layout);
        MUST(pxf_chain_run(is_gray ? gray : copy, rgb, &output, &error));
        print_image(name, &output);
    }
    uint16_t y[] = {100, 300, 500, 700, 900, 800, 600, 400}, u[] = {400, 600}, v[] = {550, 450};
    pxf_image yuv = {.data = y + 4,
                     .width = 4,
                     .height = 2,
                     .stride = -8,
                     .type = PXF_U10,
                     .layout = PXF_YUV420P,
                     .chroma = {u, v},
                     .chroma_stride = {4, 4},
                     .matrix = PXF_MATRIX_BT2020,
                     .range = PXF_RANGE_FULL,
                     .site = PXF_SITE_CENTER};
    uint16_t pixels[4 * 2 * 3];
    pxf_image output = {.data = pixels, .width = 4, .height = 2, .type = PXF_U16};
    MUST(pxf_chain_run(copy, &yuv, &output, &error));
    print_image("~ from 10-bit planes, upside down", &output);
    pxf_chain_destroy(copy);
    pxf_chain_destroy(gray);
}

static void edit_a_chain(pxf_device *device, const pxf_image *rgb, const pxf_image *rgba)
{
    pxf_chain *chain, *clone;
    pxf_chain_options options = {.size = sizeof options, .directory = "looks"};
    MUST(pxf_chain_create(device, "gamma | lut(warm.cube)", &options, &chain, &error));
    MUST(pxf_chain_insert(chain, 2, "blend($top) | flatten(gold)", NULL, &error));
    MUST(pxf_chain_bind(chain, "top", rgba, &error));
    MUST(pxf_chain_set(chain, 0, "value", 1.5, &error));
    MUST(pxf_chain_set_text(chain, 2, "mode", "screen", &error));
    MUST(pxf_chain_clone(chain, NULL, &clone, &error));
    MUST(pxf_chain_set_text(chain, 0, "value", NULL, &error));
    print_run("~ edited chain", chain, rgb);
    print_run("~ its clone", clone, rgb);

    double colour[4];
    int32_t count = pxf_chain_get(chain, 3, "color", colour, 4);
    char *mode = pxf_chain_get_text(chain, 2, "mode"), *step = pxf_chain_text(clone, 0);
    printf("~ its steps\t[%d, \"%s\", \"%s\", %d, %f, \"%s\", \"%s\", \"%s\"]\n",
           pxf_chain_length(chain), pxf_chain_filter(chain, 1)->name,
           pxf_chain_param(chain, 2, 2)->name, count, colour[1], mode, step,
           strrchr(pxf_chain_file(chain, 0), '/'));
    pxf_free(mode);
    pxf_free(step);
    pxf_chain_destroy(chain);
    pxf_chain_destroy(clone);
}

static void run_a_tile(pxf_device *device, const pxf_image *rgb)
{
    pxf_chain *chain;
    MUST(pxf_chain_create(device, "blur3 | expr('r = time, g += frame / 50')", NULL, &chain,
                          &error));
    pxf_rect part;
    const char *whole_step;
    MUST(pxf_chain_needs(chain, rgb, (pxf_rect){3, 2, 2, 2}, &part, &whole_step, &error));
    printf("= a tile's input\t[%d, %d, %d, %d, %d]\n", part.x, part.y, part.width, part.height,
           whole_step != NULL);

    pxf_run_options options = {.size = sizeof options,
                               .time = 0.4,
                               .frame = 5,
                               .full_width = rgb->width,
                               .full_height = rgb->height,
                               .input_x = part.x,
                               .input_y = part.y,
                               .output_x = 3,
                               .output_y = 2,
                               .no_wait = true};
    /* On a caller's stack, the padding after the last member may hold anything. */
    size_t end = offsetof(pxf_run_options, time_passes) + sizeof(bool);
    memset((char *)&options + end, 0xff, -end % _Alignof(pxf_run_options));
    pxf_image input = {.width = part.width, .height = part.height, .stride = rgb->stride};
    input.data = (char *)rgb->data + part.y * rgb->stride + (ptrdiff_t)part.x * 3;
    uint8_t pixels[2 * 2 * 3];
    pxf_image output = {.data = pixels, .width = 2, .height = 2};
    MUST(pxf_chain_run_with(chain, &input, &output, &options, &error));
    MUST(pxf_chain_wait(chain, &error));
    print_image("~ a tile", &output);

    MUST(pxf_chain_plan(chain, rgb, NULL, &error));
    const pxf_pass_info *pass = pxf_chain_pass(chain, 0);
    printf("= its pass\t[\"%s\", \"%s\", %d, %d, %d]\n", pass->device->id, pass->steps, pass->width,
           pass->height, (int)pass->bytes_written);
    printf("= a wrong output\t%d\n", pxf_chain_run(chain, rgb, &output, NULL));
    pxf_chain_destroy(chain);
}

/* Parameters are keyed by position, so that later releases may append some. */
static void describe_filters(void)
{
    char names[] = "fill testcard gamma gray invert clamp exposure brightness contrast saturation "
                   "levels threshold linear srgb tonemap matrix lut channels expr blur3 blur box "
                   "sharpen convolve sobel median erode dilate bilateral resize thumbnail crop pad "
                   "flip rotate warp blend flatten normalize equalize kernel";
    for (char *name = strtok(names, " "); name; name = strtok(NULL, " ")) {
        const pxf_filter_info *filter = pxf_filter_find(name);
        printf("= parameters of %s\t{", filter->name);
        const pxf_param_info *param;
        for (int32_t i = 0; (param = pxf_filter_param(filter, i)); i++)
            printf("%s\"%d\": [\"%s\", %d, \"%s\"]", i ? ", " : "", i, param->name, param->kind,
                   param->default_text ? param->default_text : "");
        printf("}\n");
    }
    printf("= a first filter\t%d\n", pxf_filter_at(0) != NULL);
}

static bool cancel(void *user, const pxf_progress *progress)
{
    *(int64_t *)user = progress->total;
    return false;
}

static void use_files(pxf_device *device, const pxf_image *rgb)
{
    pxf_io_options options = {.size = sizeof options, .format = "png", .depth = PXF_DEPTH_16};
    pxf_file_kind kind, output_kind;
    pxf_file_summary summary;
    MUST(pxf_image_write("deep", rgb, &options, &error));
    MUST(pxf_file_classify("deep", &kind, &error));
    MUST(pxf_file_describe("deep", NULL, &summary, &error));
    MUST(pxf_job_check("out.y4m", NULL, &output_kind, &error));
    printf("= a file\t[%d, \"%s\", %d, %d, %d, %zu, %d]\n", kind, summary.format,
           summary.shape.type, summary.orientation, summary.pages,
           pxf_image_row_bytes(&summary.shape), output_kind);

    pxf_chain *chain;
    pxf_image result;
    MUST(pxf_chain_create(device, "channels(b) | flip", NULL, &chain, &error));
    MUST(pxf_job_run(chain, "deep", "out.png", NULL, &error));
    MUST(pxf_image_read("out.png", NULL, &result, NULL, &error));
    print_image("= a job", &result);
    pxf_image_destroy(&result);

    int64_t total = 0;
    options = (pxf_io_options){.size = sizeof options, .progress = cancel, .user = &total};
    printf("= a cancelled job\t%d\n", pxf_job_run(chain, "deep", "out.png", &options, NULL));
    printf("= a missing file\t%d\n", pxf_image_read("missing", NULL, &result, NULL, NULL));
    pxf_chain_destroy(chain);
}

static void use_video(const pxf_image *rgb)
{
    pxf_video_sink *sink;
    pxf_video_sink_options sink_options = {.size = sizeof sink_options, .rate = {10, 1}};
    pxf_frame frame = {.image = *rgb, .duration = 0.1};
    frame.image.width = frame.image.height = 4;
    MUST(pxf_video_sink_open("out.y4m", &frame.image, &sink_options, &sink, &error));
    printf("= a sink's layout\t%d\n", pxf_video_sink_shape(sink)->layout);
    for (int i = 0; i < 3; i++) {
        frame.time = 0.1 * i;
        frame.image.data = (char *)rgb->data + (ptrdiff_t)i * 3;
        MUST(pxf_video_sink_write(sink, &frame, &error));
    }
    MUST(pxf_video_sink_finish(sink, &error));
    pxf_video_sink_close(sink);

    pxf_video *video;
    pxf_video_options options = {.size = sizeof options, .threads = 1};
    const pxf_frame *last;
    MUST(pxf_video_open("out.y4m", &options, &video, &error));
    MUST(pxf_video_seek(video, 0.25, &error));
    MUST(pxf_video_read(video, &last, &error));
    const pxf_video_info *info = pxf_video_describe(video);
    printf("~ a video\t[%d, \"%s\", %d, %d, %f, %d, %f, %d]\n", pxf_video_detect("out.y4m"),
           info->container, info->rate.numerator, (int)info->frames, info->duration,
           (int)last->index, last->time, (int)pxf_video_dropped(video));
    print_image("~ its last frame", &last->image);
    pxf_video_close(video);
}

int main(void)
{
    pxf_device *device;
    pxf_device_options options = {.size = sizeof options, .threads = 2};
    MUST(pxf_device_open("cpu", &options, &device, &error));
    const pxf_device_info *info = pxf_device_describe(device);
    printf("= the device\t[\"%s\", %d, %d, %d]\n", info->id, info->api, info->units,
           (int)pxf_device_compilations(device));
    printf("= constants\t[%d, %.0f, \"%s\", \"%s\", \"%s\"]\n", PXF_MAX_SIDE,
           (double)PXF_DEFAULT_MAX_PIXELS, PXF_LOG_KERNEL_LOADING, PXF_LOG_KERNEL_RUNNING,
           PXF_LOG_KERNEL_RETURNED);

    pxf_image rgb, rgba;
    MUST(pxf_image_read("rgb.pam", NULL, &rgb, NULL, &error));
    MUST(pxf_image_read("rgba.pam", NULL, &rgba, NULL, &error));
    convert_to_each_layout(device, &rgb);
    edit_a_chain(device, &rgb, &rgba);
    run_a_tile(device, &rgb);
    describe_filters();
    use_files(device, &rgb);
    use_video(&rgb);
    pxf_image_destroy(&rgb);
    pxf_image_destroy(&rgba);
    pxf_device_close(device);
    return 0;
}
