#include "formats/output.h"

#include "base/system.h"
#include "formats/files.h"
#include "formats/rights.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16, MAX_LINKS = 40, NAME_ATTEMPTS = 100 };

struct pxf_output {
    char *name;
    int file;   /* the draft, or -1 */
    int stream; /* the pipe or device, or -1 */
    int cause;  /* errno of the first failure */
    int64_t position, size;
    bool in_memory;
    uint8_t *memory; /* `capacity` bytes, of which the first `stored` are set */
    size_t stored, capacity;
    size_t held; /* buffered bytes, which end at `position` */
    char target[PATH_MAX];
    char draft[PATH_MAX + 32]; /* empty while the draft has no name */
    uint8_t buffer[BUFFER_BYTES];
};

static pxf_status check(pxf_output *output, bool succeeded, pxf_error *error)
{
    if (!succeeded && !output->cause)
        output->cause = errno ? errno : EIO;
    if (!output->cause)
        return PXF_OK;
    if (output->in_memory && output->cause == ENOMEM)
        return pxf_fail_memory(error, "the encoded bytes");
    return pxf_fail(error, PXF_ERROR_IO, "%s: cannot write: %s", output->name,
                    strerror(output->cause));
}

/* With its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Such a link stands for an open file, whatever path it shows. */
static bool names_descriptor(const char *path)
{
    return strncmp(path, "/dev/fd/", 8) == 0 ||
           (strncmp(path, "/proc/", 6) == 0 && strstr(path, "/fd/"));
}

/* Whether the path is one of our descriptors that appends, as `-o /dev/stdout >>file` has it. */
static bool names_appending_descriptor(const char *path)
{
    if (strncmp(path, "/dev/fd/", 8) != 0 && strncmp(path, "/proc/self/fd/", 14) != 0)
        return false;
    int flags = fcntl((int)strtol(path + folder_length(path), NULL, 10), F_GETFL);
    return flags >= 0 && (flags & O_APPEND);
}

/* Follows symbolic links, to a file that need not exist. */
static bool find_target(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX];
    for (int links = 0, kept = 0; links < MAX_LINKS; links++) {
        if (snprintf(target + kept, PATH_MAX - kept, "%s", path) >= PATH_MAX - kept) {
            errno = ENAMETOOLONG;
            return false;
        }
        ssize_t length = names_descriptor(target) ? -1 : readlink(target, link, sizeof link - 1);
        if (length < 0)
            return true;
        link[length] = '\0';
        path = link;
        kept = link[0] == '/' ? 0 : folder_length(target);
    }
    errno = ELOOP;
    return false;
}

static bool link_draft(const pxf_output *output, const char *path)
{
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", output->file);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* Gives the draft a hidden name, creating it if need be. The name is short and not made of the
 * target's, which may be as long as names get. */
static bool name_draft(pxf_output *output, mode_t mode)
{
    struct {
        double time;
        int64_t process, attempt;
        uintptr_t address;
    } seed = {pxf_seconds(), pxf_process_id(), 0, (uintptr_t)output};
    for (errno = EEXIST; seed.attempt < NAME_ATTEMPTS && errno == EEXIST; seed.attempt++) {
        snprintf(output->draft, sizeof output->draft, "%.*s.pixfuse-%016llx",
                 folder_length(output->target), output->target,
                 (unsigned long long)pxf_hash(PXF_HASH_SEED, &seed, sizeof seed));
        if (output->file >= 0) {
            if (link_draft(output, output->draft))
                return true;
            continue;
        }
        output->file = open(output->draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (output->file >= 0)
            return true;
    }
    output->draft[0] = '\0';
    return false;
}

static bool create_draft(pxf_output *output, mode_t mode)
{
#ifdef O_TMPFILE
    char folder[PATH_MAX + 2];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(output->target), output->target);
    if (access("/proc/self/fd", X_OK) == 0)
        output->file = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
#endif
    return (output->file >= 0 || name_draft(output, mode)) &&
           (output->file = pxf_file_renumber(output->file)) >= 0;
}

static bool open_path(pxf_output *output, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if ((!exists && (errno != ENOENT || !*path)) || !find_target(path, output->target))
        return false;
    if (!exists)
        return create_draft(output, 0666);
    if (!S_ISREG(old.st_mode) || names_descriptor(output->target)) {
        int start = names_appending_descriptor(output->target) ? O_APPEND : O_TRUNC;
        output->stream = pxf_file_renumber(open(path, O_WRONLY | start | O_CLOEXEC | O_NOCTTY));
        return output->stream >= 0;
    }
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0 || !create_draft(output, 0600))
        return false;
    return pxf_rights_inherit(output->file, path, &old);
}

static pxf_output *create(const char *name)
{
    pxf_output *output = calloc(1, sizeof *output);
    if (!output || !(output->name = strdup(name))) {
        free(output);
        return NULL;
    }
    output->file = output->stream = -1;
    return output;
}

pxf_status pxf_output_open_memory(const char *name, pxf_output **output, pxf_error *error)
{
    *output = create(name);
    if (!*output)
        return pxf_fail_memory(error, name);
    (*output)->in_memory = true;
    return PXF_OK;
}

void *pxf_output_take_memory(pxf_output *output)
{
    assert(output->in_memory && output->stored == (size_t)output->size);
    void *fitted = realloc(output->memory, PXF_MAX(output->stored, 1));
    void *taken = fitted ? fitted : output->memory;
    output->memory = NULL;
    output->stored = output->capacity = 0;
    return taken;
}

