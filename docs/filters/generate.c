/* Writes docs/filters.md and its pictures from what the filters say of themselves.
 * The build target docs-filters runs it. */
#include <pixfuse/io.h>
#include <pixfuse/pixfuse.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { WIDTH = 160, HEIGHT = 104, LONGEST = 4096 };

static const char introduction[] =
    "# Filters\n\n"
    "<!-- Made by docs/filters/generate.c: build the target docs-filters to renew it. -->\n\n"
    "Join filters into a [chain](chains.md): `pixfuse run in.jpg -f 'blur(2) | gray' -o out.png`.\n"
    "`pixfuse filters NAME` prints one of these entries.\n\n"
    "- `v` is each colour sample, from 0 to 1 for integer images, and Y is\n"
    "  0.299 R + 0.587 G + 0.114 B. Colour filters leave alpha alone.\n"
    "- Parameters are in positional order. A [live](chains.md#live-values) one can change without\n"
    "  a compilation.\n"
    "- The language of `expr` has [a page of its own](expr.md).\n"
    "- Each pair of pictures is `testcard` before and after the example.\n"
    "- [From other tools](#from-other-tools) translates calls of OpenCV, ImageMagick and "
    "FFmpeg.\n\n";

static const char logo[] =
    "expr('d = hypot(x - 31.5, y - 31.5); a = saturate(30 - d) * saturate(d - 14);"
    "r = 1; g = 0.5 + y / 128; b = x / 64')";

/* Steps after `testcard` that give a filter something to do. */
static const struct {
    const char *filter, *steps;
} preparations[] = {
    {"distance", "gray | threshold(0.45)"},
    {"clahe", "contrast(0.3)"},
    {"clamp", "contrast(3)"},
    {"tonemap", "linear | exposure(1.5)"},
    {"from", "to(hsv)"},
    {"in_range", "to(hsv)"},
    {"encode", "linear"},
    {"flatten", "expr(\"a = 1 - x / width\")"},
    {"normalize", "contrast(0.3)"},
    {"equalize", "gamma(0.35)"},
    {"sharpen", "blur(1)"},
    {"stack", "sobel"},
    {"demosaic", "expr(\"r = g = b = x % 2 != y % 2 ? g : x % 2 ? b : r\") | gray"},
};

