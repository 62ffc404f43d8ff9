/* What the reference's filters of colour share. */
#ifndef REFERENCE_LIGHT_H
#define REFERENCE_LIGHT_H

#include "reference/step.h"

typedef struct ref_matrix {
    double at[3][3];
} ref_matrix;

double ref_srgb_light(double sample);
double ref_srgb_sample(double light);

/* Of three colours. */
ref_real ref_dot(const ref_real *pixel, const double *weights, double offset);
void ref_transform(ref_real *pixel, const ref_matrix *rows);

/* How much of each of three vectors makes the wanted one. */
void ref_solve(const ref_matrix *columns, const double wanted[3], double shares[3]);

/* X, Y and Z of each primary of a gamut, by its place among the choices; 0 is sRGB's. */
ref_matrix ref_primaries(int gamut);

#endif