pxf_status pxf_output_open(const char *path, pxf_output **opened, pxf_error *error)
{
    bool standard = strcmp(path, "-") == 0;
    pxf_output *output = create(standard ? "standard output" : path);
    *opened = NULL;
    if (!output)
        return pxf_fail_memory(error, path);
    output->stream = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) : -1;
    pxf_status status =
        check(output, standard ? output->stream >= 0 : open_path(output, path), error);
    if (status != PXF_OK) {
        pxf_output_close(output);
        return status;
    }
    if (output->stream >= 0)
        pxf_file_widen_pipe(output->stream);
    *opened = output;
    return PXF_OK;
}

const char *pxf_output_name(const pxf_output *output)
{
    return output->name;
}

bool pxf_output_seekable(const pxf_output *output)
{
    return output->in_memory || output->file >= 0;
}

pxf_status pxf_output_make_seekable(pxf_output *output, pxf_error *error)
{
    if (!pxf_output_seekable(output) && (output->file = pxf_file_scratch()) < 0)
        return pxf_fail(error, PXF_ERROR_IO, "%s: cannot make a temporary file: %s", output->name,
                        strerror(errno));
    return PXF_OK;
}

/* A gap before `position` reads as zeros, as it would in a file. */
static bool put_in_memory(pxf_output *output, size_t position, const void *bytes, size_t size)
{
    if (size == 0)
        return true;
    if (position + size > output->capacity) {
        size_t capacity = PXF_MAX(position + size, 2 * output->capacity);
        uint8_t *grown = realloc(output->memory, capacity);
        if (!grown) {
            errno = ENOMEM;
            return false;
        }
        output->memory = grown;
        output->capacity = capacity;
    }
    if (position > output->stored)
        memset(output->memory + output->stored, 0, position - output->stored);
    memcpy(output->memory + position, bytes, size);
    output->stored = PXF_MAX(output->stored, position + size);
    return true;
}

static bool put(pxf_output *output, int64_t position, const void *bytes, size_t size)
{
    if (output->cause)
        return false;
    if (output->in_memory)
        return put_in_memory(output, (size_t)position, bytes, size);
    return output->file >= 0 ? pxf_file_put(output->file, position, bytes, size)
                             : pxf_file_put(output->stream, PXF_FILE_HERE, bytes, size);
}

pxf_status pxf_output_flush(pxf_output *output, pxf_error *error)
{
    size_t held = output->held;
    output->held = 0;
    return check(output, put(output, output->position - (int64_t)held, output->buffer, held),
                 error);
}

pxf_status pxf_output_write(pxf_output *output, const void *bytes, size_t size, pxf_error *error)
{
    if (output->cause || size >= BUFFER_BYTES / 2 || size > BUFFER_BYTES - output->held)
        PXF_TRY(pxf_output_flush(output, error));
    if (size >= BUFFER_BYTES / 2) {
        PXF_TRY(check(output, put(output, output->position, bytes, size), error));
    } else if (size > 0) {
        memcpy(output->buffer + output->held, bytes, size);
        output->held += size;
    }
    output->position += (int64_t)size;
    output->size = PXF_MAX(output->size, output->position);
    return PXF_OK;
}

pxf_status pxf_output_seek(pxf_output *output, int64_t position, pxf_error *error)
{
    if (position == output->position)
        return PXF_OK;
    PXF_TRY(pxf_output_flush(output, error));
    errno = ESPIPE;
    PXF_TRY(check(output, pxf_output_seekable(output) && position >= 0, error));
    output->position = position;
    return PXF_OK;
}

pxf_status pxf_output_read_at(pxf_output *output, int64_t position, void *bytes, size_t size,
                              size_t *got, pxf_error *error)
{
    assert(!output->in_memory);
    *got = 0;
    PXF_TRY(pxf_output_flush(output, error));
    for (ssize_t count = 1; *got < size && count > 0; *got += (size_t)count) {
        count =
            pxf_file_get(output->file, position + (int64_t)*got, (char *)bytes + *got, size - *got);
        PXF_TRY(check(output, count >= 0, error));
    }
    return PXF_OK;
}

int64_t pxf_output_position(const pxf_output *output)
{
    return output->position;
}

int64_t pxf_output_size(const pxf_output *output)
{
    return output->size;
}

/* Some file systems report a full disk no sooner than this. */
static bool close_file(int *file)
{
    int closing = *file;
    *file = -1;
    return closing < 0 || close(closing) == 0 || errno == EINTR;
}

static bool publish(pxf_output *output)
{
    if (output->stream >= 0)
        return (output->file < 0 || pxf_file_copy(output->file, output->stream)) &&
               close_file(&output->stream);
    if (!output->draft[0]) {
        if (link_draft(output, output->target))
            return true;
        if (errno != EEXIST || !name_draft(output, 0))
            return false;
    }
    if (!close_file(&output->file) || rename(output->draft, output->target) != 0)
        return false;
    output->draft[0] = '\0';
    return true;
}

pxf_status pxf_output_sync(pxf_output *output, pxf_error *error)
{
    PXF_TRY(pxf_output_flush(output, error));
    /* EINVAL is from a file system that has no such thing. */
    return check(output, output->file < 0 || fsync(output->file) == 0 || errno == EINVAL, error);
}

pxf_status pxf_output_commit(pxf_output *output, pxf_error *error)
{
    PXF_TRY(pxf_output_flush(output, error));
    return check(output, output->in_memory || publish(output), error);
}

pxf_status pxf_output_commit_as(pxf_output *output, const char *path, pxf_error *error)
{
    PXF_TRY(check(output, find_target(path, output->target), error));
    return pxf_output_commit(output, error);
}

void pxf_output_close(pxf_output *output)
{
    if (!output)
        return;
    close_file(&output->file);
    close_file(&output->stream);
    if (output->draft[0])
        unlink(output->draft);
    free(output->memory);
    free(output->name);
    free(output);
}
