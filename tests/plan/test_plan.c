/* The shape of plans, under policies of the test's own. The device suite checks their pixels. */
#include "chain/recipe.h"
#include "cpu/cpu.h"
#include "plan/nodes.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static const char *accept_all(const pxf_pass *pass)
{
    (void)pass;
    return NULL;
}

/* The least that a policy may accept. */
static const char *accept_least(const pxf_pass *pass)
{
    int32_t primitives = 0, code = 0;
    for (int32_t s = 0; s < pass->stage_count; s++) {
        const pxf_stage *stage = &pass->stages[s];
        primitives += stage->primitive.kind != PXF_STAGE_LOAD && stage != pxf_pass_sink(pass);
        code += stage->input.plain < 0 ? stage->input.length : 0;
    }
    return primitives > 1 || code > (primitives ? 0 : 60) ? "it is too much" : NULL;
}

static const pxf_policy generous = {.table_cost = 4, .store_cost = 48, .refuse = accept_all};
static const pxf_policy strict = {
    .compiles = true, .table_cost = 4, .store_cost = 48, .refuse = accept_least};

static pxf_status bind_nothing(pxf_resolver *resolver, const char *name, pxf_keeping keeping,
                               int32_t *source, pxf_image *shape, pxf_error *error)
{
    (void)resolver, (void)name, (void)keeping, (void)shape, (void)error;
    *source = -1;
    return PXF_OK;
}

static pxf_plan *plan_of(const char *text, pxf_layout layout, const pxf_policy *policy)
{
    pxf_resolver resolver = {.open_image = bind_nothing};
    pxf_error error;
    pxf_plan *plan = NULL;
    pxf_image shape = {.width = 64, .height = 48, .layout = layout};
    pxf_recipe *recipe = pxf_recipe_create(&resolver);
    pxf_graph *graph = pxf_graph_create(policy);
    pxf_picture picture = pxf_graph_load(graph, pxf_graph_source(graph, 0, &shape));
    assert_int_equal(pxf_recipe_insert(recipe, 0, text, NULL, &error), PXF_OK);
    assert_int_equal(pxf_recipe_lower(recipe, NULL, graph, &shape, &picture, &error), PXF_OK);
    shape.width = picture.width;
    shape.height = picture.height;
    shape.layout = pxf_layout_for(picture.colours, picture.alpha, layout);
    pxf_graph_finish(graph, &picture, &shape);
    assert_int_equal(pxf_plan_create(graph, &plan, &error), PXF_OK);
    pxf_recipe_destroy(recipe);
    return plan;
}

static int32_t count_ops(const pxf_pass *pass, pxf_op first, pxf_op last)
{
    int32_t count = 0;
    for (int32_t s = 0; s < pass->stage_count; s++)
        for (int32_t i = 0; i < pass->stages[s].input.length; i++)
            count += pass->stages[s].input.code[i].op >= first &&
                     pass->stages[s].input.code[i].op <= last;
    return count;
}

static void gray_moves_in_front_of_linear_windows(void **state)
{
    (void)state;
    static const char *const chains[] = {"gamma | blur3 | gray", "blur(2) | invert | box(3) | gray",
                                         "sharpen | gray", "resize(scale=2) | channels(g)"};
    for (size_t i = 0; i < PXF_COUNT(chains); i++) {
        pxf_plan *plan = plan_of(chains[i], PXF_RGB, &generous);
        for (int32_t s = 1; s < plan->passes[0].stage_count; s++)
            assert_int_equal(plan->passes[0].stages[s].channels, 1);
        pxf_plan_destroy(plan);
    }
    pxf_plan *plan = plan_of("erode | gray", PXF_RGB, &generous);
    assert_int_equal(plan->passes[0].stages[1].channels, 3);
    pxf_plan_destroy(plan);
}

static void point_steps_on_bytes_share_one_table(void **state)
{
    (void)state;
    pxf_plan *plan = plan_of("linear | exposure(1) | tonemap | gamma", PXF_BGR, &generous);
    assert_int_equal(plan->passes[0].table_count, 1);
    assert_int_equal(count_ops(plan->passes, PXF_OP_ADD, PXF_OP_FETCH), 0);
    assert_true(plan->passes[0].flat);
    assert_string_equal(plan->passes[0].steps, "linear | exposure | tonemap | gamma");
    pxf_plan_destroy(plan);
}

static void a_table_of_powers_has_every_code_right(void **state)
{
    (void)state;
    static const double gammas[] = {1, 2.2, 0.37, 0.0101, 0.001, 1e6};
    for (size_t i = 0; i < PXF_COUNT(gammas); i++) {
        char text[32];
        snprintf(text, sizeof text, "gamma(%g)", gammas[i]);
        pxf_plan *plan = plan_of(text, PXF_GRAY, &generous);
        for (int32_t code = 0; code < 256; code++) {
            const float wanted = (float)pow(code / 255.0, 1 / gammas[i]);
            assert_true(fabsf(plan->passes[0].tables[0].entries[code] - wanted) <=
                        wanted * 1.2e-7F);
        }
        pxf_plan_destroy(plan);
    }
}

