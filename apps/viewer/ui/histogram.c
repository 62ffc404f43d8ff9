#include "ui/ui.h"
#include "ui/widgets.h"

enum { HEIGHT = 92 };

/* Clipped pixels pile up at the ends, and would flatten all the rest. */
static uint32_t tallest_inner_bin(const view_result *result)
{
    uint32_t tallest = 1;
    for (int32_t c = 0; c < 3; c++)
        for (int32_t i = 1; i < VIEW_BINS - 1; i++)
            tallest = MAX(tallest, result->histogram[c][i]);
    return tallest;
}

static void draw(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cr, int width, int height, void *data)
{
    static const double inks[3][3] = {{0.62, 0.06, 0.04}, {0.04, 0.50, 0.06}, {0.06, 0.16, 0.62}};
    const view_result *result = data;
    double tallest = tallest_inner_bin(result), bin_width = (double)width / VIEW_BINS;
    cairo_set_operator(cr, CAIRO_OPERATOR_ADD);
    for (int32_t c = 0; c < 3; c++) {
        cairo_move_to(cr, 0, height);
        for (int32_t i = 0; i < VIEW_BINS; i++) {
            double top = height * (1 - MIN(0.94 * sqrt(result->histogram[c][i] / tallest), 1));
            cairo_line_to(cr, round(i * bin_width), top);
            cairo_line_to(cr, round((i + 1) * bin_width), top);
        }
        cairo_line_to(cr, width, height);
        cairo_set_source_rgb(cr, inks[c][0], inks[c][1], inks[c][2]);
        cairo_fill(cr);
    }
}

static void refresh(void *area)
{
    gtk_widget_queue_draw(area);
}

GtkWidget *view_histogram_create(view_ui *ui)
{
    GtkWidget *area = g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", HEIGHT, "tooltip-text",
                                   "The result's red, green and blue", NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), draw, &ui->session->result, NULL);
    view_ui_listen(ui, VIEW_NEWS_PICTURE, refresh, area);
    return view_style_as(area, "histogram");
}
