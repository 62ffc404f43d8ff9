#include "formats/modules/gif_frames.h"

#include <assert.h>
#include <string.h>

/* The sixteenths of a pixel's error that are passed on to its neighbours. All of it would hide
 * bands little better, at the price of 2 dB on photographs. */
enum { DIFFUSED = 12 };

/* Which pixels of the rectangle a frame draws. The others are transparent in it. */
typedef enum drawn_pixels {
    WRONG,   /* those that the screen does not show exactly */
    ALL,     /* every solid one, which may spare the transparent index */
    CHANGED, /* the wrong ones, but for those that were approximated before and are the same now */
} drawn_pixels;

typedef struct step {
    pxf_gif_framer *framer;
    const uint32_t *before, *wanted, *next;
    drawn_pixels drawn;
} step;

static uint32_t shown_at(const step *s, size_t at)
{
    return s->framer->shown ? s->framer->shown[at] : 0;
}

static inline bool is_drawn(const step *s, size_t at)
{
    uint32_t wanted = s->wanted[at], shown = shown_at(s, at);
    if (s->drawn == ALL || !shown)
        return wanted != 0;
    assert(wanted != 0);
    return wanted != shown && (s->drawn == WRONG || wanted != s->before[at]);
}

/* Only a disposal can make a pixel transparent again, and only inside its frame's rectangle. */
static void find_place(const step *s)
{
    pxf_gif_framer *framer = s->framer;
    pxf_rect place =
        framer->frames ? (pxf_rect){0} : (pxf_rect){0, 0, framer->width, framer->height};
    bool clears = false;
    for (int32_t y = 0; y < framer->height; y++) {
        int32_t first = -1, last = -1;
        size_t at = (size_t)y * (size_t)framer->width;
        for (int32_t x = 0; x < framer->width; x++, at++) {
            bool vanishes = s->next && s->wanted[at] && !s->next[at];
            clears |= vanishes;
            if (vanishes || is_drawn(s, at)) {
                first = first < 0 ? x : first;
                last = x;
            }
        }
        if (first >= 0)
            place = pxf_rect_enclose(place, (pxf_rect){first, y, last + 1 - first, 1});
    }
    framer->frame.place = place.width ? place : (pxf_rect){0, 0, 1, 1};
    framer->frame.disposal = clears ? PXF_DISPOSE_CLEAR : PXF_DISPOSE_KEEP;
}

/* Counts the colours that are drawn, and gives up beyond `most`. Returns whether the rectangle has
 * pixels that are not drawn. */
static bool count_colours(const step *s, int32_t most)
{
    pxf_census *census = &s->framer->census;
    pxf_rect place = s->framer->frame.place;
    bool holes = false;
    pxf_census_clear(census);
    for (int32_t y = place.y; y < place.y + place.height && census->count <= most; y++) {
        size_t at = (size_t)y * (size_t)s->framer->width + (size_t)place.x;
        for (size_t end = at + (size_t)place.width, run; at < end; at += run) {
            run = 1;
            if (!is_drawn(s, at)) {
                holes = true;
                continue;
            }
            while (at + run < end && s->wanted[at + run] == s->wanted[at] && is_drawn(s, at + run))
                run++;
            pxf_census_add(census, s->wanted[at], (int32_t)run);
        }
    }
    return holes;
}

/* Takes the first selection whose colours fit exactly, and else the one with least to draw. Returns
 * whether the frame has a transparent index. */
static bool choose_palette(step *s)
{
    pxf_gif_framer *framer = s->framer;
    bool holes = false, exact = false;
    for (drawn_pixels drawn = WRONG; drawn <= CHANGED && !exact; drawn++) {
        s->drawn = drawn;
        if (drawn != ALL)
            find_place(s);
        holes = count_colours(s, drawn == CHANGED ? INT32_MAX : PXF_PALETTE_MOST);
        exact = framer->census.count + holes <= PXF_PALETTE_MOST;
    }
    framer->approximated = !exact;
    /* Some players clear to the background colour if the frame has no transparent index, and some
     * take the first frame's word on whether there is any transparency at all. */
    bool welcome = framer->frame.disposal == PXF_DISPOSE_CLEAR ||
                   (framer->frames == 0 ? framer->declares_alpha : !exact);
    bool transparent = holes || (welcome && (!exact || framer->census.count < PXF_PALETTE_MOST));
    pxf_palette_choose(&framer->census, PXF_PALETTE_MOST - transparent, &framer->search,
                       &framer->palette);
    return transparent;
}

