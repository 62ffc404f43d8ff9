/* How a filter describes itself: its help, its parameters and its lowering to primitives.
 * A new filter is one `const pxf_filter pxf_filter_<name>` and one line in registry.h. */
#ifndef PXF_FILTERS_FILTER_H
#define PXF_FILTERS_FILTER_H

#include "base/draws.h"
#include "base/resolver.h"
#include "plan/graph.h"

#include <math.h>
#include <pixfuse/graph.h>
#include <pixfuse/kernel.h>
#include <pixfuse/preview.h>

/* --- Parameters and their values --- */

/* Numbers, and those in lists, must lie from `min` to `max`; where the two are equal, any that a
 * float holds will do. A LIST of free length also takes a lone number, and one of 3 or 4 a colour.
 * A number or a list may have `choices` too. A TEXT takes a word, a number's spelling or a string.
 */
typedef struct pxf_param {
    pxf_param_info info;
    bool several; /* NUMBER, TEXT, FILE, IMAGE and CHOICE: also takes a list of them */
    bool gathers; /* the first of a table: its list is all the values that have no name */
    bool whole;   /* LIST: arithmetic is rounded, as it is for an INTEGER */
    /* A sample, or a difference of samples: a number beyond this was probably meant as a code. */
    float code_above;
    bool anything; /* takes any value as it was written, for the filter to check; but an IMAGE's
                      path is a path */
    /* TEXT: a value with a '/' or with one of these at its end is a file's name. Ends with NULL. */
    const char *const *endings;
} pxf_param;

bool pxf_param_names_file(const pxf_param *param, const char *value);

