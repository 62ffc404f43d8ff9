/* Chain text: parsed, printed and parsed again, and lowered to a graph. */
#include "chain/sharing.h"
#include "fuzz.h"
#include "plan/plan.h"

#include <string.h>

static pxf_status read_file(pxf_resolver *resolver, const char *path, const char **bytes,
                            size_t *size, pxf_error *error)
{
    (void)resolver;
    if (strcmp(path, "a.cube") != 0)
        return pxf_fail(error, PXF_ERROR_IO, "no such file");
    *bytes = "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n";
    *size = strlen(*bytes);
    return PXF_OK;
}

static pxf_status open_image(pxf_resolver *resolver, const char *name, pxf_keeping keeping,
                             int32_t *source, pxf_image *shape, pxf_error *error)
{
    (void)resolver, (void)error;
    *source = keeping == PXF_GIVEN && (name[0] != '$' || name[1] == 'm') ? 1 : -1;
    *shape = (pxf_image){.width = 9, .height = 7, .layout = PXF_RGBA};
    return PXF_OK;
}

static pxf_status open_gpu(pxf_resolver *resolver, pxf_api api, struct pxf_gpu **gpu,
                           pxf_error *error)
{
    (void)resolver, (void)api, (void)gpu;
    return pxf_fail(error, PXF_ERROR_DEVICE, "no GPU");
}

/* A copy goes through the text, and must print the same. */
static void check_printing(const pxf_recipe *recipe, pxf_resolver *resolver)
{
    pxf_text text = {0}, again = {0};
    pxf_recipe *copy = pxf_recipe_create(resolver);
    fuzz_require(pxf_recipe_copy(copy, recipe, NULL) == PXF_OK);
    fuzz_require(pxf_recipe_length(copy) == pxf_recipe_length(recipe));
    pxf_recipe_text(recipe, -1, &text);
    pxf_recipe_text(copy, -1, &again);
    fuzz_require(strcmp(pxf_text_string(&text), pxf_text_string(&again)) == 0);
    pxf_recipe_destroy(copy);
    pxf_text_free(&text);
    pxf_text_free(&again);
}

static bool always_pays(void *context, const char *name, int32_t readers)
{
    (void)context, (void)name, (void)readers;
    return true;
}

static void share(const pxf_recipe *recipe)
{
    const char *wanted[] = {NULL, pxf_recipe_picture(recipe, 0)->name};
    pxf_sharing sharing = {
        .wanted = wanted, .wanted_count = 2, .remembers = true, .pays = always_pays};
    pxf_arena arena = {0};
    fuzz_require(pxf_recipe_share(recipe, &sharing, &arena, NULL) == PXF_OK);
    for (int32_t i = 0; i < sharing.kept_count; i++)
        fuzz_require(pxf_recipe_has(recipe, sharing.kept[i].name));
    pxf_arena_free(&arena);
}

static void lower(pxf_recipe *recipe, pxf_layout layout)
{
    const pxf_image shape = {.width = 40, .height = 30, .layout = layout};
    static const pxf_policy policy = {.compiles = true, .folds_remaps = true};
    pxf_graph *graph = pxf_graph_create(&policy);
    pxf_picture picture = pxf_graph_load(graph, pxf_graph_source(graph, 0, &shape));
    pxf_error error = {0};
    if (fuzz_succeeded(pxf_recipe_lower(recipe, NULL, graph, &shape, &picture, &error), &error))
        fuzz_require(picture.width > 0 && picture.height > 0 && picture.width <= PXF_MAX_SIDE &&
                     picture.height <= PXF_MAX_SIDE);
    pxf_graph_destroy(graph);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const pxf_layout layouts[] = {PXF_RGB, PXF_RGBA, PXF_GRAY, PXF_GRAY_ALPHA};
    pxf_resolver resolver = {
        .read_file = read_file, .open_image = open_image, .open_gpu = open_gpu};
    pxf_recipe *recipe = pxf_recipe_create(&resolver);
    pxf_error error = {0};
    *pxf_recipe_moment(recipe) =
        (pxf_moment){.seed = size, .clock = {(double)size / 8, (int64_t)size}};
    /* What follows a form feed is inserted into the middle of what came before. */
    for (size_t at = 0, end, pieces = 0; at <= size && pieces < 4; at = end + 1, pieces++) {
        const uint8_t *feed = memchr(data + at, '\f', size - at);
        end = feed ? (size_t)(feed - data) : size;
        fuzz_succeeded(pxf_recipe_insert_bytes(recipe, pxf_recipe_length(recipe) / 2,
                                               (const char *)data + at, end - at, NULL, &error),
                       &error);
    }
    check_printing(recipe, &resolver);
    share(recipe);
    lower(recipe, layouts[size % PXF_COUNT(layouts)]);
    pxf_recipe_destroy(recipe);
    return 0;
}
