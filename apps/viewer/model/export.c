#include "model/export.h"

#include "model/player.h"

#include <string.h>
#include <sys/stat.h>

char *view_export_quote(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:,";
    if (word[0] && !word[strspn(word, plain)])
        return g_strdup(word);
    GString *text = g_string_new("'");
    for (const char *at = word; *at;) {
        gunichar character = g_utf8_get_char_validated(at, -1);
        bool valid = character <= 0x10ffff;
        const char *next = valid ? g_utf8_next_char(at) : at + 1;
        if (character == '\'')
            g_string_append(text, "'\\''");
        else if (valid && (character >= ' ' || character == '\n') && character != 0x7f)
            g_string_append_len(text, at, next - at);
        else /* neither a clipboard nor a terminal would pass it on */
            g_string_append_printf(text, "'\"$(printf '\\%03o')\"'", (guchar)*at);
        at = next;
    }
    return g_string_free(g_string_append_c(text, '\''), FALSE);
}

static void add_option(GStrvBuilder *words, const char *name, const char *value)
{
    if (value && value[0])
        g_strv_builder_add_many(words, name, value, NULL);
}

static void add_bindings(GStrvBuilder *words, const char *const *binding, const char *chain)
{
    for (; *binding; binding++) {
        g_autofree char *use = g_strdup_printf("$%.*s", (int)strcspn(*binding, "="), *binding);
        if (strstr(chain, use))
            add_option(words, "--input", *binding);
    }
}

static GStrv run_words(const view_session *session, const char *program, const char *output)
{
    const view_subject *subject = &session->subject;
    g_autofree char *chain = view_steps_text(&session->steps);
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, subject->seed);
    g_autofree char *size = g_strdup_printf("%dx%d", subject->width, subject->height);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, program, "run", subject->input, NULL);
    add_option(words, "--size", subject->width ? size : NULL);
    add_option(words, "-f", chain);
    add_bindings(words, subject->bindings, chain);
    add_option(words, "--seed", session->uses & PXF_USES_DRAWS ? seed : NULL);
    add_option(words, "--device", subject->device);
    add_option(words, "-o", output);
    return g_strv_builder_end(words);
}

static char *name_result(const view_session *session, bool video)
{
    const char *input = session->subject.input;
    bool named = input && g_file_test(input, G_FILE_TEST_IS_REGULAR);
    g_autofree char *stem = named ? g_filename_display_basename(input) : g_strdup("pixfuse");
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = 0;
    /* These would make the name a pattern, or an option. */
    g_strdelimit(stem, "{}%", '_');
    return g_strdup_printf("%s-filtered.%s", stem + strspn(stem, "-"), video ? "mp4" : "png");
}

char *view_export_name(const view_session *session)
{
    return name_result(session, session->result.moment.motion == VIEW_SEEKABLE);
}

char *view_export_command(const view_session *session)
{
    const view_moment *moment = &session->result.moment;
    bool piped_video = moment->motion == VIEW_STREAM && (moment->frame > 0 || !moment->ended);
    g_autofree char *output = piped_video ? name_result(session, true) : view_export_name(session);
    g_auto(GStrv) words = run_words(session, "pixfuse", output);
    for (char **word = words; *word; word++) {
        g_autofree char *plain = *word;
        *word = view_export_quote(plain);
    }
    return g_strjoinv(" ", words);
}

/* --- Saving --- */

typedef struct saving {
    view_session *session;
    char *path;
    GStrv command;   /* that makes the file; or NULL, for */
    pxf_image shown; /* a copy of the frame */
    bool linear;
    char *said; /* by the command, which names what the file could not keep */
} saving;

static void free_saving(void *data)
{
    saving *job = data;
    g_free(job->path);
    g_free(job->said);
    g_strfreev(job->command);
    pxf_image_destroy(&job->shown);
    g_free(job);
}

/* Returns what went wrong, or NULL. The command runs users' kernels in a process of its own. */
static char *run_command(saving *job)
{
    g_autoptr(GError) error = NULL;
    int status;
    pid_t self = getpid();
    GSpawnFlags flags = G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_CHILD_INHERITS_STDIN |
                        G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CLOEXEC_PIPES;
    if (g_spawn_sync(NULL, job->command, NULL, flags, view_end_with_parent, &self, NULL, &job->said,
                     &status, &error) &&
        g_spawn_check_wait_status(status, &error))
        return NULL;
    return g_strchomp(g_strdup(job->said && job->said[0] ? job->said : error->message));
}

