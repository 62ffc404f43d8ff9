/* The GLSL of WebGL and of old hosts, and shaders with their own main. */
#include "shaders/shaders.h"

#include <string.h>

#define IMAGE(body) "void mainImage(out vec4 o, vec2 p) { " body " }\n"
#define assert_white(text) assert_shades(text, "", "fill(white)", RGB8)

/* A compiler takes what is undefined for whatever suits it, so sums show whether it was. */
KERNEL_TEST(variables_start_at_zero)
{
    assert_white(IMAGE("o += 1.0;"));
    assert_white(IMAGE("float a, b = 0.5, c; highp vec2 d; o = vec4(a + b + c + d.y + 0.5);"));
    assert_white(IMAGE("for (float i, k = 0.25; i++ < 4.0;) o += k;"));
    assert_white("#define V vec3\n#define ADD { float z; o += z + 0.5; }\nV g;\n" IMAGE(
        "V v; o.rgb = g + v; ADD ADD"));
    assert_white("struct In { int a, b; }; struct Out { In i; mat2 m; };\nOut g;\n" IMAGE(
        "Out s; o = vec4(1 + s.i.b + g.i.a) + s.m[1][1];"));
    assert_white("float g[3];\nvec2[2] h;\n" IMAGE(
        "int n = 1, a[4]; o = vec4(n + a[int(p.x) % 4]) + g[int(p.y) % 3] + h[1].x;"));
    assert_white("void f(float a, out float b) { b += a; }\n" IMAGE("float s; f(1.0, s); o += s;"));
    assert_white("#define MEMBERS float a; float b;\n#define ARGUMENTS float a, float b\n"
                 "struct S { MEMBERS };\nfloat f(ARGUMENTS) { return a + b; }\n" IMAGE(
                     "float z; o = vec4(f(z, S(0.0, 1.0).b));"));
}

KERNEL_TEST(whole_powers_take_negative_bases)
{
    assert_white("const float k = pow(2.0, 3.0);\n" IMAGE(
        "float x = iTime - 2.0; o = vec4(pow(x, 3.) / -k, pow(vec2(x), vec2(6)) / 64.0, 1);"));
    assert_white("float n;\n#define NEXT next()\nfloat next() { return --n; }\n" IMAGE(
        "o = vec4(pow(NEXT, 3.0)); o *= n;"));
    assert_white(
        "vec2 pow(vec2 z, float n) { return -z; }\n" IMAGE("o = pow(vec2(-1), 2.0).xyxy;"));
}

KERNEL_TEST(later_keywords_and_functions_may_be_declared)
{
    assert_white("float buffer = 0.25, shared = 0.25;\nfloat fma(float a) { return a; }\n"
                 "float round(float x) { return 0.25; }\n" IMAGE(
                     "float sample = 0.25; o = vec4(buffer + shared + fma(sample) + round(9.0));"));
    assert_white("float f() { float round = 0.5; return round; }\n" IMAGE(
        "o = vec4(2.0 * f() * round(0.9));"));
    assert_white("highp float;\nfloat f(int char, int new) { return float(char * new); }\n" IMAGE(
        "o += f(1, 1);"));
    assert_white("#if __VERSION__ < 130\nfloat round(float x) { return 0.0; }\n#endif\n" IMAGE(
        "o = vec4(round(0.9));"));
    assert_shades("uniform float filter;\n" IMAGE("o = vec4(filter);"), "filter=1", "fill(white)",
                  RGB8);
}

KERNEL_TEST(the_preprocessor_is_webgls)
{
    assert_white(
        "#version 300 es\n#extension GL_OES_standard_derivatives : require\n"
        "precision mediump float;\n#ifdef GL_ES\n#define K 1.0\n#endif\n" IMAGE("o += K;"));
    assert_white("#define LESS(x) 0.5-x\n" IMAGE("o += LESS(-0.5);"));
    assert_white("#define K /* one\n two */ 1.0\n// caf\xc3\xa9 \\\nslip\n" IMAGE("o += K;"));
    assert_white(
        "#define texture2D texture\n#define x 1.0\n#define a x\n#define xy a\n" IMAGE("o += xy;"));
    kernel_file("common.inc", "#define K 1.0\n");
    assert_white("#include \"common.inc\"\n" IMAGE("o += K;"));
}

