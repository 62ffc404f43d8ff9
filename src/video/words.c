#include "video/words.h"

#include "base/error.h"

#include <string.h>
#include <strings.h>

const char *pxf_next_word(const char *words, char word[PXF_WORD_BYTES])
{
    if (!words || !words[0])
        return NULL;
    size_t length = strcspn(words, " "), kept = PXF_MIN(length, PXF_WORD_BYTES - 1);
    memcpy(word, words, kept);
    word[kept] = '\0';
    return words + length + (words[length] == ' ');
}

bool pxf_word_listed(const char *words, const char *wanted)
{
    char word[PXF_WORD_BYTES];
    while ((words = pxf_next_word(words, word)))
        if (strcasecmp(word, wanted) == 0)
            return true;
    return false;
}