/* A chain in pixfuse, OpenCV, ImageMagick and FFmpeg. */
static const char *const translations[][4] = {
    {"gray", "cvtColor(im, COLOR_BGR2GRAY)", "-grayscale Rec601Luma", "format=gray"},
    {"channels(bgr)", "cvtColor(im, COLOR_BGR2RGB)", "-separate -swap 0,2 -combine",
     "colorchannelmixer=rr=0:rb=1:bb=0:br=1"},
    {"channels(g)", "extractChannel(im, 1)", "-channel G -separate", "extractplanes=g"},
    {"invert", "bitwise_not(im)", "-negate", "negate"},
    {"gamma(2.2)", "LUT(im, table)", "-gamma 2.2", "lutrgb=r='gammaval(1/2.2)':g=..."},
    {"exposure(1) | brightness(0.2)", "convertScaleAbs(im, alpha=2, beta=51)",
     "-function Polynomial 2,0.2"},
    {"levels(0.1, 0.9)", NULL, "-level 10%,90%", "colorlevels=rimin=0.1:rimax=0.9:..."},
    {"matrix([[0, 1, 0], [1, 0, 0], [0, 0, 1]])", "transform(im, m)",
     "-color-matrix '0 1 0 1 0 0 0 0 1'", "colorchannelmixer=0:1:0:0:1:0:0:0"},
    {"threshold(0.5)", "threshold(im, 127, 255, THRESH_BINARY)", "-channel RGB -threshold 50%"},
    {"gray | threshold(otsu)", "threshold(gray, 0, 255, THRESH_OTSU)",
     "-grayscale Rec601Luma -auto-threshold OTSU"},
    {"hue(30)", "cvtColor to HSV, add, and back", "-modulate 100,100,116.7", "hue=h=30"},
    {"white_balance(4000)", NULL, NULL, "colortemperature"},
    {"curves([[0, 0], [0.5, 0.6], [1, 1]])", "LUT(im, table)", NULL,
     "curves=all='0/0 0.5/0.6 1/1'"},
    {"vignette(0.5)", NULL, "-background black -vignette 0x80", "vignette"},
    {"colormap(turbo)", "applyColorMap(im, COLORMAP_TURBO)", NULL, "pseudocolor=p=turbo"},
    {"to(hsv)", "cvtColor(im, COLOR_BGR2HSV_FULL)", "-colorspace HSV"},
    {"from(hsv)", "cvtColor(im, COLOR_HSV2BGR_FULL)", "-set colorspace HSV -colorspace sRGB"},
    {"to(lab)", "cvtColor(im, COLOR_BGR2Lab)", "-colorspace Lab"},
    {"to(ycbcr) | channels(rbg)", "cvtColor(im, COLOR_BGR2YCrCb)"},
    {"to(hsv) | in_range([34.5/180, 49.5/255, 50/255], [85.5/180, 1, 1])",
     "inRange(cvtColor(im, COLOR_BGR2HSV), (35, 50, 50), (85, 255, 255))"},
    {"linear(pq) | gamut(bt2020, bt709) | tonemap(bt2390) | encode(bt1886)", NULL, NULL,
     "libplacebo=tonemapping=bt.2390:color_primaries=bt709:color_trc=bt709"},
    {"normalize(clip=1)", NULL, "-contrast-stretch 1%"},
    {"expr(\"v /= flat.v\", flat=$flat)", "divide(im, flat, scale=255)", "flat.png -fx 'u / v'"},
    {"normalize", "normalize(im, None, 0, 255, NORM_MINMAX)", "-auto-level",
     "normalize=independence=0"},
    {"gray | equalize", "equalizeHist(gray)", "-grayscale Rec601Luma -equalize", "histeq"},
    {"gray | clahe(2, 8)", "createCLAHE(2, (8, 8)).apply(gray)", "-clahe 12.5x12.5%+256+2"},
    {"canny(50/255, 150/255)", "Canny(im, 50, 150)", "-canny 0x1+10%+30%", "edgedetect"},
    {"distance", "distanceTransform(mask, DIST_L2, DIST_MASK_PRECISE)",
     "-morphology Distance Euclidean:4"},
    {"blur3(mirror)", "GaussianBlur(im, (3, 3), 0)",
     "-define 'convolve:scale=!' -morphology Convolve Binomial:1",
     "convolution='1 2 1 2 4 2 1 2 1'"},
    {"blur(2, mirror)", "GaussianBlur(im, (13, 13), 2)", "-blur 6x2", "gblur=sigma=2"},
    {"box(2, mirror)", "blur(im, (5, 5))", "-statistic Mean 5x5", "avgblur=2"},
    {"median(2)", "medianBlur(im, 5)", "-statistic Median 5x5", "median=2"},
    {"bilateral(2, 0.1, mirror)", "bilateralFilter(im, 9, 25.5, 2)", NULL, "bilateral=2:0.1"},
    {"sharpen(2, 0.5)", "addWeighted(im, 1.5, blurred, -0.5, 0)", "-unsharp 6x2+0.5+0",
     "unsharp=13:13:0.5"},
    {"convolve([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], false, mirror)", "filter2D(im, -1, k)",
     "-morphology Correlate '3x3: 0,-1,0 -1,5,-1 0,-1,0'", "convolution='0 -1 0 -1 5 -1 0 -1 0'"},
    {"sobel(mirror) | exposure(2)", "magnitude(Sobel(im, CV_32F, 1, 0), Sobel(im, CV_32F, 0, 1))",
     NULL, "sobel"},
    {"erode(2)", "erode(im, ones((5, 5)))", "-morphology Erode Square:2", "erosion,erosion"},
    {"dilate(3, shape=disc)", "dilate(im, getStructuringElement(MORPH_ELLIPSE, (7, 7)))",
     "-morphology Dilate Disk:3", "morpho=dilate"},
    {"erode(2, shape=cross)", "erode(im, getStructuringElement(MORPH_CROSS, (5, 5)))",
     "-morphology Erode Plus:2", "morpho=erode"},
    {"open(2)", "morphologyEx(im, MORPH_OPEN, ones((5, 5)))", "-morphology Open Square:2",
     "morpho=open"},
    {"close(2)", "morphologyEx(im, MORPH_CLOSE, ones((5, 5)))", "-morphology Close Square:2",
     "morpho=close"},
    {"$e = erode; dilate | blend($e, difference)", "morphologyEx(im, MORPH_GRADIENT, None)",
     "-morphology Edge Square:1", "morpho=gradient"},
    {"gray | adaptive_threshold(5, 2/255)",
     "adaptiveThreshold(gray, 255, ADAPTIVE_THRESH_MEAN_C, THRESH_BINARY, 11, 2)",
     "-grayscale Rec601Luma -lat 11x11-0.8%"},
    {"demosaic(rggb)", "cvtColor(raw, COLOR_BayerRGGB2BGR)", NULL, "-pixel_format bayer_rggb8"},
    {"rectangles([10, 20, 110, 70], red)", "rectangle(im, (10, 20), (109, 69), red)",
     "-fill none -stroke red -draw 'rectangle 10,20 109,69'", "drawbox=10:20:100:50:red:1"},
    {"lines([10, 20, 110, 70], red, 3)", "line(im, (10, 20), (110, 70), red, 2, LINE_AA)",
     "-stroke red -strokewidth 3 -draw 'line 10,20 110,70'"},
    {"circles([50, 40, 20], red, fill=true)", "circle(im, (50, 40), 20, red, FILLED, LINE_AA)",
     "-fill red -draw 'circle 50,40 70,40'"},
    {"text(\"Hello\", 32, x=10, y=20)",
     "putText(im, 'Hello', (10, 50), white, FontFace('sans'), 32)",
     "-pointsize 32 -fill white -annotate +10+50 Hello",
     "drawtext=text=Hello:fontsize=32:fontcolor=white:x=10:y=20"},
    {"text(\"{time}\")", NULL, NULL, "drawtext=text='%{pts\\:hms}'"},
    {"resize(640, 480)", "resize(im, (640, 480), interpolation=INTER_LANCZOS4)",
     "-resize '640x480!'", "scale=640:480:flags=lanczos"},
    {"resize(scale=0.25, method=area)",
     "resize(im, None, fx=0.25, fy=0.25, interpolation=INTER_AREA)", "-scale 25%",
     "scale=iw/4:ih/4:flags=area"},
    {"linear | resize(640) | srgb", NULL, "-colorspace RGB -resize 640 -colorspace sRGB"},
    {"thumbnail(1024)", NULL, "-thumbnail '1024x1024>'"},
    {"resize(640, 480, method=linear, antialias=false)", "resize(im, (640, 480))",
     "-interpolative-resize '640x480!'"},
    {"fit(800, 600)", NULL, "-resize '800x600^' -gravity Center -extent 800x600",
     "scale=800:600:force_original_aspect_ratio=increase,crop=800:600"},
    {"fit(800, 600, contain, color=white)", NULL,
     "-resize 800x600 -background white -gravity Center -extent 800x600"},
    {"fit(800, 600, inside)", NULL, "-resize '800x600>'"},
    {"crop(width=300, height=200, gravity=center)", NULL,
     "-gravity Center -crop 300x200+0+0 +repage", "crop=300:200"},
    {"crop(10, 20, 300, 200)", "im[20:220, 10:310]", "-crop 300x200+10+20 +repage",
     "crop=300:200:10:20"},
    {"pad(8, 8, 8, 8, black)", "copyMakeBorder(im, 8, 8, 8, 8, BORDER_CONSTANT)",
     "-bordercolor black -border 8", "pad=iw+16:ih+16:8:8"},
    {"flip", "flip(im, 1)", "-flop", "hflip"},
    {"flip(vertical)", "flip(im, 0)", "-flip", "vflip"},
    {"rotate(90)", "rotate(im, ROTATE_90_CLOCKWISE)", "-rotate 90", "transpose=clock"},
    {"rotate(90) | flip", "transpose(im)", "-transpose", "transpose=cclock_flip"},
    {"rotate(30, white)", NULL, "-background white -rotate 30",
     "rotate=PI/6:rotw(PI/6):roth(PI/6):c=white"},
    {"warp([[1, 0.2, 0], [0, 1, 0]], 640, 480)", "warpAffine(im, m, (640, 480))", NULL},
    {"warp([[1, 0, 0], [0, 1, 0], [0, 0.001, 1]])", "warpPerspective(im, m, size)", NULL,
     "perspective=..."},
    {"remap($map)", "remap(im, map, None, INTER_LINEAR)", "map.png -compose Distort -composite",
     "remap"},
    {"undistort([900, 900, 640, 360], [-0.2, 0.05, 0, 0])", "undistort(im, camera, coefficients)",
     "-distort Barrel ...", "lenscorrection=k1=...:k2=..."},
    {"blend($top, opacity=0.3)", "addWeighted(im, 0.7, top, 0.3, 0)",
     "top.png -compose Dissolve -define compose:args=30 -composite",
     "blend=all_expr='0.7*A+0.3*B'"},
    {"blend($top, difference)", "absdiff(im, top)", "top.png -compose Difference -composite",
     "blend=all_mode=difference"},
    {"blend($top, x=20, y=10)", NULL, "top.png -geometry +20+10 -composite", "overlay=20:10"},
    {"blend($top, gravity=bottom_right, x=20, y=10)", NULL,
     "top.png -gravity SouthEast -geometry +20+10 -composite", "overlay=W-w-20:H-h-10"},
    {"blend($top, mask=$mask)", "copyTo(top, mask, im)", "top.png mask.png -composite",
     "maskedmerge"},
    {"stack($a, $b)", "hconcat([a, b])", "a.png b.png +append", "hstack"},
    {"stack($a, $b, axis=vertical)", "vconcat([a, b])", "a.png b.png -append", "vstack"},
    {"merge($r, $g, $b)", "merge([b, g, r])", "r.png g.png b.png -combine", "mergeplanes"},
    {"flatten(white)", NULL, "-background white -alpha remove -alpha off"},
};

