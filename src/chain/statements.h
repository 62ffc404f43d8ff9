/* The inside of a recipe: its steps, and the statements that they belong to. */
#ifndef PXF_CHAIN_STATEMENTS_H
#define PXF_CHAIN_STATEMENTS_H

#include "chain/link.h"
#include "chain/recipe.h"

typedef enum pxf_progress_mark { PXF_UNSEEN, PXF_ENTERED, PXF_FINISHED } pxf_progress_mark;

typedef struct pxf_statement {
    pxf_picture_info info;
    pxf_setting start; /* without a form, it starts from the chain's input */
    /* For walks over the statements. */
    pxf_progress_mark mark;
    int32_t reader; /* the statement that the walk came from, or -1 */
    int32_t next;   /* of its steps, the one to lower; -1 for its start */
    pxf_picture picture;
    pxf_surveyed surveyed; /* the same, as far as the latest survey has lowered it */
} pxf_statement;

struct pxf_recipe {
    pxf_resolver *resolver;
    pxf_scope scope;
    pxf_link *variables;
    /* The last is the result, and alone has no name. Their steps follow each other in `links`. */
    pxf_statement *statements;
    int32_t statement_count;
    struct pxf_name_entry *names; /* sorted; one for each but the last */
    pxf_read_info *reads;
    int32_t read_count;
    pxf_arena arena; /* has the statements' names and starts */
    char *path;      /* of the input's file, or NULL */
    bool skips_colour, keeps_geometry;
    double label_fill[PXF_MAX_CHANNELS];
    pxf_preview_state preview;
    int32_t front; /* the first steps, which a job has added to make the input what it should be */
    int32_t length;
    pxf_link *links[PXF_MAX_STEPS];
};

static inline pxf_statement *pxf_recipe_result(const pxf_recipe *recipe)
{
    return &recipe->statements[recipe->statement_count - 1];
}

/* A value, or a part of one, that names a picture or a file. */
typedef struct pxf_reference {
    const pxf_setting *value;
    const pxf_setting *previous; /* the previous(...) that it is the subject of, or NULL */
    int32_t statement, step;     /* `step` is -1 for the statement's start */
    int32_t param, item;
} pxf_reference;

/* --- recipe.c --- */

pxf_status pxf_recipe_refuse_step(const pxf_recipe *recipe, int32_t step, pxf_error *error);

/* Sets each statement's first step from the counts, and then is pxf_recipe_index. */
pxf_status pxf_recipe_renumber(pxf_recipe *recipe, pxf_reference *blamed, pxf_error *error);

/* The same in place of the old index, with the caret in the message. */
pxf_status pxf_recipe_reindex(pxf_recipe *recipe, pxf_error *error);

/* --- lower.c --- */

/* Lowers one step that `moves` pixels, alone, and as for a mask. */
pxf_status pxf_recipe_lower_move(pxf_recipe *recipe, int32_t step, pxf_graph *graph,
                                 const pxf_image *input, pxf_picture *picture, pxf_error *error);

/* --- names.c --- */

typedef pxf_status pxf_visitor(void *context, const pxf_reference *reference, pxf_error *error);

/* Visits those of one step or start, or of a whole statement, until a visit fails. */
pxf_status pxf_visit_step(const pxf_recipe *recipe, int32_t statement, int32_t step,
                          pxf_visitor *visit, void *context, pxf_error *error);
pxf_status pxf_visit_statement(const pxf_recipe *recipe, int32_t statement, pxf_visitor *visit,
                               void *context, pxf_error *error);

/* The statement that has this "$name", or -1. */
int32_t pxf_recipe_find(const pxf_recipe *recipe, const char *name);

/* Makes `names` and `reads` anew, without freeing the old ones. On a mistake it sets `blamed`. A
 * name that is defined twice blames the later statement, and no value. */
pxf_status pxf_recipe_index(pxf_recipe *recipe, pxf_reference *blamed, pxf_error *error);

/* Fails because a statement, which the walk came to through its readers, reads one of those. */
pxf_status pxf_recipe_refuse_circle(const pxf_recipe *recipe, int32_t statement, int32_t read,
                                    pxf_error *error);
pxf_status pxf_recipe_refuse_name(const pxf_recipe *recipe, const char *name, pxf_error *error);

/* Adds the text of a step or start to a message, with a caret under the reference. */
void pxf_recipe_explain(pxf_recipe *recipe, const pxf_reference *reference, pxf_error *error);

#endif
