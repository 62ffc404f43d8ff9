/* A live value or an image's size never changes what a GPU would have to compile. */
#include "chain/chains.h"
#include "chain/recipe.h"
#include "plan/plan.h"

#include <string.h>

static pxf_status read_cube(pxf_resolver *resolver, const char *path, const char **bytes,
                            size_t *size, pxf_error *error)
{
    (void)resolver, (void)path, (void)error;
    *bytes = test_format("LUT_3D_SIZE 2\n%s", repeated("0 0.5 1\n", 8));
    *size = strlen(*bytes);
    return PXF_OK;
}

static pxf_status open_overlay(pxf_resolver *resolver, const char *name, pxf_keeping keeping,
                               int32_t *source, pxf_image *shape, pxf_error *error)
{
    (void)resolver, (void)error;
    *source = keeping == PXF_GIVEN && strcmp(name, "$input") != 0 ? 1 : -1;
    *shape = TEST_SHAPE(9, 7, PXF_U8, PXF_RGBA);
    return PXF_OK;
}

static const char *refuse_nothing(const pxf_pass *pass)
{
    (void)pass;
    return NULL;
}

static void describe_stage(const pxf_stage *stage, pxf_text *text)
{
    const pxf_primitive *primitive = &stage->primitive;
    pxf_text_printf(text, "\nstage %d of %d:", primitive->kind, stage->channels);
    if (primitive->kind == PXF_STAGE_SEPARABLE)
        pxf_text_printf(text, " radius %d", primitive->separable.radius[0]);
    if (primitive->kind == PXF_STAGE_WARP)
        pxf_text_printf(text, " projective %d", primitive->warp.projective);
    if (primitive->kind == PXF_STAGE_REMAP)
        pxf_text_printf(text, " padded %d", primitive->remap.padded);
    for (int32_t i = 0; i < stage->input.length; i++) {
        const pxf_instruction *code = &stage->input.code[i];
        pxf_text_printf(text, " %s", pxf_op_name(code->op));
        for (int32_t k = 0; k < pxf_op_operands(code->op); k++)
            pxf_text_printf(text, ",%d", code->operand[k]);
        if (code->op == PXF_OP_CONST)
            pxf_text_printf(text, "=%a", code->number);
    }
}

static const char *shape_of(pxf_recipe *recipe, pxf_image input)
{
    static const pxf_policy policy = {.compiles = true, .table_cost = 16, .refuse = refuse_nothing};
    pxf_graph *graph = pxf_graph_create(&policy);
    test_require(graph);
    pxf_picture picture = pxf_graph_load(graph, pxf_graph_source(graph, 0, &input));
    assert_ok(pxf_recipe_lower(recipe, NULL, graph, &input, &picture, &test_error));
    pxf_image output = TEST_SHAPE(picture.width, picture.height, input.type,
                                  pxf_layout_for(picture.colours, picture.alpha, PXF_RGB));
    pxf_plan *plan;
    pxf_graph_finish(graph, &picture, &output);
    assert_ok(pxf_plan_create(graph, &plan, &test_error));
    pxf_text text = {0};
    for (int32_t p = 0; p < plan->pass_count; p++)
        for (int32_t s = 0; s < plan->passes[p].stage_count; s++)
            describe_stage(&plan->passes[p].stages[s], &text);
    pxf_plan_destroy(plan);
    const char *shape = test_format("%s", pxf_text_string(&text));
    pxf_text_free(&text);
    return shape;
}

