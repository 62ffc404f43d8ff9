/* Reads and writes chain text, knowing nothing of any filter. */
#ifndef PXF_CHAIN_SYNTAX_H
#define PXF_CHAIN_SYNTAX_H

#include "base/text.h"
#include "filters/filter.h"

/* A chain may have so many named pictures, and as many variables. */
enum { PXF_MAX_STEPS = 1000, PXF_MAX_NAMES = 1000, PXF_MAX_CHAIN_BYTES = 1 << 20 };

/* It needs no closing NUL. */
typedef struct pxf_chain_source {
    const char *bytes;
    size_t length;
} pxf_chain_source;

/* The value is as it was written: only a number has `numbers`. */
typedef struct pxf_call_argument {
    const char *key; /* NULL if positional; those come first */
    size_t at;
    pxf_setting value;
} pxf_call_argument;

typedef struct pxf_call {
    const char *name;
    size_t at;
    pxf_call_argument *arguments;
    int32_t argument_count;
} pxf_call;

/* One statement. */
typedef struct pxf_written {
    const char *name; /* a variable's, a picture's with its "$", or NULL */
    size_t at;
    pxf_setting value; /* the variable's, or the picture that the calls start from, if any */
    pxf_call *calls;
    int32_t call_count;
} pxf_written;

typedef struct pxf_script {
    pxf_written *variables, *pictures; /* only the last picture may have no name */
    int32_t variable_count, picture_count;
} pxf_script;

/* Results lie in the arena, where a PREVIOUS has room for both its items. More than `most` calls
 * are an error. */
pxf_status pxf_syntax_read_chain(pxf_chain_source source, int32_t most, pxf_arena *arena,
                                 pxf_script *script, pxf_error *error);
pxf_status pxf_syntax_read_value(pxf_chain_source source, pxf_arena *arena, pxf_setting *value,
                                 pxf_error *error);

/* Appends text that reads back as the same value. */
void pxf_syntax_write_value(const pxf_setting *value, pxf_text *text);

/* Where byte `offset` of the word or string that begins at `at` was written. */
size_t pxf_syntax_locate(pxf_chain_source source, size_t at, size_t offset);

#endif
