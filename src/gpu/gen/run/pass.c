/* A pass on a GPU: sends each image to the variant that suits it. Variants are made on first use.
 */
#include "gpu/backend.h"

#include "gpu/gen/primitives/primitives.h"
#include "gpu/gen/run/variant.h"

#include <stdlib.h>

/* Of a driver's limit on the turns of all loops, this much is left for those that are not over
 * taps. */
enum { LOOP_TURNS_TO_SPARE = 5535 };

/* Each variant's schedule, once it has been asked for. */
typedef struct schedule_cache {
    const pxf_pass *pass;
    pxf_target target;
    bool tried[PXF_VARIANT_COUNT], usable[PXF_VARIANT_COUNT];
    pxf_schedule of[PXF_VARIANT_COUNT];
} schedule_cache;

/* Each variant is written anew for each way of reaching its images. */
enum { KERNEL_SETS = PXF_ACCESS_COUNT * PXF_VARIANT_COUNT };

struct pxf_gpu_pass {
    pxf_queue *queue; /* NULL in a recorder */
    size_t place;     /* of the image that a recorder is adding */
    schedule_cache schedules;
    pxf_gpu_variant *variants[KERNEL_SETS];
    int32_t variants_end; /* none has been made from here on */
    int32_t most_taps;    /* that the driver's loops allow */
    int32_t count;        /* of the images that wait */
    /* A large image takes another variant alone than in a batch. Which it is in is not known when
     * it comes first, so it gets a record in both, and this is the variant for being alone. */
    pxf_gpu_variant *alone;
};

typedef struct variant_choice {
    pxf_variant variant;
    pxf_addressing access;
    pxf_fit fit;
} variant_choice;

static int32_t place_of(const variant_choice *choice)
{
    return (int32_t)choice->access * PXF_VARIANT_COUNT + (int32_t)choice->variant;
}

/* The OR of the addresses of a view's rows. */
static size_t address_bits(const pxf_view *view)
{
    size_t bits = 0;
    for (int32_t i = 0; i < pxf_planes_describe(&view->shape)->count; i++)
        bits |= view->plane[i].offset | (size_t)view->plane[i].stride;
    return bits;
}

/* Whether a view in the address space has its rows as pxf_view_lay_out would have them. */
static bool is_aligned(const pxf_view *view)
{
    return address_bits(view) % sizeof(uint32_t[4]) == 0 && view->valid.width % PXF_VIEW_ALIGN == 0;
}

bool pxf_gpu_reaches(const pxf_gpu *gpu, const pxf_view *view, size_t bytes)
{
    return !view->pixel_stride &&
           address_bits(view) % (size_t)pxf_type_bytes(view->shape.type) == 0 &&
           bytes <= pxf_gpu_get_limits(gpu)->buffer_bytes;
}

static pxf_addressing access_for(const pxf_view *view, pxf_addressing loose)
{
    if (!pxf_memory_is_address_space(view->memory))
        return 0;
    return PXF_ACCESS_ADDRESSED | (is_aligned(view) ? 0 : loose);
}

static pxf_addressing access_of(const pxf_pass *pass, const pxf_view *slots)
{
    pxf_addressing access = access_for(&slots[pxf_pass_sink(pass)->slot], PXF_ACCESS_LOOSE_OUTPUT);
    for (int32_t i = 0; i < pass->input_count; i++)
        access |= access_for(&slots[pass->input_slots[i]], PXF_ACCESS_LOOSE_INPUTS);
    return access;
}

static bool is_usable(schedule_cache *cache, pxf_variant variant)
{
    if (!cache->tried[variant]) {
        cache->tried[variant] = true;
        cache->usable[variant] = pxf_schedule_choose(&cache->of[variant], cache->pass,
                                                     pxf_gpu_primitives, &cache->target, variant);
    }
    return cache->usable[variant];
}

static bool try_variant(schedule_cache *cache, pxf_variant variant, bool crowded,
                        variant_choice *choice)
{
    choice->variant = variant;
    choice->access = 0;
    return is_usable(cache, variant) &&
           pxf_schedule_fit(&cache->of[variant], crowded, &choice->fit);
}

static pxf_status choose(schedule_cache *cache, bool crowded, variant_choice *choice,
                         pxf_error *error)
{
    for (pxf_variant variant = PXF_VARIANT_USUAL; variant < PXF_VARIANT_COUNT; variant++)
        if (try_variant(cache, variant, crowded, choice))
            return PXF_OK;
    return pxf_fail(error, PXF_ERROR_LIMIT,
                    "the pass \"%s\" does not fit in the device's %d bytes of shared memory",
                    cache->pass->steps, cache->target.shared_bytes);
}

