#include "video/camera.h"

#include "base/system.h"
#include "video/source.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NODES = 64, CRITERIA = 5, USUAL_PIXELS = 1920 * 1080 };
#define USUAL_RATE ((pxf_ratio){30, 1})

static pxf_ratio wanted_rate(const pxf_video_options *options)
{
    return pxf_ratio_known(options->rate) ? options->rate : USUAL_RATE;
}

/* Criteria in order of weight; more is better in each. */
static void score(const pxf_camera_mode *mode, const pxf_video_options *options,
                  double scores[CRITERIA])
{
    double pixels = (double)mode->width * mode->height;
    double wanted = pxf_ratio_value(wanted_rate(options));
    /* 29.97 serves for 30, and more than was wanted is worth nothing. */
    double speed = fmin(pxf_ratio_value(mode->rate) / wanted, 0.99);
    bool gray = strncmp(mode->format, "gray", strlen("gray")) == 0;
    if (options->width > 0) {
        bool covers = mode->width >= options->width && mode->height >= options->height;
        scores[0] = covers;
        scores[1] = covers ? -pixels : pixels;
    } else {
        scores[0] = gray ? -1 : pxf_ratio_known(options->rate) ? speed : fmin(speed, 0.79);
        scores[1] = pixels <= USUAL_PIXELS ? pixels : -pixels;
    }
    scores[2] = !gray;
    scores[3] = speed;
    /* Raw frames lose nothing and need no decoding, and JPEG frames can be dropped one by one. */
    scores[4] = strcmp(mode->format, "h264") == 0 ? 0 : strcmp(mode->format, "mjpeg") == 0 ? 1 : 2;
}

static bool better(const pxf_camera_mode *a, const pxf_camera_mode *b,
                   const pxf_video_options *options)
{
    double of_a[CRITERIA], of_b[CRITERIA];
    score(a, options, of_a);
    score(b, options, of_b);
    for (int i = 0; i < CRITERIA; i++)
        if (of_a[i] != of_b[i])
            return of_a[i] > of_b[i];
    return false;
}

pxf_camera_mode pxf_camera_choose(const pxf_camera *camera, const pxf_video_options *options)
{
    if (camera->mode_count == 0) /* then the driver chooses */
        return (pxf_camera_mode){
            .width = options->width, .height = options->height, .rate = options->rate};
    pxf_camera_mode best = camera->modes[0];
    for (int32_t i = 1; i < camera->mode_count; i++)
        if (better(&camera->modes[i], &best, options))
            best = camera->modes[i];
    if (!pxf_ratio_known(best.rate))
        best.rate = options->rate;
    else if (pxf_ratio_value(best.rate) > pxf_ratio_value(wanted_rate(options)))
        best.rate = wanted_rate(options);
    return best;
}

static const char *problem_text(int cause)
{
    const char *text = pxf_camera_problem(cause);
    return text ? text : strerror(cause);
}

static pxf_status load_modules(const pxf_video_module **module, pxf_error *error)
{
    void (*register_cameras)(void);
    PXF_TRY(pxf_video_module_load(module, error));
    PXF_TRY(pxf_module_open("camera", "pxf_camera_module_entry",
                            "cameras need a build with libavdevice-dev", (void *)&register_cameras,
                            error));
    register_cameras();
    return PXF_OK;
}

pxf_status pxf_camera_source_open(pxf_video *video, pxf_error *error)
{
    const pxf_video_options *options = &video->options;
    const char *device, *driver = pxf_camera_driver(video->path, &device);
    pxf_camera camera = {0};
    bool v4l2 = driver && strcmp(driver, "v4l2") == 0;
    int cause = v4l2 ? pxf_v4l2_describe(device, options->width, options->height, &camera) : 0;
    if (cause)
        return pxf_fail(error, PXF_ERROR_DEVICE, "%s: %s", video->name, problem_text(cause));
    const pxf_video_module *module;
    pxf_status status = load_modules(&module, error);
    if (status != PXF_OK) {
        pxf_error_prefix(error, "%s", video->name);
        return status;
    }
    pxf_camera_mode mode = pxf_camera_choose(&camera, options);
    if (v4l2)
        pxf_v4l2_ask_colours(device, &camera, &mode, video);
    return module->open_source(video, driver, device, &mode, error);
}

/* Appends to `cameras` and `modes`, which are arrays of bytes. */
static void list_node(int number, pxf_text *cameras, pxf_text *modes)
{
    pxf_camera_info info = {0};
    pxf_camera camera = {0};
    snprintf(info.id, sizeof info.id, "/dev/video%d", number);
    int cause = pxf_v4l2_describe(info.id, 0, 0, &camera);
    if (cause == ENOENT || cause == ENOTTY || cause == ENODEV || cause == ENXIO)
        return;
    snprintf(info.name, sizeof info.name, "%s", camera.name);
    snprintf(info.problem, sizeof info.problem, "%s", cause ? problem_text(cause) : "");
    info.mode_count = camera.mode_count;
    pxf_text_append(cameras, (const char *)&info, sizeof info);
    pxf_text_append(modes, (const char *)camera.modes,
                    (size_t)camera.mode_count * sizeof *camera.modes);
}

pxf_status pxf_camera_list(pxf_camera_info **cameras, int32_t *count, pxf_error *error)
{
    if (!cameras || !count)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_camera_list needs places for its results");
    pxf_text list = {0}, modes = {0};
    for (int number = 0; number < MAX_NODES; number++)
        list_node(number, &list, &modes);
    int32_t found = (int32_t)(list.length / sizeof **cameras);
    pxf_text_append(&list, pxf_text_string(&modes), modes.length);
    list.failed = list.failed || modes.failed;
    pxf_text_free(&modes);
    *count = 0;
    *cameras = (pxf_camera_info *)pxf_text_take(&list);
    if (!*cameras)
        return pxf_fail_memory(error, "the list of cameras");
    const pxf_camera_mode *next = (const pxf_camera_mode *)(*cameras + found);
    for (; *count < found; next += (*cameras)[(*count)++].mode_count)
        (*cameras)[*count].modes = next;
    return PXF_OK;
}
