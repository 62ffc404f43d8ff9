/* Random steps. In a pattern, <a b> is a real number in that range, (a b) after a # a whole one,
 * {p;q} one of the choices, @ any picture, and ~ one of the size of the step's input. Values stay
 * moderate: no float32 arithmetic keeps 16 bits through a gain of thousands. */
#include "suite/patterns.h"

#include <stdlib.h>
#include <string.h>

#define EDGE "{;;, edge=mirror;, edge=wrap;, edge=zero}"
#define ONLY_EDGE "{;;(edge=mirror);(edge=wrap);(edge=zero)}"
#define COLOUR "{;, color=white;, color=navy;, color=[<0 1>, <0 1>, <0 1>, <0.2 0.9>]}"
#define METHOD "method={lanczos;cubic;linear;area;nearest}{;;;, antialias=false}"
#define GRAVITY "gravity={center;center;top;left;bottom_right}"
#define POINTS "[<-9 70>, <-9 50>, <-9 70>, <-9 50>]"
#define PAINT "{;, color=navy;, color=[<0 1>, <0 1>, <0 1>, <0.2 0.9>]}"
#define STROKE "{;, thickness=<0.5 9>;, fill=true}"
#define W "<-0.3 0.8>"
#define ROW "[" W ", " W ", " W "]"
#define ROW4 "[" W ", " W ", " W ", <-0.2 0.2>]"
#define TAPS3 "[#(-1 4), #(1 6), #(0 4)]"
#define TAPS5 "[<0 1>, <-0.3 1>, <0.5 2>, <0 1>, <-0.2 1>]"

