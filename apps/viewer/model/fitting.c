#include "model/fitting.h"

#include "model/session.h"
#include "model/values.h"

#include <math.h>
#include <string.h>

/* The sizes that the tables go by. */
typedef enum measure { ONE, WIDTH, HEIGHT, SHORT_SIDE, LONG_SIDE } measure;

static double size_of(measure which, int32_t width, int32_t height)
{
    const int32_t sizes[] = {1, width, height, MIN(width, height), MAX(width, height)};
    return sizes[which];
}

/* --- New steps --- */

/* "{w/4}" is a quarter of the width, and so on for the height and the short and long sides. Any
 * other filter arrives as its example. */
static const char *const arrivals[] = {
    "gamma(1)",
    "exposure(0)",
    "brightness(0)",
    "contrast(1)",
    "saturation(1)",
    "hue(0)",
    "white_balance(6500)",
    "levels(0, 1)",
    "curves([[0, 0], [1, 1]])",
    "vignette(0)",
    "standardize(0, 1)",
    "matrix([[1, 0, 0], [0, 1, 0], [0, 0, 1]])",
    "channels({channels})",
    "expr(\"rgb = rgb * gain\", gain=1)",
    "in_range([0, 0, 0], [0.5, 1, 1])",
    "encode",
    "gamut(bt709, bt709)",
    "blur(0)",
    "box(0)",
    "sharpen(1, 0)",
    "convolve([[0, 0, 0], [0, 1, 0], [0, 0, 0]])",
    "median(0)",
    "bilateral(0)",
    "erode(0)",
    "dilate(0)",
    "open(0)",
    "close(0)",
    "resize(scale=1)",
    "thumbnail({l})",
    "fit({w}, {h})",
    "crop(0, 0, {w}, {h})",
    "random_crop([{w}, {h}], scale=[1, 1], ratio=[{aspect}, {aspect}])",
    "pad(0, 0, 0, 0)",
    "rotate(0)",
    "warp([[1, 0, 0], [0, 1, 0], [0, 0, 1]])",
    "undistort([{l}, {l}, {w/2}, {h/2}], [0, 0, 0, 0])",
    "text(\"Text\", {s/8}, gravity=center)",
    "rectangles([[{w/4}, {h/4}, {w/2}, {h/2}]], lime, {s/200})",
    "lines([[{w/4}, {h/2}, {w/2}, {h/4}]], cyan, {s/200})",
    "circles([[{w/2}, {h/2}, {s/4}]], yellow, {s/200})",
    "clahe",
    "adaptive_threshold({s/50})",
    "jitter(0, 0, 0, 0)",
    "noise(0)",
};

static gboolean fill_in(const GMatchInfo *match, GString *text, void *data)
{
    static const char *const channels[] = {"rgb", "r", "ra", "rgb", "rgba"}, sides[] = " whsl";
    enum { LARGEST_PART = 2000 }; /* of a text's size, and of a window's radius */
    const view_shape *shape = data;
    g_autofree char *word = g_match_info_fetch(match, 1);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_str_equal(word, "channels")) {
        g_string_append(text, channels[shape->channels]);
    } else if (g_str_equal(word, "aspect")) {
        const double aspect = (double)shape->width / shape->height;
        g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.6g", aspect));
    } else {
        const measure side = (measure)(strchr(sides, word[0]) - sides);
        const double parts = word[1] ? g_ascii_strtod(word + 2, NULL) : 1;
        const long size = lround(size_of(side, shape->width, shape->height) / parts);
        g_string_append_printf(text, "%ld", MAX(parts > 4 ? MIN(size, LARGEST_PART) : size, 1));
    }
    return FALSE;
}

char *view_fitting_step(const pxf_filter_info *filter, view_shape shape)
{
    const size_t length = strlen(filter->name);
    for (size_t i = 0; i < G_N_ELEMENTS(arrivals); i++) {
        const char *text = arrivals[i];
        if (strcspn(text, "(") != length || strncmp(text, filter->name, length) != 0 ||
            (!shape.width && strchr(text, '{')))
            continue;
        g_autoptr(GRegex) field = g_regex_new("\\{(.*?)\\}", 0, 0, NULL);
        return g_regex_replace_eval(field, text, -1, 0, 0, fill_in, &shape, NULL);
    }
    return g_strdup(filter->example);
}

void view_fitting_add(view_session *session, const pxf_filter_info *filter)
{
    view_shape shape = session->result.shapes[VIEW_AFTER];
    if (session->result_width > 0) {
        shape.width = session->result_width;
        shape.height = session->result_height;
    }
    g_autofree char *step = view_fitting_step(filter, shape);
    view_session_add(session, step);
}

