#include "model/link.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

void view_end_with_parent(void *parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(const pid_t *)parent)
        raise(SIGKILL);
}

bool view_link_open(view_link *link)
{
    for (int32_t i = 0; i < VIEW_SLOTS; i++)
        if (!view_slot_create(&link->slots[i]))
            return false;
    link->inbox = g_byte_array_new();
    return true;
}

void view_link_stop(view_link *link)
{
    if (!link->process)
        return;
    g_cancellable_cancel(link->waiting);
    g_subprocess_force_exit(link->process);
    g_clear_handle_id(&link->reader, g_source_remove);
    g_clear_object(&link->process);
    g_clear_object(&link->waiting);
    g_byte_array_set_size(link->inbox, 0);
    close(link->socket);
}

void view_link_close(view_link *link)
{
    view_link_stop(link);
    for (int32_t i = 0; i < VIEW_SLOTS; i++)
        view_slot_close(&link->slots[i]);
    g_byte_array_unref(link->inbox);
}

static void on_exit_of(GObject *object, GAsyncResult *result, void *data)
{
    GSubprocess *process = G_SUBPROCESS(object);
    view_link *link = data;
    if (!g_subprocess_wait_finish(process, result, NULL) || link->process != process)
        return;
    g_autofree char *how =
        g_subprocess_get_if_signaled(process)
            ? g_strdup_printf("crashed (%s)", g_strsignal(g_subprocess_get_term_sig(process)))
            : g_strdup_printf("crashed (exit status %d)", g_subprocess_get_exit_status(process));
    view_link_stop(link);
    link->lost(link->user, how);
}

static gboolean on_readable(int socket, G_GNUC_UNUSED GIOCondition condition, void *data)
{
    view_link *link = data;
    if (!view_wire_receive(socket, link->inbox)) {
        /* Only now, so that its last words have been heard. */
        g_subprocess_wait_async(link->process, link->waiting, on_exit_of, link);
        link->reader = 0;
        return G_SOURCE_REMOVE;
    }
    for (view_wire *message; (message = view_wire_take(link->inbox)); view_wire_release(message))
        link->heard(link->user, message);
    return G_SOURCE_CONTINUE;
}

static bool start(view_link *link, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, g_strerror(errno));
        return false;
    }
    /* The input may be one of the shell's descriptors, such as /dev/fd/63. */
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_INHERIT_FDS);
    /* An endless kernel would never see the socket close. */
    pid_t self = getpid();
    g_subprocess_launcher_set_child_setup(launcher, view_end_with_parent, &self, NULL);
    g_subprocess_launcher_take_fd(launcher, ends[1], VIEW_SOCKET_FD);
    for (int32_t i = 0; i < VIEW_SLOTS; i++)
        g_subprocess_launcher_take_fd(launcher, fcntl(link->slots[i].fd, F_DUPFD_CLOEXEC, 0),
                                      VIEW_FIRST_SLOT_FD + i);
    link->process =
        g_subprocess_launcher_spawn(launcher, error, link->program, VIEW_WORKER_FLAG, NULL);
    if (!link->process) {
        close(ends[0]);
        return false;
    }
    link->socket = ends[0];
    link->waiting = g_cancellable_new();
    /* Below drawing, which a quick worker would otherwise starve. */
    link->reader = g_unix_fd_add_full(G_PRIORITY_DEFAULT_IDLE, link->socket, G_IO_IN | G_IO_HUP,
                                      on_readable, link, NULL);
    return true;
}

bool view_link_send(view_link *link, view_request *request, GError **error)
{
    if (!link->process && !start(link, error))
        return false;
    view_wire *wire = view_wire_create(VIEW_REQUEST);
    view_carry_request(wire, request);
    view_wire_send(wire, link->socket); /* a dead worker is reported by the reader */
    view_wire_release(wire);
    return true;
}

void view_link_cancel(view_link *link)
{
    view_wire *wire = view_wire_create(VIEW_CANCEL);
    if (link->process)
        view_wire_send(wire, link->socket);
    view_wire_release(wire);
}
