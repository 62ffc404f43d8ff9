#include "video/pattern.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_DIGITS = 18 };

/* A pattern cut at its number, with each "%%" made "%". */
typedef struct parts {
    char before[PXF_PATH_BYTES], after[PXF_PATH_BYTES];
    int digits;
} parts;

/* The length of the "%d" or "%0Nd" at `text`, or 0. */
static size_t conversion_length(const char *text, int *digits)
{
    size_t figures = text[0] == '%' ? strspn(text + 1, "0123456789") : 0;
    if (text[0] != '%' || figures > 3 || text[1 + figures] != 'd')
        return 0;
    long width = strtol(text + 1, NULL, 10);
    if (width > MAX_DIGITS) /* "a%20day.png" is no pattern */
        return 0;
    *digits = (int)width;
    return figures + 2;
}

static bool split(const char *pattern, parts *cut)
{
    if (strlen(pattern) >= PXF_PATH_BYTES)
        return false;
    *cut = (parts){0};
    char *to = cut->before;
    bool found = false;
    for (const char *from = pattern; *from;) {
        size_t length = found || strchr(from, '/') ? 0 : conversion_length(from, &cut->digits);
        if (length) {
            found = true;
            to = cut->after;
            from += length;
        } else {
            *to++ = *from;
            from += from[0] == '%' && from[1] == '%' ? 2 : 1;
        }
    }
    return found;
}

bool pxf_path_exists(const char *path)
{
    struct stat file;
    return lstat(path, &file) == 0;
}

bool pxf_pattern_numbered(const char *path)
{
    parts cut;
    return split(path, &cut) && !pxf_path_exists(path);
}

pxf_status pxf_pattern_name(const char *pattern, int64_t number, char name[PXF_PATH_BYTES],
                            pxf_error *error)
{
    parts cut;
    if (!split(pattern, &cut) || snprintf(name, PXF_PATH_BYTES, "%s%0*" PRId64 "%s", cut.before,
                                          cut.digits, number, cut.after) >= PXF_PATH_BYTES)
        return pxf_fail(error, PXF_ERROR_IO, "%s: %s", pattern, strerror(ENAMETOOLONG));
    return PXF_OK;
}

/* The number that gives this entry's name, or -1. */
static int64_t number_in(const char *entry, const char *stem, const parts *cut)
{
    size_t length = strlen(entry), before = strlen(stem), after = strlen(cut->after);
    if (length <= before + after || length - before - after > MAX_DIGITS ||
        strncmp(entry, stem, before) != 0 || strcmp(entry + length - after, cut->after) != 0)
        return -1;
    int digits = (int)(length - before - after);
    if (digits < cut->digits || (digits > PXF_MAX(cut->digits, 1) && entry[before] == '0'))
        return -1;
    int64_t number = 0;
    for (int i = 0; i < digits; i++) {
        if (!isdigit((unsigned char)entry[before + i]))
            return -1;
        number = number * 10 + (entry[before + i] - '0');
    }
    return number;
}

static bool append(int64_t **numbers, int64_t *count, int64_t number)
{
    if ((*count & (*count - 1)) == 0) {
        int64_t *grown = realloc(*numbers, (size_t)PXF_MAX(2 * *count, 1) * sizeof *grown);
        if (!grown)
            return false;
        *numbers = grown;
    }
    (*numbers)[(*count)++] = number;
    return true;
}

static int by_value(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

pxf_status pxf_pattern_scan(const char *pattern, int64_t **numbers, int64_t *count,
                            pxf_error *error)
{
    parts cut;
    if (!split(pattern, &cut))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: the name holds no frame number", pattern);
    char *slash = strrchr(cut.before, '/');
    const char *stem = slash ? slash + 1 : cut.before;
    if (slash)
        *slash = '\0';
    DIR *folder = opendir(!slash ? "." : slash == cut.before ? "/" : cut.before);
    if (!folder)
        return pxf_fail(error, PXF_ERROR_IO, "%s: %s", pattern, strerror(errno));
    *numbers = NULL;
    *count = 0;
    bool room = true;
    for (const struct dirent *entry; room && (entry = readdir(folder));) {
        int64_t number = number_in(entry->d_name, stem, &cut);
        room = number < 0 || append(numbers, count, number);
    }
    closedir(folder);
    if (!room) {
        free(*numbers);
        *numbers = NULL;
        return pxf_fail_memory(error, "the list of frames");
    }
    if (!*numbers)
        return pxf_fail(error, PXF_ERROR_IO, "%s: no file has this name or fits it as a pattern",
                        pattern);
    qsort(*numbers, (size_t)*count, sizeof **numbers, by_value);
    return PXF_OK;
}

static bool names_file(const char *pattern, int64_t number, struct stat *file)
{
    char name[PXF_PATH_BYTES];
    return pxf_pattern_name(pattern, number, name, NULL) == PXF_OK && stat(name, file) == 0;
}

bool pxf_patterns_meet(const char *input, const char *output)
{
    int64_t *numbers = NULL, count = 0;
    struct stat read, written;
    bool meet = false;
    if (pxf_pattern_numbered(input) && pxf_pattern_scan(input, &numbers, &count, NULL) == PXF_OK)
        for (int64_t i = 0; !meet && i < count; i++)
            meet = names_file(output, numbers[i], &written) &&
                   names_file(input, numbers[i], &read) && read.st_dev == written.st_dev &&
                   read.st_ino == written.st_ino;
    free(numbers);
    return meet;
}

pxf_status pxf_path_partial(const char *path, char name[PXF_PATH_BYTES], pxf_error *error)
{
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/'))
        dot = path + strlen(path);
    for (int attempt = 1;; attempt++) {
        /* With a precision of 0, zero prints as nothing. */
        if (snprintf(name, PXF_PATH_BYTES, "%.*s.partial%.0d%s", (int)(dot - path), path,
                     attempt > 1 ? attempt : 0, dot) >= PXF_PATH_BYTES)
            return pxf_fail(error, PXF_ERROR_IO, "%s: %s", path, strerror(ENAMETOOLONG));
        if (!pxf_path_exists(name))
            return PXF_OK;
    }
}