static const char *const patterns[] = {
    "{fill({red;gray;[<0 1>, <0 1>, <0 1>, <0 1>]});testcard;testcard}",
    "gamma({2.2;<0.4 1>;<1 3>})",
    "gamma({2.2;<0.4 1>;<1 3>})",
    "gray{;(bt709);(average)}",
    "{invert;clamp}",
    "{exposure(<-1.5 1>);brightness(<-0.3 0.3>)}",
    "{contrast(<-0.5 1.8>);levels(<-0.1 0.2>, <0.7 1.2>)}",
    "standardize({<0 0.3>, <0.6 1.2>;[0.1, 0, <0 0.3>], [<0.6 1.2>, 1, 0.9]})",
    "saturation(<0 2>)",
    "threshold({<0.2 0.7>;<0.2 0.7>;otsu})",
    "{linear;srgb}",
    "tonemap{;(aces);(bt2390, <300 2000>)}",
    "{hue(<-360 360>);white_balance(<3000 10000>, <-0.5 0.5>);vignette(<-0.5 1>, <0 0.6>)}",
    "{curves({;red=}[[<-0.1 0.1>, <0 0.3>], [<0.4 0.6>, <0.2 0.8>], [1, <0.5 1>]]{;, "
    "method=linear});colormap({jet;hot;winter});levels([<0 0.2>, 0, 0.1], [0.9, <0.7 1.2>, 1])}",
    "{to({hsv;hsv;lab;oklab;ycbcr});from({hsv;ycbcr});clamp | contrast(0.3) | from({lab;oklab})}",
    "{in_range({<0 0.5>;[<0 0.9>, 0.1, <0 0.3>]}, <0.4 1.1>);gamut({bt2020;bt709}, p3)}",
    "{linear({bt1886;pq, 10000});clamp | linear(hlg, 1000);encode({bt1886;pq;hlg})}",
    "matrix({[" ROW ", " ROW ", " ROW "];[" ROW4 ", " ROW4 ", " ROW4 "]})",
    "lut('{cube;wide;curves;curve}.cube'{;, <0 1>})",
    "channels('{bgr;g;rgb;rgb1;ra;gbra;rrr;b0g;rgbg}')",
    "flatten{;(navy);(gray)}",
    "expr('{r = mix(r, b, x / width * k);g = g * g + k * sin(y);a = max(r, k);b = r > g ? k : b;r "
    "= abs(r - g) + fract(x * k)}', k=<0.1 0.9>)",
    "blur3" ONLY_EDGE,
    "blur3" ONLY_EDGE,
    "blur({<0.2 1.5>;<1 5>}" EDGE ")",
    "box({#(1 3);#(1 20)}" EDGE ")",
    "sharpen(<0.4 2>, <0.2 1.2>" EDGE ")",
    "convolve({[" TAPS3 ", " TAPS3 ", " TAPS3 "];[" TAPS5 "];[" TAPS5 ", " TAPS5 ", " TAPS5
    "]}" EDGE ")",
    "sobel" ONLY_EDGE,
    "median({1;1;2;#(3 4)}" EDGE ")",
    "{erode;dilate;open;close}({1;#(1 9)}" EDGE "{;;, shape=disc;, shape=cross})",
    "{adaptive_threshold(#(1 9), <-0.05 0.1>, {mean;gaussian}" EDGE
    ");demosaic({rggb;grbg;gbrg;bggr})}",
    "{rectangles([" POINTS ", [#(0 20), #(0 9), #(9 90), #(9 50)]]" PAINT STROKE ");lines([" POINTS
    ", " POINTS "]" PAINT ", thickness=<0.5 9>)}",
    "{circles([[<0 60>, <0 40>, <0 30>], [#(0 30), #(0 9), #(0 9)]]" PAINT STROKE
    ");text('{Jig;Wavy text}', <8 40>" PAINT ", " GRAVITY ", x=#(-5 9))}",
    "bilateral(<0.4 1.5>, <0.1 0.5>" EDGE ")",
    "resize({scale=<0.3 1.7>;scale={0.5;2};#(1 90), #(1 60)}, " METHOD ")",
    "{resize({short;long}=#(5 60), " METHOD
    ");random_crop({#(1 60);[#(1 60), #(1 60)]}, {;;scale=[9, 9], }" METHOD ")}",
    "fit(#(1 70), #(1 50), {cover;contain;inside}, " GRAVITY COLOUR ", " METHOD ")",
    "thumbnail(#(8 90))",
    "crop({#(0 9), #(0 9), #(1 60), #(1 30);width=#(1 60), height=#(1 30), " GRAVITY "})",
    "pad(#(0 9), #(0 9), #(0 9), #(0 9)" COLOUR ")",
    "{flip;flip({vertical;both});rotate({90;180;270;-90})}",
    "rotate(<-180 180>" COLOUR ")",
    "pad(#(0 40), #(0 9), #(0 9), #(0 40), edge={clamp;mirror;wrap})",
    "rotate({<-180 180>;<-20 20>;90;180}, edge={color;clamp;mirror;wrap}, "
    "method={linear;nearest;cubic}{;, expand=false})",
    "warp([[<0.7 1.4>, <-0.3 0.3>, <-5 5>], [<-0.3 0.3>, <0.7 1.4>, <-5 5>], [<-0.002 0.002>, "
    "<-0.002 0.002>, 1]], edge={color;clamp;mirror;wrap}, method={linear;nearest;cubic})",
    "warp([[<0.7 1.4>, <-0.3 0.3>, <-5 5>], [<-0.3 0.3>, <0.7 1.4>, <-5 5>]{;, [<-0.002 0.002>, "
    "<-0.002 0.002>, 1]}]" COLOUR ")",
    "blend(${rgba;rgb;gray;gray_alpha}, "
    "{normal;multiply;screen;overlay;difference;add;darken;lighten}, {1;<0.1 "
    "1>}, #(-9 9), #(-9 9))",
    "{resize(#(1 40), 30) | stack($rgba);resize(23, #(1 30)) | stack($gray, axis=vertical)}",
    "{resize(23, 17) | merge($gray);resize(40, 30) | merge($rgba)}",
    "{normalize;equalize;normalize(<0.5 20>)}",
    "{clahe({0;<1 40>}, {#(1 3);[#(1 4), 2]});canny(<0 1>, <0.5 3>{;, l2});threshold(<0.05 0.5>) "
    "| distance | exposure(-3)}",
    "{remap(${rgba;rgb;gray_alpha}, {scale=<10 40>;relative=true, scale=<-9 9>};undistort([<60 "
    "90>, <60 90>, <0 40>, <0 30>], [<-0.2 0.3>, 0, <-0.02 0.02>, <-0.02 0.02>]}, "
    "edge={color;clamp;mirror;wrap}, method={linear;nearest;cubic})",
    "jitter({0;<0 0.6>;[<0.5 1>, <1.1 1.5>]}, {0;<0 0.6>}, {0;<0 0.6>}, {0;<0 0.5>;[<-0.5 0>, <0 "
    "0.5>]})",
    "{noise(<0 0.3>);erase;erase([<0 0.2>, <0.3 0.9>], [<0.2 1>, <1.1 4>]" COLOUR ")}",
};

/* Branches that move their pixels in other ways are the hardest to fuse, so graphs get more. */
static const char *const graph_patterns[] = {
    "{flip;flip({vertical;both});rotate({90;180})}",
    "crop({0;width * 0.2}, {0;height * 0.2}, width * 0.6, height * 0.6)",
    "resize(width * {0.6;2}, height * {0.6;2}, " METHOD ")",
    "blur(<0.5 3>" EDGE ")",
};

#define MODE                                                                                       \
    "{normal;multiply;screen;overlay;difference;add;subtract;darken;lighten;hard_light;soft_"      \
    "light;exclusion}"

static const char *const joins[] = {
    "blend(~, " MODE ", {1;<0.1 1>})",
    "blend(~, {add;difference;subtract;normal}, {1;<0.1 1>})",
    "blend(@, " MODE
    ", {1;<0.1 1>}, {0, 0;#(-9 9), #(-9 9)}{;;, mask=~;, gravity={center;bottom_right}})",
    "blend(~, {color_dodge;color_burn;hue;saturation;color;luminosity}, <0.1 1>)",
    "expr('{v = 0.5 + k * (v - p.v);v = v / max(p.v, k);rgb = max(rgb, k * p.bgr);r = p.g * x / "
    "width;a = k * p.a}', p=~, k=<0.3 3>)",
    "expr('{v = mix(v, p.v, q.v);rgb = k * (p.rgb - q.rgb);rgba = vec4(p.r, q.g, b, q.a)}', p=~, "
    "q=~, k=<0.3 4>)",
    "{stack(~{;, ~}{;, axis=vertical});merge(~{;, ~, ~;, ~, ~, ~})}",
};

