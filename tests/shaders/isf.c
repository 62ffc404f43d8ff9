/* The Interactive Shader Format. */
#include "shaders/shaders.h"

#include <stdio.h>
#include <string.h>

#define INPUT "{'NAME': 'inputImage', 'TYPE': 'image'}"
#define FILTER "'INPUTS': [" INPUT "]"
#define THIS "IMG_THIS_PIXEL(inputImage)"

/* The header is written with single quotes. */
static const char *isf(const char *header, const char *declarations, const char *body)
{
    char *text = test_format("// A licence.\n/*\n{%s}\n*/\n%s\nvoid main() {\n%s\n}\n", header,
                             declarations, body);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

static const char *colour(const char *header, const char *expression)
{
    return isf(header, "", test_format("gl_FragColor = %s;", expression));
}

KERNEL_TEST(every_way_to_read_a_pixel)
{
    static const char *const reads[] = {
        THIS,
        "IMG_THIS_NORM_PIXEL(inputImage)",
        "IMG_PIXEL(inputImage, gl_FragCoord.xy)",
        "IMG_PIXEL(inputImage, isf_FragCoord + 0.5)",
        "IMG_NORM_PIXEL(inputImage, gl_FragCoord.xy / IMG_SIZE(inputImage))",
        "IMG_PIXEL(inputImage, vv_FragNormCoord * _inputImage_imgRect.zw)",
        "texture2D(inputImage, isf_FragNormCoord * RENDERSIZE / _inputImage_imgSize)"};
    for (size_t i = 0; i < TEST_COUNT(reads); i++)
        assert_shades(colour(FILTER, reads[i]), "", "", RGBA8);
    assert_shades(colour("", "vec4(isf_FragNormCoord, 0, 1)"), "",
                  "expr('r = (x + 0.5) / 13; g = (6.5 - y) / 7; b = 0')", RGB8);
    assert_shades(colour(FILTER, "vec4(4.0 * " THIS ".rgb, 1)"), "", "exposure(2)", RGBF);
}

KERNEL_TEST(without_an_input_alpha_the_result_lies_over_black)
{
    const char *text = colour(FILTER, "vec4(" THIS ".rgb, 0.5)");
    assert_shades(text, "", "exposure(-1)", RGB8);
    assert_shades(text, "alpha=drop", "", RGB8);
    assert_shades(text, "alpha=keep", "expr('a = 0.5')", RGB8);
    assert_shades(text, "alpha=input", "", RGBA8);
}

KERNEL_TEST(inputs_have_loose_types_and_defaults)
{
    const char *header =
        "'inputs': [{'NAME': 'on', 'TYPE': 'bool', 'DEFAULT': 1.0}, {'NAME': 'now', 'TYPE': "
        "'event'},"
        "{'NAME': 'level', 'TYPE': 'float', 'MIN': 0, 'MAX': '0.5', 'LABEL': 'Light level'},"
        "{'NAME': 'mode', 'TYPE': 'long', 'VALUES': [2, 4], 'LABELS': ['Half', 'All of it']},"
        "{'NAME': 'count', 'TYPE': 'long', 'VALUES': [0, 1], 'LABELS': ['1', '0'], 'DEFAULT': 1},"
        "{'NAME': 'tint', 'TYPE': 'color', 'DEFAULT': [0, 0.25, 0, 1]}, // a note\n"
        "{'NAME': 'at', 'TYPE': 'point2D', 'DEFAULT': [0, 0.5]},],";
    const char *text = colour(header, "tint + vec4(on && !now ? level : 1.0, at.y * float(count),"
                                      "float(mode) / 4.0, 0)");
    assert_shades(text, "", "fill([0.25, 0.75, 0.5])", RGB8);
    assert_shades(text, "level=0.75, mode='All of it', tint=black, count=0", "fill([0.75, 0, 1])",
                  RGB8);
    assert_shades(text, "count='1'", "fill([0.25, 0.25, 0.5])", RGB8);
    assert_shades(text, "now=true, mode=0, at=[1, 0]", "fill([1, 0.25, 0])", RGB8);
    pxf_chain *chain;
    assert_ok(kernel_chain(shader_step(text, ""), &chain));
    const pxf_param_info *param = NULL;
    for (int32_t i = 0; !param || strcmp(param->name, "level") != 0; i++)
        test_require((param = pxf_chain_param(chain, 0, i)));
    assert_true(param->live && param->slider_max == 0.5);
    assert_string_equal(param->help, "Light level");
    for (const char *const *given = (const char *[]){"1", "\"1\"", NULL}; *given; given++) {
        assert_ok(pxf_chain_set_text(chain, 0, "count", *given, &test_error));
        char *kept = pxf_chain_get_text(chain, 0, "count");
        assert_string_equal(kept, *given);
        pxf_free(kept);
    }
    assert_near(shader_frame(chain, 8, 0, 0, 0), 0.25, 0);
    kernel_log();
    assert_ok(pxf_chain_set(chain, 0, "level", 3, &test_error));
    assert_near(shader_frame(chain, 8, 0, 0, 0), 3, 0);
    assert_null(strstr(kernel_log(), "compiled"));
    pxf_chain_destroy(chain);
}

KERNEL_TEST(the_files_of_a_list_share_their_values)
{
#define SCALES(type) "'INPUTS': [" INPUT ", {'NAME': 'amount', 'TYPE': '" type "', 'DEFAULT': 1}]"
    kernel_file("real.fs", colour(SCALES("float"), "vec4(" THIS ".rgb / amount, 1)"));
    kernel_file("whole.fs", colour(SCALES("long"), "vec4(" THIS ".rgb / float(amount), 1)"));
    kernel_file("tint.fs", colour(SCALES("color"), THIS " * amount"));
    assert_like("shader(['real.fs', 'whole.fs'], amount=2)", "exposure(-2)", RGB8);
    assert_like("shader(['real.fs', 'tint.fs'])", "", RGB8);
    assert_fails(kernel_try("shader(['real.fs', 'tint.fs'], amount=2)", RGB8), PXF_ERROR_CHAIN,
                 "amount is not the same kind of value");
}

KERNEL_TEST(other_pictures_are_given_imported_or_named_in_a_notice)
{
    const char *header =
        "'INPUTS': [{'NAME': 'endImage', 'TYPE': 'image'},"
        "{'NAME': 'startImage', 'TYPE': 'image'}, {'NAME': 'wave', 'TYPE': 'audio'}]";
    assert_shades(colour(header, "IMG_THIS_PIXEL(startImage)"), "", "", RGB8);
    assert_shades(colour(header, "IMG_THIS_PIXEL(endImage)"), "endImage=$other", "$other", RGB8);
    assert_null(strstr(kernel_log(), "notice"));
    assert_shades(colour(header, "IMG_THIS_PIXEL(endImage) + IMG_THIS_PIXEL(wave)"), "",
                  "fill([0.5, 0.5, 0.5])", RGB8);
    const char *log = kernel_log();
    assert_contains(log, "endImage has no picture");
    assert_contains(log, "wave is sound, and gets silence");
    test_write_file(test_temp_path("dot.ppm"), "P6 1 1 255\n\xff\x01\xff", 14);
    assert_shades(colour("'IMPORTED': {'spot': {'PATH': 'dot.ppm'}}", "IMG_THIS_PIXEL(spot)"), "",
                  "fill(magenta)", RGB8);
    assert_refused(colour("'IMPORTED': [{'NAME': 'spot', 'PATH': 'gone.png'}]", "vec4(0)"), "",
                   PXF_ERROR_IO, "gone.png");
}

KERNEL_TEST(passes_have_formulas_for_sizes)
{
    const char *header =
        "'INPUTS': [" INPUT ", {'NAME': 'part', 'TYPE': 'float', 'DEFAULT': 0.5}], 'PASSES': ["
        "{'TARGET': 'small', 'WIDTH': 'max(floor($WIDTH * $part), -(1 + 2) ^ 2)', 'HEIGHT': 3},"
        "{'TARGET': 'tiny', 'WIDTH': '$WIDTH / 100.0'}, {}]";
    const char *text = colour(header, "vec4(IMG_SIZE(small), IMG_SIZE(tiny).x, 10) / 10.0");
    assert_shades(text, "", "fill([0.6, 0.3, 0.1])", RGB8);
    assert_shades(text, "part=0.2", "fill([0.2, 0.3, 0.1])", RGB8);
    assert_refused(text, "part=1e4", PXF_ERROR_LIMIT, "the width of small would be 130000");
    text = colour(FILTER ", 'PASSES': [{'TARGET': 'a'}, {'TARGET': 'a'}, {'TARGET': 'last'}]",
                  "PASSINDEX == 0 ? " THIS " : vec4(PASSINDEX == 1 ? 1.0 - IMG_THIS_PIXEL(a).rgb"
                  ": IMG_THIS_PIXEL(a).bgr, 1)");
    assert_shades(text, "", "invert | channels(bgr)", RGB8);
    assert_shades(text, "", "invert | channels(bgr)", TEST_SHAPE(5, 4, PXF_U16, PXF_RGB));
}

KERNEL_TEST(persistent_buffers_outlive_the_frame)
{
    static const struct {
        const char *header;
        double third;
    } cases[] = {{"'PASSES': [{'TARGET': 'sum', 'persistent': 1, 'FLOAT': true}]", 2.25},
                 {"'PASSES': [{'TARGET': 'sum', 'PERSISTENT': true}]", 1},
                 {"'PASSES': [{'TARGET': 'sum', 'FLOAT': true}]", 0.75},
                 {"'PERSISTENT_BUFFERS': {'sum': {'FLOAT': 'YES'}},"
                  "'PASSES': [{'TARGET': 'sum'}, {'TARGET': 'sum'}]",
                  4.5}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_chain *chain;
        const char *text = colour(test_format(FILTER ", %s", cases[i].header),
                                  "vec4(IMG_THIS_PIXEL(sum).rgb + " THIS ".rgb, 1)");
        assert_ok(kernel_chain(shader_step(text, ""), &chain));
        shader_frame(chain, 8, 0.75, 0, 0);
        shader_frame(chain, 8, 0.75, 0, 1);
        assert_near(shader_frame(chain, 8, 0.75, 0, 2), cases[i].third, 1e-6);
        pxf_chain_destroy(chain);
    }
}

KERNEL_TEST(a_vertex_shader_lies_beside_the_file)
{
    const char *text = isf(FILTER, "varying vec2 mirrored;",
                           "gl_FragColor = IMG_NORM_PIXEL(inputImage, mirrored);");
    assert_refused(text, "", PXF_ERROR_KERNEL,
                   "mirrored comes from a vertex shader, but there is no");
    assert_shades(isf(FILTER, "#ifdef ELSEWHERE\nvarying vec2 at;\n#endif",
                      "#ifdef ELSEWHERE\nat;\n#endif\ngl_FragColor = " THIS ";"),
                  "", "", RGB8);
    const char *path =
        kernel_file("shader.vs", "varying vec2 mirrored;\nvoid main() {\n"
                                 "isf_vertShaderInit();\n"
                                 "mirrored = abs(vec2(1, 0) - isf_FragNormCoord);\n}");
    assert_shades(text, "", "flip", RGB8);
    kernel_file("shader.vs",
                "void main() { vv_vertShaderInit(); gl_Position.y -= 4.0 / RENDERSIZE.y; }");
    assert_shades(colour(FILTER, THIS), "", "crop(0, 0, 13, 5) | pad(0, 2, 0, 0)", RGB8);
    kernel_file("shader.vs", "\nvoid main() { slip; }");
    assert_refused(colour(FILTER, THIS), "", PXF_ERROR_KERNEL, "shader.vs:2: ");
    assert_int_equal(remove(path), 0);
}

KERNEL_TEST(a_wrong_header_is_explained)
{
    static const char *const cases[][2] = {
        {"'INPUTS': [\n{'NAME' 'a'}]", "shader.glsl:4: the JSON is broken"},
        {"'INPUTS': 3", "INPUTS must be a list"},
        {"'INPUTS': [{'NAME': 'a b', 'TYPE': 'float'}]", "must be a name in GLSL, not 'a b'"},
        {"'INPUTS': [{'NAME': 'a', 'TYPE': 'text'}]", "the input a has the unknown TYPE 'text'"},
        {FILTER ", 'PASSES': [{'TARGET': 'inputImage'}]", "both an image and"},
        {"'PASSES': [{'TARGET': 'a', 'WIDTH': '$WIDHT'}]",
         "the WIDTH of a: the formula '$WIDHT' has"},
        {"'PASSES': [{'TARGET': 'a', 'HEIGHT': 'min(1'}]", "lacks a ')'"},
        {"'PASSES': [{'TARGET': 'a', 'HEIGHT': '2 *'}]", "lacks an operand"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_refused(colour(cases[i][0], "vec4(1)"), "", PXF_ERROR_KERNEL, cases[i][1]);
    assert_refused(colour("", "slip"), "", PXF_ERROR_KERNEL, "shader.glsl:7: ");
}

static const char *repeated(const char *text, int count)
{
    char *all = test_keep(strlen(text) * (size_t)count + 1), *end = all;
    while (count-- > 0)
        end = stpcpy(end, text);
    return all;
}

KERNEL_TEST(formulas_passes_and_buffers_have_limits)
{
#define SIZED "'PASSES': [{'TARGET': 'a', 'WIDTH': '%s1'}]"
    assert_refused(colour(test_format(SIZED, repeated("(", 100000)), "vec4(1)"), "",
                   PXF_ERROR_LIMIT, "more than 128 terms");
    assert_refused(colour(test_format(SIZED, repeated("1+", 200)), "vec4(1)"), "", PXF_ERROR_LIMIT,
                   "more than 128 terms");
    assert_refused(colour(test_format(SIZED, "0/0+"), "vec4(1)"), "", PXF_ERROR_LIMIT,
                   "would be nan");
    assert_refused(colour(test_format("'PASSES': [%s{}]", repeated("{},", 2000)), "vec4(1)"), "",
                   PXF_ERROR_LIMIT, "may have 1024 passes");
    const char *passes = "";
    for (int i = 0; i < 14; i++)
        passes = test_format("%s{'TARGET': 'b%d', 'FLOAT': 1, 'PERSISTENT': 1, 'WIDTH': 32768,"
                             "'HEIGHT': 32768},",
                             passes, i);
    assert_refused(colour(test_format("'PASSES': [%s{}]", passes), "vec4(1)"), "", PXF_ERROR_LIMIT,
                   "its buffers would take");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHADER_TEST(every_way_to_read_a_pixel),
        SHADER_TEST(without_an_input_alpha_the_result_lies_over_black),
        SHADER_TEST(inputs_have_loose_types_and_defaults),
        SHADER_TEST(the_files_of_a_list_share_their_values),
        SHADER_TEST(other_pictures_are_given_imported_or_named_in_a_notice),
        SHADER_TEST(passes_have_formulas_for_sizes),
        SHADER_TEST(persistent_buffers_outlive_the_frame),
        SHADER_TEST(a_vertex_shader_lies_beside_the_file),
        SHADER_TEST(a_wrong_header_is_explained),
        SHADER_TEST(formulas_passes_and_buffers_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
