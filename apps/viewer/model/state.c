#include "model/state.h"

#include "shared/text.h"

void view_session_request(view_session *session)
{
    session->stale = true;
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

void view_session_rebuild(view_session *session)
{
    session->chain_serial++;
    session->edited = true;
    view_session_request(session);
    session->tell(session->user, VIEW_NEWS_STEPS | VIEW_NEWS_STATE);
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
