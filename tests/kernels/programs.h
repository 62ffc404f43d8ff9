/* Kernels of several entries, written once and spelled in each of the four languages. */
#ifndef TEST_PROGRAMS_H
#define TEST_PROGRAMS_H

#include "kernels/kernels.h"

typedef enum program_language { OPENCL, CUDA, GLSL, HLSL } program_language;

/* Chooses the language's device. False for the stand-in for CUDA, which runs nothing. */
bool program_use(program_language language);

/* Writes the file that steps then run. `entries` is like "Name(x) { ... } Other(x, y) { ... }",
 * where x and y are the work item's place, and has no other braces. It may use:
 *   Source, Mask, State, Spare, Result   gray pictures, of which the first two are only read;
 * State@ is the pixel at x and y Bins, Sums                           buffers of uint and of float;
 * ADD(Bins[i], n) is atomic Items                                a buffer of { float weight; int
 * tag; } gain, count, width, height           values */
void program_write(const char *entries);

/* A step of that file with these options. */
const char *program_step(const char *options);
pxf_chain *program_chain(const char *options);

/* The chain's result for the next frame, until the next call. */
const pxf_image *program_run(pxf_chain *chain, const pxf_image *input);

/* One of the chain's arrays, until the next call. It must be of this type, such as "u4", and shape,
 * such as "256" or "7x13x2". */
const void *program_array(pxf_chain *chain, const char *name, const char *type, const char *shape);

#endif
