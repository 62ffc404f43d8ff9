/* What the window and its worker tell each other. A request holds the whole wanted state, so a new
 * worker can take over at any time. The answer is one or two outlines, perhaps notes, and then a
 * result. Meanwhile the window may say that it has a newer one. */
#ifndef VIEW_PROTOCOL_H
#define VIEW_PROTOCOL_H

#include "shared/look.h"
#include "shared/script.h"
#include "shared/viewport.h"
#include "shared/wire.h"

#include <pixfuse/pixfuse.h>

#define VIEW_WORKER_FLAG "--internal-worker"
#define VIEW_DEVICES_FLAG "--internal-devices"

/* Those of the library's options that the viewer has, for its messages. */
extern const pxf_option_name view_option_names[];

enum { VIEW_REQUEST, VIEW_OUTLINE, VIEW_NOTICE, VIEW_KERNEL, VIEW_RESULT, VIEW_CANCEL };

/* Each side has an exact picture and a draft, and each of those a pair of slots: the window shows
 * one while the worker fills the other. */
enum { VIEW_AFTER, VIEW_BEFORE, VIEW_SIDES, VIEW_SLOTS = 4 * VIEW_SIDES };

/* `halves` has a bit for each pair. */
static inline int32_t view_slot_of(int32_t side, bool draft, uint32_t halves)
{
    const int32_t pair = 2 * side + draft;
    return 2 * pair + (int32_t)(halves >> pair & 1);
}

enum { VIEW_SOCKET_FD = 3, VIEW_FIRST_SLOT_FD = 4 };
enum { VIEW_BINS = 256 };

/* A value set by a control, over what the step's text says. */
typedef struct view_edit {
    const char *name;
    const char *value;   /* chain text; NULL for the default */
    const char *written; /* what the step's text said then */
    int32_t yields;      /* it lapses if the text now says something else */
    int32_t insists;     /* no control made it, so the step may lack the parameter */
} view_edit;

typedef struct view_order {
    int32_t id;
    view_piece piece;
    const char *directory;
    const char *file; /* the chain file that holds the text, or NULL */
    view_edit *edits;
    int32_t edit_count;
} view_order;

/* What the chain is applied to. */
typedef struct view_subject {
    const char *input;           /* NULL: black of the size */
    int32_t width, height;       /* with an input, a camera's mode or 0 */
    const char *device;          /* NULL: the default */
    const char *const *bindings; /* "NAME=FILE" */
    uint64_t seed;               /* one for the whole session, so that draws hold still */
} view_subject;

typedef struct view_request {
    view_subject subject;
    int32_t source_serial; /* a new one has the input read again, */
    int32_t chain_serial;  /* and the chain built again */
    view_order *orders;
    int32_t order_count;
    double time;
    int32_t playing;
    int32_t blank;        /* there is no picture to keep, so any is welcome */
    int32_t reset_serial; /* a new one has the last frame forgotten */
    const char *picture;  /* the named one to show; else, or if it has gone, the result */
    int32_t before_step;  /* or the id of the step whose input is, or 0 */
    int32_t comparing;
    int32_t has_pointer;
    pxf_pointer pointer;
    view_viewport port;
    int32_t edited;       /* it differs from the request before in more than the time */
    int32_t refines;      /* it repeats one that got a draft */
    uint32_t shown_slots; /* see view_slot_of */
} view_request;

typedef struct view_param {
    const char *name, *help;
    const char *label;          /* a shader's own for its control, or NULL */
    int32_t kind;               /* a pxf_param_kind */
    const char *const *choices; /* of a TEXT, such as a kernel's entries, they are only offers */
    double *choice_numbers;     /* what each stands for, in a shader */
    int32_t choice_count;       /* of those */
    int32_t momentary;          /* it is meant to be true for one frame */
    int32_t unset;              /* it has no value and no default, and so is 0 */
    int32_t unit;               /* a pxf_unit */
    double slider_min, slider_max;
    const char *automatic;       /* what the host fills it with, or NULL */
    int32_t advanced;            /* that, or one of the host's options for a kernel */
    int32_t declared;            /* by a kernel or an expression, not by the filter */
    int32_t optional;            /* it may have no value at all */
    const char *value, *written; /* with the edits and without; NULL if not set */
    double numbers[4];
    int32_t count; /* of all its numbers */
    int32_t length;
} view_param;

typedef struct view_notice {
    const char *text;
    const char *param; /* or NULL */
    int32_t remark;    /* it does not explain the picture */
} view_notice;

typedef struct view_sketch {
    int32_t id;
    const char *text; /* with the edits; NULL if the step does not load */
    view_param *params;
    int32_t param_count;
    view_edit *refused;
    int32_t refused_count;
    view_notice *notices; /* those that hold now */
    int32_t notice_count;
    int32_t input_width, input_height, width, height; /* 0 while unknown */
} view_sketch;

typedef struct view_outline {
    int32_t chain_serial;
    view_sketch *sketches;
    int32_t sketch_count;
    const char *const *files;
    int32_t width, height; /* of the chain's result; 0 while unknown */
    uint32_t uses;         /* pxf_chain_uses */
    const char *problem;   /* why the chain does not load */
    const char *refusal;   /* why a value was not taken */
} view_outline;

/* Packed gray or RGB, with or without alpha. */
typedef struct view_shape {
    int32_t width, height; /* 0: no picture */
    int32_t type;          /* a pxf_type */
    int32_t channels;
    int32_t linear; /* to be shown through the sRGB curve */
} view_shape;

/* Where a draft lies in the whole of its kind, and the size of that. */
typedef struct view_part {
    int32_t x, y, width, height;
} view_part;

static inline bool view_shape_fills(view_shape shape, view_extent extent)
{
    return shape.width > 0 && shape.width == extent.width && shape.height == extent.height;
}

typedef enum view_motion { VIEW_STILL, VIEW_SEEKABLE, VIEW_STREAM, VIEW_CAMERA } view_motion;

typedef struct view_moment {
    int32_t motion; /* a view_motion */
    int32_t ended;
    int64_t frame;
    double time, next_time, duration; /* seconds; the last is the video's, or 0 */
} view_moment;

typedef struct view_pass {
    const char *steps, *device;
    double milliseconds;
} view_pass;

typedef struct view_result {
    const char *problem, *notice;
    int32_t is_shown; /* the window now has the pictures that it asked for */
    int32_t is_draft;
    view_extent extent;
    view_shape shapes[VIEW_SIDES]; /* zeros for a side that has not changed */
    view_part part;
    int32_t has_new_look[VIEW_SIDES];
    view_look *looks[VIEW_SIDES]; /* each may be NULL all the same */
    view_moment moment;
    view_pass *passes;
    int32_t pass_count;
    double milliseconds; /* for the whole request */
    uint64_t compilations;
    uint32_t histogram[3][VIEW_BINS];
} view_result;

/* Each writes the struct to the wire, or fills a zeroed one from it. */
void view_carry_request(view_wire *wire, view_request *request);
void view_carry_outline(view_wire *wire, view_outline *outline);
void view_carry_result(view_wire *wire, view_result *result);

#endif
