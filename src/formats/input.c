#include "formats/input.h"

#include "formats/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WATCH_MS = 100 };

struct pxf_input {
    const char *name;
    int file; /* -1 for memory */
    bool owns_file, ended;
    int64_t origin; /* of byte 0 in the file */
    int64_t size, position;
    const uint8_t *memory;
    bool (*cancelled)(void *user);
    void *user;
    size_t next, filled; /* buffer[next] is the byte at `position` */
    uint8_t buffer[];
};

static pxf_status fail_truncated(pxf_error *error)
{
    return pxf_fail(error, PXF_ERROR_FORMAT, "the file is truncated");
}

static pxf_status fail_system(pxf_error *error)
{
    return pxf_fail(error, PXF_ERROR_IO, "cannot read: %s", strerror(errno));
}

/* Learns the size of a regular file, which standard input may be partway through. */
static bool measure(pxf_input *input)
{
    struct stat status;
    if (fstat(input->file, &status) != 0)
        return false;
    if (S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    if (S_ISFIFO(status.st_mode))
        pxf_file_widen_pipe(input->file);
    input->origin = S_ISREG(status.st_mode) ? lseek(input->file, 0, SEEK_CUR) : -1;
    input->size = input->origin < 0 ? -1 : PXF_MAX(status.st_size - input->origin, 0);
    return true;
}

pxf_status pxf_input_open(const char *path, pxf_input **opened, pxf_error *error)
{
    bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard input" : path;
    size_t name_size = strlen(name) + 1;
    pxf_input *input = malloc(sizeof *input + PXF_INPUT_PEEK_MAX + name_size);
    *opened = NULL;
    if (!input)
        return pxf_fail_memory(error, name);
    *input = (pxf_input){.name = memcpy(input->buffer + PXF_INPUT_PEEK_MAX, name, name_size)};
    input->file = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    input->owns_file = !standard && input->file >= 0;
    if (input->file < 0 || !measure(input)) {
        int cause = errno;
        pxf_input_close(input);
        return pxf_fail(error, PXF_ERROR_IO, "%s: %s", name, strerror(cause));
    }
    *opened = input;
    return PXF_OK;
}

pxf_status pxf_input_open_memory(const void *bytes, size_t size, const char *name,
                                 pxf_input **input, pxf_error *error)
{
    *input = malloc(sizeof **input);
    if (!*input)
        return pxf_fail_memory(error, name);
    **input = (pxf_input){
        .name = name, .file = -1, .size = (int64_t)size, .memory = size ? bytes : (const void *)""};
    return PXF_OK;
}

pxf_status pxf_input_open_again(const pxf_input *first, pxf_input **input, pxf_error *error)
{
    *input = malloc(sizeof **input + PXF_INPUT_PEEK_MAX);
    if (!*input)
        return pxf_fail_memory(error, first->name);
    **input = (pxf_input){.name = first->name,
                          .file = first->file,
                          .origin = first->origin,
                          .size = first->size,
                          .memory = first->memory};
    return PXF_OK;
}

void pxf_input_close(pxf_input *input)
{
    if (input && input->owns_file)
        close(input->file);
    free(input);
}

void pxf_input_watch(pxf_input *input, bool (*cancelled)(void *user), void *user)
{
    input->cancelled = cancelled;
    input->user = user;
}

pxf_watch pxf_input_watcher(const pxf_input *input)
{
    return (pxf_watch){input->cancelled, input->user};
}

const char *pxf_input_name(const pxf_input *input)
{
    return input->name;
}

int64_t pxf_input_size(const pxf_input *input)
{
    return input->size;
}

int64_t pxf_input_position(const pxf_input *input)
{
    return input->position;
}

/* Reads what follows the buffered bytes. */
static pxf_status fetch(pxf_input *input, void *bytes, size_t size, size_t *got, pxf_error *error)
{
    int64_t at = input->origin + input->position + (int64_t)(input->filled - input->next);
    bool is_pipe = input->size < 0;
    while (is_pipe && !input->ended && input->cancelled && !pxf_file_wait(input->file, WATCH_MS))
        if (input->cancelled(input->user))
            return pxf_fail(error, PXF_ERROR_CANCELLED, "cancelled");
    ssize_t count = is_pipe && input->ended
                        ? 0
                        : pxf_file_get(input->file, is_pipe ? PXF_FILE_HERE : at, bytes, size);
    if (count < 0)
        return fail_system(error);
    input->ended = count == 0;
    *got = (size_t)count;
    return PXF_OK;
}

pxf_status pxf_input_peek(pxf_input *input, size_t wanted, const uint8_t **bytes, size_t *available,
                          pxf_error *error)
{
    if (input->memory) {
        *bytes = input->memory + input->position;
        *available = (size_t)(input->size - input->position);
        return PXF_OK;
    }
    wanted = PXF_MIN(wanted, PXF_INPUT_PEEK_MAX);
    for (size_t got = 1; input->filled - input->next < wanted && got > 0; input->filled += got) {
        input->filled -= input->next;
        memmove(input->buffer, input->buffer + input->next, input->filled);
        input->next = 0;
        PXF_TRY(fetch(input, input->buffer + input->filled, PXF_INPUT_PEEK_MAX - input->filled,
                      &got, error));
    }
    *bytes = input->buffer + input->next;
    *available = input->filled - input->next;
    return PXF_OK;
}

void pxf_input_advance(pxf_input *input, size_t peeked)
{
    input->position += (int64_t)peeked;
    if (!input->memory)
        input->next += peeked;
}

pxf_status pxf_input_read_some(pxf_input *input, void *bytes, size_t size, size_t *got,
                               pxf_error *error)
{
    if (!input->memory && input->next == input->filled && size >= PXF_INPUT_PEEK_MAX / 8) {
        PXF_TRY(fetch(input, bytes, size, got, error));
        input->position += (int64_t)*got;
        input->next = input->filled = 0;
        return PXF_OK;
    }
    const uint8_t *next;
    PXF_TRY(pxf_input_peek(input, 1, &next, got, error));
    *got = PXF_MIN(*got, size);
    memcpy(bytes, next, *got);
    pxf_input_advance(input, *got);
    return PXF_OK;
}

pxf_status pxf_input_read(pxf_input *input, void *bytes, size_t size, pxf_error *error)
{
    for (size_t done = 0, got; done < size; done += got) {
        PXF_TRY(pxf_input_read_some(input, (char *)bytes + done, size - done, &got, error));
        if (got == 0)
            return fail_truncated(error);
    }
    return PXF_OK;
}

static pxf_status skip_to(pxf_input *input, int64_t position, pxf_error *error)
{
    if (position < input->position)
        return pxf_fail(error, PXF_ERROR_IO, "cannot seek backwards in a pipe");
    while (input->position < position) {
        const uint8_t *next;
        size_t available;
        PXF_TRY(pxf_input_peek(input, 1, &next, &available, error));
        if (available == 0)
            return fail_truncated(error);
        pxf_input_advance(input, (size_t)PXF_MIN((int64_t)available, position - input->position));
    }
    return PXF_OK;
}

pxf_status pxf_input_seek(pxf_input *input, int64_t position, pxf_error *error)
{
    if (input->size < 0)
        return skip_to(input, position, error);
    if (position < 0 || position > input->size)
        return fail_truncated(error);
    int64_t next = (int64_t)input->next + position - input->position;
    if (next >= 0 && next <= (int64_t)input->filled)
        input->next = (size_t)next;
    else
        input->next = input->filled = 0;
    input->position = position;
    return PXF_OK;
}

pxf_status pxf_input_read_at(const pxf_input *input, int64_t position, void *bytes, size_t size,
                             pxf_error *error)
{
    if (position < 0 || position > input->size || size > (uint64_t)(input->size - position))
        return fail_truncated(error);
    if (input->memory) {
        memcpy(bytes, input->memory + position, size);
        return PXF_OK;
    }
    for (size_t done = 0; done < size;) {
        ssize_t got = pxf_file_get(input->file, input->origin + position + (int64_t)done,
                                   (char *)bytes + done, size - done);
        if (got <= 0)
            return got < 0 ? fail_system(error) : fail_truncated(error);
        done += (size_t)got;
    }
    return PXF_OK;
}

static pxf_status fail_copy(pxf_error *error)
{
    return pxf_fail(error, PXF_ERROR_IO, "cannot copy the pipe to a temporary file: %s",
                    strerror(errno));
}

static pxf_status copy_rest(pxf_input *input, int copy, pxf_error *error)
{
    for (size_t available = 1; available > 0; pxf_input_advance(input, available)) {
        const uint8_t *next;
        PXF_TRY(pxf_input_peek(input, 1, &next, &available, error));
        if (!pxf_file_put(copy, PXF_FILE_HERE, next, available))
            return fail_copy(error);
    }
    return PXF_OK;
}

pxf_status pxf_input_make_seekable(pxf_input *input, pxf_error *error)
{
    if (input->size >= 0)
        return PXF_OK;
    int copy = pxf_file_scratch();
    if (copy < 0)
        return fail_copy(error);
    pxf_status status = copy_rest(input, copy, error);
    if (status != PXF_OK) {
        close(copy);
        return status;
    }
    if (input->owns_file)
        close(input->file);
    *input = (pxf_input){
        .name = input->name, .file = copy, .owns_file = true, .size = lseek(copy, 0, SEEK_CUR)};
    return PXF_OK;
}
