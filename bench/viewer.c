/* How soon the viewer has a new picture while a value is dragged.
 *
 *     build/bench_viewer PHOTOGRAPH [TEXT]
 *
 * It drives the viewer's session and its real worker, and paints as the canvas does, with no
 * window. It prints a table for docs/performance.md, of the rows whose chain holds TEXT. */
#include "model/display.h"
#include "model/paint.h"
#include "model/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* It shows 5472x3648 at 16%. */
enum { WIDTH = 908, HEIGHT = 680, MARGIN = 16, MOVES = 24, INTERRUPTIONS = 3 };

typedef struct drag_case {
    const char *chain;
    const char *key; /* as --set has it */
    double from, to;
    double zoom; /* 0: whatever fits */
    bool comparing;
} drag_case;

static const char USUAL[] = "exposure(0.3) | blur(8) | sharpen";

static const drag_case cases[] = {
    {USUAL, "exposure.stops", -1, 0.3, 0, false},
    {USUAL, "blur.sigma", 2, 20, 0, false},
    {USUAL, "exposure.stops", -1, 0.3, 0, true},
    {USUAL, "exposure.stops", -1, 0.3, 0.5, false},
    {USUAL, "blur.sigma", 2, 20, 1, false},
    {"rotate(3) | crop(400, 400, 4600, 3000) | sharpen(2)", "rotate.degrees", 1, 8, 0, false},
    {"rotate(3) | crop(400, 400, 4600, 3000) | sharpen(2)", "rotate.degrees", 1, 8, 0, true},
    {"median(3) | resize(2400) | sharpen", "resize.width", 1200, 4000, 0, false},
    {"undistort([4000, 4000, 2736, 1824], [-0.1, 0, 0, 0]) | vignette", "vignette.amount", 0, 1, 0,
     false},
    {"$glow = threshold(0.8) | blur(40); blend($glow, add)", "threshold.level", 0.5, 0.9, 0, false},
    {"blur(4) | text(\"Harbour\", 400, x=200, y=200) | circles([2700, 1800, 900], red, 30)",
     "text.size", 100, 800, 0, false},
    {"$turned = $second | flip; blend($turned, soft_light) | sharpen(3)", "blend.opacity", 0, 1, 0,
     false},
    {"blur(8) | normalize(1)", "blur.sigma", 2, 20, 0, false},
    {"blur(8) | normalize(1)", "blur.sigma", 2, 20, 1, false},
    {"clahe", "clahe.limit", 1, 4, 0, false},
    {"clahe", "clahe.limit", 1, 4, 1, false},
    {"resize(2736) | kernel(\"examples/kernels/gamma.comp\", group=[16, 16])", "kernel.exponent",
     0.3, 2, 0, false},
    {"resize(2736) | shader(\"examples/shaders/ripple.glsl\", iTime=1)", "shader.iTime", 1, 3, 0,
     false},
    {"bilateral(4)", "bilateral.range", 0.05, 0.3, 1, false},
};

static view_session session;
static uint32_t draft[HEIGHT * WIDTH], exact[HEIGHT * WIDTH];

static double milliseconds(void)
{
    return (double)g_get_monotonic_time() / 1e3;
}

static void take_turn(void)
{
    g_main_context_iteration(NULL, TRUE);
    if (view_session_problem(&session))
        exit(1);
}

static void paint(uint32_t *pixels, int32_t taps)
{
    const view_screen screen = {memset(pixels, 0, sizeof draft), WIDTH, HEIGHT, taps};
    const int32_t split = session.comparing ? WIDTH / 2 : 0;
    if (split)
        view_paint_side(&screen, &session, VIEW_BEFORE, 0, split);
    view_paint_side(&screen, &session, VIEW_AFTER, split, WIDTH);
}

