#include "cli.h"
#include "json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct part_list {
    pxf_file_part *items;
    int32_t count;
} part_list;

static bool same_part(const pxf_file_part *a, const pxf_file_part *b)
{
    return strcmp(a->name, b->name) == 0 && a->fate == b->fate;
}

static void print_part(const pxf_file_part *part, int32_t times, const char *label)
{
    printf("  %-12s %s", label, part->name);
    if (times > 1)
        printf(" (%d times)", times);
    if (part->fate == PXF_FATE_LOST)
        printf(": not kept%s", part->content ? ", so --in-place needs --discard" : "");
    else if (part->tied_to[0])
        printf(": %stied to the %s", part->fate == PXF_FATE_KEPT ? "kept; " : "", part->tied_to);
    else if (part->fate == PXF_FATE_KEPT)
        printf(": kept");
    putchar('\n');
}

static void print_parts(const part_list *parts)
{
    for (int32_t first = 0, end = 0; first < parts->count; first = end) {
        while (end < parts->count && same_part(&parts->items[first], &parts->items[end]))
            end++;
        print_part(&parts->items[first], end - first, first ? "" : "holds");
    }
}

static void close_json(cli_json *json, const part_list *parts)
{
    static const char *const fates[] = {[PXF_FATE_KEPT] = "kept", [PXF_FATE_LOST] = "lost"};
    cli_json_open(json, "parts", '[');
    for (const pxf_file_part *part = parts->items; part < parts->items + parts->count; part++) {
        cli_json_open(json, NULL, '{');
        cli_json_string(json, "name", part->name);
        cli_json_bool(json, "content", part->content);
        cli_json_string(json, "fate", fates[part->fate]);
        cli_json_string(json, "tied_to", part->tied_to);
        cli_json_close(json, '}');
    }
    cli_json_close(json, ']');
    cli_json_close(json, '}');
}

static void print_heading(const char *path, const char *format, const pxf_image *shape)
{
    printf("%s: %s, %dx%d, ", CLI_PRINTABLE(path), format, shape->width, shape->height);
    if (shape->layout == PXF_BANDS)
        printf("%d ", shape->bands);
    printf("%s %s\n", pxf_layout_name(shape->layout), pxf_type_name(shape->type));
}

static void open_json(cli_json *json, const char *path, const char *kind, const char *format,
                      const pxf_image *shape)
{
    cli_json_open(json, NULL, '{');
    cli_json_string(json, "file", path);
    cli_json_string(json, "kind", kind);
    cli_json_string(json, "format", format);
    cli_json_shape(json, shape);
}

static void print_image(const char *path, const pxf_file_summary *info, const part_list *parts)
{
    print_heading(path, info->format, &info->shape);
    if (info->linear)
        printf("  light        linear\n");
    if (info->orientation != 1)
        printf("  orientation  %d, applied on reading\n", info->orientation);
    if (info->pages > 1 && info->pages != info->frames)
        printf("  pages        %d\n", info->pages);
    if (info->frames > 0) {
        printf("  frames       %" PRId64 "\n  duration     %.3f s\n", info->frames, info->duration);
        if (info->plays)
            printf("  plays        %" PRId64 "\n", info->plays);
        else
            printf("  plays        for ever\n");
    }
    if (info->dpi_x > 0)
        printf("  resolution   %.4g x %.4g dpi\n", info->dpi_x, info->dpi_y);
    const char *names[] = {"ICC profile", "EXIF", "XMP"};
    uint64_t sizes[] = {info->profile_bytes, info->exif_bytes, info->xmp_bytes};
    for (size_t i = 0; i < CLI_COUNT(names); i++)
        if (sizes[i])
            printf("  %-12s %" PRIu64 " bytes\n", names[i], sizes[i]);
    print_parts(parts);
}

static double ratio(pxf_ratio value)
{
    return value.denominator ? (double)value.numerator / value.denominator : 0;
}

static void add_video_members(cli_json *json, const pxf_video_info *info, double fps)
{
    cli_json_string(json, "codec", info->codec);
    cli_json_number(json, "fps", fps);
    cli_json_number(json, "duration", info->duration);
    cli_json_number(json, "frames", (double)info->frames);
    cli_json_number(json, "pixel_aspect", ratio(info->aspect));
    cli_json_number(json, "rotation", info->rotation);
    cli_json_bool(json, "mirrored", info->mirrored);
    cli_json_number(json, "audio_tracks", info->audio_tracks);
    cli_json_number(json, "subtitle_tracks", info->subtitle_tracks);
}

