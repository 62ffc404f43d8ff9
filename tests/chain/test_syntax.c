/* What chain text is accepted, and what is said of the rest. */
#include "chain/chains.h"
#include "chain/syntax.h"
#include "filters/suggest.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static void assert_reads_as(const char *text, const char *wanted)
{
    for (int round = 0; round < 2; round++) {
        pxf_chain *chain = chain_of(text);
        text = chain_text(chain);
        assert_string_equal(text, wanted);
        pxf_chain_destroy(chain);
    }
}

static void spellings_read_back(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", ""},
        {" // nothing\n", ""},
        {"gamma(2.2)|blur3|gray", "gamma(2.2) | blur3 | gray"},
        {"\xef\xbb\xbfgamma ( 2.2 , ) // lift | invert\r\n\t| gray()\r\n", "gamma(2.2) | gray"},
        {"invert // old line ends\r| clamp", "invert | clamp"},
        {"invert\xc2\xa0|\xc2\xa0gray", "invert | gray"},
        {"levels(white = +1e0, black=-.5)", "levels(black=-.5, white=+1e0)"},
        {"blur(2., mirror)", "blur(2., mirror)"},
        {"gray('bt709')", "gray(\"bt709\")"},
        {"fill(#f80)", "fill(#f80)"},
        {"channels(001)", "channels(001)"},
        {"blend($mask, x=-3)", "blend($mask, x=-3)"},
        {"convolve([[1,2,1,],],normalize=false)", "convolve([[1, 2, 1]], normalize=false)"},
        {"expr('r = 1 // \"a\" | \\'b\\' \\\\ \\n')",
         "expr(\"r = 1 // \\\"a\\\" | 'b' \\\\ \\\\n\")"},
        {"expr(k=1, host.text='r=k')", "expr(text=\"r=k\", k=1)"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_reads_as(cases[i][0], cases[i][1]);
}

static void synonyms_lead_to_filters(void **state)
{
    (void)state;
    for (size_t i = 0; pxf_synonyms_at(i); i++) {
        const char *steps = pxf_synonyms_at(i)->steps, *names = pxf_synonyms_at(i)->names;
        assert_non_null(pxf_filter_find(test_format("%.*s", (int)strcspn(steps, "("), steps)));
        for (const char *at = names; *at; at += strspn(at, " ")) {
            const char *name = test_format("%.*s", (int)strcspn(at, " "), at);
            assert_fails(chain_try(name), PXF_ERROR_CHAIN, test_format("'%s'", steps));
            at += strlen(name);
        }
    }
}

static void mistakes_are_shown(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"gray | gama(2)", "column 8: unknown filter 'gama'; did you mean 'gamma'?", "gama"},
        {"Grey", "did you mean 'gray'?", "Grey"},
        {"grayscale", "did you mean 'gray'?", "grayscale"},
        {"xyzzy", "'xyzzy'; 'pixfuse filters' lists them", "xyzzy"},
        {"gray | cv2.GaussianBlur(2)", "did you mean 'blur'?", "cv2"},
        {"gausian_blur(2)", "did you mean 'blur'?", "gausian"},
        {"-auto-level", "did you mean 'normalize'?", "-auto"},
        {"yadif", "a video's option: deinterlace", "yadif"},
        {"vflip", "did you mean 'flip(vertical)'?", "vflip"},
        {"eq(1)", "did you mean 'gamma', 'brightness' or 'contrast'?", "eq"},
        {"RandomCrop(9)", "did you mean 'random_crop'?", "Random"},
        {"scale=640:480", "none is named 'scale'; did you mean 'resize'?", "scale"},
        {"gblur=sigma=2", "did you mean 'blur'?", "gblur"},
        {"gray | crop=9:9", "takes its values in brackets", "crop"},
        {"erode(201, shape=disc)", "a disc's radius must be at most 200", "201"},
        {"adaptive_threshold(601, 0, gaussian)", "must be at most 600", "601"},
        {"rectangles([[1, 2, 3]])", "a row [x0, y0, x1, y1] for each shape", "[[1"},
        {"rectangles(5)", "a row [x0, y0, x1, y1] for each shape", "5"},
        {"lines([[1, 2, 3, 4, 5]])", "a row [x0, y0, x1, y1, ...]", "[[1"},
        {"lines([[[1, 2], [3, 4]]])", "a row [x0, y0, x1, y1, ...]", "[[[1"},
        {"circles([[1, 2, 3], [4, 5, -6]])", "a radius must be 0 or more", "[4"},
        {"circles(colors=[[1, 0]])", "rows of 3 or 4 numbers", "[[1"},
        {"gray blur3", "expected '|' between steps, not 'blur3'", "blur3"},
        {"gray || blur3", "expected a filter's name, not '|'", "| blur3"},
        {"| gray", "expected a filter's name", "| gray"},
        {"gray |\n", "not the end of the text", "\n"},
        {"gamma(2", "expected ',' or ')'", "\n"},
        {"gamma(2))", "expected '|'", ")\n"},
        {"gamma(,)", "expected a value", ","},
        {"gamma(value=)", "expected a value", ")"},
        {"gamma(0)", "gamma: value must be a number above 0", "0)"},
        {"gamma(nan)", "must be a number", "nan"},
        {"gamma(0x10)", "must be a number", "0x10"},
        {"gamma(1e999)", "too large", "1e999"},
        {"gamma('2')", "not the string '2'", "'2'"},
        {"gamma(2,2)", "too many values; it takes value", "2)"},
        {"gamma([2])", "not a list of 1", "[2]"},
        {"invert(1)", "it takes no values", "1"},
        {"blur", "sigma is missing: give a number from 0 to 200", "blur"},
        {"blur(201)", "from 0 to 200, not '201'", "201"},
        {"blur(sgima=1)", "did you mean 'sigma'?", "sgima"},
        {"blur(1, sigma=2)", "sigma is given twice", "sigma"},
        {"blur(edge=wrap, 1)", "needs its name", "1)"},
        {"blur(1, edge=miror)", "clamp, mirror, wrap or zero, not 'miror'; did you mean 'mirror'?",
         "miror"},
        {"box(1.5)", "a whole number from 0 to 2000", "1.5"},
        {"median(51)", "from 0 to 50", "51"},
        {"bilateral(16.5)", "from 0 to 16", "16.5"},
        {"threshold(ostu)", "did you mean 'otsu'?", "ostu"},
        {"fill(oragne)", "did you mean 'orange'?", "oragne"},
        {"fill('#12345')", "must be a colour", "'#"},
        {"fill([255, 0, 0])", "from 0 to 1", "255"},
        {"fill([1, 0])", "not a list of 2", "[1"},
        {"flatten(transparent)", "must be opaque", "transparent"},
        {"levels(0.5, white=0.50)", "black and white must differ", "0.50"},
        {"channels('rgx')", "one to four of", "x"},
        {"channels(rgbaa)", "one to four of", "a)"},
        {"matrix([[1, 0], [0, 1]])", "3x3 or 3x4", "[[1"},
        {"matrix([[1, 0, 0], [0, 1], [0, 0, 1]])", "of one length", "[0, 1]"},
        {"convolve([[1, x, 1]])", "not 'x'", "x"},
        {"convolve([])", "not a list of 0", "[]"},
        {"convolve([[1, 1], [1, 1]])", "must be odd", "[["},
        {"convolve([[[1]]])", "a list of rows", "[[["},
        {"convolve([1 2 1])", "expected ',' or ']'", "2"},
        {"convolve([1], maybe)", "true or false", "maybe"},
        {"resize", "give a width", "resize"},
        {"resize(10, scale=2)", "or else a scale", "2)"},
        {"warp([[1, 2, 0], [2, 4, 0]])", "no inverse", "[["},
        {"blend($)", "a $name", "$"},
        {"lut('look.cube)", "no closing quote", "'look"},
        {"lut(\u201clook.cube\u201d)", "curly quote", "\u201c"},
        {"gray\r\n// \u00e9\r\n|\tblur(-1)", "line 3, column 8", "-1"},
        {"blend($\u00e9t\u00e9, mode=x)", "column 18", "x)"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_mistake(cases[i][0], cases[i][1], cases[i][2]);
}

static void messages_are_fit_to_print(void **state)
{
    (void)state;
    assert_mistake(
        test_format("%sblur(oops)%s", repeated("invert | ", 500), repeated(" | gray", 400)), "...",
        "oops");
    assert_true(strlen(test_error.message) < 400);
    assert_mistake("gr\xff\xc3y(\x1b)", "not '?'", "?)");
    assert_contains(test_error.message, "gr??y(?)");
    assert_fails(chain_try("\xff\xfeg"), PXF_ERROR_CHAIN, "UTF-16");
}

static void limits_hold(void **state)
{
    (void)state;
    pxf_chain *chain = chain_of(test_format("%sgray", repeated("invert|", 999)));
    assert_fails(pxf_chain_insert(chain, 0, "gray", NULL, &test_error), PXF_ERROR_CHAIN,
                 "at most 1000 steps");
    pxf_chain_destroy(chain);
    assert_mistake(test_format("%sgray", repeated("invert|", 1000)), "at most 1000 steps", "gray");
    assert_mistake(test_format("convolve(%s", repeated("[", 100000)), "nested too deeply", "[");
    assert_mistake(test_format("gray(%s)", repeated("1,", 2000)), "at most 1024 values", "1");
    assert_fails(chain_try(repeated(" ", PXF_MAX_CHAIN_BYTES + 1)), PXF_ERROR_CHAIN,
                 "at most 1048576 bytes");
    assert_ok(chain_try(
        test_format("convolve([%s])", repeated(test_format("[%s],", repeated("1,", 63)), 63))));
    assert_mistake(test_format("convolve([%s])", repeated("1,", 65)), "at most 63", "[");
}

/* Each piece lies at the very end of its memory, where a sanitizer sees any read past it. */
static void text_needs_no_nul(void **state)
{
    (void)state;
    static const char whole[] = "a(1e-3, 'x\\'y', k=[[.5], \xc2\xa0]) // c";
    size_t accepted = 0;
    for (size_t length = 1; length < sizeof whole; length++) {
        char *bytes = malloc(length);
        test_require(bytes);
        memcpy(bytes, whole, length);
        pxf_arena arena = {0};
        pxf_script script;
        accepted += pxf_syntax_read_chain((pxf_chain_source){bytes, length}, 1, &arena, &script,
                                          &test_error) == PXF_OK;
        pxf_arena_free(&arena);
        free(bytes);
    }
    /* "a", and the whole call followed by "", " ", " //", " // " and " // c". */
    assert_int_equal(accepted, 6);
}

static void colours_have_four_numbers(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double codes[4];
    } cases[] = {
        {"aliceblue", {240, 248, 255, 255}}, {"RebeccaPurple", {102, 51, 153, 255}},
        {"green", {0, 128, 0, 255}},         {"transparent", {0, 0, 0, 0}},
        {"'#F80'", {255, 136, 0, 255}},      {"'#f808'", {255, 136, 0, 136}},
        {"'#010aFf'", {1, 10, 255, 255}},    {"'#01020304'", {1, 2, 3, 4}},
        {"[1, 0.2, 0]", {255, 51, 0, 255}},  {"[0, 0, 1, 0.4]", {0, 0, 255, 102}},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_chain *chain = chain_of(test_format("fill(%s)", cases[i].text));
        double rgba[4];
        assert_int_equal(pxf_chain_get(chain, 0, "color", rgba, 4), 4);
        for (int c = 0; c < 4; c++)
            assert_near(rgba[c] * 255, cases[i].codes[c], 1e-9);
        pxf_chain_destroy(chain);
    }
}