/* --- Sliders --- */

/* The ends and the resting place, as multiples of a size. */
typedef struct fitted {
    const char *filter, *params;
    measure by;
    view_range range;
} fitted;

static const fitted ranges[] = {
    {"crop", " x ", WIDTH, {0, 1, 0}},
    {"crop", " y ", HEIGHT, {0, 1, 0}},
    {"crop", " width ", WIDTH, {0, 1, 1}},
    {"crop", " height ", HEIGHT, {0, 1, 1}},
    {"pad", " left right ", WIDTH, {0, 0.5, 0}},
    {"pad", " top bottom ", HEIGHT, {0, 0.5, 0}},
    {"thumbnail", " size ", LONG_SIDE, {0, 1, 1}},
    {"random_crop", " size ", LONG_SIDE, {0, 1, 1}},
    {"resize", " short ", SHORT_SIDE, {0, 2, 1}},
    {"resize", " long ", LONG_SIDE, {0, 2, 1}},
    {"resize", " scale ", ONE, {0.05, 2, 1}},
    {"text", " size ", SHORT_SIDE, {0, 0.5, 0}},
    {"undistort", " camera ", LONG_SIDE, {0, 2, 1}},
    {"undistort", " coefficients ", ONE, {-0.5, 0.5, 0}},
    {"in_range", " low high ", ONE, {0, 1, 0}},
    {"standardize", " mean ", ONE, {0, 1, 0}},
    {"standardize", " std ", ONE, {0.05, 2, 1}},
    {"jitter", " brightness contrast saturation ", ONE, {0, 1, 0}},
    {"jitter", " hue ", ONE, {0, 0.5, 0}},
    {"clahe", " tiles ", ONE, {1, 32, 8}},
    {NULL, " width ", WIDTH, {0, 2, 1}},
    {NULL, " height ", HEIGHT, {0, 2, 1}},
    {NULL, " x ", WIDTH, {-1, 1, 0}},
    {NULL, " y ", HEIGHT, {-1, 1, 0}},
};

static const fitted *find_fitted(const view_step *step, const view_param *param)
{
    g_autofree char *word = g_strdup_printf(" %s ", param->name);
    for (size_t i = 0; !param->declared && i < G_N_ELEMENTS(ranges); i++)
        if ((!ranges[i].filter || g_str_equal(ranges[i].filter, step->name)) &&
            strstr(ranges[i].params, word))
            return &ranges[i];
    return NULL;
}

static const pxf_param_info *find_info(const view_step *step, const char *name)
{
    const pxf_filter_info *filter = pxf_filter_find(step->name);
    const pxf_param_info *info;
    for (int32_t i = 0; filter && (info = pxf_filter_param(filter, i)); i++)
        if (g_str_equal(info->name, name))
            return info;
    return NULL;
}

bool view_fitting_has_sliders(const view_step *step, const view_param *param)
{
    return param->kind == PXF_PARAM_LIST && find_fitted(step, param) && param->value &&
           param->count >= 1 && param->count <= 4 && !g_ascii_isalpha(param->value[0]) &&
           !view_values_is_computed(param) && !g_str_has_prefix(param->value, "[[");
}

/* A shader's point that gives no ends of its own, and starts beyond the usual ones. */
static bool is_point_in_pixels(const view_param *param, view_range range)
{
    g_autofree char *row = g_strconcat("[", param->written, "]", NULL);
    view_table point;
    return param->declared && param->length == 2 && range.min == 0 && range.max == 1 &&
           view_values_read_table(row, &point) && MAX(point.numbers[0], point.numbers[1]) > 1;
}

