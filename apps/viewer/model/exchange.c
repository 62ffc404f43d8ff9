#include "model/exchange.h"

#include "model/display.h"
#include "model/player.h"
#include "model/pointer.h"
#include "model/reload.h"
#include "shared/text.h"

#include <string.h>

enum { WATCHDOG_MILLISECONDS = 100 };

/* Seconds after which a request gives way to a newer one, at the price of a new worker: soon if
 * its chain is out of date, and later if only a value is. */
static const double PATIENCE_WITH_OLD_CHAIN = 0.5, PATIENCE_WITH_OLD_VALUE = 2;

static double seconds_since(int64_t moment)
{
    return (double)(g_get_monotonic_time() - moment) / G_USEC_PER_SEC;
}

static void set_problem(const char **problem, const char *text)
{
    if (text && g_strcmp0(*problem, text) != 0)
        g_printerr("pixfuse: %s\n", text);
    view_text_set(problem, text);
}

static void land(view_session *session)
{
    session->flight.active = false;
    g_clear_handle_id(&session->flight.watchdog, g_source_remove);
    view_text_set(&session->flight.kernel, NULL);
    if (session->stale)
        view_session_request(session);
}

/* Nothing is tried again until something changes, as it would only fail again. */
static void give_up(void *data, const char *how)
{
    view_session *session = data;
    const char *kernel = session->flight.kernel;
    g_autofree char *problem =
        g_strdup_printf("the engine %s%s%s", how, kernel ? " while " : "", kernel ? kernel : "");
    view_link_stop(&session->link);
    set_problem(&session->chain_problem, NULL);
    set_problem(&session->run_problem, problem);
    g_clear_handle_id(&session->player.timer, g_source_remove);
    session->stale = session->edited;
    land(session);
    session->tell(session->user, VIEW_NEWS_STATE);
}

void view_session_interrupt(view_session *session)
{
    if (session->flight.active)
        give_up(session, "was stopped");
}

static bool is_overtaken(const view_session *session)
{
    const view_flight *flight = &session->flight;
    /* What a worker has read from a pipe is lost with it. */
    bool piped = session->subject.input && flight->source_serial == session->source_serial &&
                 pxf_video_detect(session->subject.input) == PXF_VIDEO_PIPE;
    if (!session->edited || piped)
        return false;
    return seconds_since(flight->cancelled_at ? flight->cancelled_at : flight->sent_at) >
           (flight->chain_serial != session->chain_serial ? PATIENCE_WITH_OLD_CHAIN
                                                          : PATIENCE_WITH_OLD_VALUE);
}

static gboolean on_watchdog(void *data)
{
    view_session *session = data;
    if (is_overtaken(session)) {
        view_link_stop(&session->link);
        land(session);
    } else if (session->flight.kernel &&
               seconds_since(session->flight.kernel_since) > session->timeout) {
        g_autofree char *how = g_strdup_printf("was stopped after %g s", session->timeout);
        give_up(session, how);
    }
    session->tell(session->user, VIEW_NEWS_STATE);
    return G_SOURCE_CONTINUE;
}

static gboolean send_request(void *data)
{
    view_session *session = data;
    g_autofree view_order *orders = g_new(view_order, session->steps.list->len + 1);
    const view_step *cropping = view_session_cropping(session);
    view_request request = {.subject = session->subject,
                            .source_serial = session->source_serial,
                            .chain_serial = session->chain_serial,
                            .orders = orders,
                            .time = session->player.time,
                            .playing = session->player.playing,
                            .blank = session->blank,
                            .reset_serial = session->reset_serial,
                            .picture = session->shown,
                            .before_step = cropping ? cropping->order.id : 0,
                            .comparing = session->comparing,
                            .has_pointer = view_session_follows_pointer(session),
                            .port = session->port,
                            .edited = session->edited,
                            .refines = session->refining,
                            .shown_slots = session->shown_slots};
    for (guint i = 0; i < session->steps.list->len; i++)
        if (!view_steps_at(&session->steps, i)->off)
            orders[request.order_count++] = view_steps_at(&session->steps, i)->order;
    if (session->flight.chain_serial != session->chain_serial)
        view_session_watch(session, NULL);
    /* In play, a frame that is drawn again keeps its pointer, or a click would be painted out. */
    const bool repeats =
        request.playing && request.time == session->flight.time && !session->player.sought;
    session->sender = 0;
    session->stale = false;
    request.pointer = repeats ? session->flight.pointer : view_pointer_take(session);
    session->flight = (view_flight){
        .active = true,
        .edited = session->edited,
        .sent_at = g_get_monotonic_time(),
        .sent_on_date = g_get_real_time(),
        .chain_serial = request.chain_serial,
        .source_serial = request.source_serial,
        .refines = request.refines,
        .is_of_result = !request.picture && !cropping,
        .crop = request.before_step,
        .watchdog = g_timeout_add(WATCHDOG_MILLISECONDS, on_watchdog, session),
        .time = request.time,
        .pointer = request.pointer,
    };
    session->edited = session->player.sought = session->refining = false;
    g_autoptr(GError) error = NULL;
    if (!view_link_send(&session->link, &request, &error)) {
        g_autofree char *how = g_strdup_printf("does not start: %s", error->message);
        give_up(session, how);
    }
    return G_SOURCE_REMOVE;
}

