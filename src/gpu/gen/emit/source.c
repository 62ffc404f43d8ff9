/* Puts the declarations of a kernel and its body together, in the target's dialect. */
#include "gpu/gen/emit/emit.h"

pxf_name pxf_emit_vector(pxf_generator *gen, const char *maker, const pxf_name *parts,
                         int32_t count)
{
    if (count == 1)
        return parts[0];
    if (count == 2)
        return TEXT("%s2(%s, %s)", maker, parts[0], parts[1]);
    return TEXT("%s4(%s, %s, %s, %s)", maker, parts[0], parts[1], parts[2], parts[3]);
}

void pxf_emit_shared(pxf_generator *gen, const char *type, int32_t vector, const char *name,
                     int32_t count)
{
    pxf_text_printf(&gen->shared, "%s %s%s %s[%d];\n",
                    gen->schedule.target.dialect->shared_qualifier, type,
                    vector == 1 ? "" : TEXT("%d", vector), name, count);
}

/* The words are padded to whole vectors. */
static void declare_words(const pxf_generator *gen, pxf_text *members)
{
    int32_t count = gen->bindings.word_count;
    for (int32_t i = 0; i < count; i++)
        pxf_text_printf(members, "  %s %s;\n", gen->word_types[i], gen->word_names[i] + 2);
    for (int32_t i = count; i % 4 || i == 0; i++)
        pxf_text_printf(members, "  uint spare%d;\n", i);
}

static void write_head(const pxf_generator *gen, pxf_text *source)
{
    const pxf_schedule *schedule = &gen->schedule;
    pxf_text members = {0};
    declare_words(gen, &members);
    pxf_outline outline = {.target = &schedule->target,
                           .items = schedule->items,
                           .buffer_count = gen->bindings.buffer_count,
                           .vector_widths = gen->vectors,
                           .members = pxf_text_string(&members),
                           .shared = pxf_text_string(&gen->shared),
                           .table_copies = schedule->shared_tables ? schedule->table_copies : 0,
                           .pairs = gen->pairs,
                           .f16 = gen->f16,
                           .bf16 = gen->bf16,
                           .wide_reals = gen->wide_reals};
    schedule->target.dialect->write_head(&outline, source);
    source->failed |= members.failed;
    pxf_text_free(&members);
}

pxf_status pxf_emit_source(pxf_generator *gen, pxf_text *source, pxf_error *error)
{
    if (gen->overflowed)
        return pxf_fail(error, PXF_ERROR_LIMIT, "the pass \"%s\" has too many inputs for a kernel",
                        gen->schedule.pass->steps);
    write_head(gen, source);
    pxf_code_print(&gen->code, source);
    pxf_text_add(source, "}\n");
    if (source->failed || gen->shared.failed || gen->data.failed)
        return pxf_fail_memory(error, "a kernel's source");
    return PXF_OK;
}
