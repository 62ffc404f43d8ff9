#include "chain/sharing.h"

#include "chain/statements.h"

#include <string.h>

/* Each wanted picture and each kept one takes a run. */
typedef struct statement_need {
    uint64_t runs; /* a bit for each that needs it; beyond 64 they share bits, and count too few */
    bool listed, remembered;
} statement_need;

typedef struct need_search {
    const pxf_recipe *recipe;
    pxf_sharing *sharing;
    pxf_arena *arena;
    statement_need *needs;
    int32_t *order, listed; /* each statement follows those that it reads in the same frame */
    int32_t *pending, pending_count; /* remembered ones, which may not be listed yet */
    uint64_t runs;                   /* of the statement whose reads are visited */
} need_search;

/* -1 for a name whose pixels come from elsewhere. */
static int32_t maker_of(const need_search *s, const char *name)
{
    if (!name)
        return s->recipe->statement_count - 1;
    const int32_t statement = pxf_recipe_find(s->recipe, name);
    return statement < 0 || pxf_recipe_binds(s->recipe, name, PXF_GIVEN) ? -1 : statement;
}

static pxf_status keep(need_search *s, const char *name, bool remembered, pxf_error *error)
{
    pxf_sharing *sharing = s->sharing;
    sharing->kept =
        pxf_arena_grow(s->arena, sharing->kept, (size_t)sharing->kept_count, sizeof *sharing->kept);
    if (!sharing->kept)
        return pxf_fail_memory(error, "the chain's pictures");
    sharing->kept[sharing->kept_count++] = (pxf_kept_picture){name, remembered};
    return PXF_OK;
}

static pxf_status remember(need_search *s, const char *name, pxf_error *error)
{
    const int32_t statement = maker_of(s, name);
    if (statement >= 0 && !s->needs[statement].remembered) {
        s->needs[statement].remembered = true;
        s->pending[s->pending_count++] = statement;
    }
    for (int32_t i = 0; statement < 0 && i < s->sharing->kept_count; i++)
        if (strcmp(s->sharing->kept[i].name, name) == 0)
            return PXF_OK;
    /* The lowering reports an unknown name, with its place. */
    return statement < 0 && pxf_recipe_has(s->recipe, name) ? keep(s, name, true, error) : PXF_OK;
}

static pxf_status list(need_search *s, int32_t statement, pxf_error *error);

static pxf_status list_read(void *context, const pxf_reference *reference, pxf_error *error)
{
    need_search *s = context;
    if (!reference->previous)
        return list(s, maker_of(s, reference->value->text), error);
    return s->sharing->remembers ? remember(s, reference->value->text, error) : PXF_OK;
}

static pxf_status list(need_search *s, int32_t statement, pxf_error *error)
{
    if (statement < 0 || s->needs[statement].listed)
        return PXF_OK;
    s->needs[statement].listed = true;
    PXF_TRY(pxf_visit_statement(s->recipe, statement, list_read, s, error));
    s->order[s->listed++] = statement;
    return PXF_OK;
}

static uint64_t bit_of(size_t run)
{
    return UINT64_C(1) << run % 64;
}

static void need(need_search *s, int32_t statement, uint64_t runs)
{
    if (statement >= 0)
        s->needs[statement].runs |= runs;
}

static pxf_status need_read(void *context, const pxf_reference *reference, pxf_error *error)
{
    (void)error;
    need_search *s = context;
    if (!reference->previous)
        need(s, maker_of(s, reference->value->text), s->runs);
    return PXF_OK;
}

/* From the results backwards, so that of several pictures in a row the last is kept. */
static pxf_status choose_kept(need_search *s, size_t runs, pxf_error *error)
{
    pxf_sharing *sharing = s->sharing;
    const int32_t first = sharing->kept_count;
    for (int32_t i = s->listed; i-- > 0;) {
        const int32_t statement = s->order[i];
        const statement_need *needed = &s->needs[statement];
        const char *name = s->recipe->statements[statement].info.name;
        const int32_t readers = __builtin_popcountll(s->runs = needed->runs);
        if (needed->remembered || (name && readers > 1 && sharing->pays &&
                                   sharing->pays(sharing->context, name, readers))) {
            s->runs = bit_of(runs++);
            PXF_TRY(keep(s, name, needed->remembered, error));
        }
        PXF_TRY(pxf_visit_statement(s->recipe, statement, need_read, s, error));
    }
    for (int32_t low = first, high = sharing->kept_count - 1; low < high; low++, high--) {
        const pxf_kept_picture other = sharing->kept[low];
        sharing->kept[low] = sharing->kept[high];
        sharing->kept[high] = other;
    }
    return PXF_OK;
}

pxf_status pxf_recipe_share(const pxf_recipe *recipe, pxf_sharing *sharing, pxf_arena *arena,
                            pxf_error *error)
{
    const size_t count = (size_t)recipe->statement_count;
    need_search s = {.recipe = recipe,
                     .sharing = sharing,
                     .arena = arena,
                     .needs = pxf_arena_alloc(arena, count, sizeof *s.needs),
                     .order = pxf_arena_alloc(arena, count, sizeof *s.order),
                     .pending = pxf_arena_alloc(arena, count, sizeof *s.pending)};
    sharing->kept = NULL;
    sharing->kept_count = 0;
    if (!s.needs || !s.order || !s.pending)
        return pxf_fail_memory(error, "the chain's pictures");
    for (size_t i = 0; i < sharing->wanted_count; i++) {
        const int32_t statement = maker_of(&s, sharing->wanted[i]);
        need(&s, statement, bit_of(i));
        PXF_TRY(list(&s, statement, error));
    }
    while (s.pending_count)
        PXF_TRY(list(&s, s.pending[--s.pending_count], error));
    return choose_kept(&s, sharing->wanted_count, error);
}
