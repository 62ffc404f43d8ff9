#include "model/saving.h"

#include "model/display.h"
#include "model/frame.h"
#include "model/paths.h"
#include "model/player.h"
#include "model/pointer.h"
#include "model/session.h"

#include <string.h>

enum { REPORT_MILLISECONDS = 100 };

typedef struct saving {
    view_saving shown_as;
    view_session *session;
    view_encoding encoding;
    GSubprocess *process; /* that makes the file, and so runs users' kernels; or NULL, for */
    view_frame frame;
    const char *(*start)(
        struct saving *job); /* until it has begun; returns what stands in the way */
    pxf_error error;
    GString *said; /* of what the file could not keep */
    guint reporter;
    gint cancelled, done, total; /* atomic */
} saving;

static void free_saving(saving *job)
{
    g_free(job->shown_as.path);
    g_string_free(job->said, TRUE);
    g_clear_object(&job->process);
    g_clear_handle_id(&job->reporter, g_source_remove);
    view_frame_clear(&job->frame);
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
    /* The window may have been closed. */
    if (session->notice_stays)
        g_printerr("pixfuse: %s\n", session->notice);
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

/* The terminal's Ctrl+C would have it finish a shorter video in place of the older file. */
static void set_apart(void *parent)
{
    setpgid(0, 0);
    view_end_with_parent(parent);
}

static const char *start_process(saving *job)
{
    g_auto(GStrv) words = view_export_words(job->session, job->shown_as.path, &job->encoding);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_INHERIT_FDS |
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    pid_t self = getpid();
    g_autoptr(GError) error = NULL;
    g_subprocess_launcher_set_child_setup(launcher, set_apart, &self, NULL);
    job->start = NULL;
    job->process = g_subprocess_launcher_spawnv(launcher, (const char *const *)words, &error);
    if (!job->process)
        return g_string_assign(job->said, error->message)->str;
    if (view_session_follows_pointer(job->session))
        g_string_append(job->said, "The shader had no mouse in it.\n");
    g_autoptr(GDataInputStream) lines =
        g_data_input_stream_new(g_subprocess_get_stderr_pipe(job->process));
    g_data_input_stream_read_line_async(lines, G_PRIORITY_DEFAULT, NULL, on_line, job);
    return NULL;
}

/* --- The frame that is showing --- */

static bool on_progress(void *data, const pxf_progress *progress)
{
    saving *job = data;
    g_atomic_int_set(&job->done, (gint)progress->done);
    g_atomic_int_set(&job->total, (gint)progress->total);
    return !g_atomic_int_get(&job->cancelled);
}

static void write_in_thread(GTask *task, G_GNUC_UNUSED void *object, void *data,
                            G_GNUC_UNUSED GCancellable *cancellable)
{
    saving *job = data;
    const pxf_io_options options = {.size = sizeof options,
                                    .progress = on_progress,
                                    .user = job,
                                    .quality = job->encoding.quality,
                                    .lossless = job->encoding.lossless,
                                    .plain_output = true,
                                    .option_names = view_option_names};
    const char *loss = "";
    const pxf_status status =
        view_frame_write(&job->frame, job->shown_as.path, &options, &loss, &job->error);
    g_string_append(job->said, loss);
    g_task_return_boolean(task, status == PXF_OK);
}

static void on_written(G_GNUC_UNUSED GObject *object, GAsyncResult *result, void *data)
{
    saving *job = data;
    finish(job, g_task_propagate_boolean(G_TASK(result), NULL) ? NULL : job->error.message);
}

static const char *start_writing(saving *job)
{
    job->start = NULL;
    if (!view_frame_take(&job->frame, job->session))
        return "there is not enough memory";
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_written, job);
    g_task_set_task_data(task, job, NULL);
    g_task_run_in_thread(task, write_in_thread);
    return NULL;
}

/* Holds the frame until its exact result is there. */
static const char *pursue_frame(saving *job)
{
    view_session *session = job->session;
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

/* Only the engine's answer to the latest change tells what is to be saved. */
static const char *try_to_start(saving *job)
{
    if (job->cancelled)
        return "it was cancelled";
    if (!view_session_is_answered(job->session))
        return NULL;
    return view_session_problem(job->session) ? "the picture is not this chain's" : job->start(job);
}

static gboolean report(void *data)
{
    saving *job = data;
    const char *obstacle = job->start ? try_to_start(job) : NULL;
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
    for (size_t i = 0; i < G_N_ELEMENTS(offers); i++)
        if (view_path_has_extension(path, offers[i].extensions))
            return offers[i].offer;
    return (view_offer){0};
}

static const char *choose_way(saving *job)
{
    const view_session *session = job->session;
    const view_moment *moment = &session->result.moment;
    const char *path = job->shown_as.path;
    pxf_file_kind kind;
    if (session->blank)
        return "there is no picture yet";
    const char *obstacle = view_session_guard(session, path);
    if (obstacle)
        return obstacle;
    if (check_format(session, path, &kind, &job->error) != PXF_OK)
        return job->error.message;
    if (kind == PXF_FILE_VIDEO && moment->motion != VIEW_SEEKABLE)
        return "only a video file can be saved as a video; 'pixfuse run' records the rest";
    const bool has_moved = moment->motion != VIEW_STILL || view_session_follows_pointer(session) ||
                           (moment->time != 0 && view_session_has_time(session));
    job->start = kind != PXF_FILE_VIDEO && has_moved ? pursue_frame : start_process;
    return job->start(job);
}

void view_saving_start(view_session *session, const char *path, view_encoding encoding)
{
    saving *job = g_new(saving, 1);
    *job = (saving){.shown_as.path = g_strdup(path),
                    .session = session,
                    .encoding = encoding,
                    .start = choose_way,
                    .said = g_string_new("")};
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