/* The curve that `pixfuse run` puts between linear and coded files. */
static const char *transfer_for(const saving *job)
{
    bool linear_file =
        g_regex_match_simple("\\.(exr|hdr|rgbe)$", job->path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    bool float_file =
        g_regex_match_simple("\\.(pfm|tiff?)$", job->path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (linear_file)
        return job->shown.type == PXF_F32 ? "" : "linear";
    return job->linear && !float_file ? "srgb" : "";
}

static char *write_frame(const saving *job)
{
    const char *transfer = transfer_for(job);
    pxf_image coded = {.width = job->shown.width,
                       .height = job->shown.height,
                       .type = PXF_F32,
                       .layout = job->shown.layout};
    pxf_device *device = NULL;
    pxf_chain *chain = NULL;
    pxf_io_options options = {.size = sizeof options, .option_names = view_option_names};
    pxf_error error;
    bool failed = transfer[0] && (pxf_device_open("cpu", NULL, &device, &error) ||
                                  pxf_chain_create(device, transfer, NULL, &chain, &error) ||
                                  pxf_image_create(NULL, PXF_ON_HOST, &coded, &error) ||
                                  pxf_chain_run(chain, &job->shown, &coded, &error));
    failed =
        failed || pxf_image_write(job->path, transfer[0] ? &coded : &job->shown, &options, &error);
    pxf_image_destroy(&coded);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    return failed ? g_strdup(error.message) : NULL;
}

static void save_in_thread(GTask *task, G_GNUC_UNUSED void *object, void *data,
                           G_GNUC_UNUSED GCancellable *cancellable)
{
    saving *job = data;
    g_task_return_pointer(task, job->command ? run_command(job) : write_frame(job), g_free);
}

static void on_saved(G_GNUC_UNUSED GObject *object, GAsyncResult *result, void *data)
{
    saving *job = data;
    g_autofree char *problem = g_task_propagate_pointer(G_TASK(result), NULL);
    job->session->saves--;
    if (problem)
        view_session_notify(job->session, "Not saved: %s", problem);
    else if (job->said && job->said[0])
        view_session_notify(job->session, "Saved %s\n%s", job->path, g_strchomp(job->said));
    else
        view_session_notify(job->session, "Saved %s", job->path);
}

static bool is_input(const view_session *session, const char *path)
{
    struct stat input, output;
    return session->subject.input && stat(session->subject.input, &input) == 0 &&
           stat(path, &output) == 0 && input.st_dev == output.st_dev &&
           input.st_ino == output.st_ino;
}

static GStrv save_words(const view_session *session, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(session->link.program);
    g_autofree char *program = g_build_filename(folder, "pixfuse", NULL);
    g_autoptr(GString) output = g_string_new(path);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_string_replace(output, "{", "{{", 0);
        g_string_replace(output, "%", "%%", 0);
    }
    return run_words(session, program, output->str);
}

static const char *copy_shown(const view_session *session, pxf_image *copy)
{
    pxf_image shown = view_picture_image(&session->after);
    *copy = shown;
    copy->data = NULL;
    if (pxf_image_create(NULL, PXF_ON_HOST, copy, NULL) || pxf_image_copy(&shown, copy, NULL))
        return "there is not enough memory";
    return NULL;
}

/* Returns what stands in the way, or NULL. */
static const char *prepare(saving *job, pxf_error *error)
{
    const view_session *session = job->session;
    const view_moment *moment = &session->result.moment;
    /* Asks whether the format takes all frames, or with a page, whether it takes one. */
    pxf_io_options options = {.size = sizeof options,
                              .frames = moment->motion == VIEW_SEEKABLE ? 2 : 0,
                              .page = moment->motion != VIEW_SEEKABLE,
                              .plain_output = true,
                              .option_names = view_option_names};
    pxf_file_kind kind;
    if (view_session_problem(session))
        return "the picture is not this chain's";
    if (session->blank)
        return "there is no picture yet";
    if (session->edited || (session->flight.active && session->flight.edited))
        return "the picture is still being made; save once it is shown";
    if (is_input(session, job->path))
        return "that would replace the input";
    if (pxf_job_check(job->path, &options, &kind, error) != PXF_OK)
        return error->message;
    if (kind == PXF_FILE_VIDEO && moment->motion != VIEW_SEEKABLE)
        return "only a video file can be saved as a video; 'pixfuse run' records the rest";
    bool at_start = moment->time == 0 || !view_session_has_time(session);
    if (kind != PXF_FILE_VIDEO && (moment->motion != VIEW_STILL || !at_start)) {
        job->linear = session->after.shape.linear;
        return copy_shown(session, &job->shown);
    }
    job->command = save_words(session, job->path);
    return NULL;
}

void view_export_save(view_session *session, const char *path)
{
    saving *job = g_new(saving, 1);
    *job = (saving){.session = session, .path = g_strdup(path)};
    pxf_error error;
    const char *obstacle = prepare(job, &error);
    if (obstacle) {
        view_session_notify(session, "Not saved: %s", obstacle);
        free_saving(job);
        return;
    }
    session->saves++;
    view_session_notify(session, "Saving %s…", path);
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_saved, job);
    g_task_set_task_data(task, job, free_saving);
    g_task_run_in_thread(task, save_in_thread);
}
