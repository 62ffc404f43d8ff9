/* GL Transitions. */
#include "shaders/shaders.h"

#include <string.h>

#define TRANSITION(colour) "vec4 transition(vec2 uv) { return " colour "; }\n"
#define FADE TRANSITION("mix(getFromColor(uv), getToColor(uv), progress)")

KERNEL_TEST(progress_mixes_two_upright_pictures)
{
    assert_shades(FADE, "to=$other, progress=0.25", "blend($other, opacity=0.25)", RGB8);
    assert_shades(FADE, "from=$other, to=$input, progress=0.75", "blend($other, opacity=0.25)",
                  RGB8);
    assert_shades(TRANSITION("vec4(uv, ratio * 7.0 / 26.0, 1)"), "to=$other, progress=0.5",
                  "expr('r = (x + 0.5) / 13; g = (6.5 - y) / 7; b = 0.5')", RGB8);
    assert_shades(TRANSITION("getToColor(uv - vec2(9, 0))"), "to=$other, progress=0.5",
                  "$other | crop(0, 0, 1, 7) | resize(13, 7, method=nearest)", RGB8);
    assert_refused(FADE, "", PXF_ERROR_CHAIN, "needs a second picture: give to=");
}

KERNEL_TEST(each_end_is_one_picture)
{
    const char *careless = TRANSITION("0.5 * getToColor(uv)");
    assert_shades(careless, "to=$other, progress=0", "", RGBA8);
    assert_shades(careless, "to=$other, progress=1", "$other", RGBA8);
    assert_shades(careless, "to=$other, progress=2.5", "$other", RGB8);
}

KERNEL_TEST(progress_follows_the_clock)
{
    pxf_chain *chain;
    assert_ok(
        kernel_chain(test_format("$w = fill(white); %s", shader_step(FADE, "to=$w")), &chain));
    assert_near(shader_frame(chain, 8, 0, 0.25, 1), 0.25, 1e-6);
    assert_ok(pxf_chain_set_text(chain, 1, "progress", "time / 2", &test_error));
    assert_near(shader_frame(chain, 8, 0, 1, 2), 0.5, 1e-6);
    pxf_chain_destroy(chain);
}

KERNEL_TEST(a_picture_of_another_size_covers_the_frame)
{
    const char *text = shader_step(FADE, "to=$big, progress=1");
    assert_like(test_format("$big = $other | resize(40, 40, method=nearest); %s", text),
                "$other | resize(40, 40, method=nearest) | fit(13, 7)", RGB8);
}

KERNEL_TEST(defaults_are_in_comments)
{
    const char *text =
        "uniform float a; // = 0.25; // and a note\n"
        "uniform vec2 b /* = vec2(0.5, -0.25) */, c /*=vec2(0.125)*/;\n"
        "uniform ivec2 d, e;// = ivec2(1, 2)\n"
        "uniform bool size; // = true\n"
        "vec4 mainImage(vec2 uv) { vec4 from = getFromColor(uv); return vec4(a, b.x - b.y, c.y, "
        "1); }\n" TRANSITION("size ? mainImage(uv) * float(d.x * e.y) / 2.0 : vec4(0)");
    assert_shades(text, "to=$other, progress=0.5", "fill([0.25, 0.75, 0.125])", RGB8);
    assert_null(strstr(kernel_log(), "notice"));
    assert_shades(text, "to=$other, progress=0.5, size=false, host.size=[2, 2]",
                  "resize(2, 2) | fill(black)", RGB8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHADER_TEST(progress_mixes_two_upright_pictures),
        SHADER_TEST(each_end_is_one_picture),
        SHADER_TEST(progress_follows_the_clock),
        SHADER_TEST(a_picture_of_another_size_covers_the_frame),
        SHADER_TEST(defaults_are_in_comments),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