/* What an image that was given `usual` takes if it is launched alone. */
static variant_choice choose_alone(schedule_cache *cache, const variant_choice *usual)
{
    static const pxf_variant with_tables[] = {PXF_VARIANT_OVERLAPPING, PXF_VARIANT_SEPARATE,
                                              PXF_VARIANT_LARGE_TILE};
    variant_choice choice;
    for (size_t i = 0; usual->fit.large && i < PXF_COUNT(with_tables); i++)
        if (try_variant(cache, with_tables[i], false, &choice))
            return choice;
    return *usual;
}

static pxf_status append_source(schedule_cache *cache, pxf_kernel_set *set, pxf_text *source,
                                pxf_error *error)
{
    variant_choice usual;
    PXF_TRY(choose(cache, false, &usual, error));
    PXF_TRY(
        pxf_kernel_set_generate(set, &cache->of[choose_alone(cache, &usual).variant], 0, error));
    for (pxf_kernel_role role = PXF_KERNEL_WEIGHTS; role < PXF_KERNEL_ROLES; role++)
        if (set->kernels[role].exists)
            pxf_kernel_set_source(set, role, false, source);
    return PXF_OK;
}

void pxf_gpu_source(const pxf_gpu *gpu, const pxf_pass *pass, pxf_text *source)
{
    struct {
        schedule_cache cache;
        pxf_kernel_set set;
    } *work = calloc(1, sizeof *work);
    if (!work) {
        source->failed = true;
        return;
    }
    work->cache.pass = pass;
    work->cache.target = pxf_target_of(gpu);
    pxf_error error;
    pxf_status status = append_source(&work->cache, &work->set, source, &error);
    source->failed |= status == PXF_ERROR_MEMORY;
    if (status != PXF_OK)
        pxf_text_printf(source, "// %s\n", error.message);
    pxf_kernel_set_free(&work->set);
    free(work);
}

static pxf_status open_variant(pxf_gpu_pass *prepared, const variant_choice *choice,
                               pxf_error *error)
{
    int32_t taps = PXF_MAX(choice->fit.taps[0], choice->fit.taps[1]);
    if (taps > prepared->most_taps)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "%s takes %d pixels along one axis for each that it makes, and this "
                        "software driver allows %d: use another device",
                        prepared->schedules.pass->steps, taps, prepared->most_taps);
    if (choice->fit.turns > prepared->most_taps && prepared->most_taps < INT32_MAX)
        return pxf_fail(
            error, PXF_ERROR_LIMIT,
            "this software driver ends loops too soon for %s on so large an image or list: use "
            "another device",
            prepared->schedules.pass->steps);
    pxf_gpu_variant **variant = &prepared->variants[place_of(choice)];
    prepared->variants_end = PXF_MAX(prepared->variants_end, place_of(choice) + 1);
    return *variant ? PXF_OK
                    : pxf_variant_create(prepared->queue, &prepared->schedules.of[choice->variant],
                                         choice->access, variant, error);
}

/* So that a run of the image that the pass is bound to has nothing left to compile. */
static pxf_status compile_ahead(pxf_gpu_pass *prepared, pxf_error *error)
{
    variant_choice usual;
    PXF_TRY(choose(&prepared->schedules, false, &usual, error));
    variant_choice choice = choose_alone(&prepared->schedules, &usual);
    PXF_TRY(open_variant(prepared, &choice, error));
    for (pxf_kernel_role role = PXF_KERNEL_WEIGHTS; role < PXF_KERNEL_ROLES; role++)
        PXF_TRY(pxf_variant_compile(prepared->variants[place_of(&choice)], role, false, error));
    return PXF_OK;
}

pxf_status pxf_gpu_prepare_recorder(const pxf_gpu *gpu, const pxf_pass *pass,
                                    pxf_gpu_pass **recorder, pxf_error *error)
{
    pxf_gpu_pass *made = *recorder = calloc(1, sizeof *made);
    if (!made)
        return pxf_fail_memory(error, "a pass");
    int32_t turns = pxf_gpu_get_limits(gpu)->loop_turns;
    made->most_taps = turns ? turns - LOOP_TURNS_TO_SPARE : INT32_MAX;
    made->schedules.pass = pass;
    made->schedules.target = pxf_target_of(gpu);
    return PXF_OK;
}