static const char differences[] =
    "\nWhere the results differ:\n\n"
    "- Samples run from 0 to 1 and channels are always named in RGB order, whatever the memory "
    "holds.\n"
    "- Nothing is rounded or clamped between steps. Add `clamp` where a chain relied on "
    "saturation.\n"
    "- Windows repeat the edge pixel, as ImageMagick does. OpenCV's linear filters reflect, which "
    "is\n"
    "  `edge=mirror`.\n"
    "- `resize` widens its kernel when shrinking, unless `antialias=false`. OpenCV's does not, but "
    "for `INTER_AREA`, and "
    "its\n"
    "  Lanczos has 4 lobes rather than 3.\n"
    "- OpenCV's 8-bit hue runs to 180, or with `_FULL` to 256, and its float hue to 360. Ours runs "
    "to 1.\n"
    "  It rounds before `inRange`, so a bound of its is half a step wider here. `layout=\"bgr\"` "
    "also reverses\n"
    "  H, S and V, or L, a and b, unless `out_layout=\"rgb\"` is given.\n"
    "- OpenCV rounds after each call, and a chain only at its end. So `gray` before a threshold "
    "turns a pixel or two\n"
    "  in a hundred.\n"
    "- FFmpeg's `hue` turns the chroma of YUV, its `curves` are natural splines, and its\n"
    "  `colortemperature` adds the cast that `white_balance` takes out.\n"
    "- OpenCV's bilateral filter has a round window, and sums the channels' absolute differences.\n"
    "- OpenCV's `undistort` rounds places to 1/32 of a pixel. Ours is its `remap` with maps of "
    "floats.\n"
    "- The `canny` and `edgedetect` of ImageMagick and FFmpeg blur first, and scale their levels.\n"
    "- OpenCV's antialiased shapes are up to two pixels wider than their thickness, and its thick\n"
    "  rectangles reach outside their corners. Ours cover the area that their numbers say.\n"
    "- Blurs and resampling weight colour by alpha; OpenCV filters the channels apart.\n"
    "- ImageMagick enlarges with a softer kernel by default, and `-auto-threshold` needs its "
    "version 7.\n"
    "- FFmpeg's filters mostly work on Y, U and V, and its blurs only approach a Gaussian.\n";

