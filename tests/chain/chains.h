/* Chains on the CPU, through the public API. */
#ifndef TEST_CHAINS_H
#define TEST_CHAINS_H

#include "support/support.h"

/* Makes and destroys a chain; for assert_ok and assert_fails. */
pxf_status chain_try(const char *text);
pxf_chain *chain_of(const char *text);

/* The text of all its steps. */
const char *chain_text(const pxf_chain *chain);

/* The text is refused with these words, and the caret is under the start of `culprit`. */
void assert_mistake(const char *text, const char *words, const char *culprit);

/* The same for the message in test_error. */
void assert_caret(const char *culprit);

/* Float pixels, which last until the program ends. */
pxf_image floats_of(int32_t width, int32_t height, pxf_layout layout, const float *samples);
pxf_image chain_apply(const char *text, pxf_image input);

/* Each sample is within the promise for floats. */
void assert_floats(pxf_image got, pxf_image wanted);

#define FLOATS(width, height, layout, ...)                                                         \
    floats_of(width, height, layout, (const float[]){__VA_ARGS__})

char *repeated(const char *piece, int count);

#endif