pxf_status pxf_gpu_prepare(pxf_queue *queue, const pxf_pass *pass, pxf_gpu_pass **prepared,
                           pxf_error *error)
{
    *prepared = NULL;
    pxf_gpu_pass *made;
    PXF_TRY(pxf_gpu_prepare_recorder(pxf_queue_gpu(queue), pass, &made, error));
    made->queue = queue;
    pxf_status status = compile_ahead(made, error);
    if (status == PXF_OK)
        *prepared = made;
    else
        pxf_gpu_release(made);
    return status;
}

void pxf_gpu_release(pxf_gpu_pass *prepared)
{
    for (int32_t i = 0; prepared && i < prepared->variants_end; i++)
        pxf_variant_destroy(prepared->variants[i]);
    free(prepared);
}

static pxf_status add_as(pxf_gpu_pass *prepared, const variant_choice *choice,
                         const pxf_view *slots, pxf_rect rect, const pxf_clock *clock,
                         pxf_error *error)
{
    PXF_TRY(open_variant(prepared, choice, error));
    pxf_gpu_variant *variant = prepared->variants[place_of(choice)];
    variant->place = prepared->place;
    return pxf_variant_add(variant, &choice->fit, slots, rect, clock, error);
}

/* More images are coming, so the first is not alone after all. */
static void make_crowded(pxf_gpu_pass *prepared)
{
    if (prepared->alone)
        pxf_variant_discard(prepared->alone);
    prepared->alone = NULL;
}

pxf_status pxf_gpu_add(pxf_gpu_pass *prepared, const pxf_view *slots, pxf_rect rect,
                       const pxf_clock *clock, pxf_error *error)
{
    if (pxf_rect_empty(rect))
        return PXF_OK;
    make_crowded(prepared);
    const bool crowded = prepared->count++ > 0 || !prepared->queue;
    variant_choice usual;
    PXF_TRY(choose(&prepared->schedules, crowded, &usual, error));
    usual.access = access_of(prepared->schedules.pass, slots);
    PXF_TRY(add_as(prepared, &usual, slots, rect, clock, error));
    if (crowded)
        return PXF_OK;
    variant_choice alone = choose_alone(&prepared->schedules, &usual);
    if (alone.variant == usual.variant)
        return PXF_OK;
    alone.access = usual.access;
    PXF_TRY(add_as(prepared, &alone, slots, rect, clock, error));
    prepared->alone = prepared->variants[place_of(&alone)];
    return PXF_OK;
}

pxf_status pxf_gpu_record(pxf_gpu_pass *recorder, size_t place, const pxf_view *slots,
                          pxf_rect rect, const pxf_clock *clock)
{
    recorder->place = place;
    return pxf_gpu_add(recorder, slots, rect, clock, NULL);
}

pxf_status pxf_gpu_merge(pxf_gpu_pass *prepared, pxf_gpu_pass *recorder, pxf_error *error)
{
    make_crowded(prepared);
    prepared->count += recorder->count;
    for (int32_t i = 0; i < recorder->variants_end; i++) {
        pxf_gpu_variant *from = recorder->variants[i];
        if (!from || !from->list_count)
            continue;
        const variant_choice choice = {.variant = (pxf_variant)(i % PXF_VARIANT_COUNT),
                                       .access = from->set.access};
        if (!is_usable(&prepared->schedules, choice.variant))
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "the records are of another program");
        PXF_TRY(open_variant(prepared, &choice, error));
        PXF_TRY(pxf_variant_merge(prepared->variants[i], from, error));
    }
    return PXF_OK;
}

pxf_status pxf_gpu_launch(pxf_gpu_pass *prepared, pxf_error *error)
{
    pxf_status status = PXF_OK;
    for (int32_t i = 0; status == PXF_OK && i < prepared->variants_end; i++) {
        pxf_gpu_variant *variant = prepared->variants[i];
        if (variant && (!prepared->alone || variant == prepared->alone))
            status = pxf_variant_launch(variant, error);
    }
    pxf_gpu_discard(prepared);
    return status;
}

void pxf_gpu_discard(pxf_gpu_pass *prepared)
{
    for (int32_t i = 0; i < prepared->variants_end; i++)
        if (prepared->variants[i])
            pxf_variant_discard(prepared->variants[i]);
    prepared->alone = NULL;
    prepared->count = 0;
}

size_t pxf_gpu_table_bytes(const pxf_gpu_pass *prepared)
{
    size_t bytes = 0;
    for (int32_t i = 0; i < prepared->variants_end; i++) {
        const pxf_gpu_variant *variant = prepared->variants[i];
        if (variant)
            bytes += variant->data.host.length - variant->data.fixed_bytes;
    }
    return bytes;
}
