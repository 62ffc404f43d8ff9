/* A step's notices go to the log once, and stay with the step for as long as they hold. */
#include "base/text.h"
#include "filters/filter.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct pxf_step_notice {
    pxf_notice_info info;
    int32_t param;
    bool has_lapsed;
};

static void keep(pxf_step *step, int32_t param, pxf_notice_kind kind, const char *raw)
{
    char message[sizeof(pxf_error)];
    pxf_printable(raw, message, sizeof message);
    for (int32_t i = 0; i < step->notice_count; i++) {
        pxf_step_notice *known = &step->notices[i];
        if (known->param == param && strcmp(known->info.message, message) == 0) {
            known->has_lapsed = false;
            return;
        }
    }
    const char *copy = pxf_arena_copy(&step->arena, message, strlen(message) + 1, 1);
    pxf_step_notice *grown =
        pxf_arena_grow(&step->arena, step->notices, (size_t)step->notice_count, sizeof *grown);
    if (step->arena.failed)
        return;
    step->notices = grown;
    grown[step->notice_count++] = (pxf_step_notice){
        {copy, param < 0 ? NULL : step->params[param].info.name, kind}, param, false};
}

void pxf_step_notify(pxf_step *step, int32_t param, pxf_notice_kind kind, const char *format, ...)
{
    char message[sizeof(pxf_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    keep(step, param, kind, message);
    pxf_log_write(&step->resolver->log, PXF_LOG_NOTICE, "%s", message);
}

void pxf_step_notify_unset(pxf_step *step, const char *label, const int32_t *params, int32_t count)
{
    pxf_text line = {0};
    pxf_text_printf(&line, "%s: not set, and so 0:", label);
    const size_t opening = line.length;
    for (int32_t i = 0; i < count; i++)
        if (!step->values[params[i]].given)
            pxf_text_printf(&line, "%s %s", line.length > opening ? "," : "",
                            step->params[params[i]].info.name);
    if (line.length > opening)
        pxf_log_write(&step->resolver->log, PXF_LOG_NOTICE, "%s", pxf_text_string(&line));
    /* Those that are set now may yet lose their values. */
    for (int32_t i = 0; i < count; i++) {
        pxf_text own = {0};
        pxf_text_printf(&own, "%s: not set, and so 0: %s", label,
                        step->params[params[i]].info.name);
        keep(step, params[i], PXF_NOTICE_UNSET,
             pxf_text_string(step->values[params[i]].given ? &own : &line));
        pxf_text_free(&own);
    }
    pxf_text_free(&line);
}

void pxf_step_withdraw_notices(pxf_step *step, int32_t param)
{
    for (int32_t i = 0; i < step->notice_count; i++) {
        pxf_step_notice *notice = &step->notices[i];
        notice->has_lapsed |= notice->param == param && notice->info.kind != PXF_NOTICE_UNSET;
    }
}

const pxf_notice_info *pxf_step_notice_at(const pxf_step *step, int32_t index)
{
    for (int32_t i = 0; i < step->notice_count; i++) {
        const pxf_step_notice *notice = &step->notices[i];
        const bool is_set =
            notice->info.kind == PXF_NOTICE_UNSET && step->values[notice->param].given;
        if (!notice->has_lapsed && !is_set && index-- == 0)
            return &notice->info;
    }
    return NULL;
}
