#include "model/viewport.h"

static const double MOST_ZOOM = 128;

static double fitting_zoom(const view_viewport *port)
{
    double zoom = MIN((double)MAX(port->width - 2 * port->margin, 1) / port->shape.width,
                      (double)MAX(port->height - 2 * port->margin, 1) / port->shape.height);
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
    return (view_place){zoom, corner(port->x, port->shape.width * zoom, port->width),
                        corner(port->y, port->shape.height * zoom, port->height)};
}

view_place view_viewport_place(const view_viewport *port, view_shape shape)
{
    view_shape result = port->shape;
    if (!result.width || !shape.width)
        return (view_place){.zoom = 1};
    view_place place = exact_place(port);
    double scale = MIN((double)result.width / shape.width, (double)result.height / shape.height);
    return (view_place){place.zoom * scale,
                        round(place.left + (result.width - shape.width * scale) * place.zoom / 2),
                        round(place.top + (result.height - shape.height * scale) * place.zoom / 2)};
}

static void move_to(view_viewport *port, view_place place)
{
    port->zoom = place.zoom;
    port->x = (port->width / 2.0 - place.left) / (port->shape.width * place.zoom);
    port->y = (port->height / 2.0 - place.top) / (port->shape.height * place.zoom);
}

void view_viewport_zoom(view_viewport *port, double zoom, double x, double y)
{
    if (!port->shape.width)
        return;
    view_place old = exact_place(port);
    zoom = CLAMP(zoom, MIN(fitting_zoom(port), 1) / 2, MOST_ZOOM);
    if (fabs(zoom - round(zoom)) < 1e-9)
        zoom = round(zoom);
    move_to(port, (view_place){zoom, x - (x - old.left) * zoom / old.zoom,
                               y - (y - old.top) * zoom / old.zoom});
}

void view_viewport_pan(view_viewport *port, double across, double down)
{
    if (!port->shape.width || port->zoom == 0)
        return;
    view_place old = exact_place(port);
    move_to(port, (view_place){old.zoom, old.left + across, old.top + down});
}

double view_viewport_step(double zoom, bool in)
{
    double power = log2(zoom);
    return exp2(in ? floor(power + 0.01) + 1 : ceil(power - 0.01) - 1) / zoom;
}

char *view_viewport_describe(const view_viewport *port, const view_picture *picture, double x,
                             double y)
{
    static const char *const letters[] = {"", "Y", "YA", "RGB", "RGBA"};
    view_shape shape = picture->shape;
    view_place place = view_viewport_place(port, shape);
    double column = floor((floor(x) + 0.5 - place.left) / place.zoom);
    double row = floor((floor(y) + 0.5 - place.top) / place.zoom);
    if (column < 0 || column >= shape.width || row < 0 || row >= shape.height)
        return g_strdup("");
    size_t index = (size_t)row * (size_t)shape.width + (size_t)column;
    const void *pixel = picture->pixels + index * view_picture_pixel_bytes(picture);
    GString *text = g_string_new("");
    g_string_printf(text, "%.0f, %.0f ", column, row);
    for (int32_t c = 0; c < shape.channels; c++) {
        g_string_append_printf(text, "  %c ", letters[shape.channels][c]);
        if (shape.type == PXF_U8)
            g_string_append_printf(text, "%3d", ((const uint8_t *)pixel)[c]);
        else if (shape.type == PXF_U16)
            g_string_append_printf(text, "%5d", ((const uint16_t *)pixel)[c]);
        else
            g_string_append_printf(text, "%#.4g", ((const float *)pixel)[c]);
    }
    return g_string_free(text, FALSE);
}
