/* Chains whose branches part and meet again: their pixels, and what their plans make only once. */
#include "suite/suite.h"

#include <string.h>

static const suite_row rows[] = {
    {"$glow = threshold(0.7) | blur(3); blend($glow, add, opacity=0.8)", CORE, RGB8},
    {"$a = gray | blur(1); $b = gray | blur(2); $a | blend($b, difference)", CORE, RGB8},
    {"$a = blur3; $b = $a | flip(both); $a | blend($b, opacity=0.5)", CORE, RGB8},
    {"$s = resize(scale=0.8); $f = $s | flip; $f | blend($s, multiply)", EXTRA, RGB8},
    {"$v = flip(vertical); $t = rotate(180); merge($v, $input, $t) | blur(2)", EXTRA, GRAY8},
    {"$m = channels(a) | blur(2); flatten | blend($input, screen, mask=$m)", EXTRA, BGRA8},
    {"$a = median(1); $b = $a | normalize; $a | blend($b, subtract, 0.5)", EXTRA, RGB8},
    /* Rows from the far side must not take the place of those that the other branch holds. */
    {"$a = resize(39, 64); $b = $a | sobel(edge=wrap); merge($a, $b, $a) | erode(2)", EXTRA, GRAY8},
    {"resize(39, 64) | warp([[0.7, 0.2, 1.4], [-0.2, 1, 4.5]], color=navy) | "
     "bilateral(0.4, 0.4, edge=wrap) | erode(2)",
     CORE, BGRA_FLOAT},
    /* RGB is RGB, even if its colours are one. */
    {"$a = channels(rgb); expr('v *= p.v', p=$a)", CORE, GRAY8},
};
SUITE_TABLE(suite_accurate, rows)

static pxf_chain *planned(const char *text)
{
    pxf_chain *chain = suite_chain(NULL, text);
    assert_ok(pxf_chain_plan(chain, &TEST_SHAPE(64, 48, PXF_U8, PXF_RGB), NULL, &test_error));
    return chain;
}

static int32_t count_stages(pxf_chain *chain, const char *word)
{
    int32_t count = 0;
    for (int32_t p = 0; p < suite_pass_count(chain); p++)
        for (const char *at = pxf_chain_pass(chain, p)->stages; (at = strstr(at, word)); at++)
            count++;
    return count;
}

SUITE_CASE(a_costly_picture_is_made_once, CORE)
{
    static const char *const makers[][2] = {
        {"median(2) | saturation(2)", "median 5x5"},
        {"resize(scale=0.7)", "resample to 45x34"},
    };
    static const char *const readers[] = {
        "$b = $a | flip; $b | blend($a)",
        "$b = $a | flip(vertical) | blur(9); $a | blend($b, add)",
        "$b = $a | blur3; $c = $a | gamma | erode(9); $b | blend($c, add)",
        "$b = $a | gamma | blur(2) | equalize; $a | blend($b, add)",
        "$b = $a | resize(scale=0.5) | resize(scale=2); $c = $a | rotate(9); $b | blend($c)",
    };
    for (size_t i = 0; i < TEST_COUNT(makers) * TEST_COUNT(readers); i++) {
        const char *const *maker = makers[i / TEST_COUNT(readers)];
        const char *text = test_format("$a = %s; %s", maker[0], readers[i % TEST_COUNT(readers)]);
        pxf_chain *chain = planned(test_format("%s | exposure(1)", text));
        if (count_stages(chain, maker[1]) != 1)
            test_fail("%s has %d of %s", text, count_stages(chain, maker[1]), maker[1]);
        pxf_chain_destroy(chain);
    }
}

SUITE_CASE(what_is_not_read_adds_no_pass, CORE)
{
    static const char *const texts[] = {
        "$u = blur(9) | equalize; $v = $u | rotate(90); gamma",
        "equalize(chance=0) | gamma",
        "$u = normalize; blend($u, chance=0) | gamma",
    };
    /* Where code is compiled, a step that is left out keeps its place in the program. */
    for (size_t i = 0; i < (suite.on_cpu ? TEST_COUNT(texts) : 1); i++) {
        pxf_chain *chain = planned(texts[i]);
        const char *whole_step;
        assert_int_equal(suite_pass_count(chain), 1);
        assert_string_equal(pxf_chain_pass(chain, 0)->steps, "gamma");
        assert_ok(pxf_chain_needs(chain, &TEST_SHAPE(64, 48, PXF_U8, PXF_RGB),
                                  (pxf_rect){0, 0, 1, 1}, &(pxf_rect){0}, &whole_step,
                                  &test_error));
        assert_null(whole_step);
        pxf_chain_destroy(chain);
    }
}