enum { MAX_STEP = 4096 };

/* Just past the choice at `pattern`, and the ';' or '}' that ends it. */
static const char *past_choice(const char *pattern)
{
    for (int depth = 0; depth > 0 || (*pattern != ';' && *pattern != '}'); pattern++)
        depth += (*pattern == '{') - (*pattern == '}');
    return pattern + 1;
}

/* The number itself, or in a graph now and then arithmetic that gives it. */
static const char *disguise(test_random *random, suite_names *names, const char *number)
{
    if (!names || test_random_chance(random, 0.85))
        return number;
    if (test_random_chance(random, 0.4))
        return test_format(test_random_chance(random, 0.5) ? "(%s) * cos(time)"
                                                           : "min(%s, 99999 + width)",
                           number);
    const char *name = test_format("k%d", names->variable_count++);
    names->variables = test_format("%s%s = %s; ", names->variables, name, number);
    return test_random_chance(random, 0.5) ? name : test_format("2 * %s - %s", name, name);
}

static const char *draw_number(test_random *random, const char **pattern)
{
    bool whole = **pattern == '#';
    char *end;
    double low = strtod(*pattern + 1 + whole, &end), high = strtod(end, &end);
    *pattern = end + 1;
    return whole ? test_format("%d", test_random_int(random, (int32_t)low, (int32_t)high))
                 : test_format("%.4f", test_random_real(random, low, high));
}

/* Later pictures come up more often, which makes graphs deep. */
static const char *draw_picture(test_random *random, const suite_names *names, bool same_size)
{
    const int32_t count = same_size ? names->same_size_count : names->any_count;
    const int32_t least = test_random_int(random, 0, 1) * (count / 2);
    const char *name =
        (same_size ? names->same_size : names->any)[test_random_int(random, least, count - 1)];
    if (!names->remembers || test_random_chance(random, 0.9))
        return name;
    if (strcmp(name, names->any[0]) == 0)
        return test_format("previous(%s)", names->any[names->any_count - 1]);
    return test_random_chance(random, 0.5)
               ? test_format("previous($input, start=%s)", name)
               : test_format("previous(%s, start=%s)", name,
                             suite_random_text(random, "{black;navy;transparent}"));
}

static char *expand(test_random *random, suite_names *names, const char *pattern, char *text)
{
    while (*pattern && *pattern != ';' && *pattern != '}') {
        if (*pattern == '<' || *pattern == '#') {
            text = stpcpy(text, disguise(random, names, draw_number(random, &pattern)));
        } else if (names && (*pattern == '@' || *pattern == '~')) {
            text = stpcpy(text, draw_picture(random, names, *pattern++ == '~'));
        } else if (*pattern == '{') {
            const char *chosen = ++pattern;
            for (int seen = 1; pattern[-1] != '}'; seen++, pattern = past_choice(pattern))
                chosen = test_random_int(random, 1, seen) == 1 ? pattern : chosen;
            text = expand(random, names, chosen, text);
        } else {
            *text++ = *pattern++;
        }
    }
    *text = 0;
    return text;
}

static const char *draw(test_random *random, suite_names *names, const char *pattern)
{
    char step[MAX_STEP];
    char *end = expand(random, names, pattern, step);
    if (!names || test_random_chance(random, 0.88))
        return test_format("%s", step);
    const bool has_values = strchr(step, '(');
    return test_format("%.*s%schance=%d)", (int)(end - step - has_values), step,
                       has_values ? ", " : "(", test_random_int(random, 0, 1));
}

const char *suite_random_text(test_random *random, const char *pattern)
{
    char text[MAX_STEP];
    expand(random, NULL, pattern, text);
    return test_format("%s", text);
}

bool suite_has_text(void)
{
    pxf_chain *chain = NULL;
    const pxf_status status = pxf_chain_create(NULL, "text(a)", NULL, &chain, NULL);
    pxf_chain_destroy(chain);
    return status != PXF_ERROR_UNSUPPORTED;
}

const char *suite_random_step(test_random *random, suite_names *names)
{
    const char *step =
        draw(random, names,
             names && test_random_chance(random, 0.3) ? test_random_pick(random, graph_patterns)
                                                      : test_random_pick(random, patterns));
    return strncmp(step, "text(", strlen("text(")) != 0 || suite_has_text() ? step : "invert";
}

const char *suite_random_join(test_random *random, suite_names *names)
{
    return draw(random, names,
                names->same_size_count ? test_random_pick(random, joins) : "blend(@, " MODE ")");
}
