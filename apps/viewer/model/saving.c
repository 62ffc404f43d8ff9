#include "model/saving.h"

#include "model/display.h"
#include "model/paths.h"
#include "model/player.h"
#include "model/session.h"

#include <string.h>

enum { REPORT_MILLISECONDS = 100 };

typedef struct saving {
    view_saving shown_as;
    view_session *session;
    view_encoding encoding;
    GSubprocess *process; /* that makes the file, and so runs users' kernels; or NULL, for */
    pxf_image shown;      /* a copy of the frame */
    bool linear;
    bool awaits_frame; /* to make that copy of */
    GString *said;     /* by the process, which names what the file could not keep */
    guint reporter;
    gint cancelled, done, total; /* atomic */
} saving;

static void free_saving(saving *job)
{
    g_free(job->shown_as.path);
    g_string_free(job->said, TRUE);
    g_clear_object(&job->process);
    g_clear_handle_id(&job->reporter, g_source_remove);
    pxf_image_destroy(&job->shown);
    g_free(job);
}

static void finish(saving *job, const char *problem)
{
    view_session *session = job->session;
    const char *path = job->shown_as.path;
    session->saves = g_list_remove(session->saves, job);
    session->tell(session->user, VIEW_NEWS_STATE);
    if (problem && job->cancelled)
        view_session_notify(session, "Cancelled: %s is not written", path);
    else if (problem)
        view_session_warn(session, "Not saved: %s", problem);
    else if (job->said->len)
        view_session_warn(session, "Saved %s\n%s", path, g_strchomp(job->said->str));
    else
        view_session_notify(session, "Saved %s", path);
    free_saving(job);
}

/* --- By `pixfuse run` --- */

static void on_exit_of(GObject *process, GAsyncResult *result, void *data)
{
    saving *job = data;
    g_autoptr(GError) error = NULL;
    if (g_subprocess_wait_check_finish(G_SUBPROCESS(process), result, &error))
        finish(job, NULL);
    else
        finish(job, job->said->len ? g_strchomp(job->said->str) : error->message);
}

static void on_line(GObject *stream, GAsyncResult *result, void *data)
{
    static const char progress[] = "progress: ", message[] = "pixfuse: ";
    saving *job = data;
    GDataInputStream *lines = G_DATA_INPUT_STREAM(stream);
    g_autofree char *line = g_data_input_stream_read_line_finish(lines, result, NULL, NULL);
    if (!line) {
        g_subprocess_wait_check_async(job->process, NULL, on_exit_of, job);
        return;
    }
    if (g_str_has_prefix(line, progress)) {
        char *rest;
        job->done = (gint)g_ascii_strtoll(line + strlen(progress), &rest, 10);
        job->total = (gint)g_ascii_strtoll(rest + (*rest == '/'), &rest, 10);
        job->shown_as.frames = strstr(rest, "frames");
    } else {
        g_string_append_printf(job->said, "%s\n",
                               line + (g_str_has_prefix(line, message) ? strlen(message) : 0));
    }
    g_data_input_stream_read_line_async(lines, G_PRIORITY_DEFAULT, NULL, on_line, job);
}

static bool start_process(saving *job, GError **error)
{
    g_auto(GStrv) words = view_export_words(job->session, job->shown_as.path, &job->encoding);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_INHERIT_FDS |
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    pid_t self = getpid();
    g_subprocess_launcher_set_child_setup(launcher, view_end_with_parent, &self, NULL);
    job->process = g_subprocess_launcher_spawnv(launcher, (const char *const *)words, error);
    if (!job->process)
        return false;
    g_autoptr(GDataInputStream) lines =
        g_data_input_stream_new(g_subprocess_get_stderr_pipe(job->process));
    g_data_input_stream_read_line_async(lines, G_PRIORITY_DEFAULT, NULL, on_line, job);
    return true;
}

/* --- The frame that is showing --- */