static void only_a_fill_of_unequal_channels_takes_pixels_apart(void **state)
{
    (void)state;
    static const struct {
        const char *chain;
        pxf_layout layout;
        bool flat;
    } cases[] = {{"blur3 | pad(4, color=gray)", PXF_BGR, true},
                 {"rotate(10) | blur3", PXF_RGB, true},
                 {"channels(bgr) | blur3 | gamma", PXF_RGB, true},
                 {"blur3 | channels(rrb)", PXF_RGB, false},
                 {"erode | pad(4, color=white)", PXF_RGBA, true},
                 {"erode | pad(4, color=black)", PXF_RGBA, false},
                 {"blur3 | pad(4, color=blue)", PXF_RGB, false},
                 {"rotate(10, red) | blur3", PXF_RGB, false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pxf_plan *plan = plan_of(cases[i].chain, cases[i].layout, &generous);
        assert_int_equal(plan->passes[0].flat, cases[i].flat);
        pxf_plan_destroy(plan);
    }
}

static void matrices_merge(void **state)
{
    (void)state;
    pxf_plan *plan =
        plan_of("saturation(2) | contrast(2) | saturation(0.3) | invert", PXF_RGB, &generous);
    /* A 3x3 matrix, whose rows may share their first terms. */
    assert_in_range(count_ops(plan->passes, PXF_OP_ADD, PXF_OP_TABLE), 3, 9);
    assert_false(plan->passes[0].flat);
    pxf_plan_destroy(plan);
}

static void no_error_budget_comes_before_an_unbounded_slope(void **state)
{
    (void)state;
    pxf_plan *before = plan_of("blur3 | gamma", PXF_RGB, &generous);
    pxf_plan *after = plan_of("gamma | blur3", PXF_RGB, &generous);
    assert_true(before->passes[0].stages[1].error_budget == 0);
    assert_true(after->passes[0].stages[1].error_budget > 1.0F / 65535);
    pxf_plan_destroy(before);
    pxf_plan_destroy(after);
}

static int32_t work_of_summaries(int32_t count)
{
    pxf_text text = {0};
    for (int32_t i = 0; i < count; i++)
        pxf_text_add(&text, i ? " | gamma | equalize" : "equalize");
    pxf_plan *plan = plan_of(pxf_text_string(&text), PXF_RGB, &generous);
    int32_t work = 0;
    for (int32_t p = 0; p < plan->pass_count; p++)
        work += count_ops(&plan->passes[p], PXF_OP_ADD, PXF_OP_TABLE);
    pxf_plan_destroy(plan);
    pxf_text_free(&text);
    return work;
}

static bool is_ready(const pxf_plan *plan, int32_t slot, int32_t before)
{
    bool ready = plan->slots[slot].source >= 0;
    for (int32_t p = 0; p < before; p++)
        ready |= pxf_pass_sink(&plan->passes[p])->slot == slot;
    return ready;
}

static void every_pass_is_accepted_and_follows_its_inputs(void **state)
{
    (void)state;
    static const char *const chains[] = {
        "gamma | blur3 | sobel | sharpen | gray",
        "expr('a = a * r') | expr('r = r * a') | threshold(otsu) | erode",
        "median | expr('a = a * r; g = g * a') | equalize | rotate(10) | normalize | dilate",
        "testcard | blur3 | resize(scale=0.5) | expr('r = r * x')",
    };
    for (size_t i = 0; i < PXF_COUNT(chains); i++) {
        pxf_plan *plan = plan_of(chains[i], PXF_RGBA, &strict);
        assert_true(plan->pass_count > 2);
        for (int32_t p = 0; p < plan->pass_count; p++) {
            assert_null(accept_least(&plan->passes[p]));
            for (int32_t k = 0; k < plan->passes[p].input_count; k++)
                assert_true(is_ready(plan, plan->passes[p].input_slots[k], p));
        }
        pxf_plan_destroy(plan);
    }
}

static void code_with_two_readers_runs_once(void **state)
{
    (void)state;
    pxf_plan *plan = plan_of("saturation(2) | gamma | sharpen", PXF_RGB, &generous);
    assert_int_equal(count_ops(plan->passes, PXF_OP_POW, PXF_OP_POW), 3);
    pxf_plan_destroy(plan);
    plan = plan_of("saturation(2) | sharpen", PXF_RGB, &generous);
    assert_in_range(count_ops(plan->passes, PXF_OP_ADD, PXF_OP_MAD), 1, 9 + 3 * 2);
    pxf_plan_destroy(plan);
}

static void a_turn_reads_memory_before_point_code_runs(void **state)
{
    (void)state;
    pxf_plan *plan = plan_of("saturation(2) | rotate(90) | tonemap | flip", PXF_RGB, &generous);
    assert_int_equal(plan->passes[0].stage_count, 4);
    for (int32_t s = 1; s <= 2; s++)
        assert_int_equal(plan->passes[0].stages[s].input.plain, s - 1);
    pxf_plan_destroy(plan);
    plan = plan_of("expr('r = x') | rotate(90)", PXF_RGB, &generous);
    assert_int_equal(plan->passes[0].stages[1].input.plain, -1);
    pxf_plan_destroy(plan);
}

static void summaries_do_not_redo_all_that_came_before(void **state)
{
    (void)state;
    assert_true(work_of_summaries(120) < 3 * work_of_summaries(60));
}

static void a_summary_of_two_windows_stores_one_image(void **state)
{
    (void)state;
    pxf_plan *plan = plan_of("sobel | normalize", PXF_RGB, &generous);
    assert_int_equal(plan->pass_count, 3);
    assert_int_equal(count_ops(&plan->passes[2], PXF_OP_SQRT, PXF_OP_SQRT), 0);
    pxf_plan_destroy(plan);
}

static void costly_code_of_two_branches_runs_once(void **state)
{
    (void)state;
    static const char *const chains[] = {
        "$b = $a | invert | blur3; $c = $a | clamp | erode; $b | blend($c, add)",
        "$b = $a | flip; $a | blend($b, add)",
        "$b = $a | invert | resize(scale=0.5) | resize(scale=2); $a | blend($b, add)",
    };
    for (size_t i = 0; i < 2 * PXF_COUNT(chains); i++) {
        char text[256];
        snprintf(text, sizeof text, "$a = saturation(2) | gamma | gamma | gamma | gamma; %s",
                 chains[i / 2]);
        pxf_plan *plan = plan_of(text, PXF_RGB, i % 2 ? &strict : &pxf_cpu_policy);
        int32_t powers = 0;
        for (int32_t p = 0; p < plan->pass_count; p++)
            powers += count_ops(&plan->passes[p], PXF_OP_POW, PXF_OP_POW);
        assert_int_equal(powers, 3 * 4);
        pxf_plan_destroy(plan);
    }
}

/* The nodes that planning made, and the instructions and tables' steps that it ended with. Each
 * rung is `$p(n+1) = $p(n) | along`, and `across` leads from it to a sum of all. */
static int64_t work_of_graph(const char *along, const char *across, int32_t rungs,
                             const pxf_policy *policy)
{
    pxf_text text = {0};
    pxf_text_add(&text, "$p0 = $input; ");
    for (int32_t i = 0; i < rungs; i++)
        pxf_text_printf(&text, "$p%d = $p%d | %s; $b%d = $p%d | %s; ", i + 1, i, along, i, i + 1,
                        across);
    for (int32_t i = 0; i < rungs; i++)
        pxf_text_printf(&text, "%sblend($b%d, add, 0.1)", i ? " | " : "", i);
    pxf_plan *plan = plan_of(pxf_text_string(&text), PXF_RGB, policy);
    const pxf_graph *graph = plan->program->graph;
    int64_t work = graph->node_count;
    for (int32_t i = 0; i < graph->table_count; i++)
        work += graph->tables[i].step_count;
    for (int32_t p = 0; p < plan->pass_count; p++)
        work += count_ops(&plan->passes[p], PXF_OP_CONST, PXF_OP_TABLE);
    pxf_plan_destroy(plan);
    pxf_text_free(&text);
    return work;
}

static void plans_grow_in_step_with_their_graphs(void **state)
{
    (void)state;
    static const char *const shapes[][2] = {
        {"gamma(1.01)", "blur3"},  {"saturation(1.1) | gamma", "flip"}, {"gamma | flip", "invert"},
        {"sharpen", "gamma(1.1)"}, {"gamma(1.01)", "equalize"},         {"normalize", "erode"}};
    for (size_t i = 0; i < 2 * PXF_COUNT(shapes); i++) {
        const char *const *shape = shapes[i / 2];
        const pxf_policy *policy = i % 2 ? &strict : &pxf_cpu_policy;
        assert_in_range(work_of_graph(shape[0], shape[1], 240, policy), 1,
                        5 * work_of_graph(shape[0], shape[1], 120, policy) / 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gray_moves_in_front_of_linear_windows),
        cmocka_unit_test(point_steps_on_bytes_share_one_table),
        cmocka_unit_test(a_table_of_powers_has_every_code_right),
        cmocka_unit_test(only_a_fill_of_unequal_channels_takes_pixels_apart),
        cmocka_unit_test(matrices_merge),
        cmocka_unit_test(no_error_budget_comes_before_an_unbounded_slope),
        cmocka_unit_test(every_pass_is_accepted_and_follows_its_inputs),
        cmocka_unit_test(code_with_two_readers_runs_once),
        cmocka_unit_test(summaries_do_not_redo_all_that_came_before),
        cmocka_unit_test(a_turn_reads_memory_before_point_code_runs),
        cmocka_unit_test(a_summary_of_two_windows_stores_one_image),
        cmocka_unit_test(costly_code_of_two_branches_runs_once),
        cmocka_unit_test(plans_grow_in_step_with_their_graphs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