static void hear_outline(view_session *session, view_wire *wire)
{
    view_outline outline = {0};
    view_carry_outline(wire, &outline);
    session->flight.outlined = true;
    if (wire->failed || outline.chain_serial != session->chain_serial)
        return;
    view_steps_hear(&session->steps, &outline, wire);
    session->uses = outline.uses;
    if (outline.width > 0 && outline.height > 0) {
        session->result_width = outline.width;
        session->result_height = outline.height;
    }
    view_session_watch(session, &outline);
    set_problem(&session->chain_problem, outline.problem);
    if (outline.refusal)
        view_session_notify(session, "%s", outline.refusal);
    session->tell(session->user, VIEW_NEWS_STEPS | VIEW_NEWS_STATE);
}

/* Some OpenEXR files are so, and a bare checkerboard looks like a failure to read them. */
static bool looks_transparent(const view_result *result)
{
    static const uint32_t nothing[VIEW_BINS];
    return memcmp(result->histogram[0], nothing, sizeof nothing) == 0;
}

static void hear_result(view_session *session, view_wire *wire)
{
    const view_flight *flight = &session->flight;
    view_result result = {0};
    view_carry_result(wire, &result);
    if (wire->failed || !flight->active)
        return;
    const bool fresh = result.is_shown && result.shapes[VIEW_AFTER].width > 0;
    if (result.is_shown) {
        view_display_take(session, &result);
        session->shows_result = flight->is_of_result;
        session->shown_crop = flight->crop;
        session->result.moment = result.moment;
    }
    if (!flight->outlined)
        set_problem(&session->chain_problem, NULL);
    set_problem(&session->run_problem, result.problem);
    if (result.notice)
        view_session_notify(session, "%s", result.notice);
    g_debug("%s of %dx%d: %.2f ms in the worker, %.2f ms in all, %" G_GUINT64_FORMAT
            " compilations",
            result.is_draft ? "draft" : "picture", result.shapes[VIEW_AFTER].width,
            result.shapes[VIEW_AFTER].height, result.milliseconds, view_session_wait(session) * 1e3,
            result.compilations);
    land(session);
    if (fresh) {
        /* That of a part would say little of the whole. */
        const view_shape *shape = &result.shapes[VIEW_AFTER];
        if (result.is_draft &&
            (shape->width < result.part.width || shape->height < result.part.height))
            memcpy(result.histogram, session->result.histogram, sizeof result.histogram);
        view_wire_release(session->result_owner);
        session->result_owner = view_wire_retain(wire);
        session->result = result;
    }
    if (result.is_shown && flight->source_serial == session->source_serial) {
        if (session->blank && fresh && looks_transparent(&result))
            view_session_notify(session, "Alpha is 0, so the picture is transparent. "
                                         "The step channels(rgb) shows its colours.");
        session->blank = false;
        view_session_pace(session);
        view_session_refine_soon(session);
    }
    session->tell(session->user, VIEW_NEWS_STATE | (result.is_shown ? VIEW_NEWS_PICTURE : 0));
}

static void hear_note(view_session *session, view_wire *wire)
{
    const char *text = NULL;
    view_wire_text(wire, &text);
    if (wire->kind == VIEW_KERNEL) {
        view_text_set(&session->flight.kernel, session->flight.active ? text : NULL);
        session->flight.kernel_since = g_get_monotonic_time();
    } else if (text && g_strcmp0(text, session->notice) != 0) {
        view_session_notify(session, "%s", text);
    }
}

static void hear(void *data, view_wire *wire)
{
    if (wire->kind == VIEW_OUTLINE)
        hear_outline(data, wire);
    else if (wire->kind == VIEW_RESULT)
        hear_result(data, wire);
    else
        hear_note(data, wire);
    if (wire->failed)
        give_up(data, "sent nonsense");
}

void view_session_connect(view_session *session)
{
    session->send = send_request;
    session->link.heard = hear;
    session->link.lost = give_up;
    session->link.user = session;
}