static int restore_locale(void **state)
{
    (void)state;
    return !setlocale(LC_ALL, "C");
}

static void numbers_ignore_the_locale(void **state)
{
    (void)state;
    const char *folder = test_temp_folder();
    test_shell("localedef -i de_DE -f ISO-8859-1 '%s/comma'", folder);
    setenv("LOCPATH", folder, 1);
    if (!setlocale(LC_NUMERIC, "comma"))
        test_missing("localedef and its de_DE source");
    assert_string_equal(localeconv()->decimal_point, ",");

    pxf_chain *chain = chain_of("gamma(2.5)");
    assert_ok(pxf_chain_set(chain, 0, "value", 1.25, &test_error));
    assert_string_equal(chain_text(chain), "gamma(1.25)");
    pxf_chain_destroy(chain);
    assert_mistake("resize(1, 1, extent=[0, 0])", "from 0.01 to", "0, 0");
    const char *cube =
        test_write_text(test_temp_path("half.cube"), "LUT_1D_SIZE 2\n0 0 0\n0.5 0.5 0.5\n");
    pxf_image result =
        chain_apply(test_format("lut('%s') | brightness(0.25) | expr('g *= 1.5')", cube),
                    FLOATS(1, 1, PXF_GRAY, 1));
    assert_floats(result, FLOATS(1, 1, PXF_RGB, 0.75F, 1.125F, 0.75F));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_read_back),
        cmocka_unit_test(mistakes_are_shown),
        cmocka_unit_test(synonyms_lead_to_filters),
        cmocka_unit_test(messages_are_fit_to_print),
        cmocka_unit_test(limits_hold),
        cmocka_unit_test(text_needs_no_nul),
        cmocka_unit_test(colours_have_four_numbers),
        cmocka_unit_test_teardown(numbers_ignore_the_locale, restore_locale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
