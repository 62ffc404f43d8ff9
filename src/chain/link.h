/* One step of a chain: its filter, opened, with a checked value for each parameter. */
#ifndef PXF_CHAIN_LINK_H
#define PXF_CHAIN_LINK_H

#include "chain/arithmetic.h"
#include "chain/preview.h"
#include "chain/syntax.h"

typedef struct pxf_link {
    pxf_step step;
    pxf_scope *scope;
    bool opened;
    bool audited;     /* its values have been suspected of being codes, and looked into */
    bool input_known; /* it has been seen whether it clamps a standardised picture */
    int32_t
        value_count; /* the step's parameters, and then its chance, which its filter never sees */
    int32_t positional; /* how many values its text gives without their names */
    pxf_arena *edits;   /* for each parameter: holds a live value that was set later */
    pxf_arena spare;    /* for the next such value */
    pxf_step_survey survey;
} pxf_link;

/* Where a step's text comes from. */
typedef struct pxf_link_origin {
    pxf_chain_source source;
    pxf_resolver *resolver;
    pxf_scope *scope;
    const char *directory;
    bool paths_joined; /* its file names already start with the directory */
} pxf_link_origin;

pxf_status pxf_link_open(const pxf_link_origin *origin, const pxf_call *call, pxf_link **link,
                         pxf_error *error);

/* Accepts NULL. */
void pxf_link_close(pxf_link *link);

/* The parameter's index; else -1, and an error that names the nearest or lists them all. */
int32_t pxf_link_find(const pxf_link *link, const char *name, pxf_error *error);

static inline bool pxf_link_has_chance(const pxf_link *link)
{
    return link->value_count > link->step.param_count &&
           link->step.values[link->step.param_count].given;
}

static inline bool pxf_link_draws(const pxf_link *link)
{
    return link->step.filter->draws || pxf_link_has_chance(link);
}

/* What its values read: see pxf_setting. */
uint32_t pxf_link_uses(const pxf_link *link);

/* Works out its arithmetic. `place` is the step's in the chain. The second also has the filter
 * check the numbers, if there was any. */
pxf_status pxf_link_compute_values(pxf_link *link, int32_t place, pxf_site *site, pxf_error *error);
pxf_status pxf_link_compute(pxf_link *link, int32_t place, pxf_site *site, pxf_error *error);
pxf_site pxf_link_trial_site(const pxf_link *link);

/* Reads its image files, and has the filter check its values before there is an image. */
pxf_status pxf_link_try(pxf_link *link, pxf_error *error);

/* A new value: `numbers`, else chain text, else the parameter's default. */
typedef struct pxf_link_value {
    const char *text;
    const double *numbers;
    int32_t length, rows; /* of a list, and of a matrix; 0 for one number, and for a flat list */
    bool lasts;           /* the numbers outlive the value, so need no copy */
    bool indexes_choices; /* a number stands for the choice at that index */
} pxf_link_value;

/* Sets a value for good. The link may be replaced by a new one. */
pxf_status pxf_link_set(pxf_link **link, int32_t param, const pxf_link_value *value,
                        pxf_error *error);

/* The parts of that. _put checks a value by itself and stores it, keeping what it needs in `arena`;
 * even if it fails, the old value is gone. Then _check has the filter check its values together;
 * but if what `open` has read may change, _reopen makes a new link from them instead. */
pxf_status pxf_link_put(pxf_link *link, int32_t param, const pxf_link_value *value,
                        pxf_arena *arena, pxf_error *error);
pxf_status pxf_link_check(pxf_link *link, pxf_error *error);
pxf_status pxf_link_reopen(const pxf_link *link, pxf_link **reopened, pxf_error *error);

void pxf_link_write(const pxf_link *link, pxf_text *text);

/* After a filter's function has failed: adds its name, and its text if the chain is to blame. */
void pxf_link_explain(pxf_link *link, pxf_error *error);

#endif
