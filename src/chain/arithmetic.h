/* Arithmetic in a value, over the chain's variables and what is known of one image. */
#ifndef PXF_CHAIN_ARITHMETIC_H
#define PXF_CHAIN_ARITHMETIC_H

#include "filters/filter.h"

/* What differs between two runs on equal images. */
typedef struct pxf_moment {
    uint64_t seed, index;
    pxf_clock clock;
    pxf_band_place band;
    const char *path; /* of a batch's item, or NULL */
} pxf_moment;

/* What the formulas of a chain share. */
typedef struct pxf_scope {
    pxf_step *variables;
    pxf_moment moment;
    uint32_t uses; /* of every value that has been read, even one that has since been replaced */
} pxf_scope;

/* Where formulas are worked out. */
typedef struct pxf_site {
    const pxf_scope *scope;
    int32_t width, height;
    uint64_t place; /* in the chain; each draw moves it on */
    bool trial;     /* there is no image yet, so what depends on one only stands in */
} pxf_site;

/* Makes a word or a formula's text into a formula that lies in the arena. After a mistake, `blamed`
 * is its byte in that text. */
pxf_status pxf_arithmetic_compile(pxf_scope *scope, pxf_setting *value, pxf_arena *arena,
                                  size_t *blamed, pxf_error *error);

/* Whether a formula could be this one name. If not, offers those that it could be. */
struct pxf_nearest;
bool pxf_arithmetic_knows(const pxf_scope *scope, const char *name, size_t length,
                          struct pxf_nearest *nearest);

/* The index of each variable that it reads; -1 past the end. */
int32_t pxf_arithmetic_variable(const struct pxf_arithmetic *formula, int32_t index);

/* Returns its number, and sets its `ends` and `uses`. Its variables have been worked out. */
double pxf_arithmetic_compute(pxf_setting *value, pxf_site *site);

/* The place of a step's parameter, or with PXF_VARIABLES of a variable. */
uint64_t pxf_site_place(int32_t step, const char *name);

/* From 0 up to 1. */
double pxf_site_draw(pxf_site *site);

#endif
