#include "shared/viewport.h"

#include <glib.h>
#include <math.h>

static const double MOST_ZOOM = 128;

/* In rows of the picture. */
static double breadth(const view_viewport *port)
{
    return port->picture.width * port->picture.aspect;
}

static double fitting_zoom(const view_viewport *port)
{
    double zoom = MIN(MAX(port->width - 2 * port->margin, 1) / breadth(port),
                      (double)MAX(port->height - 2 * port->margin, 1) / port->picture.height);
    /* Whole factors keep a small picture's pixels alike. */
    return zoom > 1 ? MIN(floor(zoom), MOST_ZOOM) : zoom;
}

/* A side that fits is centred, and a longer one leaves no gap. */
static double corner(double middle, double side, int32_t room)
{
    return side <= room ? (room - side) / 2 : CLAMP(room / 2.0 - middle * side, room - side, 0);
}

static view_place exact_place(const view_viewport *port)
{
    double zoom = port->zoom > 0 ? port->zoom : fitting_zoom(port);
    return (view_place){zoom * port->picture.aspect, zoom,
                        corner(port->x, breadth(port) * zoom, port->width),
                        corner(port->y, port->picture.height * zoom, port->height)};
}

view_place view_viewport_place(const view_viewport *port)
{
    if (!port->picture.width)
        return (view_place){.across = 1, .down = 1};
    view_place place = exact_place(port);
    return (view_place){place.across, place.down, round(place.left), round(place.top)};
}

pxf_point view_viewport_point(const view_viewport *port, double x, double y)
{
    const view_place place = view_viewport_place(port);
    return (pxf_point){(x - place.left) / place.across, (y - place.top) / place.down};
}

static void move_to(view_viewport *port, double zoom, double left, double top)
{
    port->zoom = zoom;
    port->x = (port->width / 2.0 - left) / (breadth(port) * zoom);
    port->y = (port->height / 2.0 - top) / (port->picture.height * zoom);
}

void view_viewport_zoom(view_viewport *port, double zoom, double x, double y)
{
    if (!port->picture.width)
        return;
    view_place old = exact_place(port);
    zoom = CLAMP(zoom, MIN(fitting_zoom(port), 1) / 2, MOST_ZOOM);
    if (fabs(zoom - round(zoom)) < 1e-9)
        zoom = round(zoom);
    move_to(port, zoom, x - (x - old.left) * zoom / old.down, y - (y - old.top) * zoom / old.down);
}

void view_viewport_pan(view_viewport *port, double across, double down)
{
    if (!port->picture.width || port->zoom == 0)
        return;
    view_place old = exact_place(port);
    move_to(port, old.down, old.left + across, old.top + down);
}

double view_viewport_step(double zoom, bool in)
{
    double power = log2(zoom);
    return exp2(in ? floor(power + 0.01) + 1 : ceil(power - 0.01) - 1) / zoom;
}
