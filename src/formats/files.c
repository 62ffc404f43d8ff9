#include "formats/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool should_retry(int file, short events)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    struct pollfd waiting = {.fd = file, .events = events};
    return poll(&waiting, 1, -1) >= 0 || errno == EINTR;
}

ssize_t pxf_file_get(int file, int64_t position, void *bytes, size_t size)
{
    for (;;) {
        ssize_t got = position < 0 ? read(file, bytes, size) : pread(file, bytes, size, position);
        if (got >= 0 || !should_retry(file, POLLIN))
            return got;
    }
}

bool pxf_file_put(int file, int64_t position, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const char *rest = (const char *)bytes + done;
        ssize_t put = position < 0 ? write(file, rest, size - done)
                                   : pwrite(file, rest, size - done, position + (int64_t)done);
        if (put >= 0)
            done += (size_t)put;
        else if (!should_retry(file, POLLOUT))
            return false;
    }
    return true;
}

bool pxf_file_wait(int file, int milliseconds)
{
    struct pollfd waiting = {.fd = file, .events = POLLIN};
    int ready = poll(&waiting, 1, milliseconds);
    return ready > 0 || (ready < 0 && errno != EINTR);
}

void pxf_file_widen_pipe(int file)
{
#ifdef F_SETPIPE_SZ
    fcntl(file, F_SETPIPE_SZ, 1 << 20);
#else
    (void)file;
#endif
}

bool pxf_file_copy(int from, int to)
{
    char chunk[1 << 15];
    ssize_t got;
    while ((got = pxf_file_get(from, PXF_FILE_HERE, chunk, sizeof chunk)) > 0)
        if (!pxf_file_put(to, PXF_FILE_HERE, chunk, (size_t)got))
            return false;
    return got == 0;
}

int pxf_file_renumber(int file)
{
    if (file < 0 || file > STDERR_FILENO)
        return file;
    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), cause = errno;
    close(file);
    errno = cause;
    return moved;
}

int pxf_file_scratch(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/pixfuse-XXXXXX", folder && *folder ? folder : "/tmp");
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    return pxf_file_renumber(file);
}
