/* Writes on the picture. Fonts are the business of a module. */
#include "base/system.h"
#include "filters/text_block.h"
#include "filters/text_fields.h"

#include <string.h>

enum { STRING, SIZE, COLOR, GRAVITY, X, Y, FONT, BACKGROUND, AT, FIELDS };
enum { MAX_SIZE = 2000, MAX_STRING_BYTES = 1 << 16 };

static const double padding_ems = 0.2;

static const pxf_param params[] = {
    [STRING] = {.info = {.name = "string",
                         .kind = PXF_PARAM_TEXT,
                         .required = true,
                         .live = true,
                         .help = "In UTF-8, of up to 65,536 bytes. With `at` it may be a list, of "
                                 "one for each place."},
                .several = true},
    [SIZE] = PXF_PARAM("size", NUMBER, "The font's em in pixels, as in CSS.", .default_text = "24",
                       .live = true, PXF_RANGE(1, MAX_SIZE), PXF_SLIDER(8, 200),
                       .unit = PXF_UNIT_LENGTH),
    [COLOR] = PXF_PARAM("color", COLOR, "The paint; its alpha lets the image show through.",
                        .default_text = "white", .live = true),
    [GRAVITY] = PXF_PARAM("gravity", CHOICE, "Where it sits in the image, and how its lines align.",
                          .default_text = "top_left", .live = true, PXF_GRAVITIES),
    [X] = PXF_PARAM("x", NUMBER, "Pixels inward from that side, or right from the middle; rounded.",
                    .default_text = "0", .live = true, PXF_WIDE_RANGE, PXF_SLIDER(-500, 500),
                    .unit = PXF_UNIT_LENGTH),
    [Y] = PXF_PARAM("y", NUMBER, "The same, inward or down.", .default_text = "0", .live = true,
                    PXF_WIDE_RANGE, PXF_SLIDER(-500, 500), .unit = PXF_UNIT_LENGTH),
    [FONT] =
        {.info =
             {.name = "font",
              .kind = PXF_PARAM_TEXT,
              .default_text = "sans-serif",
              .help =
                  "A family, perhaps with a style as in `\"DejaVu Serif:bold\"`; or a TrueType or "
                  "OpenType file."},
         .endings = (const char *const[]){".ttf", ".otf", ".ttc", ".otc", NULL}},
    [BACKGROUND] =
        PXF_PARAM("background", COLOR, "Of a box behind it, a fifth of `size` larger on each side.",
                  .live = true),
    [AT] = PXF_PARAM(
        "at", LIST,
        "Rows [x, y], each of which then stands in for the image: the text's corner or side "
        "that `gravity` names lies there.",
        .live = true, .has_rows = true, PXF_WIDE_RANGE, .unit = PXF_UNIT_LENGTH),
    [FIELDS] = PXF_PARAM("fields", BOOL, "`false` writes every brace as it is.",
                         .default_text = "true", .live = true),
};

static pxf_status open_text(pxf_step *step, pxf_error *error)
{
    pxf_type_style *style = step->state = pxf_arena_alloc(&step->arena, 1, sizeof *style);
    if (!style)
        return pxf_fail_memory(error, "text");
    const pxf_typesetter_ops *(*entry)(void);
    PXF_TRY(pxf_module_open("text", PXF_TYPESETTER_ENTRY,
                            "build pixfuse with FreeType, HarfBuzz, FriBidi and fontconfig", &entry,
                            error));
    style->ops = entry();
    pxf_font_request request = {.name = step->values[FONT].text, .log = &step->resolver->log};
    if (pxf_param_names_file(&params[FONT], request.name))
        PXF_TRY(step->resolver->read_file(step->resolver, request.name, &request.bytes,
                                          &request.size, error));
    const pxf_status status = style->ops->open(&request, &style->typesetter, error);
    step->blamed = status == PXF_OK ? -1 : FONT;
    return status;
}

static void close_text(pxf_step *step)
{
    const pxf_type_style *style = step->state;
    if (style && style->ops)
        style->ops->close(style->typesetter);
}

static int32_t count_strings(const pxf_step *step)
{
    return step->values[STRING].form == PXF_FORM_LIST ? step->values[STRING].item_count : 1;
}

/* A lone string serves every place. */
static const char *string_at(const pxf_step *step, int32_t index)
{
    const pxf_setting *value = &step->values[STRING];
    return value->form == PXF_FORM_LIST ? value->items[index].text : value->text;
}

static uint32_t uses_of(const pxf_step *step)
{
    uint32_t uses = 0;
    for (int32_t i = 0; pxf_step_integer(step, FIELDS) && i < count_strings(step); i++)
        uses |= pxf_text_fields_uses(string_at(step, i));
    return uses;
}

static pxf_status check(pxf_step *step, pxf_error *error)
{
    const pxf_number_rows places = pxf_setting_rows(&step->values[AT]);
    if (places.rows && places.columns != 2)
        return pxf_step_fail(step, AT, error, "at must have a row [x, y] for each place");
    for (int32_t i = 0; i < count_strings(step); i++)
        if (strlen(string_at(step, i)) > MAX_STRING_BYTES)
            return pxf_step_fail(step, -1, error, "a string may have at most %d bytes",
                                 MAX_STRING_BYTES);
    step->uses |= uses_of(step);
    return PXF_OK;
}

/* What one lowering works with. */
typedef struct sheet {
    const pxf_lowering *lowering;
    pxf_type_style style;
    pxf_text_block *blocks; /* one for each place */
    int32_t count;
    pxf_text filled, bitmaps;
} sheet;

