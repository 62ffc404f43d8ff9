/* On a software device a user's kernel runs inside our process, where it can crash or never return.
 * So the command runs in a child, whose events tell the parent which kernel is at work. */
#include "cli.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* Shared between the processes. */
typedef struct witness {
    atomic_flag lock;
    const char *doing; /* to the kernel; NULL before the first */
    char kernel[1024];
} witness;

static const char RUNNING[] = "while running";

/* Takes the kernels' events, which are too many for -v. */
static bool watch_kernels(void *user, const pxf_event *event)
{
    const char *doing = event->kind == PXF_EVENT_KERNEL_LOADING    ? "after loading"
                        : event->kind == PXF_EVENT_KERNEL_RUNNING  ? RUNNING
                        : event->kind == PXF_EVENT_KERNEL_RETURNED ? "after running"
                                                                   : NULL;
    if (!doing)
        return false;
    witness *seen = user;
    while (atomic_flag_test_and_set(&seen->lock))
        continue;
    seen->doing = doing;
    snprintf(seen->kernel, sizeof seen->kernel, "%s", event->name);
    atomic_flag_clear(&seen->lock);
    return true;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Passes signals on until the child ends. Returns false if it had to be killed for the time. */
static bool wait_for(pid_t child, const sigset_t *signals, double timeout, int *status)
{
    double deadline = now() + timeout;
    while (waitpid(child, status, WNOHANG) == 0) {
        double left = timeout > 0 ? deadline - now() : 3600;
        if (left <= 0) {
            kill(child, SIGKILL);
            waitpid(child, status, 0);
            return false;
        }
        struct timespec span = {(time_t)left, (long)((left - (double)(time_t)left) * 1e9)};
        siginfo_t sent;
        int received = sigtimedwait(signals, &sent, &span);
        /* The terminal's own signals reach the child by themselves. */
        if (received > 0 && received != SIGCHLD && sent.si_pid != 0)
            kill(child, received);
    }
    return true;
}

static int report(const cli_args *args, const witness *seen, bool in_time, int status)
{
    if (in_time && WIFEXITED(status))
        return WEXITSTATUS(status);
    int cause = WTERMSIG(status);
    if (!in_time && seen->doing == RUNNING)
        return cli_fail(CLI_FAILED, "timed out after %g s, while running the kernel %s",
                        args->timeout, seen->kernel);
    if (!in_time)
        return cli_fail(CLI_FAILED, "timed out after %g s", args->timeout);
    if (cause == SIGINT || cause == SIGTERM || cause == SIGHUP) {
        signal(cause, SIG_DFL);
        raise(cause);
    }
    if (!seen->doing)
        return cli_fail(CLI_FAILED, "crashed (%s)", strsignal(cause));
    return cli_fail(CLI_FAILED,
                    "crashed (%s) %s the kernel %s: check that it stays inside its images, buffers "
                    "and arrays",
                    strsignal(cause), seen->doing, seen->kernel);
}

static bool needs_guard(const cli_args *args)
{
    for (int32_t i = 0; i < args->piece_count; i++)
        if (strstr(args->pieces[i].text, "kernel") || strstr(args->pieces[i].text, "shader"))
            return true;
    return args->timeout > 0;
}

static int run_child(const cli_args *args, cli_command_fn *command, witness *seen, pid_t parent)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() != parent)
        return CLI_FAILED;
    cli_args watched = *args;
    watched.io.listener = (pxf_listener){watch_kernels, seen};
    return command(&watched);
}

/* It returns in both processes, so that each leaves through main. */
int cli_guard(const cli_args *args, cli_command_fn *command)
{
    if (!needs_guard(args))
        return command(args);
    witness *seen =
        mmap(NULL, sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (seen == MAP_FAILED)
        return cli_fail(CLI_FAILED, "cannot share memory with a child: %s", strerror(errno));
    *seen = (witness){.lock = ATOMIC_FLAG_INIT};
    sigset_t signals, before;
    sigemptyset(&signals);
    static const int watched[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < CLI_COUNT(watched); i++)
        sigaddset(&signals, watched[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    int status = 0;
    bool in_time = child <= 0 || wait_for(child, &signals, args->timeout, &status);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (child < 0)
        return cli_fail(CLI_FAILED, "cannot start a process: %s", strerror(errno));
    return child == 0 ? run_child(args, command, seen, parent)
                      : report(args, seen, in_time, status);
}