/* Values that invite a shortcut come first. Those that a parameter refuses are passed over. */
static const char *const *trials_for(const pxf_param_info *param)
{
    static const char *const numbers[] = {"0", "1", "2", "0.5", "-1", "3", "37", NULL};
    static const char *const scales[] = {"2", "0.5", "0.37", NULL};
    static const char *const colours[] = {"red", "[0, 0, 1]", "[0.2, 0.4, 0.4]", NULL};
    static const char *const lists[] = {"[1, 0, 0, 0, 1, 0, 0, 0, 1]",
                                        "[0, 2, 1, 1, 0, 0, 0, 0.01, 1]",
                                        "[1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1]", "[99.5, 80]", NULL};
    static const char *const triples[] = {"[1, 1, 1]", "[0.2, 0.2, 0.4]", "clip", NULL};
    static const char *const points[] = {"[[0, 0], [0.3, 0.3], [0.6, 0.6], [1, 1]]",
                                         "[[0, 1], [0.1, 1], [0.2, 0], [2, 0.5]]", NULL};
    static const char *const fours[] = {"[1, 1, 0, 0]", "[90, 80, 7, -2]", NULL};
    const bool is_bound = strcmp(param->name, "low") == 0 || strcmp(param->name, "high") == 0;
    if (param->kind == PXF_PARAM_LIST && (param->choices || is_bound))
        return triples;
    if (strcmp(param->name, "points") == 0)
        return points;
    if (strcmp(param->name, "scale") == 0)
        return scales;
    if (strstr(param->name, "camera") || strcmp(param->name, "coefficients") == 0)
        return fours;
    return param->kind == PXF_PARAM_COLOR  ? colours
           : param->kind == PXF_PARAM_LIST ? lists
                                           : numbers;
}

static pxf_recipe *recipe_of(const char *text)
{
    static pxf_resolver resolver = {.read_file = read_cube, .open_image = open_overlay};
    pxf_recipe *recipe = pxf_recipe_create(&resolver);
    test_require(recipe);
    assert_ok(pxf_recipe_insert(recipe, 0, text, NULL, &test_error));
    return recipe;
}

/* Returns how many values it tried. */
static int check_step(const char *text, pxf_image input)
{
    pxf_recipe *recipe = recipe_of(text);
    const char *wanted = shape_of(recipe, input);
    input.width = 256;
    input.height = 511;
    if (strcmp(shape_of(recipe, input), wanted) != 0)
        test_fail("the size changes the plan of %s", text);
    int tried = 0, count = 0;
    while (pxf_recipe_param(recipe, 0, count))
        count++;
    /* From the last, as a mean of numbers needs its deviation. */
    for (int32_t i = count - 1; i >= 0; i--) {
        const pxf_param_info *param = pxf_recipe_param(recipe, 0, i);
        for (const char *const *value = trials_for(param); param->live && *value; value++) {
            if (pxf_recipe_set_text(recipe, 0, param->name, *value, NULL) != PXF_OK)
                continue;
            tried++;
            if (strcmp(shape_of(recipe, input), wanted) != 0)
                test_fail("%s=%s changes the plan of %s", param->name, *value, text);
        }
    }
    pxf_recipe_destroy(recipe);
    return tried;
}

static void live_values_keep_the_plan(void **state)
{
    (void)state;
    const pxf_image inputs[] = {TEST_SHAPE(200, 150, PXF_U8, PXF_RGB),
                                TEST_SHAPE(200, 150, PXF_F32, PXF_RGBA)};
    int tried = 0;
    for (size_t i = 0; i < TEST_COUNT(inputs); i++) {
        tried += check_step("resize(50, 40)", inputs[i]);
        tried += check_step("blend($input, x=3, y=0, mask=$input)", inputs[i]);
        for (int32_t f = 0; pxf_filter_at(f); f++)
            if (pxf_filter_at(f) != pxf_filter_find("kernel") &&
                pxf_filter_at(f) != pxf_filter_find("shader"))
                tried += check_step(test_format("%s | blur3 | gamma", pxf_filter_at(f)->example),
                                    inputs[i]);
    }
    assert_true(tried > 300);
}

static void assert_alike(const char *one, const char *other, bool alike)
{
    pxf_recipe *a = recipe_of(one), *b = recipe_of(other);
    pxf_image input = TEST_SHAPE(20, 20, PXF_F32, PXF_RGB);
    assert_int_equal(strcmp(shape_of(a, input), shape_of(b, input)) == 0, alike);
    pxf_recipe_destroy(a);
    pxf_recipe_destroy(b);
}

static void structure_shows_in_the_plan(void **state)
{
    (void)state;
    assert_alike("blur(1)", "blur(2)", false);
    assert_alike("expr('r *= 3')", "expr('r *= 5')", false);
    assert_alike("convolve([[0.1, 0.2, 0.1], [0.3, 0.6, 0.3], [0.1, 0.2, 0.1]])", "blur3", true);
    assert_alike("convolve([[1, 2, 1], [2, 5, 2], [1, 2, 1]])", "blur3", false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(live_values_keep_the_plan),
        cmocka_unit_test(structure_shows_in_the_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
