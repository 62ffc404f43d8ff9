/* Lists of short words that spaces divide. */
#ifndef PXF_VIDEO_WORDS_H
#define PXF_VIDEO_WORDS_H

#include <stdbool.h>

enum { PXF_WORD_BYTES = 32 };

/* Sets `word` to the first, and returns the rest; NULL if there are none. `words` may be NULL. */
const char *pxf_next_word(const char *words, char word[PXF_WORD_BYTES]);

/* In any letter case. */
bool pxf_word_listed(const char *words, const char *wanted);

#endif
