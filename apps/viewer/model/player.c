/* Frames that the chain is too slow for are passed over, unless it remembers the last one. */
#include "model/player.h"

#include "model/display.h"

#include <string.h>

/* No more than this is passed over at once, lest decoding it make the next frame later still. */
static const double LONGEST_SKIP = 0.5;
static const double NUDGE = 1e-4;

static double clock_time(const view_player *player)
{
    return (double)(g_get_monotonic_time() - player->zero_at) / G_USEC_PER_SEC;
}

static void set_clock(view_player *player, double time)
{
    player->time = time;
    player->zero_at = g_get_monotonic_time() - (int64_t)(time * G_USEC_PER_SEC);
}

static bool mentions_time(const view_step *step)
{
    return !step->off && strcmp(step->name, "expr") == 0 &&
           g_regex_match_simple("\\b(time|frame)\\b", step->current, 0, 0);
}

bool view_session_has_time(const view_session *session)
{
    static const char *const moving[] = {"time", "frame", "date", "random number", NULL};
    for (guint i = 0; i < session->steps.list->len; i++)
        if (mentions_time(view_steps_at(&session->steps, i)))
            return true;
    return session->result.moment.motion != VIEW_STILL ||
           session->uses & (PXF_USES_CLOCK | PXF_USES_PREVIOUS) ||
           view_session_fills_in(session, moving);
}

void view_session_play(view_session *session, bool on)
{
    view_player *player = &session->player;
    g_clear_handle_id(&player->timer, g_source_remove);
    player->playing = on;
    player->untouched = false;
    set_clock(player, player->time);
    if (on && !session->flight.active)
        view_session_pace(session);
    view_session_refine_soon(session);
    session->tell(session->user, VIEW_NEWS_STATE);
}

void view_session_seek(view_session *session, double time)
{
    const view_moment *moment = &session->result.moment;
    if (moment->motion == VIEW_STREAM || moment->motion == VIEW_CAMERA)
        return;
    g_clear_handle_id(&session->player.timer, g_source_remove);
    set_clock(&session->player, CLAMP(time, 0, moment->duration > 0 ? moment->duration : time));
    session->player.time = MAX(session->player.time, 0);
    session->player.sought = true;
    view_session_request(session);
    session->tell(session->user, VIEW_NEWS_STATE);
}

void view_session_reset(view_session *session)
{
    session->reset_serial++;
    session->pointer = (pxf_pointer){0};
    session->has_pointed = false;
    view_session_request(session);
    view_session_seek(session, 0);
}

void view_session_step_frame(view_session *session, bool forward)
{
    const view_moment *moment = &session->result.moment;
    double length = moment->next_time - moment->time;
    view_session_play(session, false);
    /* Counting from the wanted frame lets quick presses add up. */
    bool arrived = !session->player.sought && !session->flight.active;
    double from = arrived ? moment->time + NUDGE : session->player.time;
    double back = moment->motion == VIEW_STILL || !arrived ? length : length / 2;
    view_session_seek(session, from + (forward ? length : -back));
}

static gboolean on_due(void *data)
{
    view_session *session = data;
    view_player *player = &session->player;
    double next = session->result.moment.next_time;
    player->timer = 0;
    player->time = MAX(clock_time(player), next);
    if (player->time > next + LONGEST_SKIP)
        set_clock(player, next + LONGEST_SKIP);
    if (session->uses & PXF_USES_PREVIOUS)
        player->time = next;
    view_session_request(session);
    return G_SOURCE_REMOVE;
}

void view_session_pace(view_session *session)
{
    view_player *player = &session->player;
    const view_moment *moment = &session->result.moment;
    if (player->untouched) {
        if (view_session_has_time(session))
            view_session_play(session, true);
        return;
    }
    if (!player->playing || player->sought || player->timer)
        return;
    if (moment->ended && moment->motion == VIEW_SEEKABLE && moment->frame > 0) {
        view_session_seek(session, 0);
    } else if (moment->ended) {
        view_session_play(session, false);
    } else if (!view_session_has_time(session)) {
        *player = (view_player){.untouched = true};
    } else {
        if (moment->motion == VIEW_STREAM && player->time > moment->next_time)
            set_clock(player, moment->time);
        double wait = moment->motion == VIEW_CAMERA ? 0 : moment->next_time - clock_time(player);
        player->timer = g_timeout_add((guint)CLAMP(wait * 1e3, 0, 1e4), on_due, session);
    }
}
