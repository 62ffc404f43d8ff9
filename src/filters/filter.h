/* How a filter describes itself: its help, its parameters and its lowering to primitives.
 * A new filter is one `const pxf_filter pxf_filter_<name>` and one line in registry.h. */
#ifndef PXF_FILTERS_FILTER_H
#define PXF_FILTERS_FILTER_H

#include "base/resolver.h"
#include "plan/graph.h"

#include <math.h>
#include <pixfuse/describe.h>

/* --- Parameters and their values --- */

/* Numbers, and those in lists, must lie from `min` to `max`; where the two are equal, any that a
 * float holds will do. A LIST of free length also takes a lone number, and one of 3 or 4 a colour.
 * A TEXT takes a word, a number's spelling or a string. */
typedef struct pxf_param {
    pxf_param_info info;
    bool several;  /* TEXT, FILE and CHOICE: also takes a list of them */
    bool anything; /* takes any value as it was written, for the filter to check; but an IMAGE's
                      path is a path */
} pxf_param;

/* A row of a table: its name, kind and help, then any other members of pxf_param_info. */
#define PXF_PARAM(name_, kind_, help_, ...)                                                        \
    {                                                                                              \
        .info = {.name = (name_), .kind = PXF_PARAM_##kind_, .help = (help_), __VA_ARGS__ }        \
    }
#define PXF_RANGE(low, high) .min = (low), .max = (high)
#define PXF_WIDE_RANGE PXF_RANGE(-1e9, 1e9)
#define PXF_SLIDER(low, high) .slider_min = (low), .slider_max = (high)
#define PXF_CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

typedef enum pxf_form {
    PXF_FORM_NONE,
    PXF_FORM_NUMBER,
    PXF_FORM_WORD,
    PXF_FORM_STRING,
    PXF_FORM_LIST
} pxf_form;

/* A value, checked against its parameter. */
typedef struct pxf_setting {
    pxf_form form; /* as it was written; NONE if it was not, and has no default */
    bool given;    /* not the default */
    /* NULL for a list, and empty for a number that was never spelled. FILE and IMAGE: the path to
     * open, already put after the step's folder, or
     * "$name". */
    const char *text;
    /* NUMBER and INTEGER: one. BOOL: 0 or 1. COLOR: R, G, B and A. LIST: all, row after row. */
    const double *numbers;
    int32_t count;
    int32_t choice; /* the index in `choices`, or -1 */
    /* The members of a list. Nested lists of a LIST are all of one length. */
    const struct pxf_setting *items;
    int32_t item_count;
    size_t at; /* where it began in the text that it was read from */
} pxf_setting;

/* Whether a LIST has these rows and columns, or as many numbers without nesting. */
static inline bool pxf_setting_is_table(const pxf_setting *list, int32_t rows, int32_t columns)
{
    return list->count == rows * columns &&
           (list->item_count == rows || list->item_count == list->count);
}

/* --- Steps --- */

/* A job can add up the rows of a strong shrink itself, as they come from a file. One chain then
 * ends with the step's first half, and another takes the sums for its second. */
typedef enum pxf_half {
    PXF_WHOLE_STEP,
    PXF_FIRST_HALF,  /* weights colour by alpha, scales across, sets `down`, and ends the chain */
    PXF_SECOND_HALF, /* loads the image PXF_SUMMED_ROWS, and takes the weights out again */
} pxf_half;

/* No chain's text can spell this name. */
#define PXF_SUMMED_ROWS "$summed rows"

typedef struct pxf_step {
    const struct pxf_filter *filter;
    pxf_resolver *resolver;
    const char *directory; /* what its relative file names start from, or NULL */
    /* The filter's table, then what `open` declared; and a value for each. */
    pxf_param *params;
    pxf_setting *values;
    int32_t param_count;
    /* The keys that were written and are not in the table. */
    const char *const *other_keys;
    int32_t other_key_count;
    uint64_t serial; /* no other step has had it, so it can stand for what `open` has read */
    void *state;     /* the filter's own */
    pxf_arena arena; /* lives as long as the step; allocate from it in `open` alone */
    pxf_half half;
    pxf_resample_axis down; /* what the first half has left to do; without taps, nothing */
    /* Where a message's caret goes: see pxf_step_fail. */
    int32_t blamed;
    ptrdiff_t blamed_offset;
} pxf_step;

#define PXF_HOST_PREFIX "host."

/* With the filter's table, and no values yet. Free its arena even if this fails. */
pxf_status pxf_step_init(pxf_step *step, const struct pxf_filter *filter, pxf_resolver *resolver,
                         const char *directory, pxf_error *error);

/* During `open`: adds a parameter whose index is the step's `param_count` before the call. Its
 * strings are copied, but for `choices`. It hides a row of the table that has the same name, which
 * is then "host.<name>"; that spelling always reaches the table. */
pxf_status pxf_step_declare(pxf_step *step, const pxf_param *param, pxf_error *error);

/* Fails with PXF_ERROR_CHAIN. The chain's text is added to the message, with a caret under the
 * value of parameter `param`, or under the step for -1; `_at` puts it on a byte of that string. */
#define pxf_step_fail_at(step, param, offset, error, ...)                                          \
    ((step)->blamed = (param), (step)->blamed_offset = (offset),                                   \
     pxf_fail(error, PXF_ERROR_CHAIN, __VA_ARGS__))
#define pxf_step_fail(step, param, error, ...) pxf_step_fail_at(step, param, -1, error, __VA_ARGS__)

static inline bool pxf_step_has(const pxf_step *step, int32_t param)
{
    return step->values[param].form != PXF_FORM_NONE;
}

static inline double pxf_step_number(const pxf_step *step, int32_t param)
{
    return step->values[param].numbers[0];
}

static inline int32_t pxf_step_integer(const pxf_step *step, int32_t param)
{
    return (int32_t)pxf_step_number(step, param);
}

static inline int32_t pxf_step_choice(const pxf_step *step, int32_t param)
{
    return step->values[param].choice;
}

/* --- Filters --- */

/* One step's turn in building a graph. */
typedef struct pxf_lowering {
    pxf_step *step;
    pxf_graph *graph;
    pxf_picture *picture;   /* the step's input, to be replaced by its result */
    const pxf_image *input; /* the shape of the chain's input */
} pxf_lowering;

/* Setting a live parameter stores the value and calls `check`, and nothing else. Setting any other
 * opens a new step, and closes the old one if that succeeds. Either way the chain is lowered anew
 * before it next runs. Messages get the filter's name put before them. */
typedef struct pxf_filter {
    pxf_filter_info info;
    const pxf_param *params; /* in positional order */
    int32_t param_count;
    /* Optional. Reads files, fills `state` and declares parameters. Required values are checked by
     * now. The table's others are those that fit, or else defaults; since a declared parameter may
     * yet claim a key, they are final only from `check` on. Declared ones get theirs then too. */
    pxf_status (*open)(pxf_step *step, pxf_error *error);
    /* Optional. Frees what `state` holds outside the arena, also after `open` has failed. */
    void (*close)(pxf_step *step);
    /* Optional. Refuses values that do not go together. */
    pxf_status (*check)(pxf_step *step, pxf_error *error);
    /* Several graphs of a step may be alive at once: keep what is one graph's in its arena. */
    pxf_status (*lower)(const pxf_lowering *lowering, pxf_error *error);

    /* What jobs, which add steps around a chain, need to know. All are optional. */
    int32_t encodings;        /* 1 from linear to coded light, -1 back; a job then adds no curve */
    bool mixes_colours;       /* names red, green and blue, so it leaves further bands be */
    bool ignores_orientation; /* turning the picture before or after it gives the same result */
    bool has_halves;          /* it follows the step's `half` */
    double (*degrees_turned)(const pxf_step *step); /* clockwise */
    /* For a filter that only scales down, and allows a file's decoder to do part of that. Replaces
     * the input's size by the result's. Given a picture of that size, the step must leave it be. */
    void (*shrunk_size)(const pxf_step *step, int32_t *width, int32_t *height);
} pxf_filter;

#define PXF_FILTER(name) extern const pxf_filter pxf_filter_##name;
#include "filters/registry.h"
#undef PXF_FILTER

#define PXF_PARAMS(table) .params = (table), .param_count = (int32_t)PXF_COUNT(table)

/* The filter that an info from pxf_filter_at or pxf_filter_find belongs to. */
static inline const pxf_filter *pxf_filter_of(const pxf_filter_info *info)
{
    return (const pxf_filter *)info;
}

#endif
