/* The chain as the window holds it: each step's text, and the values that controls set over it.
 * Keeping the two apart is what lets those values survive a reload. A variable and a statement's
 * head are held as steps are. */
#ifndef VIEW_STEPS_H
#define VIEW_STEPS_H

#include "shared/protocol.h"

typedef struct view_step {
    view_order order;
    const char *name;
    const char *current; /* its text with the edits, as last heard */
    const char *origin;  /* the chain file whose reload replaces it, or NULL */
    bool off, failed;
    const view_sketch *sketch; /* from the last time that it loaded; may be NULL */
    view_wire *sketch_owner;
} view_step;

typedef struct view_steps {
    GPtrArray *list;    /* of view_step */
    GPtrArray *retired; /* those that a slip of the keyboard may have removed */
    char *directory;    /* the current one */
    int32_t last_id;
    int32_t stand_in;              /* the id of the test card that stands in for an input, or 0 */
    const char *opening, *closing; /* the comments around the first chain file's pieces */
    bool closed;                   /* the latest text ended with ";" */
} view_steps;

void view_steps_init(view_steps *steps);
void view_steps_clear(view_steps *steps);

/* `copy` has not been initialised. */
void view_steps_copy(view_steps *copy, const view_steps *steps);

/* A text that changes with all that a chain file would hold. For g_free. */
char *view_steps_fingerprint(const view_steps *steps);

static inline view_step *view_steps_at(const view_steps *steps, guint index)
{
    return g_ptr_array_index(steps->list, index);
}

static inline int32_t view_step_kind(const view_step *step)
{
    return step->order.piece.kind;
}

/* NULL if it has gone. `index` may be NULL. */
view_step *view_steps_find(const view_steps *steps, int32_t id, guint *index);

void view_steps_insert(view_steps *steps, guint index, const char *chain);

/* Inserts a head that has no text. */
void view_steps_join(view_steps *steps, guint index, view_piece_kind kind);

/* Replaces the steps that came from this file, or appends if there are none. The `first` file's
 * opening and closing comments are the whole chain's. */
void view_steps_load(view_steps *steps, const char *file, const char *chain, bool first);

/* Makes this file the origin of all but the stand-in. */
void view_steps_give_to(view_steps *steps, const char *file);

/* Takes the texts that all but the stand-in were written with, in place of their edits. */
void view_steps_settle(view_steps *steps, const GArray *pieces, const char *file);

/* Replaces the steps that are on. */
void view_steps_retype(view_steps *steps, const char *chain);

/* The steps that are on, for g_free. File names are absolute. */
char *view_steps_text(const view_steps *steps);

/* Takes in what the worker made of the steps. */
void view_steps_hear(view_steps *steps, const view_outline *outline, view_wire *owner);

/* `value` is chain text, or NULL for the default. */
void view_step_set(view_step *step, const char *name, const char *value);

/* The same for a key of `--set`. False unless it names one variable, or one step before a dot. */
bool view_steps_override(view_steps *steps, const char *key, const char *value);

/* Gives the step another text of the same filter. */
void view_step_rewrite(view_step *step, const char *text, bool keep_edits);

/* Its notices that explain the picture, or else its remarks; a line each, for g_free. */
char *view_step_notices(const view_step *step, bool remarks);

/* The file that its first value, or a head, names; for g_free. NULL if there is none. */
char *view_step_file(const view_step *step);

const view_param *view_step_param(const view_step *step, const char *name);

/* What a control has set, or NULL. The parameter follows once the worker has answered. */
view_edit *view_step_edit(const view_step *step, const char *name);

#endif
