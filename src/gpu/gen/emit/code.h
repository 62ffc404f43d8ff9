/* The body of a kernel as it is written. Equal expressions are shared, and unused ones dropped.
 *
 * Nothing here returns an error: after a failed allocation the calls give harmless names. */
#ifndef PXF_GPU_GEN_EMIT_CODE_H
#define PXF_GPU_GEN_EMIT_CODE_H

#include "base/arena.h"
#include "base/text.h"

/* A variable or a literal of the generated code. */
typedef const char *pxf_name;

enum { PXF_CODE_BUCKETS = 4096 };

/* A zeroed code is empty. */
typedef struct pxf_code {
    pxf_arena arena;
    pxf_text scratch;
    struct pxf_code_line *last_line;
    struct pxf_code_note *last_note, *buckets[PXF_CODE_BUCKETS];
    int32_t depth, variables;
} pxf_code;

void pxf_code_free(pxf_code *code);
bool pxf_code_failed(const pxf_code *code);
void pxf_code_print(pxf_code *code, pxf_text *text);

/* A string that lasts as long as the code. */
pxf_name pxf_code_format(pxf_code *code, const char *format, ...) PXF_PRINTF(2, 3);
pxf_name pxf_code_number(pxf_code *code, float number);

/* Names an expression without side effects. */
pxf_name pxf_code_let(pxf_code *code, const char *type, const char *format, ...) PXF_PRINTF(3, 4);

/* A new variable, for statements to assign. */
pxf_name pxf_code_variable(pxf_code *code, const char *type, pxf_name initial);
void pxf_code_statement(pxf_code *code, const char *format, ...) PXF_PRINTF(2, 3);

/* Braces, after a heading such as "if (a)". */
void pxf_code_open(pxf_code *code, const char *format, ...) PXF_PRINTF(2, 3);
void pxf_code_close(pxf_code *code);

/* Keeps a copy of `value` until the braces that are open now close. */
void pxf_code_remember(pxf_code *code, const char *key, const void *value, size_t size);
bool pxf_code_recall(const pxf_code *code, const char *key, void *value, size_t size);

/* A loop or a branch that changes some real values: inside, replace the names in `values`. */
typedef struct pxf_carry {
    pxf_name *values, *variables;
    int32_t count;
} pxf_carry;

pxf_carry pxf_code_carry(pxf_code *code, pxf_name *values, int32_t count);

/* Opens a loop while its counter, which it returns, is below `end`. */
pxf_name pxf_code_loop(pxf_code *code, pxf_name start, pxf_name end, int32_t step);
void pxf_code_close_carry(pxf_code *code, const pxf_carry *carry);

#endif