/* A much smaller palette of the frame's own pays for itself in shorter codes. */
static bool global_serves(pxf_gif_framer *framer, bool transparent)
{
    const pxf_palette *own = &framer->palette, *global = &framer->global;
    if (global->count == 0 || global->count + transparent > PXF_PALETTE_MOST ||
        4 * own->count < global->count)
        return false;
    pxf_palette_search_start(&framer->search, global);
    for (int32_t i = 0; i < own->count; i++)
        if (global->colours[pxf_palette_nearest(&framer->search, own->colours[i])] !=
            own->colours[i])
            return false;
    return true;
}

static uint32_t with_error(uint32_t colour, const int32_t error[3])
{
    uint32_t sum = 0;
    for (int32_t c = 0; c < 3; c++) {
        int32_t value = pxf_colour_channel(colour, c) + ((error[c] * DIFFUSED + 128) >> 8);
        sum = sum << 8 | (uint32_t)PXF_MIN(PXF_MAX(value, 0), UINT8_MAX);
    }
    return sum;
}

/* Floyd and Steinberg's weights, in sixteenths. `here` and `below` point at the pixel's column. */
static void diffuse(uint32_t aim, uint32_t got, int32_t (*here)[3], int32_t (*below)[3])
{
    for (int32_t c = 0; c < 3; c++) {
        int32_t error = pxf_colour_channel(aim, c) - pxf_colour_channel(got, c);
        here[1][c] += 7 * error;
        below[-1][c] += 3 * error;
        below[0][c] += 5 * error;
        below[1][c] += error;
    }
}

static void map_row(const step *s, int32_t y, int32_t (*here)[3], int32_t (*below)[3])
{
    pxf_gif_framer *framer = s->framer;
    const pxf_gif_frame *frame = &framer->frame;
    const uint32_t *colours = framer->palette.colours;
    size_t at = (size_t)y * (size_t)framer->width + (size_t)frame->place.x;
    int32_t index = frame->transparent;
    uint32_t run = 0; /* the colour of `index`; 0 for the transparent one */
    for (int32_t x = 0; x < frame->place.width; x++, at++) {
        uint32_t shown = shown_at(s, at), got = shown;
        if (is_drawn(s, at)) {
            uint32_t aim = with_error(s->wanted[at], here[x]) | PXF_GIF_SOLID;
            if (aim != run)
                index = pxf_palette_nearest(&framer->search, aim);
            got = colours[index] | PXF_GIF_SOLID;
            run = got;
            /* What is on the screen already may be as good, and compresses better. */
            if (shown && s->drawn == CHANGED && frame->transparent != PXF_GIF_OPAQUE &&
                pxf_colour_distance(s->wanted[at], shown) <=
                    pxf_colour_distance(s->wanted[at], got))
                got = shown, run = 0;
            diffuse(aim, got, here + x, below + x);
        } else if (shown != run) { /* else the run of one index goes on */
            run = 0;
        }
        assert(run || frame->transparent != PXF_GIF_OPAQUE);
        framer->indices[at] = (uint8_t)(run ? index : frame->transparent);
        if (framer->shown)
            framer->shown[at] = frame->disposal == PXF_DISPOSE_CLEAR ? 0 : got;
    }
}

static void map_pixels(const step *s)
{
    pxf_gif_framer *framer = s->framer;
    pxf_rect place = framer->frame.place;
    size_t length = (size_t)place.width + 2;
    pxf_palette_search_start(&framer->search, &framer->palette);
    memset(framer->errors, 0, length * sizeof *framer->errors);
    for (int32_t y = 0; y < place.height; y++) {
        int32_t(*here)[3] = framer->errors + (y % 2 ? length : 0);
        int32_t(*below)[3] = framer->errors + (y % 2 ? 0 : length);
        memset(below, 0, length * sizeof *below);
        map_row(s, place.y + y, here + 1, below + 1);
    }
}

void pxf_gif_frame_make(pxf_gif_framer *framer, const uint32_t *before, const uint32_t *wanted,
                        const uint32_t *next)
{
    step s = {.framer = framer, .before = before, .wanted = wanted, .next = next};
    bool transparent = choose_palette(&s);
    framer->uses_global = framer->frames == 0 || global_serves(framer, transparent);
    if (framer->frames == 0)
        framer->global = framer->palette;
    else if (framer->uses_global)
        framer->palette = framer->global;
    framer->frame.transparent = transparent ? framer->palette.count : PXF_GIF_OPAQUE;
    map_pixels(&s);
    framer->frames++;
}
