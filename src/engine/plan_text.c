#include "engine/plan_text.h"

#include "base/scan.h"

#include <string.h>

static void write_statement(const pxf_chain *chain, const pxf_pass *pass, int32_t statement,
                            pxf_text *text)
{
    const pxf_picture_info *picture = pxf_recipe_picture(chain->recipe, statement);
    const char *name = picture ? picture->name : PXF_INPUT, *separator = "";
    if (name)
        pxf_text_printf(text, "%s = ", name);
    for (int32_t i = 0; i < pass->step_count; i++) {
        const int32_t step = pass->step_indices[i];
        if (pass->step_statements[i] != statement)
            continue;
        if (picture && picture->start && step == picture->first_step)
            pxf_text_printf(text, "%s | ", picture->start);
        pxf_text_printf(text, "%s%s", separator, pxf_recipe_filter(chain->recipe, step)->name);
        separator = " | ";
    }
}

/* A statement's last step comes after all that it reads. */
void pxf_chain_write_steps(const pxf_chain *chain, const pxf_pass *pass, pxf_text *text)
{
    for (int32_t i = 0; i < pass->step_count; i++) {
        int32_t next = i + 1;
        while (next < pass->step_count && pass->step_statements[next] != pass->step_statements[i])
            next++;
        if (next < pass->step_count)
            continue;
        write_statement(chain, pass, pass->step_statements[i], text);
        pxf_text_add(text, i + 1 < pass->step_count ? "; " : "");
    }
    if (!pass->step_count)
        pxf_text_add(text, pass->steps);
}

typedef struct slot_namer {
    pxf_slot_names names; /* first, so that its callback finds the rest */
    const pxf_chain *chain;
    const pxf_plan *plan;
} slot_namer;

static void name_slot(const pxf_slot_names *names, int32_t slot, pxf_text *text)
{
    const slot_namer *namer = (const slot_namer *)names;
    const int32_t source = namer->plan->slots[slot].source;
    if (source < 0) {
        pxf_text_printf(text, "pass %d", pxf_plan_writer(namer->plan, slot) + 1);
        return;
    }
    const pxf_operand *operand = source ? &namer->chain->operands[source - 1] : NULL;
    if (!operand)
        pxf_text_add(text, PXF_INPUT);
    else if (operand->keeping == PXF_REMEMBERED)
        pxf_text_printf(text, "previous(%s)", operand->name);
    else if (operand->name[0] == '$')
        pxf_text_add(text, operand->name);
    else
        pxf_text_cite(text, operand->name, strlen(operand->name));
}

void pxf_chain_write_stages(const pxf_chain *chain, const pxf_plan *plan, int32_t pass,
                            pxf_text *text)
{
    const slot_namer namer = {{name_slot}, chain, plan};
    pxf_pass_print_reads(&plan->passes[pass], &namer.names, text);
}
