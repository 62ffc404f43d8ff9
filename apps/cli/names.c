#include "names.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static const char NAME[] = "{name}", EXT[] = "{ext}";

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void append(char **text, const char *more, size_t length)
{
    size_t used = strlen(*text);
    *text = cli_resize(*text, used + length + 1, 1);
    memcpy(*text + used, more, length);
    (*text)[used + length] = '\0';
}

/* Appends with each character that is among `special` doubled. */
static void append_escaped(char **text, const char *more, size_t length, const char *special)
{
    for (size_t i = 0; i < length; i++)
        for (int copies = strchr(special, more[i]) ? 2 : 1; copies > 0; copies--)
            append(text, &more[i], 1);
}

/* The first {name} or {ext}, or NULL. */
static const char *find_field(const char *text)
{
    for (; *text; text += starts(text, "{{") ? 2 : 1)
        if (starts(text, NAME) || starts(text, EXT))
            return text;
    return NULL;
}

static bool has_number(const char *text)
{
    for (; *text; text += starts(text, "%%") ? 2 : 1)
        if (*text == '%' && text[1 + strspn(text + 1, "0123456789")] == 'd')
            return true;
    return false;
}

cli_pattern cli_pattern_read(const char *output, const char *format)
{
    struct stat found;
    bool exists = strcmp(output, "-") != 0 && stat(output, &found) == 0;
    bool slash = output[strlen(output) - 1] == '/';
    if (exists && !S_ISDIR(found.st_mode))
        return (cli_pattern){.text = cli_format("%s", output), .literal = true};
    cli_pattern pattern = {.text = cli_format("%s", "")};
    append_escaped(&pattern.text, output, strlen(output), exists ? "{%" : "");
    if (exists || slash) {
        char *rest = cli_format("%s%s.%s", slash ? "" : "/", NAME, format ? format : EXT);
        append(&pattern.text, rest, strlen(rest));
        free(rest);
    }
    pattern.named = find_field(pattern.text) != NULL;
    pattern.numbered = has_number(pattern.text);
    return pattern;
}

cli_pattern cli_pattern_read_input(const char *input)
{
    cli_pattern pattern = cli_pattern_read(input, NULL);
    pattern.literal = !pattern.named;
    return pattern;
}

const char *cli_path_base(const char *operand)
{
    const char *slash = strrchr(operand, '/');
    return slash ? slash + 1 : strcmp(operand, "-") == 0 ? "stdin" : operand;
}

bool cli_path_is_pipe(const char *path)
{
    struct stat found;
    return strcmp(path, "-") == 0 || (stat(path, &found) == 0 && S_ISFIFO(found.st_mode));
}

bool cli_path_is_folder(const char *path)
{
    struct stat found;
    return strcmp(path, "-") != 0 && stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

bool cli_names_several(const cli_words *operands)
{
    return operands->count > 1 || (operands->count == 1 && cli_path_is_folder(operands->items[0]));
}

const char *cli_path_extension(const char *path)
{
    const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
    const char *dot = strrchr(last, '.');
    return dot && dot != last ? dot : path + strlen(path);
}

char *cli_pattern_expand(const cli_pattern *pattern, const char *relative, const char *extension)
{
    if (pattern->literal)
        return cli_format("%s", pattern->text);
    relative = relative ? relative : "";
    const char *dot = cli_path_extension(relative), *special = pattern->numbered ? "%" : "";
    extension = *dot ? dot + 1 : extension;
    char *path = cli_format("%s", "");
    int32_t open_braces = 0;
    for (const char *at = pattern->text; *at;) {
        if (starts(at, NAME)) {
            append_escaped(&path, relative, (size_t)(dot - relative), special);
            at += strlen(NAME);
        } else if (starts(at, EXT)) {
            append_escaped(&path, extension, strlen(extension), special);
            at += strlen(EXT);
        } else {
            bool opens = starts(at, "{{"), closes = open_braces > 0 && starts(at, "}}");
            open_braces += opens - closes;
            append(&path, at, 1);
            at += opens || closes || (!pattern->numbered && starts(at, "%%")) ? 2 : 1;
        }
    }
    return path;
}

char *cli_pattern_folder(const cli_pattern *pattern)
{
    const char *field = pattern->named ? find_field(pattern->text) : NULL;
    const char *slash = field ? memrchr(pattern->text, '/', (size_t)(field - pattern->text)) : NULL;
    if (!slash)
        return NULL;
    cli_pattern folder = {.text = cli_format("%.*s/", (int)(slash - pattern->text), pattern->text)};
    char *path = cli_pattern_expand(&folder, NULL, "");
    free(folder.text);
    return path;
}

static char *canonical(const char *path, int32_t links)
{
    char *real = realpath(path, NULL);
    if (real || strcmp(path, ".") == 0 || strcmp(path, "/") == 0)
        return real ? real : cli_format("%s", path);
    const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
    char *parent = slash ? cli_format("%.*s", (int)(slash - path) + (slash == path), path)
                         : cli_format("%s", ".");
    char *folder = canonical(parent, links), target[PATH_MAX] = "";
    free(parent);
    if (strcmp(last, "..") == 0 && strrchr(folder, '/'))
        strrchr(folder, '/')[strrchr(folder, '/') == folder] = '\0';
    if (!*last || strcmp(last, ".") == 0 || strcmp(last, "..") == 0)
        return folder;
    char *joined = cli_format("%s/%s", folder[1] ? folder : "", last);
    /* A link is written through, even to a file that is not there yet. */
    if (links < MOST_LINKS && readlink(joined, target, sizeof target - 1) > 0) {
        char *next = cli_format("%s/%s", target[0] == '/' ? "" : folder, target);
        free(joined);
        joined = canonical(next, links + 1);
        free(next);
    }
    free(folder);
    return joined;
}

char *cli_path_canonical(const char *path)
{
    return canonical(path, 0);
}

int cli_path_make_folders(const char *path)
{
    char *partial = cli_format("%s", path);
    int status = CLI_DONE;
    for (char *slash = partial; status == CLI_DONE && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (access(partial, F_OK) != 0 && mkdir(partial, 0777) != 0 && errno != EEXIST)
            status = cli_fail(CLI_FAILED, "%s: cannot make the folder %s: %s", path, partial,
                              strerror(errno));
        *slash = '/';
    }
    free(partial);
    return status;
}
