#include "suite/suite.h"

static const suite_row rows[] = {
    {"expr('k = x / width; r = mix(r, b, k * amount)', amount=0.7)", CORE, RGB8},
    {"expr('r = r * r; g = 1 - g; b = sqrt(abs(b))')", EXTRA, EVERY},
    {"expr('t = r; r = g; g = b; b = t')", EXTRA, EVERY},
    {"expr('r = g; g = r * 0.5; a = y / height')", EXTRA, EVERY},
    {"expr('r += 0.1; g *= a; b -= g; b /= 2')", EXTRA, EVERY},
    {"expr('r = 1 - g - b * -0.5 / 2 + 0.1 * (r + 1)')", EXTRA, EVERY},
    {"expr('r = width * x', width=0.01)", EXTRA, EVERY},
    {"expr('r = r < g; g = g >= 0.25 && b <= 0.75 || !(x != 3); b = y == 2 ? 1 : b > 0.4 ? g : "
     "0.5')",
     CORE, BGRA8},
    {"expr('r = (x & 5 | y ^ 3) / 64; g = (x << 2 >> 1) / 200 + (~y & 1) / 4; b = (x - 20) % 7 / "
     "14 + 0.5')",
     CORE, GRAY8},
    {"expr('r = floor(x / 3) / 30; g = mod(y - 9, 4) / 4; b = fract(b * 3.3)')", EXTRA, EVERY},
    {"expr('r = ceil(r * 7.7) / 8; g = trunc(g * 5.1 - 2.2) / 6 + 0.5; b = round(b * 4.7) / 5 * "
     "sign(x - 4)')",
     EXTRA, EVERY},
    {"expr('r = clamp(r, 0.2, 0.7); g = smoothstep(0.1, 0.9, g) * step(0.3, b); b = min(b, max(r, "
     "0.5))')",
     EXTRA, EVERY},
    {"expr('r = sin(r * 9) * cos(x * 0.3); g = tan(g * 0.6); b = atan(b - 0.5, a + 0.2) + "
     "atan(r)')",
     CORE, RGB_FLOAT},
    {"expr('r = asin(r / 3); g = acos(g / 3) / 2; b = tanh(b) + sinh(r) - cosh(g) / 2')", EXTRA,
     EVERY},
    {"expr('r = exp(-r) * exp2(g - 1); g = log(g + 1) + log2(b + 1) / 4; b = pow(abs(b), a + 0.5) "
     "* inversesqrt(r + 1)')",
     CORE, RGBA16},
    {"expr('r = radians(r * 50); g = degrees(g) / 60; b = fma(r, g, b) / 2')", EXTRA, EVERY},
    {"expr('rgb = mix(vec3(dot(rgb, vec3(0.3, 0.6, 0.1))), rgb.bgr, k)', k=1.4)", CORE, RGB8},
    {"expr('vec2 p = vec2(x, y) / vec2(width, height) - 0.5; rgba.ag *= 1 - length(p)')", CORE,
     BGRA8},
    {"expr('n = normalize(rgb + 0.6); rgb = reflect(n, vec3(0, 0.6, 0.8)) + cross(n, rgba.aag)')",
     EXTRA, EVERY},
    {"expr('rgba = any(lessThan(rgb, vec3(0.2))) ? rgba.abgr : vec4(rgb.xy, distance(rgb, "
     "vec3(0.5)), all(greaterThan(rgb, vec3(0.4))))')",
     EXTRA, EVERY},
    {"expr('v = v * v * k + 0.1', k=0.8)", CORE, GRAY8},
    {"expr('v = v > 0.5 ? 1 - v : v * 2') | blur3", CORE, RGB8},
    {"expr('v /= max(r, max(g, b)) + 1; r += 0.1; v *= a')", EXTRA, EVERY},
    {"resize(23, 17) | expr('v = v / max(flat.v, 0.3)', flat=$gray)", CORE, GRAY16_TO_FLOAT},
    {"resize(150, 70) | expr('v = abs(v - old.v)', old=$rgb)", CORE, RGB8},
    {"resize(40, 30) | expr('rgb = max(rgb, 0.9 * old.rgb); a = old.a', old=$rgba)", CORE, BGRA8},
    /* Coordinates and sizes are those of the image at that step. */
    {"flip | expr('r = x / width') | resize(scale=0.5) | expr('g = y / height') | pad(2, 1, 0, 0) "
     "| blur3",
     CORE, RGB8},
    {"expr('r = x / width; b = y / height') | rotate(90) | box(2, edge=mirror)", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, rows)

SUITE_CASE(time_and_frame, CORE)
{
    static const char text[] = "expr('r = r * time; g = frame / 100')";
    pxf_chain *chain = suite_chain(NULL, text);
    test_image input = test_image_random(suite_input_shape(RGB8, 40, 9), TEST_PACKED, suite.seed);
    test_image output = suite_result(chain, &input.image, PXF_U8);
    suite_judge(text, &input.image, &output.image, true);
    uint64_t compiled = pxf_device_compilations(suite.device);
    for (int frame = 1; frame < 60; frame += 23) {
        pxf_run_options options = {.size = sizeof options, .time = frame / 30.0, .frame = frame};
        assert_ok(pxf_chain_run_with(chain, &input.image, &output.image, &options, &test_error));
        ref_image wanted =
            ref_run(text, &input.image, &(ref_context){.time = options.time, .frame = frame});
        suite_judge_against(&wanted, text, &input.image, &output.image, true);
        ref_image_destroy(&wanted);
    }
    assert_int_equal(pxf_device_compilations(suite.device), compiled);
    test_image_destroy(&input);
    test_image_destroy(&output);
    pxf_chain_destroy(chain);
}