view_range view_fitting_range(const view_step *step, const view_param *param)
{
    /* The filters' own sliders for lengths suit a picture whose long side is this. */
    static const double USUAL_SIDE = 2048;
    const int32_t width = step->sketch->input_width, height = step->sketch->input_height;
    const bool ranged = param->slider_max > param->slider_min;
    view_range range = {ranged ? param->slider_min : 0, ranged ? param->slider_max : 1, 0};
    const pxf_param_info *info = param->declared ? NULL : find_info(step, param->name);
    const fitted *rule = find_fitted(step, param);
    if (rule && (width > 0 || rule->by == ONE)) {
        const double size = size_of(rule->by, width, height);
        range =
            (view_range){rule->range.min * size, rule->range.max * size, rule->range.rest * size};
        /* An offset must leave a pixel. */
        range.max -= param->unit == PXF_UNIT_OFFSET;
    } else {
        if (info && param->unit == PXF_UNIT_LENGTH)
            range.max *= ceil(MAX(MAX(width, height), 1) / USUAL_SIDE);
        if (is_point_in_pixels(param, range) && width > 0)
            range.max = MAX(width, height);
        range.rest = param->unset ? 0 : (range.min + range.max) / 2;
    }
    /* A number beyond the slider of the parameter that it feeds has become that slider's end. */
    if (view_step_kind(step) == VIEW_VARIABLE && param->count && fabs(param->numbers[0]) > 1) {
        range.max *= param->numbers[0] == range.max ? 2 : 1;
        range.min *= param->numbers[0] == range.min ? 2 : 1;
    }
    if (info && info->max > info->min) {
        range.min = MAX(range.min, info->min);
        range.max = MIN(range.max, info->max);
    }
    if (param->kind == PXF_PARAM_INTEGER)
        range.max = floor(range.max);
    range.max = range.max > range.min ? range.max : range.min + 1;
    return range;
}

/* --- Values that depend on each other --- */

/* A filter refuses one of the first with any of the second. */
static const char *const rivalries[][3] = {
    {"resize", " width height ", " scale short long "},
    {"resize", " scale ", " short long "},
    {"resize", " short ", " long "},
    {"crop", " x y ", " gravity "},
    {"pad", " color ", " edge "},
    {"rotate", " color ", " edge "},
    {"warp", " color ", " edge "},
    {"remap", " color ", " edge "},
    {"undistort", " color ", " edge "},
};

static bool are_rivals(const char *filter, const char *a, const char *b)
{
    g_autofree char *one = g_strdup_printf(" %s ", a), *other = g_strdup_printf(" %s ", b);
    for (size_t i = 0; i < G_N_ELEMENTS(rivalries); i++) {
        const char *const *rule = rivalries[i];
        if (g_str_equal(rule[0], filter) && ((strstr(rule[1], one) && strstr(rule[2], other)) ||
                                             (strstr(rule[2], one) && strstr(rule[1], other))))
            return true;
    }
    return false;
}

/* The step with the value and without its rivals; NULL if it has none. They must change together,
 * as the filter may accept neither both nor none. */
static char *without_rivals(const view_step *step, const char *name, const char *value)
{
    g_autoptr(GString) text = g_string_new("");
    bool found = false;
    for (int32_t i = 0; i < step->sketch->param_count; i++) {
        const view_param *param = &step->sketch->params[i];
        const pxf_param_info *info = find_info(step, param->name);
        if (!param->value || g_str_equal(param->name, name) ||
            (info && g_strcmp0(param->value, info->default_text) == 0))
            continue;
        if (are_rivals(step->name, name, param->name))
            found = true;
        else
            g_string_append_printf(text, ", %s=%s", param->name, param->value);
    }
    return found ? g_strdup_printf("%s(%s=%s%s)", step->name, name, value, text->str) : NULL;
}

/* Of an offset and a side, the one that is not being set keeps the crop inside the picture. */
static void keep_inside(view_session *session, const view_step *step, const char *name,
                        const char *value)
{
    static const char *const pairs[] = {"x", "width", "y", "height"};
    char *end;
    const double number = g_ascii_strtod(value, &end);
    for (size_t i = 0; !*end && i < G_N_ELEMENTS(pairs); i++) {
        const view_param *other = view_step_param(step, pairs[i ^ 1]);
        const double room =
            (i < 2 ? step->sketch->input_width : step->sketch->input_height) - number;
        if (!g_str_equal(name, pairs[i]) || !other->count || view_values_is_computed(other) ||
            other->numbers[0] <= room || room < !(i & 1))
            continue;
        g_autofree char *less = view_values_write(&room, 1);
        view_session_set(session, step->order.id, other->name, less);
    }
}

void view_fitting_set(view_session *session, int32_t id, const char *name, const char *value)
{
    const view_step *step = view_steps_find(&session->steps, id, NULL);
    const bool known = value && step && step->sketch && view_step_kind(step) == VIEW_STEP;
    g_autofree char *text = known ? without_rivals(step, name, value) : NULL;
    view_history_begin(session);
    if (text)
        view_session_rewrite(session, id, text);
    else
        view_session_set(session, id, name, value);
    if (known && g_str_equal(step->name, "crop"))
        keep_inside(session, step, name, value);
    view_history_end(session);
}