static pxf_status set_blocks(sheet *p, size_t *marks, pxf_error *error)
{
    pxf_step *step = p->lowering->step;
    pxf_arena *arena = pxf_graph_arena(p->lowering->graph);
    p->blocks = pxf_arena_alloc(arena, (size_t)p->count + 1, sizeof *p->blocks);
    for (int32_t i = 0; p->blocks && i < p->count; i++) {
        p->filled.length = 0;
        if (pxf_step_integer(step, FIELDS))
            pxf_text_fields_fill(string_at(step, i), p->lowering, &p->filled);
        else
            pxf_text_add(&p->filled, string_at(step, i));
        const pxf_status status = pxf_text_block_set(&p->blocks[i], &p->style, p->filled.data,
                                                     p->filled.length, arena, error);
        if (status != PXF_OK) {
            step->blamed = STRING;
            return status;
        }
        *marks += (size_t)p->blocks[i].count + 1;
    }
    return p->blocks && !p->filled.failed ? PXF_OK : pxf_fail_memory(error, "text");
}

static pxf_status draw_block(sheet *p, int32_t index, pxf_drawing *drawing, pxf_error *error)
{
    const pxf_step *step = p->lowering->step;
    const pxf_text_block *block = &p->blocks[index];
    const double *places =
        pxf_step_has(step, AT) ? step->values[AT].numbers + 2 * (size_t)index : NULL;
    const double image[] = {p->lowering->picture->width, p->lowering->picture->height};
    const double padding = pxf_step_has(step, BACKGROUND) ? ceil(padding_ems * p->style.size) : 0;
    double box[4], corner[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        const pxf_anchor anchor = pxf_gravity_anchor(pxf_step_choice(step, GRAVITY), axis);
        const double side = block->size[axis] + 2 * padding,
                     inset = round(pxf_step_number(step, X + axis));
        const double room = (places ? 0 : image[axis]) - side;
        box[axis] = (places ? round(places[axis]) : 0) + (anchor == PXF_ANCHOR_END ? room - inset
                                                          : anchor == PXF_ANCHOR_MIDDLE
                                                              ? floor(room / 2) + inset
                                                              : inset);
        box[2 + axis] = box[axis] + side;
        corner[axis] = box[axis] + padding;
    }
    drawing->rgba = step->values[BACKGROUND].numbers;
    if (padding && block->count)
        pxf_drawing_add_box(drawing, box, PXF_BOX_FILLED);
    drawing->rgba = step->values[COLOR].numbers;
    return pxf_text_block_draw(block, &p->style, corner,
                               pxf_gravity_anchor(pxf_step_choice(step, GRAVITY), 0), drawing,
                               &p->bitmaps, error);
}

static pxf_status draw_sheet(sheet *p, pxf_error *error)
{
    const pxf_lowering *l = p->lowering;
    size_t marks = 0;
    pxf_drawing drawing;
    PXF_TRY(set_blocks(p, &marks, error));
    PXF_TRY(pxf_drawing_begin(&drawing, l, marks, error));
    for (int32_t i = 0; i < p->count; i++)
        PXF_TRY(draw_block(p, i, &drawing, error));
    pxf_paint paint = {.kinds = 1U << PXF_MARK_BITMAP | 1U << PXF_MARK_BOX,
                       .bitmap_bytes = p->bitmaps.length};
    if (paint.bitmap_bytes &&
        !(paint.bitmaps =
              pxf_arena_copy(pxf_graph_arena(l->graph), p->bitmaps.data, paint.bitmap_bytes, 1)))
        return pxf_fail_memory(error, "text");
    pxf_drawing_make_room(l, l->step->values[COLOR].numbers);
    if (pxf_step_has(l->step, BACKGROUND))
        pxf_drawing_make_room(l, l->step->values[BACKGROUND].numbers);
    pxf_drawing_end(&drawing, paint);
    return PXF_OK;
}

/* The counts are compared only here, so that `string` and `at` may be set one after the other. */
static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    pxf_step *step = l->step;
    sheet p = {.lowering = l,
               .style = *(const pxf_type_style *)step->state,
               .count = pxf_step_has(step, AT) ? pxf_setting_rows(&step->values[AT]).rows : 1};
    if (!pxf_step_has(step, AT) && count_strings(step) == 0)
        p.count = 0;
    p.style.size = pxf_step_number(step, SIZE);
    if (step->values[STRING].form == PXF_FORM_LIST && count_strings(step) != p.count)
        return pxf_step_fail(step, STRING, error,
                             "there are %d strings, so at must have as many rows [x, y], not %d",
                             count_strings(step), pxf_step_has(step, AT) ? p.count : 0);
    if (uses_of(step) & PXF_USES_PATH && !l->path)
        return pxf_step_fail(step, STRING, error,
                             "{name} is the name of the input's file, and this input has none");
    const pxf_status status = draw_sheet(&p, error);
    pxf_text_free(&p.filled);
    pxf_text_free(&p.bitmaps);
    return status;
}

const pxf_filter pxf_filter_text = {
    .info =
        {"text", "drawing", "Writes text",
         "In any script and direction: a character that the font lacks comes from another "
         "installed one, and one that none has is an error. Each line takes its direction from "
         "its first letter. `{time}` is the time as 00:01:23.456, `{frame}` the frame's number, "
         "`{name}` the input file's name without its folder and extension, and `{newline}` "
         "ends a line, as a real line end does. `{{time}}` writes {time}, and any other brace, "
         "backslash or percent sign is only itself. Lines are not wrapped, and emoji are drawn "
         "only from fonts that have outlines for them. The paint is as for `rectangles`.",
         "text(\"Frame {frame}\", 20, gravity=top_right, x=6, y=6, background=\"#00000080\")"},
    PXF_PARAMS(params),
    .open = open_text,
    .close = close_text,
    .check = check,
    .lower = lower,
    .idles = true,
};
