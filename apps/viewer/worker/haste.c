#include "worker/haste.h"

#include <math.h>

/* In milliseconds: what leaves the window time to paint 30 pictures a second, and a whole one. */
static const double BUDGET = 18, FRAME = 33;

/* Until a chain has been timed, it is taken to be quick on so many pixels. */
static const double FEW_PIXELS = 1 << 20;

static const double COARSEST = 8, COARSEST_IN_PLAY = 2, FINER_STEP = 1.25;

/* A video's first frames also pay for compiling, but for no longer than this. */
static const double LONGEST_START = 1000;
enum { SLOW_FRAMES = 3, SLOW_DRAFTS = 2 };

static bool is_slow(const view_haste *haste, const view_request *request, double pixels)
{
    if (request->playing && !request->edited)
        return haste->slow_frames >= SLOW_FRAMES;
    return haste->exact_milliseconds > 0 ? haste->exact_milliseconds > BUDGET : pixels > FEW_PIXELS;
}

double view_haste_scale(const view_haste *haste, const view_request *request,
                        const view_viewport *port, const pxf_image *input)
{
    const view_extent *picture = &port->picture;
    const double pixels =
        MAX((double)input->width * input->height, (double)picture->width * picture->height);
    if (request->refines || port->width < 1 || port->height < 1 || !is_slow(haste, request, pixels))
        return 0;
    const view_place place = view_viewport_place(port);
    const double coarseness = 1 + haste->coarseness;
    return MIN(MAX(place.across, place.down), 1) /
           (request->playing && !request->edited ? MIN(coarseness, COARSEST_IN_PLAY) : coarseness);
}

void view_haste_note_exact(view_haste *haste, double milliseconds)
{
    haste->exact_milliseconds = MAX(milliseconds, 1e-3);
    haste->slow_frames = milliseconds > LONGEST_START ? SLOW_FRAMES
                         : milliseconds > FRAME       ? haste->slow_frames + 1
                                                      : 0;
}

double view_haste_patience(const view_haste *haste, const view_request *request)
{
    return request->refines ? 0 : haste->exact_milliseconds > BUDGET ? INFINITY : FRAME;
}

void view_haste_note_draft(view_haste *haste, double milliseconds)
{
    double coarseness = 1 + haste->coarseness;
    haste->slow_drafts = milliseconds > BUDGET ? haste->slow_drafts + 1 : 0;
    if (haste->slow_drafts >= SLOW_DRAFTS || milliseconds > 2 * FRAME)
        coarseness *= MAX(sqrt(milliseconds / BUDGET), FINER_STEP);
    else if (milliseconds * pow(FINER_STEP, 3) < BUDGET)
        coarseness /= FINER_STEP;
    haste->coarseness = CLAMP(coarseness, 1, COARSEST) - 1;
}

static void visible_span(double corner, double length, int32_t room, int32_t side, int32_t *first,
                         int32_t *count)
{
    *first = (int32_t)CLAMP(floor(-corner / length * side), 0, side - 1);
    *count = (int32_t)CLAMP(ceil((room - corner) / length * side), *first + 1, side) - *first;
}

pxf_rect view_haste_part(const view_viewport *port, int32_t width, int32_t height)
{
    const view_place place = view_viewport_place(port);
    pxf_rect part;
    visible_span(place.left, port->picture.width * place.across, port->width, width, &part.x,
                 &part.width);
    visible_span(place.top, port->picture.height * place.down, port->height, height, &part.y,
                 &part.height);
    return part;
}