/* Read afresh along each path, the input would be loaded 2^24 times. */
SUITE_CASE(a_ladder_grows_with_its_rungs, EXTRA)
{
    enum { RUNGS = 24 };
    const char *text = "$p0 = invert; ";
    for (int i = 0; i < RUNGS; i++)
        text = test_format("%s$p%d = $p%d | flip(%s) | blend($p%d, normal, 0.3); ", text, i + 1, i,
                           i % 2 ? "vertical" : "horizontal", i);
    text = test_format("%s$p%d", text, RUNGS);
    pxf_chain *chain = planned(text);
    size_t source = 0;
    for (int32_t p = 0; p < suite_pass_count(chain); p++)
        source += strlen(pxf_chain_pass(chain, p)->source);
    assert_in_range(count_stages(chain, "remap"), RUNGS, 4 * RUNGS);
    assert_in_range(source, 1, 1000000);
    suite_trial_in(chain, text, RGB8, 23, 9, 0);
    pxf_chain_destroy(chain);
}

/* A kernel can read only a few images, and a pass on the CPU has only so many stages. */
SUITE_CASE(many_branches_meet, EXTRA)
{
    const int branches = suite.on_cpu ? 60 : 9;
    const char *names = "", *sum = "invert";
    for (int i = 0; i < branches; i++) {
        names = test_format("%s$p%d = %s(%d); ", names, i, i % 2 ? "box" : "erode", 1 + i % 5);
        sum = test_format("%s | blend($p%d, %s, 0.1)", sum, i, i % 7 ? "normal" : "difference");
    }
    const char *text = test_format("%s%s", names, sum);
    pxf_chain *chain = planned(text);
    assert_int_equal(count_stages(chain, "3 channels"), branches);
    suite_trial_in(chain, text, RGB8, 23, 9, 0);
    pxf_chain_destroy(chain);
}

SUITE_CASE(a_plan_says_what_reads_what, CORE)
{
    pxf_chain *chain = planned("$n = $g | normalize; $g = gray; invert | blend($n, add)");
    const pxf_pass_info *last = pxf_chain_pass(chain, 1);
    assert_int_equal(suite_pass_count(chain), 2);
    assert_string_equal(pxf_chain_pass(chain, 0)->steps, "$g = gray; $n = $g | normalize");
    assert_string_equal(last->steps, "$g = gray; $n = $g | normalize; invert | blend");
    assert_contains(last->stages, "s0 = load 64x48 rgb u8, from $input\n");
    assert_contains(last->stages, "s1 = store 64x48 rgb u8, from s0, the summary of pass 1\n");
    assert_int_equal(last->step_count, 4);
    assert_memory_equal(last->step_indices, ((int32_t[]){2, 1, 0, 3}), 4 * sizeof(int32_t));
    assert_int_equal(last->passes_read_count, 1);
    assert_int_equal(last->passes_read[0], 0);
    pxf_chain_destroy(chain);
}

static test_image random_frame(uint64_t seed)
{
    return test_image_random(TEST_SHAPE(38, 22, PXF_U8, PXF_YUV420P), TEST_ODD, seed);
}

SUITE_CASE(a_still_scene_has_no_motion, CORE)
{
    test_image frame = random_frame(1);
    test_image black = suite_result_of("fill(black)", &frame.image, PXF_U8);
    pxf_chain *chain = suite_chain(NULL, "blend(previous($input), difference)");
    for (int i = 0; i < 3; i++) {
        test_image motion = suite_result(chain, &frame.image, PXF_U8);
        assert_same_pixels(&motion.image, &black.image, "the difference of equal frames");
        test_image_destroy(&motion);
    }
    pxf_chain_destroy(chain);
    test_image_destroy(&black);
    test_image_destroy(&frame);
}

SUITE_CASE(a_crossfade_ends_on_each_video, CORE)
{
    test_image frames[2] = {random_frame(1), random_frame(2)};
    pxf_chain *chain;
    assert_ok(pxf_chain_create(suite.device, "blend($next)", NULL, &chain, &test_error));
    assert_ok(pxf_chain_bind(chain, "next", &frames[1].image, &test_error));
    for (int end = 0; end < 2; end++) {
        assert_ok(pxf_chain_set(chain, 0, "opacity", end, &test_error));
        test_image faded = suite_result(chain, &frames[0].image, PXF_U8);
        suite_judge("brightness(0)", &frames[end].image, &faded.image, true);
        test_image_destroy(&faded);
    }
    pxf_chain_destroy(chain);
    test_image_destroy(&frames[0]);
    test_image_destroy(&frames[1]);
}
