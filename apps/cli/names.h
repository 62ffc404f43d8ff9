/* Output patterns, and what paths refer to. Returned strings are for free(). */
#ifndef CLI_NAMES_H
#define CLI_NAMES_H

#include "cli.h"

typedef struct cli_pattern {
    char *text;    /* owned; a folder has "{name}.{ext}" added */
    bool literal;  /* it names an existing file */
    bool named;    /* it has {name} or {ext} */
    bool numbered; /* it has a frame's number, and what it expands to keeps % doubled */
} cli_pattern;

/* `format`, unless NULL, is the extension of the files that go into a folder. */
cli_pattern cli_pattern_read(const char *output, const char *format);

/* `relative` is the input's path from the folder that was named, or its last part, or NULL for no
 * input. `extension` serves where the input has none. */
char *cli_pattern_expand(const cli_pattern *pattern, const char *relative, const char *extension);

/* The folder that holds every output; NULL for the current one. */
char *cli_pattern_folder(const cli_pattern *pattern);

/* The dot before a path's extension, or else its end. */
const char *cli_path_extension(const char *path);

/* One spelling for all paths to one place, whether or not it exists yet. */
char *cli_path_canonical(const char *path);

/* Makes the folders that lead to `path`. */
int cli_path_make_folders(const char *path);

#endif
