#include "model/state.h"

#include "shared/text.h"

void view_session_request(view_session *session)
{
    view_flight *flight = &session->flight;
    session->stale = true;
    session->refining = false;
    g_clear_handle_id(&session->refiner, g_source_remove);
    if (flight->active && !flight->cancelled_at) {
        flight->cancelled_at = g_get_monotonic_time();
        view_link_cancel(&session->link);
    }
    if (!session->flight.active && !session->sender)
        session->sender = g_idle_add_full(G_PRIORITY_DEFAULT, session->send, session, NULL);
}

static G_GNUC_PRINTF(3, 0) void post(view_session *session, bool stays, const char *format,
                                     va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    view_text_set(&session->notice, text);
    session->notice_stays = stays;
    session->tell(session->user, VIEW_NEWS_NOTICE);
}

void view_session_notify(view_session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    post(session, false, format, arguments);
    va_end(arguments);
}

void view_session_warn(view_session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    post(session, true, format, arguments);
    va_end(arguments);
}

static bool has_picture(const view_steps *steps, const char *name)
{
    for (guint i = 0; i < steps->list->len; i++) {
        const view_step *step = view_steps_at(steps, i);
        if (view_is_head(view_step_kind(step)) && g_str_equal(step->name, name))
            return true;
    }
    return false;
}

void view_session_rebuild(view_session *session)
{
    if (session->shown && !has_picture(&session->steps, session->shown))
        view_text_set(&session->shown, NULL);
    session->chain_serial++;
    session->edited = true;
    view_session_request(session);
    session->tell(session->user, VIEW_NEWS_STEPS | VIEW_NEWS_STATE);
}

bool view_session_fills_in(const view_session *session, const char *const *automatics)
{
    for (guint s = 0; s < session->steps.list->len; s++) {
        const view_step *step = view_steps_at(&session->steps, s);
        for (int32_t i = 0; !step->off && step->sketch && i < step->sketch->param_count; i++) {
            const view_param *param = &step->sketch->params[i];
            if (param->automatic && !param->value && g_strv_contains(automatics, param->automatic))
                return true;
        }
    }
    return false;
}

bool view_session_is_answered(const view_session *session)
{
    return !session->edited && !(session->flight.active && session->flight.edited);
}

const char *view_session_problem(const view_session *session)
{
    return session->chain_problem ? session->chain_problem : session->run_problem;
}

double view_session_wait(const view_session *session)
{
    const view_flight *flight = &session->flight;
    return flight->active ? (double)(g_get_monotonic_time() - flight->sent_at) / G_USEC_PER_SEC : 0;
}