static const char *preparation_for(const pxf_filter_info *filter)
{
    for (size_t i = 0; i < COUNT(preparations); i++)
        if (strcmp(preparations[i].filter, filter->name) == 0)
            return preparations[i].steps;
    return NULL;
}

/* --- Text --- */

static void write_cell(FILE *page, const char *code)
{
    fputs(code ? " `" : "", page);
    for (const char *at = code; at && *at; at++)
        fprintf(page, "%s%c", *at == '|' ? "\\" : "", *at);
    fputs(code ? "` |" : " |", page);
}

static void write_allowed(FILE *page, const pxf_param_info *param)
{
    static const char *const kinds[] = {[PXF_PARAM_NUMBER] = "number",
                                        [PXF_PARAM_INTEGER] = "whole number",
                                        [PXF_PARAM_BOOL] = "`true`, `false`",
                                        [PXF_PARAM_CHOICE] = "",
                                        [PXF_PARAM_COLOR] = "colour",
                                        [PXF_PARAM_LIST] = "list",
                                        [PXF_PARAM_TEXT] = "text",
                                        [PXF_PARAM_FILE] = "file",
                                        [PXF_PARAM_IMAGE] = "image file or `$name`"};
    fputs(kinds[param->kind], page);
    if (param->length)
        fprintf(page, " of %d", param->length);
    if (param->min < param->max && param->min > -1e9) {
        fprintf(page, " %s %.10g", param->above_min ? "above" : "from", param->min);
        if (param->max < PXF_MAX_SIDE || param->min < 0)
            fprintf(page, " to %.10g", param->max);
    }
    for (int i = 0; param->choices && param->choices[i]; i++)
        fprintf(page, "%s`%s`", i || param->kind != PXF_PARAM_CHOICE ? ", " : "",
                param->choices[i]);
}

