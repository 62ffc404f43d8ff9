/* The arithmetic in which shaders give the sizes of their buffers and the conditions of passes. */
#ifndef PXF_SHADERS_FORMULA_H
#define PXF_SHADERS_FORMULA_H

#include "base/arena.h"
#include "base/error.h"

enum { PXF_MAX_FORMULA_TERMS = 128 };

typedef enum pxf_term_kind {
    PXF_TERM_NUMBER,
    PXF_TERM_VALUE,        /* the shader's value `index` */
    PXF_TERM_TEXTURE_SIDE, /* of texture `index`, as the passes so far have left it */
    PXF_TERM_FRAME_SIDE,   /* of the picture that the shader is to make */
    /* That side if the user has asked for a size, else the texture's. */
    PXF_TERM_ASKED_SIDE,
    PXF_TERM_OPERATOR, /* `index` is private */
} pxf_term_kind;

typedef struct pxf_formula_term {
    pxf_term_kind kind;
    int32_t index, axis;
    double number;
} pxf_formula_term;

/* In postfix order. Zeroed, there is none. */
typedef struct pxf_shader_formula {
    const pxf_formula_term *terms;
    int32_t count;
    const char *text; /* as it was written */
} pxf_shader_formula;

/* Gives a name its meaning; false if it has none. */
typedef bool pxf_term_finder(void *context, const char *name, pxf_formula_term *term);

/* "MAIN.w 2 *", and "floor($WIDTH / 2)". The finder gets names without their "$". */
pxf_status pxf_formula_read_postfix(const char *text, pxf_term_finder *find, void *context,
                                    pxf_arena *arena, pxf_shader_formula *formula,
                                    pxf_error *error);
pxf_status pxf_formula_read_infix(const char *text, pxf_term_finder *find, void *context,
                                  pxf_arena *arena, pxf_shader_formula *formula, pxf_error *error);

pxf_shader_formula pxf_formula_of(pxf_arena *arena, pxf_formula_term term);

/* The number of any term that is neither a number nor an operator. */
typedef double pxf_term_reader(void *context, const pxf_formula_term *term);

double pxf_formula_compute(const pxf_shader_formula *formula, pxf_term_reader *read, void *context);

#endif
