#include "ui/overlays.h"

enum { TAG_MARGIN = 8, TAG_TOP = 12, HANDLE_LENGTH = 18, HANDLE_WIDTH = 4 };

static const GdkRGBA WHITE = {1, 1, 1, 1}, SHADE = {0, 0, 0, 0.4F};

static void fill(GtkSnapshot *snapshot, const GdkRGBA *colour, float x, float y, float width,
                 float height)
{
    if (width > 0 && height > 0)
        gtk_snapshot_append_color(snapshot, colour, &GRAPHENE_RECT_INIT(x, y, width, height));
}

void view_overlay_tag(GtkWidget *widget, GtkSnapshot *snapshot, const char *text, float x, float y,
                      float anchor)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
    int width, height;
    pango_layout_get_pixel_size(layout, &width, &height);
    graphene_rect_t box = GRAPHENE_RECT_INIT(-10, -3, width + 20, height + 6);
    GskRoundedRect outline;
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot,
                           &GRAPHENE_POINT_INIT(roundf(x + 10 - anchor * box.size.width), y + 3));
    gtk_snapshot_push_rounded_clip(snapshot, gsk_rounded_rect_init_from_rect(&outline, &box, 8));
    gtk_snapshot_append_color(snapshot, &(GdkRGBA){0, 0, 0, 0.7F}, &box);
    gtk_snapshot_pop(snapshot);
    gtk_snapshot_append_layout(snapshot, layout, &WHITE);
    gtk_snapshot_restore(snapshot);
}

void view_overlay_split(GtkWidget *widget, GtkSnapshot *snapshot, float x)
{
    const float height = gtk_widget_get_height(widget);
    graphene_rect_t grip = GRAPHENE_RECT_INIT(x - 5, height / 2 - 22, 10, 44);
    GskRoundedRect outline;
    gsk_rounded_rect_init_from_rect(&outline, &grip, 5);
    fill(snapshot, &SHADE, x - 2, 0, 4, height);
    gtk_snapshot_append_outset_shadow(snapshot, &outline, &SHADE, 0, 0, 1, 0);
    fill(snapshot, &WHITE, x - 1, 0, 2, height);
    gtk_snapshot_push_rounded_clip(snapshot, &outline);
    gtk_snapshot_append_color(snapshot, &WHITE, &grip);
    gtk_snapshot_pop(snapshot);
    view_overlay_tag(widget, snapshot, "Before", x - TAG_MARGIN, TAG_TOP, 1);
    view_overlay_tag(widget, snapshot, "After", x + TAG_MARGIN, TAG_TOP, 0);
}

static void surround(GtkSnapshot *snapshot, const GdkRGBA *colour, const graphene_rect_t *outer,
                     const graphene_rect_t *inner)
{
    const float left = outer->origin.x, top = outer->origin.y, width = outer->size.width;
    const float right = inner->origin.x + inner->size.width;
    const float bottom = inner->origin.y + inner->size.height;
    fill(snapshot, colour, left, top, width, inner->origin.y - top);
    fill(snapshot, colour, left, bottom, width, top + outer->size.height - bottom);
    fill(snapshot, colour, left, inner->origin.y, inner->origin.x - left, inner->size.height);
    fill(snapshot, colour, right, inner->origin.y, left + width - right, inner->size.height);
}

/* Three bars just outside each edge, which meet as brackets at the corners. */
static void draw_handles(GtkSnapshot *snapshot, const graphene_rect_t *kept, const GdkRGBA *colour,
                         float rim)
{
    const float x = kept->origin.x - HANDLE_WIDTH, y = kept->origin.y - HANDLE_WIDTH;
    const float width = kept->size.width + 2 * HANDLE_WIDTH;
    const float height = kept->size.height + 2 * HANDLE_WIDTH;
    const float across = MIN(HANDLE_LENGTH, roundf(width / 3));
    const float down = MIN(HANDLE_LENGTH, roundf(height / 3)), thick = HANDLE_WIDTH + 2 * rim;
    for (int edge = 0; edge < 2; edge++) {
        for (int bar = 0; bar < 3; bar++) {
            fill(snapshot, colour, x + roundf((width - across) * bar / 2) - rim,
                 y + edge * (height - HANDLE_WIDTH) - rim, across + 2 * rim, thick);
            fill(snapshot, colour, x + edge * (width - HANDLE_WIDTH) - rim,
                 y + roundf((height - down) * bar / 2) - rim, thick, down + 2 * rim);
        }
    }
}

void view_overlay_crop(GtkSnapshot *snapshot, const graphene_rect_t *picture,
                       const graphene_rect_t *kept, bool thirds)
{
    const GdkRGBA dim = {0, 0, 0, 0.6F}, line = {1, 1, 1, 0.8F}, guide = {1, 1, 1, 0.4F};
    const graphene_point_t at = kept->origin;
    const graphene_size_t size = kept->size;
    graphene_rect_t frame;
    graphene_rect_inset_r(kept, -1, -1, &frame);
    surround(snapshot, &dim, picture, kept);
    surround(snapshot, &line, &frame, kept);
    for (int i = 1; thirds && i < 3; i++) {
        fill(snapshot, &guide, at.x + roundf(size.width * i / 3), at.y, 1, size.height);
        fill(snapshot, &guide, at.x, at.y + roundf(size.height * i / 3), size.width, 1);
    }
    draw_handles(snapshot, kept, &SHADE, 1);
    draw_handles(snapshot, kept, &WHITE, 0);
}