static void write_params(FILE *page, const pxf_filter_info *filter)
{
    const pxf_param_info *param;
    for (int32_t i = 0; (param = pxf_filter_param(filter, i)); i++) {
        if (i == 0)
            fputs("\n| Parameter | Takes | Default | Meaning |\n| --- | --- | --- | --- |\n", page);
        fprintf(page, "| `%s`%s | ", param->name, param->live ? " (live)" : "");
        write_allowed(page, param);
        fputs(param->required ? " | required" : " |", page);
        write_cell(page, param->default_text);
        fprintf(page, " %s |\n", param->help);
    }
}

/* What brings a result to 0..1 for its picture. */
static const char *finish_for(const pxf_filter_info *filter)
{
    return strcmp(filter->name, "distance") == 0 ? " | normalize" : "";
}

static void write_filter(FILE *page, const pxf_filter_info *filter)
{
    const char *name = filter->name, *preparation = preparation_for(filter);
    fprintf(page, "\n### %s\n\n%s. %s\n", name, filter->summary, filter->help);
    write_params(page, filter);
    fprintf(page, "\n`%s%s`", filter->example, finish_for(filter));
    if (preparation)
        fprintf(page, ", after `%s`", preparation);
    fprintf(page, "\n\n![before](filters/before%s%s.png) ![after](filters/%s.png)\n",
            preparation ? "-" : "", preparation ? name : "", name);
}

static bool begins_group(int32_t index)
{
    for (int32_t i = 0; i < index; i++)
        if (strcmp(pxf_filter_at(i)->group, pxf_filter_at(index)->group) == 0)
            return false;
    return true;
}

/* The first filter of a group from `index` on, which it moves past; NULL if there is none. */
static const pxf_filter_info *next_in(const char *group, int32_t *index)
{
    const pxf_filter_info *filter;
    while ((filter = pxf_filter_at((*index)++)) && strcmp(filter->group, group) != 0)
        continue;
    return filter;
}

static void write_index(FILE *page)
{
    fputs("| Group | Filters |\n| --- | --- |\n", page);
    for (int32_t first = 0; pxf_filter_at(first); first++) {
        const char *group = pxf_filter_at(first)->group;
        if (!begins_group(first))
            continue;
        fprintf(page, "| [%c%s](#", toupper(*group), group + 1);
        for (const char *at = group; *at; at++)
            fputc(*at == ' ' ? '-' : *at, page);
        fputs("-filters) |", page);
        const pxf_filter_info *filter;
        for (int32_t i = 0; (filter = next_in(group, &i));)
            fprintf(page, " [`%s`](#%s)", filter->name, filter->name);
        fputs(" |\n", page);
    }
}

static void write_group(FILE *page, const char *group)
{
    const pxf_filter_info *filter;
    fprintf(page, "\n## %c%s filters\n\n| Filter | What it does |\n| --- | --- |\n",
            toupper(*group), group + 1);
    for (int32_t i = 0; (filter = next_in(group, &i));)
        fprintf(page, "| [`%s`](#%s) | %s |\n", filter->name, filter->name, filter->summary);
    for (int32_t i = 0; (filter = next_in(group, &i));)
        write_filter(page, filter);
}

