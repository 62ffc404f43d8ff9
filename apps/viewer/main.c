#include "model/kinds.h"
#include "ui/ui.h"
#include "worker/worker.h"

#include <errno.h>
#include <locale.h>
#include <string.h>

enum { DONE, FAILED, USAGE };
enum { DEFAULT_WIDTH = 1920, DEFAULT_HEIGHT = 1080 };

/* Each is taken as a file name, whose bytes GLib leaves as they are in any locale. */
typedef struct arguments {
    GStrv inputs, chains, bindings, settings;
    char *device, *size, *seed;
} arguments;

static G_GNUC_PRINTF(2, 3) int fail(int status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    char printable[sizeof(pxf_error)];
    fprintf(stderr, "pixfuse: %s\n", pxf_printable(message, printable, sizeof printable));
    return status;
}

static int check_pairs(GStrv pairs, const char *rule)
{
    for (char **pair = pairs; pair && *pair; pair++) {
        const char *sign = strchr(*pair, '=');
        if (!sign || sign == *pair || !sign[1])
            return fail(USAGE, "%s, not '%s'", rule, *pair);
    }
    return DONE;
}

/* Leaves the pictures in `inputs`, and puts the other files before the chains. */
static void sort_files(arguments *given)
{
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new(), chains = g_strv_builder_new();
    for (char **file = given->inputs; file && *file; file++) {
        g_autofree char *chain =
            view_file_is_chain(*file) ? g_strconcat("@", *file, NULL) : view_file_step(*file);
        g_strv_builder_add(chain ? chains : inputs, chain ? chain : *file);
    }
    if (given->chains)
        g_strv_builder_addv(chains, (const char **)given->chains);
    g_strfreev(given->inputs);
    g_strfreev(given->chains);
    given->inputs = g_strv_builder_end(inputs);
    given->chains = g_strv_builder_end(chains);
}

static int parse(char **argv, arguments *given)
{
    const GOptionEntry entries[] = {
        {"filter", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &given->chains,
         "the chain, or @FILE that holds it; repeats append", "CHAIN"},
        {"device", 0, 0, G_OPTION_ARG_FILENAME, &given->device,
         "auto, cpu, cuda[:N], opencl[:N] or opengl[:N]", "DEVICE"},
        {"size", 0, 0, G_OPTION_ARG_FILENAME, &given->size,
         "the size to start from with no input; a camera's mode", "WxH"},
        {"input", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->bindings,
         "bind the image or video that the chain calls $NAME", "NAME=FILE"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->settings,
         "start with this value of a variable, or of FILTER.PARAMETER", "NAME=VALUE"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &given->seed, "what random and chance draw by", "N"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->inputs, NULL, "[FILE...]"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context,
        "Tune a chain in a live window. One FILE may be the input: an image, a video or a camera.\n"
        "Shaders, kernels, .cube tables and chain files become steps, before those of -f.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &words, &error))
        return fail(USAGE, "%s; see 'pixfuse view --help'", error->message);
    sort_files(given);
    if (given->inputs[0] && given->inputs[1])
        return fail(USAGE, "view takes one input, and '%s' is a second", given->inputs[1]);
    const int status = check_pairs(given->bindings, "--input takes NAME=FILE");
    return status == DONE ? check_pairs(given->settings, "--set takes NAME=VALUE") : status;
}

static bool parse_size(const char *text, view_subject *subject)
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", 2);
    guint64 width, height;
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(sides[0], 10, 1, PXF_MAX_SIDE, &width, NULL) ||
        !g_ascii_string_to_unsigned(sides[1], 10, 1, PXF_MAX_SIDE, &height, NULL))
        return false;
    subject->width = (int32_t)width;
    subject->height = (int32_t)height;
    return true;
}

static int find_subject(const arguments *given, view_subject *subject)
{
    const char *input = given->inputs[0];
    pxf_video_kind video = input ? pxf_video_detect(input) : PXF_VIDEO_NONE;
    *subject = (view_subject){.input = input,
                              .width = input ? 0 : DEFAULT_WIDTH,
                              .height = input ? 0 : DEFAULT_HEIGHT,
                              .device = given->device,
                              .bindings = (const char *const *)given->bindings,
                              .seed = g_random_int()};
    if (given->seed &&
        !g_ascii_string_to_unsigned(given->seed, 10, 0, G_MAXUINT64, &subject->seed, NULL))
        return fail(USAGE, "--seed takes a whole number from 0 up, not '%s'", given->seed);
    if (given->size && !parse_size(given->size, subject))
        return fail(USAGE, "--size takes WxH, such as 1920x1080, not '%s'", given->size);
    if (given->size && input && video != PXF_VIDEO_CAMERA)
        return fail(USAGE, "--size is for a camera or for no input; for a file, use resize");
    pxf_file_kind kind = PXF_FILE_UNKNOWN;
    pxf_error error;
    if (input && video == PXF_VIDEO_NONE && pxf_file_classify(input, &kind, &error) != PXF_OK)
        return fail(FAILED, "%s", error.message);
    return DONE;
}

static int run_session(view_session *session, const arguments *given)
{
    if (!view_session_append_all(session, (const char *const *)given->chains))
        return fail(FAILED, "%s", session->notice);
    if (!given->chains[0] && !given->inputs[0])
        view_session_append(session, "gamma(2.2)");
    else if (session->chain_files->len == 1 && !given->chains[1])
        session->document.file = g_strdup(session->chain_files->pdata[0]);
    for (char **setting = given->settings; setting && *setting; setting++) {
        g_auto(GStrv) sides = g_strsplit(*setting, "=", 2);
        if (!view_session_override(session, g_strstrip(sides[0]), sides[1]))
            return fail(
                USAGE,
                "--set %s: that is none of the chain's variables, nor a parameter of one step",
                sides[0]);
    }
    view_session_add_stand_in(session);
    view_history_start(session);
    if (!gtk_init_check())
        return fail(FAILED, "cannot open a display: the viewer needs X11 or Wayland (check DISPLAY "
                            "or WAYLAND_DISPLAY). 'pixfuse run' needs neither");
    view_ui_run(session);
    return DONE;
}

static int view(const arguments *given)
{
    view_subject subject;
    int status = find_subject(given, &subject);
    if (status != DONE)
        return status;
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    view_session session;
    if (!program || !view_session_init(&session, program, &subject))
        return fail(FAILED, "cannot prepare the engine's process: %s", g_strerror(errno));
    status = run_session(&session, given);
    view_session_clear(&session);
    return status;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], VIEW_WORKER_FLAG) == 0)
        return view_worker_main();
    if (argc == 2 && strcmp(argv[1], VIEW_DEVICES_FLAG) == 0)
        return view_devices_main();
    setlocale(LC_ALL, "");
    g_set_prgname("pixfuse-view");
    arguments given = {0};
    int status = parse(argv, &given);
    if (status == DONE)
        status = view(&given);
    g_strfreev(given.inputs);
    g_strfreev(given.chains);
    g_strfreev(given.bindings);
    g_free(given.device);
    g_strfreev(given.settings);
    g_free(given.size);
    g_free(given.seed);
    return status;
}
