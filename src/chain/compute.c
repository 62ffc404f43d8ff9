/* Works out a step's arithmetic, and has its filter check the numbers that come of it. */
#include "chain/link.h"
#include "chain/setting.h"

/* What a trial takes for the size of the image. */
enum { TRIAL_SIDE = 1024 };

uint32_t pxf_link_uses(const pxf_link *link)
{
    uint32_t uses = link->step.uses | (pxf_link_draws(link) ? PXF_USES_DRAWS : 0);
    for (int32_t i = 0; i < link->value_count; i++)
        uses |= link->step.values[i].uses;
    return uses;
}

pxf_site pxf_link_trial_site(const pxf_link *link)
{
    return (pxf_site){link->scope, TRIAL_SIDE, TRIAL_SIDE, 0, true};
}

pxf_status pxf_link_compute_values(pxf_link *link, int32_t place, pxf_site *site, pxf_error *error)
{
    pxf_step *step = &link->step;
    for (int32_t i = 0; i < PXF_MAX(step->param_count, link->value_count); i++) {
        if (!step->values[i].uses)
            continue;
        site->place = pxf_site_place(place, step->params[i].info.name);
        const pxf_status status =
            pxf_setting_compute(&step->params[i], &step->values[i], site, error);
        if (status != PXF_OK) {
            step->blamed = i;
            step->blamed_offset = -1;
            return status;
        }
    }
    return PXF_OK;
}

static pxf_status check(pxf_link *link, pxf_error *error)
{
    pxf_step *step = &link->step;
    const pxf_status status = step->filter->check ? step->filter->check(step, error) : PXF_OK;
    link->scope->uses |= step->uses;
    return status;
}

pxf_status pxf_link_compute(pxf_link *link, int32_t place, pxf_site *site, pxf_error *error)
{
    if (!(pxf_link_uses(link) & PXF_USES_ARITHMETIC))
        return PXF_OK;
    PXF_TRY(pxf_link_compute_values(link, place, site, error));
    const pxf_status status = check(link, error);
    const pxf_clock *clock = &site->scope->moment.clock;
    if (status != PXF_OK && pxf_link_uses(link) & PXF_USES_CLOCK)
        pxf_error_prefix(error, "at %g s, in frame %lld", clock->time, (long long)clock->frame);
    return status;
}

/* Whether a failed check may be due to numbers that only stand in. Each run checks again. */
static bool blames_trial(const pxf_link *link)
{
    const pxf_step *step = &link->step;
    return step->blamed < 0 || step->params[step->blamed].info.kind < PXF_PARAM_TEXT;
}

pxf_status pxf_link_try(pxf_link *link, pxf_error *error)
{
    pxf_step *step = &link->step;
    for (int32_t i = 0; i < step->param_count; i++)
        if (step->params[i].info.kind == PXF_PARAM_IMAGE)
            PXF_TRY(pxf_setting_read_files(&step->values[i], step->resolver, error));
    pxf_site site = pxf_link_trial_site(link);
    PXF_TRY(pxf_link_compute_values(link, 0, &site, error));
    uint32_t uses = 0;
    for (int32_t i = 0; i < step->param_count; i++)
        uses |= step->values[i].uses;
    if (!(uses & PXF_USES_IMAGE))
        return check(link, error);
    pxf_error cause;
    const pxf_status status = check(link, &cause);
    if (status != PXF_OK && !(status == PXF_ERROR_CHAIN && blames_trial(link)))
        return pxf_fail_lines(error, status, "%s", cause.message);
    step->blamed = -1;
    return PXF_OK;
}