static pxf_status write_translations(FILE *page, pxf_error *error)
{
    fputs("\n## From other tools\n\n"
          "| pixfuse | OpenCV | ImageMagick | FFmpeg |\n| --- | --- | --- | --- |\n",
          page);
    for (size_t i = 0; i < COUNT(translations); i++) {
        pxf_chain *chain = NULL;
        pxf_status status = pxf_chain_create(NULL, translations[i][0], NULL, &chain, error);
        /* The page is the same in a build that lacks a module. */
        if (status != PXF_OK && status != PXF_ERROR_UNSUPPORTED)
            return status;
        pxf_chain_destroy(chain);
        fputs("|", page);
        for (size_t column = 0; column < COUNT(translations[i]); column++)
            write_cell(page, translations[i][column]);
        fputs("\n", page);
    }
    fputs(differences, page);
    return PXF_OK;
}

static pxf_status write_page(const char *path, pxf_error *error)
{
    snprintf(error->message, sizeof error->message, "cannot write %s", path);
    FILE *page = fopen(path, "w");
    if (!page)
        return PXF_ERROR_IO;
    fputs(introduction, page);
    write_index(page);
    for (int32_t i = 0; pxf_filter_at(i); i++)
        if (begins_group(i))
            write_group(page, pxf_filter_at(i)->group);
    pxf_status status = write_translations(page, error);
    bool failed = ferror(page);
    return fclose(page) || failed ? PXF_ERROR_IO : status;
}

/* --- Pictures --- */

static pxf_status draw(const char *text, const char *folder, const char *prefix, const char *name,
                       pxf_error *error)
{
    char path[LONGEST];
    snprintf(path, sizeof path, "%s/%s%s.png", folder, prefix, name);
    pxf_chain *chain;
    pxf_chain_options place = {.size = sizeof place, .directory = folder};
    pxf_status status = pxf_chain_create(NULL, text, &place, &chain, error);
    if (status != PXF_OK)
        return status;
    /* An example that names its input has the test card for that. */
    char card[LONGEST];
    snprintf(card, sizeof card, "%s/before.png", folder);
    const pxf_io_options seeded = {.size = sizeof seeded, .seed = &(uint64_t){1}};
    pxf_io_options sized = seeded;
    sized.width = WIDTH;
    sized.height = HEIGHT;
    status = strstr(text, "$input") ? pxf_job_run(chain, card, path, &seeded, error)
                                    : pxf_job_run(chain, NULL, path, &sized, error);
    pxf_chain_destroy(chain);
    return status;
}

static pxf_status draw_filter(const pxf_filter_info *filter, const char *folder, pxf_error *error)
{
    const char *preparation = preparation_for(filter);
    char before[LONGEST / 2], after[LONGEST];
    snprintf(before, sizeof before, "testcard%s%s", preparation ? " | " : "",
             preparation ? preparation : "");
    snprintf(after, sizeof after, "%s | %s%s", before, filter->example, finish_for(filter));
    pxf_status status = preparation ? draw(before, folder, "before-", filter->name, error) : PXF_OK;
    return status == PXF_OK ? draw(after, folder, "", filter->name, error) : status;
}

static pxf_status draw_pictures(const char *folder, pxf_error *error)
{
    pxf_status status = draw(logo, folder, "", "logo", error);
    if (status == PXF_OK)
        status = draw("testcard", folder, "", "before", error);
    for (int32_t i = 0; status == PXF_OK && pxf_filter_at(i); i++)
        status = draw_filter(pxf_filter_at(i), folder, error);
    return status;
}

int main(int count, char **arguments)
{
    bool text = count == 3 && strcmp(arguments[1], "text") == 0;
    if (!text && (count != 3 || strcmp(arguments[1], "pictures") != 0)) {
        fputs("usage: filters_manual text FILE | pictures FOLDER\n", stderr);
        return 2;
    }
    pxf_error error;
    pxf_status status =
        text ? write_page(arguments[2], &error) : draw_pictures(arguments[2], &error);
    if (status != PXF_OK)
        fprintf(stderr, "%s\n", error.message);
    return status != PXF_OK;
}
