/* Random chains. In a pattern, <a b> is a real number in that range, (a b) after a # a whole one,
 * and {p;q} one of the choices. Values stay moderate: no float32 arithmetic keeps 16 bits through a
 * gain of thousands. */
#include "suite/suite.h"

#include <stdlib.h>
#include <string.h>

#define EDGE "{;;, edge=mirror;, edge=wrap;, edge=zero}"
#define ONLY_EDGE "{;;(edge=mirror);(edge=wrap);(edge=zero)}"
#define COLOUR "{;, color=white;, color=navy;, color=[<0 1>, <0 1>, <0 1>, <0.2 0.9>]}"
#define METHOD "method={lanczos;cubic;linear;area;nearest}"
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
    "saturation(<0 2>)",
    "threshold({<0.2 0.7>;<0.2 0.7>;otsu})",
    "{linear;srgb}",
    "tonemap{;(aces)}",
    "matrix({[" ROW ", " ROW ", " ROW "];[" ROW4 ", " ROW4 ", " ROW4 "]})",
    "lut('{cube;wide;curves;curve}.cube')",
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
    "{erode;dilate}({1;#(1 9)}" EDGE ")",
    "bilateral(<0.4 1.5>, <0.1 0.5>" EDGE ")",
    "resize({scale=<0.3 1.7>;scale={0.5;2};#(1 90), #(1 60)}, " METHOD ")",
    "thumbnail(#(8 90))",
    "crop(#(0 9), #(0 9), #(1 60), #(1 30))",
    "pad(#(0 9), #(0 9), #(0 9), #(0 9)" COLOUR ")",
    "{flip;flip({vertical;both});rotate({90;180;270;-90})}",
    "rotate(<-180 180>" COLOUR ")",
    "warp([[<0.7 1.4>, <-0.3 0.3>, <-5 5>], [<-0.3 0.3>, <0.7 1.4>, <-5 5>]{;, [<-0.002 0.002>, "
    "<-0.002 0.002>, 1]}]" COLOUR ")",
    "blend(${rgba;rgb;gray;gray_alpha}, "
    "{normal;multiply;screen;overlay;difference;add;darken;lighten}, {1;<0.1 "
    "1>}, #(-9 9), #(-9 9))",
    "{resize(#(1 40), 30) | stack($rgba);resize(23, #(1 30)) | stack($gray, axis=vertical)}",
    "{resize(23, 17) | merge($gray);resize(40, 30) | merge($rgba)}",
    "{normalize;equalize}",
};

enum { MAX_STEP = 1024, MAX_PIXELS = 40000 };

/* Just past the choice at `pattern`, and the ';' or '}' that ends it. */
static const char *past_choice(const char *pattern)
{
    for (int depth = 0; depth > 0 || (*pattern != ';' && *pattern != '}'); pattern++)
        depth += (*pattern == '{') - (*pattern == '}');
    return pattern + 1;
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

static char *expand(test_random *random, const char *pattern, char *text)
{
    while (*pattern && *pattern != ';' && *pattern != '}') {
        if (*pattern == '<' || *pattern == '#') {
            text = stpcpy(text, draw_number(random, &pattern));
        } else if (*pattern == '{') {
            const char *chosen = ++pattern;
            for (int seen = 1; pattern[-1] != '}'; seen++, pattern = past_choice(pattern))
                chosen = test_random_int(random, 1, seen) == 1 ? pattern : chosen;
            text = expand(random, chosen, text);
        } else {
            *text++ = *pattern++;
        }
    }
    *text = 0;
    return text;
}

/* A crop may lie outside the image; any other refusal is a fault. */
static bool fits(const char *text, const pxf_image *input)
{
    pxf_chain *chain = suite_chain(NULL, text);
    pxf_image shape;
    pxf_status status = pxf_chain_output(chain, input, &shape, &test_error);
    pxf_chain_destroy(chain);
    if (status != PXF_OK && !(status == PXF_ERROR_CHAIN && strstr(test_error.message, "outside")))
        test_fail("%s on %s:\n%s", text, test_describe(input), test_error.message);
    return status == PXF_OK && (int64_t)shape.width * shape.height <= MAX_PIXELS;
}

const char *suite_random_chain(test_random *random, const pxf_image *input, int steps)
{
    const char *text = "";
    while (steps > 0) {
        char step[MAX_STEP];
        expand(random, test_random_pick(random, patterns), step);
        const char *longer = test_format("%s%s%s", text, *text ? " | " : "", step);
        if (fits(longer, input)) {
            text = longer;
            steps--;
        }
    }
    return text;
}