/* The curve that `pixfuse run` puts between linear and coded files. */
static const char *transfer_for(const saving *job)
{
    bool linear_file = g_regex_match_simple("\\.(exr|hdr|rgbe)$", job->shown_as.path,
                                            G_REGEX_CASELESS | G_REGEX_RAW, 0);
    bool float_file = g_regex_match_simple("\\.(pfm|tiff?)$", job->shown_as.path,
                                           G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (linear_file)
        return job->shown.type == PXF_F32 ? "" : "linear";
    return job->linear && !float_file ? "srgb" : "";
}

static bool on_progress(void *data, const pxf_progress *progress)
{
    saving *job = data;
    g_atomic_int_set(&job->done, (gint)progress->done);
    g_atomic_int_set(&job->total, (gint)progress->total);
    return !g_atomic_int_get(&job->cancelled);
}

static char *write_frame(saving *job)
{
    const char *transfer = transfer_for(job);
    pxf_image coded = {.width = job->shown.width,
                       .height = job->shown.height,
                       .type = PXF_F32,
                       .layout = job->shown.layout};
    pxf_device *device = NULL;
    pxf_chain *chain = NULL;
    pxf_io_options options = {.size = sizeof options,
                              .progress = on_progress,
                              .user = job,
                              .quality = job->encoding.quality,
                              .lossless = job->encoding.lossless,
                              .plain_output = true,
                              .option_names = view_option_names};
    pxf_error error;
    bool failed = transfer[0] && (pxf_device_open("cpu", NULL, &device, &error) ||
                                  pxf_chain_create(device, transfer, NULL, &chain, &error) ||
                                  pxf_image_create(NULL, PXF_ON_HOST, &coded, &error) ||
                                  pxf_chain_run(chain, &job->shown, &coded, &error));
    failed = failed || pxf_image_write(job->shown_as.path, transfer[0] ? &coded : &job->shown,
                                       &options, &error);
    pxf_image_destroy(&coded);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    return failed ? g_strdup(error.message) : NULL;
}

static void write_in_thread(GTask *task, G_GNUC_UNUSED void *object, void *job,
                            G_GNUC_UNUSED GCancellable *cancellable)
{
    g_task_return_pointer(task, write_frame(job), g_free);
}

static void on_written(G_GNUC_UNUSED GObject *object, GAsyncResult *result, void *job)
{
    g_autofree char *problem = g_task_propagate_pointer(G_TASK(result), NULL);
    finish(job, problem);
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
static const char *start_writing(saving *job)
{
    const char *obstacle = copy_shown(job->session, &job->shown);
    job->awaits_frame = false;
    job->linear = job->session->after.shape.linear;
    if (obstacle)
        return obstacle;
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_written, job);
    g_task_set_task_data(task, job, NULL);
    g_task_run_in_thread(task, write_in_thread);
    return NULL;
}

/* Holds the frame until its exact result is there. */
static const char *pursue_frame(saving *job)
{
    view_session *session = job->session;
    if (job->cancelled || view_session_problem(session))
        return "the picture is not this chain's";
    if (view_session_is_exact(session))
        return start_writing(job);
    if (session->player.playing)
        view_session_play(session, false);
    view_session_show(session, NULL);
    if (view_session_cropping(session))
        view_session_select(session, 0);
    return NULL;
}

/* --- Either --- */

static gboolean report(void *data)
{
    saving *job = data;
    const char *obstacle = job->awaits_frame ? pursue_frame(job) : NULL;
    if (obstacle) {
        finish(job, obstacle);
        return G_SOURCE_REMOVE;
    }
    job->shown_as.done = g_atomic_int_get(&job->done);
    job->shown_as.total = g_atomic_int_get(&job->total);
    job->session->tell(job->session->user, VIEW_NEWS_STATE);
    return G_SOURCE_CONTINUE;
}

static pxf_status check_format(const view_session *session, const char *path, pxf_file_kind *kind,
                               pxf_error *error)
{
    const bool seekable = session->result.moment.motion == VIEW_SEEKABLE;
    /* Asks whether the format takes all frames, or with a page, whether it takes one. */
    pxf_io_options options = {.size = sizeof options,
                              .frames = seekable ? 2 : 0,
                              .page = !seekable,
                              .plain_output = true,
                              .option_names = view_option_names};
    return pxf_job_check(path, &options, kind, error);
}

view_offer view_saving_offer(const view_session *session, const char *path)
{
    static const struct {
        const char *extensions;
        view_offer offer;
    } offers[] = {
        {"jpg|jpeg|jpe|jfif", {true, false, {NULL}}},
        {"webp|avifs?|jxl", {true, true, {NULL}}},
        {"mp4|m4v", {true, true, {"h264", "hevc", "av1", "vp9"}}},
        {"mov", {true, true, {"h264", "hevc", "prores"}}},
        {"mkv", {true, true, {"h264", "hevc", "av1", "vp9", "prores", "ffv1"}}},
        {"webm|ivf", {true, true, {"vp9", "av1"}}},
        {"avi|nut", {true, true, {"h264", "mjpeg", "ffv1"}}},
        {"ts", {true, true, {"h264", "hevc"}}},
        {"3gp|flv|h264|hevc|mpg|ogv|wmv|mxf|mjpeg", {true, false, {NULL}}},
    };
    pxf_file_kind kind;
    if (check_format(session, path, &kind, NULL) != PXF_OK ||
        (kind == PXF_FILE_VIDEO && session->result.moment.motion != VIEW_SEEKABLE))
        return (view_offer){0};
    for (size_t i = 0; i < G_N_ELEMENTS(offers); i++) {
        g_autofree char *pattern = g_strdup_printf("\\.(%s)$", offers[i].extensions);
        if (g_regex_match_simple(pattern, path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return offers[i].offer;
    }
    return (view_offer){0};
}

/* Returns what stands in the way, or NULL. */
static const char *prepare(saving *job, pxf_error *error)
{
    const view_session *session = job->session;
    const view_moment *moment = &session->result.moment;
    pxf_file_kind kind;
    if (view_session_problem(session))
        return "the picture is not this chain's";
    if (session->blank)
        return "there is no picture yet";
    if (session->edited || (session->flight.active && session->flight.edited))
        return "the picture is still being made; save once it is shown";
    if (view_path_is_same(session->subject.input, job->shown_as.path))
        return "that would replace the input";
    if (check_format(session, job->shown_as.path, &kind, error) != PXF_OK)
        return error->message;
    if (kind == PXF_FILE_VIDEO && moment->motion != VIEW_SEEKABLE)
        return "only a video file can be saved as a video; 'pixfuse run' records the rest";
    bool at_start = moment->time == 0 || !view_session_has_time(session);
    if (kind != PXF_FILE_VIDEO && (moment->motion != VIEW_STILL || !at_start)) {
        job->awaits_frame = true;
    }
    return NULL;
}

void view_saving_start(view_session *session, const char *path, view_encoding encoding)
{
    saving *job = g_new(saving, 1);
    *job = (saving){.shown_as.path = g_strdup(path),
                    .session = session,
                    .encoding = encoding,
                    .said = g_string_new("")};
    pxf_error error;
    g_autoptr(GError) failure = NULL;
    const char *obstacle = prepare(job, &error);
    if (obstacle || (!job->awaits_frame && !start_process(job, &failure))) {
        finish(job, obstacle ? obstacle : failure->message);
        return;
    }
    session->saves = g_list_append(session->saves, job);
    job->reporter = g_timeout_add(REPORT_MILLISECONDS, report, job);
    report(job);
}

void view_saving_cancel(view_saving *save)
{
    saving *job = (saving *)save;
    g_atomic_int_set(&job->cancelled, TRUE);
    /* Asked to stop, the command would finish a shorter video in place of the older file. */
    if (job->process)
        g_subprocess_force_exit(job->process);
}
