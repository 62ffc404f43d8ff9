#include "job/losses.h"

#include "base/advice.h"
#include "base/text.h"

#include <string.h>

/* A message stays readable, and within a pxf_error. */
enum { MOST_NAMES = 24, LONGEST_NAME = 120 };

typedef bool part_test(const pxf_part *part, const pxf_losses *losses);

/* The writer's parts, and then those that the reader met after the writer had opened. */
static bool part_at(const pxf_losses *losses, int32_t index, pxf_part *part)
{
    const pxf_inventory *written = losses->written;
    int32_t late = index - written->count + written->inherited;
    if (index >= written->count && late >= losses->held->count)
        return false;
    *part = index < written->count ? written->parts[index] : losses->held->parts[late];
    if (losses->settings->strip && !pxf_part_is_content(part->kind))
        part->fate = PXF_PART_WAIVED;
    return true;
}

static void list_names(const pxf_losses *losses, part_test *test, pxf_text *list)
{
    const char *names[MOST_NAMES];
    int32_t count = 0, further = 0;
    pxf_part part;
    for (int32_t i = 0; part_at(losses, i, &part); i++) {
        int32_t same = 0;
        while (same < count && strcmp(names[same], part.name) != 0)
            same++;
        if (same < count || !test(&part, losses))
            continue;
        if (count < MOST_NAMES)
            names[count++] = part.name;
        else
            further++;
    }
    for (int32_t i = 0; i < count; i++)
        pxf_text_printf(list, "%s%.*s", i ? ", " : "", LONGEST_NAME, names[i]);
    if (further)
        pxf_text_printf(list, ", and %d more", further);
}

static bool is_false(const pxf_part *part, const pxf_losses *losses)
{
    (void)losses;
    return part->fate == PXF_PART_FALSE;
}

static bool is_left(const pxf_part *part, const pxf_losses *losses)
{
    return part->fate == PXF_PART_HELD && (part->kind != PXF_PART_PAGES || !losses->settings->page);
}

static bool is_left_page(const pxf_part *part, const pxf_losses *losses)
{
    return part->kind == PXF_PART_PAGES && is_left(part, losses);
}

/* To choose a page is to do without the others, but an original's are still named. */
static bool is_unwritten(const pxf_part *part, const pxf_losses *losses)
{
    return is_left(part, losses) || (part->fate == PXF_PART_HELD && losses->replaces);
}

static bool is_false_content(const pxf_part *part, const pxf_losses *losses)
{
    return pxf_part_is_content(part->kind) && is_false(part, losses);
}

static bool is_lost_content(const pxf_part *part, const pxf_losses *losses)
{
    return pxf_part_is_content(part->kind) && (is_false(part, losses) || is_left(part, losses));
}

static pxf_advice advise_page(const pxf_losses *losses)
{
    pxf_part part;
    for (int32_t i = 0; part_at(losses, i, &part); i++)
        if (is_left_page(&part, losses))
            return pxf_advise(losses->settings->option_names, "; {page} picks another");
    return (pxf_advice){{0}};
}

pxf_status pxf_losses_check(const pxf_losses *losses, bool finished, pxf_error *error)
{
    if (!losses->replaces || losses->settings->discard)
        return PXF_OK;
    pxf_text list = {0};
    list_names(losses, finished ? is_lost_content : is_false_content, &list);
    pxf_status status = PXF_OK;
    if (list.length || list.failed)
        status = pxf_fail(
            error, PXF_ERROR_ARGUMENT,
            "%s is left as it was, since in place it would lose %s; write another file%s",
            losses->input, pxf_text_string(&list),
            PXF_ADVICE(losses->settings->option_names, ", or give {discard} to accept the loss"));
    pxf_text_free(&list);
    return status;
}

static bool is_among(const pxf_part *part, const pxf_inventory *inventory)
{
    for (int32_t i = 0; i < inventory->count; i++)
        if (inventory->parts[i].fate == part->fate &&
            strcmp(inventory->parts[i].name, part->name) == 0)
            return true;
    return false;
}

void pxf_losses_gather(const pxf_losses *losses, pxf_inventory *lost, pxf_arena *arena)
{
    pxf_part part;
    for (int32_t i = 0; part_at(losses, i, &part); i++)
        if ((part.fate == PXF_PART_HELD || part.fate == PXF_PART_FALSE) && !is_among(&part, lost))
            pxf_inventory_add(lost, arena, (pxf_part){.kind = part.kind, .fate = part.fate}, "%s",
                              part.name);
}

void pxf_losses_report(const pxf_losses *losses)
{
    const pxf_log *log = &losses->settings->log;
    pxf_text unwritten = {0}, untrue = {0};
    list_names(losses, is_unwritten, &unwritten);
    list_names(losses, is_false, &untrue);
    if (unwritten.length)
        pxf_log_write(log, PXF_LOG_NOTICE, "%s: not kept in the %s output: %s%s", losses->input,
                      losses->format, pxf_text_string(&unwritten), advise_page(losses).text);
    if (untrue.length)
        pxf_log_write(log, PXF_LOG_NOTICE, "%s: not kept, as no longer true of the result: %s",
                      losses->input, pxf_text_string(&untrue));
    pxf_text_free(&unwritten);
    pxf_text_free(&untrue);
}