static void print_image_json(const char *path, const pxf_file_summary *info, const part_list *parts)
{
    cli_json json = {0};
    /* Scripts know every GIF by a video's members, and one that moves by a video's kind. */
    bool gif = strcmp(info->format, "gif") == 0, moves = info->frames > 0;
    open_json(&json, path, gif && moves ? "video" : "image", info->format, &info->shape);
    cli_json_bool(&json, "linear", info->linear);
    cli_json_number(&json, "orientation", info->orientation);
    cli_json_number(&json, "pages", info->pages);
    if (gif || moves) {
        pxf_video_info video = {.frames = moves ? info->frames : 1, .duration = info->duration};
        snprintf(video.codec, sizeof video.codec, "%s", info->format);
        add_video_members(&json, &video, moves ? (double)info->frames / info->duration : 0);
    }
    if (moves)
        cli_json_number(&json, "plays", (double)info->plays);
    cli_json_number(&json, "dpi_x", info->dpi_x);
    cli_json_number(&json, "dpi_y", info->dpi_y);
    cli_json_number(&json, "profile_bytes", (double)info->profile_bytes);
    cli_json_number(&json, "exif_bytes", (double)info->exif_bytes);
    cli_json_number(&json, "xmp_bytes", (double)info->xmp_bytes);
    close_json(&json, parts);
}

static void print_video(const char *path, const pxf_video_info *info, const part_list *parts)
{
    enum { PQ = 16, HLG = 18 };
    print_heading(path, info->container, &info->shape);
    printf("  codec        %s\n  rate         %.5g frames/s\n", info->codec, ratio(info->rate));
    if (info->duration > 0)
        printf("  duration     %.3f s\n", info->duration);
    if (info->frames > 0)
        printf("  frames       %" PRId64 "\n", info->frames);
    if (info->aspect.numerator && info->aspect.numerator != info->aspect.denominator)
        printf("  pixel aspect %d:%d\n", info->aspect.numerator, info->aspect.denominator);
    if (info->rotation || info->mirrored)
        printf("  rotation     %d degrees%s\n", info->rotation, info->mirrored ? ", mirrored" : "");
    if (info->interlaced)
        puts("  fields       interlaced");
    if (info->transfer == PQ || info->transfer == HLG)
        printf("  HDR          %s\n", info->transfer == PQ ? "PQ" : "HLG");
    printf("  tracks       %d audio, %d subtitle\n", info->audio_tracks, info->subtitle_tracks);
    print_parts(parts);
}

static void print_video_json(const char *path, const pxf_video_info *info, const part_list *parts)
{
    cli_json json = {0};
    open_json(&json, path, info->kind == PXF_VIDEO_CAMERA ? "camera" : "video", info->container,
              &info->shape);
    add_video_members(&json, info, ratio(info->rate));
    close_json(&json, parts);
}

static bool is_stream(const char *path)
{
    struct stat found;
    int failed = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &found) : stat(path, &found);
    return !failed && (S_ISFIFO(found.st_mode) || S_ISSOCK(found.st_mode));
}

static int describe_video(const cli_args *args, const char *path)
{
    /* Finding out that it is a video has used up its header. */
    if (is_stream(path))
        return cli_fail(CLI_FAILED,
                        "%s: a video, which 'info' cannot describe from a pipe: name a file", path);
    pxf_video_options options = cli_video_options(args);
    pxf_video *video;
    pxf_error error;
    if (pxf_video_open(path, &options, &video, &error) != PXF_OK)
        return cli_error(&error);
    part_list parts = {0};
    pxf_status status = pxf_video_parts(video, &parts.items, &parts.count, &error);
    if (status == PXF_OK)
        (args->json ? print_video_json : print_video)(path, pxf_video_describe(video), &parts);
    pxf_free(parts.items);
    pxf_video_close(video);
    return status == PXF_OK ? CLI_DONE : cli_error(&error);
}

int cli_info(const cli_args *args)
{
    const char *path = args->operands.items[0];
    pxf_file_summary info;
    pxf_error error;
    part_list parts;
    if (pxf_file_survey(path, &args->io, &info, &parts.items, &parts.count, &error) != PXF_OK)
        return cli_error(&error);
    switch (info.kind) {
    case PXF_FILE_IMAGE:
        (args->json ? print_image_json : print_image)(path, &info, &parts);
        pxf_free(parts.items);
        return CLI_DONE;
    case PXF_FILE_VIDEO:
    case PXF_FILE_CAMERA:
        return describe_video(args, path);
    case PXF_FILE_KERNEL:
        return cli_info_kernel(args, path);
    case PXF_FILE_SHADER:
        return cli_info_shader(args, path);
    default:
        return cli_fail(CLI_FAILED, "%s: not an image, a video, a kernel or a shader", path);
    }
}
