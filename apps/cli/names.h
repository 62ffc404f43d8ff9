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

/* For a second input, whose name stays as it is unless it has {name} or {ext}. */
cli_pattern cli_pattern_read_input(const char *input);

/* `relative` is the input's path from the folder that was named, or its last part, or NULL for no
 * input. `extension` serves where the input has none. */
char *cli_pattern_expand(const cli_pattern *pattern, const char *relative, const char *extension);

/* The folder that holds every output; NULL for the current one. */
char *cli_pattern_folder(const cli_pattern *pattern);

/* The dot before a path's extension, or else its end. */
const char *cli_path_extension(const char *path);

/* What {name} and {ext} come from, for a file that is named on the command line. */
const char *cli_path_base(const char *operand);

/* It cannot be looked into beforehand. */
bool cli_path_is_pipe(const char *path);
bool cli_path_is_folder(const char *path);

/* Whether they are a folder, or more than one input. */
bool cli_names_several(const cli_words *operands);

/* One spelling for all paths to one place, whether or not it exists yet. */
char *cli_path_canonical(const char *path);

/* Makes the folders that lead to `path`. */
int cli_path_make_folders(const char *path);

#endif
