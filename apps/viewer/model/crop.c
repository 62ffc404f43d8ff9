#include "model/crop.h"

#include "model/display.h"
#include "model/session.h"

#include <string.h>

/* A drag may begin before the worker has answered the last one. */
static double number_of(const view_step *step, const char *name, double otherwise)
{
    const view_edit *edit = view_step_edit(step, name);
    gint64 number;
    if (edit && !edit->yields && edit->value &&
        g_ascii_string_to_signed(edit->value, 10, 0, PXF_MAX_SIDE, &number, NULL))
        return (double)number;
    const view_param *param = view_step_param(step, name);
    return param && param->count ? param->numbers[0] : otherwise;
}

static const char *gravity_of(const view_step *step)
{
    const view_edit *edit = view_step_edit(step, "gravity");
    const view_param *param = view_step_param(step, "gravity");
    return edit && !edit->yields ? edit->value : param ? param->value : NULL;
}

static void find_span(const view_step *step, bool down, double whole, double *from, double *to)
{
    const char *gravity = gravity_of(step);
    const double offset = number_of(step, down ? "y" : "x", 0), start = CLAMP(offset, 0, whole - 1);
    const double side = number_of(step, down ? "height" : "width", whole);
    const double kept = CLAMP(side, 1, whole - start), room = whole - kept;
    *from = !gravity || strstr(gravity, down ? "top" : "left") ? start
            : strstr(gravity, down ? "bottom" : "right")       ? room
                                                               : nearbyint(room / 2);
    *to = *from + kept;
}

bool view_crop_box(const view_session *session, pxf_box *box)
{
    const view_step *step = view_session_cropping(session);
    if (!step || !step->sketch || session->shown_crop != step->order.id)
        return false;
    find_span(step, false, session->port.picture.width, &box->x0, &box->x1);
    find_span(step, true, session->port.picture.height, &box->y0, &box->y1);
    return true;
}

/* -1 outside the span, 0 well inside it, and else the nearer end's bit. A small one keeps a middle.
 */
static int32_t grip_along(double from, double to, double at, double reach, int32_t first)
{
    const double inward = MIN(reach, (to - from) / 3);
    if (at < from - reach || at > to + reach)
        return -1;
    return at <= from + inward ? first : at >= to - inward ? first << 2 : 0;
}

int32_t view_crop_grip(const view_viewport *port, pxf_box box, double x, double y, double reach)
{
    const view_place place = view_viewport_place(port);
    const int32_t across = grip_along(box.x0 * place.across, box.x1 * place.across, x - place.left,
                                      reach, VIEW_GRIP_LEFT);
    const int32_t down =
        grip_along(box.y0 * place.down, box.y1 * place.down, y - place.top, reach, VIEW_GRIP_TOP);
    return across < 0 || down < 0 ? 0 : across | down ? across | down : VIEW_GRIP_ALL;
}

/* One axis of a rectangle. */
typedef struct crop_span {
    double from, to, whole;
    bool moves_from, moves_to;
} crop_span;

static crop_span dragged(crop_span span, double by)
{
    by = round(by);
    if (span.moves_from && span.moves_to)
        by = CLAMP(by, -span.from, span.whole - span.to);
    if (span.moves_from)
        span.from = span.moves_to ? span.from + by : CLAMP(span.from + by, 0, span.to - 1);
    if (span.moves_to)
        span.to = CLAMP(span.to + by, span.from + 1, span.whole);
    return span;
}

static double most_factor(crop_span span)
{
    return (span.moves_from ? span.to
            : span.moves_to ? span.whole - span.from
                            : span.whole) /
           (span.to - span.from);
}

/* About the end that stays, or else the middle. */
static crop_span scaled(crop_span span, double factor)
{
    const double side = MAX(round((span.to - span.from) * factor), 1);
    const double centred = round((span.from + span.to - side) / 2);
    span.from = span.moves_from ? span.to - side
                : span.moves_to ? span.from
                                : CLAMP(centred, 0, span.whole - side);
    span.to = span.from + side;
    return span;
}

pxf_box view_crop_drag(pxf_box box, int32_t grip, pxf_point by, view_extent picture,
                       bool keeps_shape)
{
    const crop_span was[2] = {
        {box.x0, box.x1, picture.width, grip & VIEW_GRIP_LEFT, grip & VIEW_GRIP_RIGHT},
        {box.y0, box.y1, picture.height, grip & VIEW_GRIP_TOP, grip & VIEW_GRIP_BOTTOM}};
    crop_span now[2] = {dragged(was[0], by.x), dragged(was[1], by.y)};
    if (keeps_shape && grip != VIEW_GRIP_ALL) {
        double factor = 0;
        for (int32_t i = 0; i < 2; i++)
            if (was[i].moves_from || was[i].moves_to)
                factor = fmax(factor, (now[i].to - now[i].from) / (was[i].to - was[i].from));
        factor = fmin(factor, fmin(most_factor(was[0]), most_factor(was[1])));
        now[0] = scaled(was[0], factor);
        now[1] = scaled(was[1], factor);
    }
    return (pxf_box){now[0].from, now[1].from, now[0].to, now[1].to};
}

void view_crop_set(view_session *session, pxf_box box)
{
    static const char *const names[] = {"x", "y", "width", "height"};
    const double numbers[] = {box.x0, box.y0, box.x1 - box.x0, box.y1 - box.y0};
    const view_step *step = view_session_cropping(session);
    if (!step)
        return;
    const int32_t id = step->order.id;
    if (gravity_of(step))
        view_session_set(session, id, "gravity", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *text = g_strdup_printf("%d", (int)numbers[i]);
        view_session_set(session, id, names[i], text);
    }
}