KERNEL_TEST(a_file_may_declare_what_its_host_does)
{
#define DECLARATIONS                                                                               \
    "uniform vec2 iResolution;\nuniform sampler2D iChannel0;\nuniform vec3 "                       \
    "iChannelResolution[4];\n"
#define COPY IMAGE("o = texture(iChannel0, p / iResolution.xy * iChannelResolution[0].x / 13.0);")
    assert_shades(DECLARATIONS COPY, "", "", RGB8);
    assert_shades("#ifdef ELSEWHERE\n" DECLARATIONS "#endif\n" COPY, "", "", RGB8);
    assert_shades("#ifndef ELSEWHERE\n" DECLARATIONS "#endif\n" COPY, "", "", RGB8);
    assert_null(strstr(kernel_log(), "notice"));
}

KERNEL_TEST(a_shader_may_have_its_own_main)
{
    assert_shades(
        "#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform vec2 u_resolution;\n"
        "uniform sampler2D u_tex1, u_tex0;\nuniform vec2 u_tex0Resolution;\n"
        "void main() { gl_FragColor = texture2D(u_tex0, gl_FragCoord.xy / u_resolution *\n"
        "u_tex0Resolution / vec2(19, 17)); }",
        "", "", RGBA8);
    assert_shades(
        "#version 330 core\nin vec2 other, uv; in vec4 vColor;\nuniform sampler2D picture;\n"
        "layout(location = 0) out vec3 colour;\nuniform float gain; // @default(0.5)\n"
        "void main() { colour = gain * vColor.rgb * texture(picture, uv).rgb; }",
        "", "exposure(-1)", RGB8);
    assert_shades(
        "uniform sampler2D texture;\nvarying vec2 v_texcoord;\nuniform mat2 turn;\n"
        "void main() { gl_FragData[0] = texture2D(texture, turn * (v_texcoord - .5) + .5); }",
        "turn=[[-1, 0], [0, 1]]", "flip", RGB8);
    assert_shades(IMAGE("o = texture(iChannel0, p / iResolution.xy);") "out vec4 c;\n"
                                                                       "void main() { mainImage(c, "
                                                                       "gl_FragCoord.xy); }",
                  "", "", RGB8);
    assert_shades(
        "uniform sampler2D s;\nvoid main() { gl_FragColor = texture2D(s, gl_TexCoord[0].st); }", "",
        "", RGB8);
    assert_null(strstr(kernel_log(), "not set"));
    assert_shades(
        "uniform float a, b = 1.0, c[2];\nvoid main() { gl_FragColor = vec4(a, b, c[1], 1); }",
        "c=[0, 1]", "fill(cyan)", RGB8);
    assert_contains(kernel_log(), "not set, and so 0: a\n");
}

KERNEL_TEST(its_buffers_outlive_the_frame)
{
    const char *const texts[] = {
        "uniform sampler2D backbuffer; uniform float time;\n"
        "void main() { gl_FragColor = texture2D(backbuffer, vec2(0.5)) + time; }",
        "uniform sampler2D u_doubleBuffer0; uniform float u_time;\nvoid main() {\n"
        "gl_FragColor = texture2D(u_doubleBuffer0, vec2(0.5));\n"
        "#ifdef DOUBLE_BUFFER_0\ngl_FragColor += u_time;\n#endif\n}"};
    for (size_t i = 0; i < TEST_COUNT(texts); i++) {
        pxf_chain *chain;
        assert_ok(kernel_chain(shader_step(texts[i], ""), &chain));
        for (int frame = 1; frame < 4; frame++)
            assert_near(shader_frame(chain, 8, 0, 2, frame), 2 * frame, 1e-6);
        pxf_chain_destroy(chain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHADER_TEST(variables_start_at_zero),
        SHADER_TEST(whole_powers_take_negative_bases),
        SHADER_TEST(later_keywords_and_functions_may_be_declared),
        SHADER_TEST(the_preprocessor_is_webgls),
        SHADER_TEST(a_file_may_declare_what_its_host_does),
        SHADER_TEST(a_shader_may_have_its_own_main),
        SHADER_TEST(its_buffers_outlive_the_frame),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