/* From the change until its picture is painted. */
static double move(const drag_case *drag, double part)
{
    char value[G_ASCII_DTOSTR_BUF_SIZE];
    const double number = drag->from + (drag->to - drag->from) * part;
    const double start = milliseconds();
    g_ascii_formatd(value, sizeof value, drag->to >= 100 ? "%.0f" : "%.4f", number);
    view_session_override(&session, drag->key, value);
    while (session.stale || session.flight.active)
        take_turn();
    paint(draft, VIEW_QUICK_TAPS);
    return milliseconds() - start;
}

static void await_refinement(void)
{
    while (session.refiner || session.sender)
        take_turn();
}

static double finish_refinement(void)
{
    const double start = milliseconds();
    while (session.flight.active)
        take_turn();
    paint(exact, VIEW_QUICK_TAPS);
    return milliseconds() - start;
}

/* The worst of moves that each come a while into a refinement. */
static double interrupt(const drag_case *drag)
{
    double worst = 0;
    for (int i = 1; i <= INTERRUPTIONS; i++) {
        await_refinement();
        g_usleep((gulong)i * 4000);
        const double taken = move(drag, 1 - 0.01 * i);
        worst = MAX(worst, taken);
    }
    return worst;
}

/* In codes, over the picture. */
static double mean_difference(void)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(exact); i++)
        for (int shift = 0; exact[i] && shift < 24; shift += 8, count++)
            sum += abs((int)(exact[i] >> shift & 255) - (int)(draft[i] >> shift & 255));
    return sum / count;
}

static int by_size(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

static void open_session(const drag_case *drag, const char *program, const char *photograph)
{
    g_autofree char *second = g_strconcat("second=", photograph, NULL);
    const char *const bindings[] = {strstr(drag->chain, "$second") ? second : NULL, NULL};
    const view_subject subject = {.input = photograph, .bindings = bindings};
    if (!view_session_init(&session, program, &subject))
        exit(1);
    session.port = (view_viewport){WIDTH, HEIGHT, MARGIN, .zoom = drag->zoom, .x = 0.5, .y = 0.5};
    view_session_append(&session, drag->chain);
    view_session_compare(&session, drag->comparing);
    while (!view_session_is_exact(&session))
        take_turn();
}

static void measure(const drag_case *drag)
{
    double times[MOVES];
    view_session_begin_drag(&session);
    const double first = move(drag, 0);
    for (int i = 0; i < MOVES; i++)
        times[i] = move(drag, (i + 1.0) / MOVES);
    qsort(times, MOVES, sizeof *times, by_size);
    const double interrupted = interrupt(drag);
    /* The first two also pay for new memory. A chain that is quick enough has no drafts. */
    double whole = 0;
    for (int i = 0; i < 3; i++) {
        whole = move(drag, 1 - 0.01 * i);
        await_refinement();
        whole = session.flight.active ? finish_refinement() : whole;
    }
    paint(exact, VIEW_FINE_TAPS);
    g_autoptr(GString) chain = g_string_new(drag->chain);
    g_string_replace(chain, "|", "\\|", 0);
    printf("| `%s` | %s | %.0f%%%s | %.0f | %.0f | %.0f | %.0f | %.0f | %.1f |\n", chain->str,
           strchr(drag->key, '.') + 1, view_viewport_place(&session.port).down * 100,
           drag->comparing ? ", split" : "", times[MOVES / 2], times[MOVES * 9 / 10], first,
           interrupted, whole, mean_difference());
    fflush(stdout);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: %s PHOTOGRAPH [TEXT]\n", argv[0]);
        return 2;
    }
    g_autofree char *folder = g_path_get_dirname(argv[0]);
    g_autofree char *program = g_build_filename(folder, "pixfuse-view", NULL);
    puts("| Chain | Dragged | Zoom | Median | 9 in 10 | First | Refining | Exact | Difference |\n"
         "| --- | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    for (const drag_case *drag = cases; drag < cases + G_N_ELEMENTS(cases); drag++) {
        if (argc == 3 && !strstr(drag->chain, argv[2]))
            continue;
        open_session(drag, program, argv[1]);
        measure(drag);
        view_session_clear(&session);
    }
    return 0;
}
