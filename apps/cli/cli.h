/* What the parts of the command share. Functions that return an int return an exit status. */
#ifndef CLI_H
#define CLI_H

#include <pixfuse/pixfuse.h>
#include <pixfuse/video.h>

#define CLI_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { CLI_DONE = 0, CLI_FAILED = 1, CLI_USAGE = 2 };

/* Returns from the calling function unless the exit status is CLI_DONE. */
#define CLI_TRY(call)                                                                              \
    do {                                                                                           \
        int try_exit = (call);                                                                     \
        if (try_exit != CLI_DONE)                                                                  \
            return try_exit;                                                                       \
    } while (0)

/* One -f. Both strings are owned. */
typedef struct cli_piece {
    char *text;
    char *file; /* where the text came from, or NULL */
} cli_piece;

/* Ends with NULL unless it is empty. */
typedef struct cli_words {
    const char **items;
    int32_t count;
} cli_words;

/* NAME=VALUE, of which the name is owned and has no "$". */
typedef struct cli_pair {
    char *name;
    const char *value;
} cli_pair;

typedef struct cli_pairs {
    cli_pair *items;
    int32_t count;
} cli_pairs;

typedef struct cli_args {
    cli_words operands, encoder_options;
    cli_pairs bindings, saves, values;
    uint64_t seed; /* `io` points at it if it is given */
    cli_piece *pieces;
    int32_t piece_count;
    const char *output, *device;
    pxf_io_options io;
    pxf_option_name option_names[32]; /* the command's flags, for the library's messages */
    int32_t type, layout;             /* of a made-up input; -1 where not given */
    int32_t repeat;
    double tolerance;
    double timeout; /* seconds; 0: none */
    bool json, source, dot, skip_existing, progress, quiet, verbose, help;
} cli_args;

typedef int cli_command_fn(const cli_args *args);
cli_command_fn cli_run, cli_plan, cli_bench, cli_compare, cli_info, cli_devices, cli_filters;

/* Runs a command so that a user's kernel that crashes, or outlasts --timeout, is reported. Called
 * before any thread, device or signal handler exists. */
int cli_guard(const cli_args *args, cli_command_fn *command);

/* `info` for a kernel file, as text or as one JSON object. */
int cli_info_kernel(const cli_args *args, const char *path);
int cli_info_shader(const cli_args *args, const char *path);

/* --- Messages, on standard error, from any thread --- */

/* A text that is safe to print, until the end of the block. */
#define CLI_PRINTABLE(text) pxf_printable(text, (char[sizeof(pxf_error)]){0}, sizeof(pxf_error))

/* One line, with any control characters escaped. */
void cli_say(const char *format, ...) CLI_PRINTF(1, 2);

/* The library's message, which may span lines; after the name of `file` unless that is NULL. */
void cli_say_error(const char *file, const pxf_error *error);

/* Says why, and gives `status`. */
#define cli_fail(status, ...) (cli_say(__VA_ARGS__), (status))

/* Says what the library reported. Never CLI_DONE. */
#define cli_error(error) (cli_say_error(NULL, error), cli_exit_status((error)->status))

static inline int cli_exit_status(pxf_status status)
{
    return status == PXF_ERROR_ARGUMENT || status == PXF_ERROR_CHAIN ? CLI_USAGE : CLI_FAILED;
}

/* Honours -q and -v; `args` outlives it. */
pxf_log cli_log(const cli_args *args);

/* Replaces the line that stays below the messages on a terminal; "" removes it. */
void cli_status_line(const char *line);

/* --- Memory for the command's own bookkeeping: these exit with a message if there is none --- */

void *cli_resize(void *items, size_t count, size_t size);

/* Returns an array of `count` items with room for one more, and for an end mark. */
void *cli_grow(void *items, size_t count, size_t size);
char *cli_format(const char *format, ...) CLI_PRINTF(1, 2);

/* A known word that `word` may be a slip for, as candidates are offered one by one. */
typedef struct cli_nearest {
    const char *word, *best;
    size_t distance;
} cli_nearest;

void cli_nearest_offer(cli_nearest *nearest, const char *candidate);

/* Says "unknown <what> '<word>'" with the best guess, or else with `advice`. Gives CLI_USAGE. */
int cli_unknown(const char *what, const cli_nearest *nearest, const char *advice);

/* --- The device and the chain --- */

typedef struct cli_engine {
    pxf_device *device;
    pxf_chain *chain;
    cli_pairs deferred; /* the --input that move or follow {name}; the names are borrowed */
    pxf_image *samples; /* what those are bound to, outside `run` */
} cli_engine;

typedef int cli_engine_fn(const cli_args *args, cli_engine *engine);

/* Opens them, calls `use`, and closes them. The first leaves the deferred inputs to jobs, and the
 * second binds their first frames. */
int cli_with_job_engine(const cli_args *args, cli_engine_fn *use);
int cli_with_engine(const cli_args *args, cli_engine_fn *use);

/* Adds each -f to an empty chain, and applies each --set. */
int cli_chain_build(const cli_args *args, pxf_chain *chain);

/* Refuses a picture, in the chain or in a --save, that is neither defined nor an --input. */
int cli_chain_check_names(const cli_args *args, pxf_chain *chain);

/* For the runs of `plan` and `bench`, which all draw alike: by --seed, or else by 0. */
pxf_run_options cli_run_options(const cli_args *args);

/* Refuses --size beside an input that has a size of its own. */
int cli_check_size(const cli_args *args, const char *input);

/* The input of `plan` or `bench`: the file's image or first frame, or else a shape from --size,
 * --type and --layout. Only a file has pixels, and only if asked for; destroy the image. */
int cli_sample_input(const cli_args *args, bool pixels, pxf_image *input);

/* The shape of the chain's result for that input, under --depth. */
int cli_sample_output(const cli_args *args, pxf_chain *chain, const pxf_image *input,
                      pxf_image *output);

pxf_device_options cli_device_options(const cli_args *args);
pxf_video_options cli_video_options(const cli_args *args);

#endif
