/* A growing string, and numbers that read and print alike in every locale. */
#ifndef PXF_BASE_TEXT_H
#define PXF_BASE_TEXT_H

#include "base/error.h"

#include <stdarg.h>

/* A zeroed text is empty. After a failed allocation appends do nothing: check `failed` once. */
typedef struct pxf_text {
    char *data;
    size_t length, capacity;
    bool failed;
} pxf_text;

void pxf_text_append(pxf_text *text, const char *bytes, size_t length);
void pxf_text_add(pxf_text *text, const char *string);

/* Prints numbers as the "C" locale does. */
void pxf_text_printf(pxf_text *text, const char *format, ...) PXF_PRINTF(2, 3);
void pxf_text_vprintf(pxf_text *text, const char *format, va_list arguments) PXF_PRINTF(2, 0);

/* The shortest digits that read back as the same double. */
void pxf_text_number(pxf_text *text, double number);

/* Never NULL. */
const char *pxf_text_string(const pxf_text *text);

/* Hands the string over for free(), and empties the text. NULL if an allocation failed. */
char *pxf_text_take(pxf_text *text);
void pxf_text_free(pxf_text *text);

/* strtod in the "C" locale. */
double pxf_number_parse(const char *string, const char **end);

/* FNV-1a. Start from PXF_HASH_SEED, and feed each result back in to hash several pieces. */
#define PXF_HASH_SEED UINT64_C(0xcbf29ce484222325)
uint64_t pxf_hash(uint64_t hash, const void *bytes, size_t length);

#endif
