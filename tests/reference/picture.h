/* How the reference's filters get the other pictures that they read. */
#ifndef REFERENCE_PICTURE_H
#define REFERENCE_PICTURE_H

#include "reference/step.h"

/* The picture of an argument that is a "$name", for the caller to destroy. */
static inline ref_image ref_picture(const ref_step *step, const ref_argument *argument)
{
    test_require(step->context.bound && argument->text && argument->text[0] == '$');
    return ref_load(step->context.bound(argument->text + 1), (bool[2]){false});
}

#endif
