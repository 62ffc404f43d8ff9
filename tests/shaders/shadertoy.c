/* Shadertoy's plain files, and its JSON. */
#include "shaders/shaders.h"

#include <string.h>

#define IMAGE(body)                                                                                \
    "void mainImage(out vec4 o, in vec2 p) { vec2 uv = p / iResolution.xy; " body " }"
#define COPY IMAGE("o = texture(iChannel0, uv);")

#define CHANNEL(number, type, id, sampler)                                                         \
    "{'channel': " #number ", 'ctype': '" type "', 'id': " #id ", 'src': '/media/" #id ".png', "   \
    "'sampler': {" sampler "}}"
#define TAB(type, name, id, inputs, code)                                                          \
    "{'type': '" type "', 'name': '" name "', 'outputs': [{'id': " #id "}], 'inputs': [" inputs    \
    "], 'code': '" code "'}"
#define BUFFER_A(number) CHANNEL(number, "buffer", 257, "")
#define BUFFER_B(number) CHANNEL(number, "buffer", 258, "")

/* The tabs are written with single quotes. */
static const char *json(const char *tabs)
{
    char *text = test_format("{'Shader': {'ver': '0.1', 'renderpass': [%s]}}", tabs);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

KERNEL_TEST(the_picture_is_upright_and_opaque)
{
    assert_shades(COPY, "", "", RGB8);
    assert_shades(COPY, "", "channels(rgb)", RGBA8);
    assert_shades(COPY, "alpha=keep", "", RGBA8);
    assert_shades(IMAGE("o = vec4(p.x / 16.0, p.y / 8.0, 0, 0);"), "",
                  "expr('r = (x + 0.5) / 16; g = (6.5 - y) / 8; b = 0')", RGB8);
    assert_shades(IMAGE("o = vec4(gl_FragCoord.xy == p);"), "size=[3, 50]",
                  "resize(3, 50) | fill(white)", RGB8);
    assert_shades(IMAGE("o = vec4(sqrt(-1.0 - iTime), 7, -1, 1);"), "scale=2",
                  "resize(16, 18) | fill(lime)", RGBF);
}

KERNEL_TEST(it_mixes_with_filters_and_kernels)
{
    kernel_example("gamma.comp");
    assert_like(test_format("blur3 | %s | kernel('gamma.comp') | flip", shader_step(COPY, "")),
                "blur3 | gamma(2.2) | flip", RGB8);
    kernel_file("invert.glsl", IMAGE("o = 1.0 - texture(iChannel0, uv);"));
    kernel_file("half.glsl", IMAGE("o = 0.5 * texture(iChannel0, uv);"));
    assert_like("shader(['invert.glsl', 'half.glsl'])", "invert | exposure(-1)", RGB8);
}

KERNEL_TEST(the_host_gives_the_clock_and_its_values_can_be_set)
{
    static const struct {
        const char *red, *options;
        double wanted;
    } cases[] = {{"iTime / 10.0", "", 0.2},
                 {"iChannelTime[2] / 10.0", "", 0.2},
                 {"float(iFrame) / 100.0", "", 0.5},
                 {"iTimeDelta", "", 0.04},
                 {"iFrameRate / 100.0", "", 0.25},
                 {"iDate.w / 10.0", "", 0.2},
                 {"iChannelResolution[0].x / 10.0", "", 0.8},
                 {"iTime", "iTime=time / 4", 0.5},
                 {"iMouse.y / 10.0 + iMouse.z", "iMouse=[1, 3]", 0.3},
                 {"iDate.y / 10.0", "iDate=[2020, 7, 1, 0]", 0.7},
                 {"GAIN", "define='GAIN=0.125', iMouse=[0, 0]", 0.125}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_chain *chain;
        const char *text = test_format(IMAGE("o = vec4(%s);"), cases[i].red);
        assert_ok(kernel_chain(shader_step(text, cases[i].options), &chain));
        assert_near(shader_frame(chain, 8, 0, 2, 50), cases[i].wanted, 1e-6);
        pxf_chain_destroy(chain);
    }
    assert_refused(COPY, "iMouse=[1, 2, 3, 4, 5]", PXF_ERROR_CHAIN, "at most 4 numbers");
    assert_refused(COPY, "iChanel0=$other", PXF_ERROR_CHAIN, "did you mean 'iChannel0'");
}

KERNEL_TEST(each_channel_has_its_own_sampler)
{
    const char *shifted = IMAGE("o = texture(iChannel1, uv + vec2(1, 0));");
    assert_shades(shifted, "iChannel1=$other", "$other", RGB8);
    assert_shades(shifted, "iChannel1=$other, iChannel1.sampler=mirror", "$other | flip", RGB8);
    assert_shades(COPY, "iChannel0.sampler=flip", "flip(vertical)", RGB8);
    assert_shades(COPY, "scale=3, iChannel0.sampler=nearest", "resize(39, 21, method=nearest)",
                  RGB8);
    const pxf_image square = TEST_SHAPE(16, 16, PXF_U8, PXF_RGB);
    assert_shades(IMAGE("o = textureLod(iChannel0, uv, 2.0);"), "size=[4, 4]",
                  "resize(4, 4, method=area)", square);
    assert_shades(COPY, "size=[4, 4], iChannel0.sampler=mipmap", "resize(4, 4, method=area)",
                  square);
    assert_refused(COPY, "iChannel0.sampler=neerest", PXF_ERROR_CHAIN, "did you mean 'nearest'");
    kernel_log();
    assert_shades(shifted, "", "fill(black)", RGB8);
    assert_contains(kernel_log(), "iChannel1 has no picture, and gets zeros. Give it one with");
}

KERNEL_TEST(strips_become_cubes_and_volumes)
{
    const pxf_image strip = TEST_SHAPE(1, 6, PXF_U8, PXF_RGB);
    assert_shades(IMAGE("o = texture(iChannel0, vec3(0, -1, 0));"),
                  "size=[1, 1], iChannel0.sampler=[cube, nearest]", "crop(0, 3, 1, 1)", strip);
    assert_shades(IMAGE("o = texture(iChannel0, vec3(0.5, 0.5, 0.25));"),
                  "size=[1, 1], iChannel0.sampler=[volume, nearest]", "crop(0, 4, 1, 1)", strip);
    assert_shades(IMAGE("o = texture(iChannel0, vec3(0, 1, 0));"),
                  "size=[1, 1], iChannel0.sampler=cube", "crop(0, 0, 1, 1)",
                  TEST_SHAPE(1, 2, PXF_U8, PXF_RGB));
}

KERNEL_TEST(derivatives_and_discard_are_drawn)
{
    assert_shades(IMAGE("o = vec4(dFdx(p.x), dFdy(p.y) - 1.0, fwidth(p.x), 1);"), "",
                  "fill(magenta)", RGB8);
    assert_shades(IMAGE("o = texture(iChannel0, uv); if (p.y < 2.0) discard;"), "",
                  "crop(0, 0, 13, 5) | pad(0, 0, 0, 2)", RGB8);
    assert_shades(IMAGE("o = texture(iChannel0, uv, -1.0);"), "", "", RGB8);
}

/* A adds up the frames, from 1/8; B reads A of this frame, and A reads B of the last. */
static const char *counter(void)
{
    return json(TAB("image", "Image", 37, BUFFER_A(0) "," BUFFER_B(1), IMAGE("o = (AT(iChannel0) + AT(iChannel1)) / 64.0;")) "," TAB(
        "common", "Common", 0, "",
        "#define AT(s) texelFetch(s, ivec2(p), 0)\\r\\n") "," TAB("buffer", "Buffer A", 257,
                                                                  BUFFER_B(2) "," CHANNEL(0,
                                                                                          "we"
                                                                                          "bc"
                                                                                          "a"
                                                                                          "m",
                                                                                          31, ""),
                                                                  IMAGE(
                                                                      "o = iFrame == "
                                                                      "0 ? "
                                                                      "vec4(0.125) : "
                                                                      "AT(iChannel2) "
                                                                      "/ 2.0 + "
                                                                      "AT(iChannel0)"
                                                                      ";")) "," TAB("b"
                                                                                    "u"
                                                                                    "f"
                                                                                    "f"
                                                                                    "e"
                                                                                    "r",
                                                                                    "B"
                                                                                    "u"
                                                                                    "f"
                                                                                    "f"
                                                                                    "e"
                                                                                    "r"
                                                                                    " "
                                                                                    "B",
                                                                                    258,
                                                                                    BUFFER_A(3),
                                                                                    IMAGE(
                                                                                        "o = 2.0 * "
                                                                                        "AT("
                                                                                        "iChannel3)"
                                                                                        ";")) "," TAB("sound",
                                                                                                      "Sound",
                                                                                                      38,
                                                                                                      "",
                                                                                                      "vec2 mainSound"));
}

static double count(pxf_chain *chain, int32_t width)
{
    return shader_frame(chain, width, 2, 0, 0) * 64 / 3;
}

KERNEL_TEST(buffers_are_floats_and_outlive_the_frame)
{
    for (int draws = 0; draws < 2; draws++) {
        pxf_chain *chain, *copy;
        assert_ok(kernel_chain(shader_step(counter(), draws ? "draw=true" : "draw=false"), &chain));
        assert_contains(kernel_log(), "Sound tab is left out");
        assert_int_equal(pxf_chain_uses(chain), PXF_USES_PREVIOUS);
        for (int frame = 0; frame < 3; frame++)
            assert_near(count(chain, 8), 0.125 + 2 * frame, 1e-5);
        pxf_device *other = test_device_open_named("opengl", NULL);
        assert_ok(pxf_chain_clone(chain, draws ? other : NULL, &copy, &test_error));
        assert_near(count(copy, 8), 0.125, 1e-5);
        assert_ok(pxf_chain_copy_memory(copy, chain, &test_error));
        assert_near(count(copy, 8), 6.125, 1e-5);
        assert_near(count(chain, 8), 6.125, 1e-5);
        assert_near(count(chain, 9), 0.125, 1e-5);
        assert_near(count(chain, 9), 2.125, 1e-5);
        pxf_chain_reset(chain);
        assert_near(count(chain, 9), 0.125, 1e-5);
        pxf_chain_destroy(chain);
        pxf_chain_destroy(copy);
        pxf_device_close(other);
    }
}

KERNEL_TEST(a_frame_of_several_results_counts_once)
{
    pxf_chain *chain;
    const char *text = test_format("$a = %s; $a | blend(previous($a), add, opacity=0)",
                                   shader_step(counter(), ""));
    assert_ok(kernel_chain(text, &chain));
    for (int frame = 0; frame < 3; frame++)
        assert_near(count(chain, 8), 0.125 + 2 * frame, 1e-5);
    pxf_chain_destroy(chain);
}

KERNEL_TEST(a_discarded_pixel_of_a_buffer_stays)
{
    pxf_chain *chain;
    const char *text = json(TAB("image", "Image", 37, BUFFER_A(0), COPY) "," TAB(
        "buffer", "Buffer A", 257, "", IMAGE("if (iFrame > 0) discard; o = vec4(0.75);")));
    assert_ok(kernel_chain(shader_step(text, ""), &chain));
    for (int frame = 0; frame < 4; frame++)
        assert_near(shader_frame(chain, 8, 0, 0, frame), 0.75, 0);
    pxf_chain_destroy(chain);
}

KERNEL_TEST(the_sites_media_are_named)
{
    const char *text = json(TAB(
        "image", "Image", 37,
        BUFFER_A(0) "," CHANNEL(1, "texture", 5, "'vflip': 'false'") "," CHANNEL(2, "music", 9, ""),
        IMAGE(
            "o = texture(iChannel0, uv) + texture(iChannel1, uv) + texture(iChannel3, uv)"
            "- 0.5 + texture(iChannel2, vec2(0.3, 0.75)).x;")) "," TAB("buffer", "Buffer A", 257,
                                                                       CHANNEL(1, "texture", 6, ""),
                                                                       IMAGE(
                                                                           "o = texture(iChannel1, "
                                                                           "uv);")));
    assert_shades(text, "iChannel1=$other", "$other | flip(vertical)", RGB8);
    const char *log = kernel_log();
    assert_contains(log, "BufferA.iChannel1 is the site's texture /media/6.png, which is not in");
    assert_contains(log, "iChannel2 is sound, and gets silence");
    assert_shades(text, "BufferA.iChannel1=$other", "$other", RGB8);
    assert_shades(json(TAB("image", "", 37, CHANNEL(0, "texture", 5, ""), COPY)), "", "", RGB8);
}

KERNEL_TEST(a_cube_tab_gets_each_direction)
{
    const char *text = json(TAB(
        "image", "Image", 37,
        "{'channel': 0, 'type': 'cubemap', 'filepath': '/media/previz/cubemap00.png'}",
        IMAGE(
            "vec3 d = normalize(vec3(uv - 0.5, 0.3)); d = p.x < 5.0 ? -d.zxy : d;"
            "o = vec4(distance(texture(iChannel0, d).xyz, d) < 0.01);")) "," TAB("cubemap",
                                                                                 "Cube A", 41, "",
                                                                                 "void "
                                                                                 "mainCubemap(out "
                                                                                 "vec4 o, vec2 p, "
                                                                                 "vec3 from, vec3 "
                                                                                 "to) {"
                                                                                 "o = vec4(to, 1) "
                                                                                 "* iResolution.y "
                                                                                 "/ 1024.0; }"));
    assert_like(shader_step(text, ""), "fill(white)", RGB8);
}

KERNEL_TEST(mistakes_name_the_tab_and_the_line)
{
    assert_refused("// one\n\n" IMAGE("float a; o = slip;"), "", PXF_ERROR_KERNEL,
                   "shader.glsl:3: ");
    assert_contains(test_error.message, "float a; o = slip;");
    assert_refused(json(TAB("image", "Image", 37, "", COPY) "," TAB("common", "Common", 0, "",
                                                                    "\\n\\nfloat a = slip;")),
                   "", PXF_ERROR_KERNEL, "shader.glsl (Common):3: ");
    assert_refused("{\"Shader\":\n{\"renderpass\": [}}", "", PXF_ERROR_KERNEL,
                   "shader.glsl:2: the JSON is broken");
    assert_refused("{\"Error\": \"Shader not found\"}", "", PXF_ERROR_KERNEL, "Shader not found");
    assert_refused(json(TAB("buffer", "Buffer A", 257, "", COPY)), "", PXF_ERROR_KERNEL,
                   "no Image");
    assert_refused("float a;", "", PXF_ERROR_KERNEL, "this is no fragment shader");
    assert_refused("kernel void k() { mainImage(); }", "", PXF_ERROR_KERNEL,
                   "run it with kernel()");
    assert_refused(COPY, "size=[4, 4], scale=2", PXF_ERROR_CHAIN, "not both");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHADER_TEST(the_picture_is_upright_and_opaque),
        SHADER_TEST(it_mixes_with_filters_and_kernels),
        SHADER_TEST(the_host_gives_the_clock_and_its_values_can_be_set),
        SHADER_TEST(each_channel_has_its_own_sampler),
        SHADER_TEST(strips_become_cubes_and_volumes),
        SHADER_TEST(derivatives_and_discard_are_drawn),
        SHADER_TEST(buffers_are_floats_and_outlive_the_frame),
        SHADER_TEST(a_frame_of_several_results_counts_once),
        SHADER_TEST(a_discarded_pixel_of_a_buffer_stays),
        SHADER_TEST(the_sites_media_are_named),
        SHADER_TEST(a_cube_tab_gets_each_direction),
        SHADER_TEST(mistakes_name_the_tab_and_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