/* A row of a table: its name, kind and help, then any other members of pxf_param_info. */
#define PXF_PARAM(name_, kind_, help_, ...)                                                        \
    {                                                                                              \
        .info = {.name = (name_), .kind = PXF_PARAM_##kind_, .help = (help_), __VA_ARGS__ }        \
    }
/* The same for one that has a `code_above`. */
#define PXF_SAMPLE_PARAM(name_, kind_, code_above_, help_, ...)                                    \
    {                                                                                              \
        .info = {.name = (name_), .kind = PXF_PARAM_##kind_, .help = (help_), __VA_ARGS__},        \
        .code_above = (code_above_)                                                                \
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
    PXF_FORM_LIST,
    PXF_FORM_FORMULA,  /* arithmetic; a word becomes one where a number is wanted */
    PXF_FORM_PREVIOUS, /* its items are the "$name" and, if given, the start */
} pxf_form;

/* Beside those of pxf_use. */
enum {
    PXF_USES_SIZE = 1 << 8, /* `width` or `height` */
    PXF_USES_VARIABLES = 1 << 9,
    PXF_USES_ARITHMETIC = 1 << 10,
    PXF_USES_BAND = 1 << 11, /* of a chain: a filter `knows_bands`, or a step `remembers` */
    PXF_USES_PATH = 1 << 12, /* the name of the input's file */
    PXF_USES_IMAGE = PXF_USES_DRAWS | PXF_USES_CLOCK | PXF_USES_SIZE, /* it differs by image */
};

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
    /* Arithmetic, here or in an item, is worked out into `numbers` before `check` and `lower`. */
    uint32_t uses; /* 0 without any; else what it reads, also through variables */
    const struct pxf_arithmetic *formula;
    double ends[2]; /* of a formula: its numbers if every draw were its lowest, and its highest */
} pxf_setting;

/* Of an IMAGE's value or item: whether it is a picture, and not what `anything` allows. */
static inline bool pxf_setting_is_picture(const pxf_setting *value)
{
    return value->form == PXF_FORM_WORD || value->form == PXF_FORM_STRING ||
           value->form == PXF_FORM_PREVIOUS;
}

/* Whether a LIST has these rows and columns, or as many numbers without nesting. */
static inline bool pxf_setting_is_table(const pxf_setting *list, int32_t rows, int32_t columns)
{
    return list->count == rows * columns &&
           (list->item_count == rows || list->item_count == list->count);
}

typedef struct pxf_number_rows {
    const double *numbers;
    int32_t rows, columns;
} pxf_number_rows;

/* Of a LIST that `has_rows`. Without a value it has none, and without nesting one. The columns are
 * -1 if it is a lone number, or is nested too deeply. */
pxf_number_rows pxf_setting_rows(const pxf_setting *list);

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

typedef struct pxf_step_notice pxf_step_notice;

typedef struct pxf_step {
    const struct pxf_filter *filter;
    pxf_resolver *resolver;
    const char *directory; /* what its relative file names start from, or NULL */
    /* The filter's table, then what `open` declared; and a value for each. */
    pxf_param *params;
    pxf_setting *values;
    int32_t param_count;
    const struct pxf_step *variables; /* the chain's, as the parameters of a step */
    /* During `open`: the keys that were written and are not in the table, and their values as they
     * were written. "chance" is among them, and is the chain's unless the filter declares it. */
    const char *const *other_keys;
    const pxf_setting *other_values;
    int32_t other_key_count;
    uint64_t serial;    /* no other step has had it, so it can stand for what `open` has read */
    void *state;        /* the filter's own */
    pxf_arena arena;    /* lives as long as the step; allocate from it in `open` alone */
    bool mixes_colours; /* the filter's, unless `check` knows better */
    bool clamps;    /* set by `check`: it holds its input to 0..1, though that is not its purpose */
    bool remembers; /* set by `open`: its passes keep memory in the resolver's history */
    uint32_t uses;  /* `check` adds PXF_USES_CLOCK and _PATH, if `lower` is to read those */
    bool has_advised; /* lowering has given its notices */
    pxf_step_notice *notices;
    int32_t notice_count;
    pxf_half half;
    pxf_resample_axis down; /* what the first half has left to do; without taps, nothing */
    /* Where a message's caret goes: see pxf_step_fail. */
    int32_t blamed;
    ptrdiff_t blamed_offset;
} pxf_step;

#define PXF_HOST_PREFIX "host."
#define PXF_CHANCE "chance"

/* With the filter's table, and no values yet. Free its arena even if this fails. */
pxf_status pxf_step_init(pxf_step *step, const struct pxf_filter *filter, pxf_resolver *resolver,
                         const char *directory, pxf_error *error);

/* During `open`: adds a parameter whose index is the step's `param_count` before the call. Its
 * strings are copied, but for `choices`. It hides a row of the table that has the same name, which
 * is then "host.<name>"; that spelling always reaches the table. */
pxf_status pxf_step_declare(pxf_step *step, const pxf_param *param, pxf_error *error);

/* The texts of a parameter that takes `several`, ending with NULL, in the step's arena. */
const char *const *pxf_step_texts(pxf_step *step, int32_t param);

/* Has a declared number's slider reach twice as far as the value that it has now. */
void pxf_step_fit_slider(pxf_step *step, int32_t param);

/* The index of one of the chain's variables among the parameters of `variables`, or -1. */
int32_t pxf_step_find_variable(const pxf_step *step, const char *name, size_t length);

/* Fails with PXF_ERROR_CHAIN. The chain's text is added to the message, with a caret under the
 * value of parameter `param`, or under the step for -1; `_at` puts it on a byte of that string,
 * or on an item of that list. */
#define pxf_step_fail_at(step, param, offset, error, ...)                                          \
    ((step)->blamed = (param), (step)->blamed_offset = (offset),                                   \
     pxf_fail(error, PXF_ERROR_CHAIN, __VA_ARGS__))
#define pxf_step_fail(step, param, error, ...) pxf_step_fail_at(step, param, -1, error, __VA_ARGS__)

/* Logs a notice about a parameter, or for -1 the step, and keeps it for pxf_chain_notice. */
void pxf_step_notify(pxf_step *step, int32_t param, pxf_notice_kind kind, const char *format, ...)
    PXF_PRINTF(4, 5);

/* The same for parameters that are 0 unless they are given. */
void pxf_step_notify_unset(pxf_step *step, const char *label, const int32_t *params, int32_t count);

/* Those that a parameter's old value brought. */
void pxf_step_withdraw_notices(pxf_step *step, int32_t param);
const pxf_notice_info *pxf_step_notice_at(const pxf_step *step, int32_t index);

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

/* Gives steps the pictures that their values stand for. */
typedef struct pxf_pictures {
    /* A colour that stands in for a picture takes the size and the channels of `beside`. */
    pxf_status (*find)(struct pxf_pictures *pictures, const pxf_setting *value,
                       const pxf_picture *beside, pxf_picture *found, pxf_error *error);
} pxf_pictures;

/* Where a step's own draws come from. */
typedef struct pxf_step_draws {
    uint64_t seed, index, place;
} pxf_step_draws;

/* Which band of an image the picture is. The count is 0 if the image has colours. */
typedef struct pxf_band_place {
    int32_t index, count;
} pxf_band_place;

/* The tables that a step has made of a whole picture. A draft may take those of an overview. */
typedef struct pxf_summaries {
    int32_t tables[4], count;
    int32_t taken; /* -1 while they are being made */
} pxf_summaries;

/* One step's turn in building a graph. */
typedef struct pxf_lowering {
    pxf_step *step;
    pxf_graph *graph;
    pxf_picture *picture;   /* the step's input, to be replaced by its result */
    const pxf_image *input; /* the shape of the chain's input */
    pxf_pictures *pictures;
    bool idle;   /* `chance` has left the step out: see `idles` */
    bool labels; /* the picture is a mask, whose values must not be mixed: see `moves` */
    const double *label_fill; /* a mask's sample for each channel, where no pixel lands */
    pxf_step_draws *draws;    /* for a filter that `draws` */
    pxf_band_place band;      /* for a filter that `knows_bands` or a step that `remembers` */
    int32_t place;            /* among the user's steps, whatever a job has put in front */
    pxf_clock clock;          /* for a step that `uses` it */
    const char *path;         /* likewise, of the input; NULL if it has none */
    /* The rest is for previews. */
    double scale;    /* of a draft's input; 0 if that is exact. Values are scaled already */
    bool only_moves; /* scaling is to show the pixels as they are, and add nothing */
    const pxf_pointer *pointer; /* as parts of the result's sides; or NULL */
    pxf_summaries *summaries;   /* or NULL */
} pxf_lowering;

static inline double pxf_lowering_scale(const pxf_lowering *lowering)
{
    return lowering->scale > 0 ? lowering->scale : 1;
}

/* pxf_graph_reduce, for a filter. */
int32_t pxf_step_reduce(const pxf_lowering *lowering, pxf_reduce reduce, const pxf_picture *picture,
                        int32_t channels);

/* The step's next draw for this image, from 0 up to 1. */
static inline double pxf_step_draw(const pxf_lowering *lowering)
{
    pxf_step_draws *draws = lowering->draws;
    return pxf_draw(draws->seed, draws->index, draws->place++);
}

static inline double pxf_step_draw_between(const pxf_lowering *lowering, double low, double high)
{
    return low + (high - low) * pxf_step_draw(lowering);
}

/* The picture of an IMAGE parameter, or of one item of its list; `item` is -1 for the former. */
pxf_status pxf_step_picture(const pxf_lowering *lowering, int32_t param, int32_t item,
                            pxf_picture *picture, pxf_error *error);

/* Fails, with the caret on that value, unless such a picture has the size of `model`. */
pxf_status pxf_step_match_size(const pxf_lowering *lowering, int32_t param, int32_t item,
                               const pxf_picture *picture, const pxf_picture *model,
                               pxf_error *error);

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
    /* Optional. They serve pxf_chain_array_name and pxf_chain_read_array. */
    const char *(*array_name)(const pxf_step *step, int32_t index);
    pxf_status (*read_array)(const pxf_step *step, const char *name, pxf_array **array,
                             pxf_error *error);
    /* Where `chance` leaves a step out, the chain picks its input in place of its result. That
     * takes another program if their sizes differ; so a filter that moves pixels lowers itself with
     * values that change nothing, when `idle` says so. */
    bool idles;
    bool draws; /* it calls pxf_step_draw */
    /* It is geometry, which masks follow. With `labels` it takes the nearest pixel, fills as
     * pxf_picture_admit says, adds no channel and weighs by none. */
    bool moves;
    bool rescales; /* a change of size is a change of scale, and no cut or border */
    bool arranges; /* it lays whole pictures out, which a picture "before" follows */
    /* Optional. Whether a draft could not resemble its result, or would not be safe. */
    bool (*needs_true_pixels)(const pxf_step *step);
    bool removes_alpha; /* by using it: as a first step, it gets the alpha of a batch's files */
    bool scatters;      /* it may put the input's pixels anywhere, so masks cannot follow it */
    bool knows_bands;   /* it treats the bands of an image differently */
    bool bounds;        /* its result lies within 0..1, whatever it is given */
    bool runs_alone; /* it is never part of a batch's launch, so is better left out than ignored */
    /* Set if its result is meant to leave 0..1, and so needs floats. Both are for notices. */
    struct {
        const char *adjective; /* for that result */
        const char *advice;    /* about a later step that would clip it */
    } unbounded;

    /* What jobs, which add steps around a chain, need to know. All are optional. */
    pxf_recoding (*recoding)(const pxf_step *step); /* with a transfer, a job adds no curve */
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
