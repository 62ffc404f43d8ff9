#include "gpu/gen/emit/code.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct pxf_code_line {
    struct pxf_code_line *previous, *next;
    const char *text;
    int32_t depth;
    int32_t defines; /* the variable, if the line serves only to define it; else 0 */
} line;

typedef struct pxf_code_note {
    struct pxf_code_note *previous, *next_in_bucket;
    const char *key;
    const void *value;
    int32_t depth;
    uint32_t bucket;
} note;

void pxf_code_free(pxf_code *code)
{
    pxf_arena_free(&code->arena);
    pxf_text_free(&code->scratch);
}

bool pxf_code_failed(const pxf_code *code)
{
    return code->arena.failed || code->scratch.failed;
}

static const char *keep_scratch(pxf_code *code)
{
    const char *copy =
        pxf_arena_string(&code->arena, pxf_text_string(&code->scratch), code->scratch.length);
    return copy ? copy : "0";
}

#define PRINT_TO_SCRATCH(code, format)                                                             \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (code)->scratch.length = 0;                                                                \
        pxf_text_vprintf(&(code)->scratch, format, arguments);                                     \
        va_end(arguments);                                                                         \
    } while (0)

pxf_name pxf_code_format(pxf_code *code, const char *format, ...)
{
    PRINT_TO_SCRATCH(code, format);
    return keep_scratch(code);
}

pxf_name pxf_code_number(pxf_code *code, float number)
{
    if (isnan(number))
        return "REAL(0x7fc00000u)";
    if (isinf(number))
        return number > 0 ? "REAL(0x7f800000u)" : "REAL(0xff800000u)";
    pxf_name digits = pxf_code_format(code, "%.9g", number);
    const char *point = strpbrk(digits, ".e") ? "" : ".0";
    return pxf_code_format(code, signbit(number) ? "(%s%sf)" : "%s%sf", digits, point);
}

static void add_line(pxf_code *code, const char *text, int32_t defines)
{
    line *added = pxf_arena_alloc(&code->arena, 1, sizeof *added);
    if (!added)
        return;
    *added = (line){code->last_line, NULL, text, code->depth, defines};
    code->last_line = added;
}

static uint32_t bucket_of(const char *key)
{
    uint64_t hash = pxf_hash(PXF_HASH_SEED, key, strlen(key));
    return (uint32_t)(hash ^ hash >> 32) % PXF_CODE_BUCKETS;
}

void pxf_code_remember(pxf_code *code, const char *key, const void *value, size_t size)
{
    note *added = pxf_arena_alloc(&code->arena, 1, sizeof *added);
    const void *copy = pxf_arena_copy(&code->arena, value, 1, size);
    if (!added || !copy)
        return;
    uint32_t bucket = bucket_of(key);
    *added = (note){code->last_note, code->buckets[bucket], key, copy, code->depth, bucket};
    code->last_note = code->buckets[bucket] = added;
}

bool pxf_code_recall(const pxf_code *code, const char *key, void *value, size_t size)
{
    if (pxf_code_failed(code))
        return false;
    for (const note *at = code->buckets[bucket_of(key)]; at; at = at->next_in_bucket) {
        if (strcmp(at->key, key) == 0) {
            memcpy(value, at->value, size);
            return true;
        }
    }
    return false;
}

static pxf_name define(pxf_code *code, const char *type, const char *expression)
{
    pxf_name name = pxf_code_format(code, "v%d", ++code->variables);
    add_line(code, pxf_code_format(code, "%s %s = %s;", type, name, expression), code->variables);
    return name;
}

pxf_name pxf_code_let(pxf_code *code, const char *type, const char *format, ...)
{
    PRINT_TO_SCRATCH(code, format);
    pxf_name name;
    if (pxf_code_recall(code, pxf_text_string(&code->scratch), &name, sizeof name))
        return name;
    const char *expression = keep_scratch(code);
    name = define(code, type, expression);
    pxf_code_remember(code, expression, &name, sizeof name);
    return name;
}

pxf_name pxf_code_variable(pxf_code *code, const char *type, pxf_name initial)
{
    return define(code, type, initial);
}

void pxf_code_statement(pxf_code *code, const char *format, ...)
{
    PRINT_TO_SCRATCH(code, format);
    add_line(code, keep_scratch(code), 0);
}

void pxf_code_open(pxf_code *code, const char *format, ...)
{
    PRINT_TO_SCRATCH(code, format);
    pxf_text_add(&code->scratch, " {");
    add_line(code, keep_scratch(code), 0);
    code->depth++;
}

void pxf_code_close(pxf_code *code)
{
    code->depth--;
    for (; code->last_note && code->last_note->depth > code->depth;
         code->last_note = code->last_note->previous)
        code->buckets[code->last_note->bucket] = code->last_note->next_in_bucket;
    add_line(code, "}", 0);
}

pxf_carry pxf_code_carry(pxf_code *code, pxf_name *values, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        values[i] = pxf_code_variable(code, "real", values[i]);
    pxf_name *variables = pxf_arena_copy(&code->arena, values, (size_t)count, sizeof *values);
    return (pxf_carry){values, variables, variables ? count : 0};
}

pxf_name pxf_code_loop(pxf_code *code, pxf_name start, pxf_name end, int32_t step)
{
    pxf_name counter = pxf_code_format(code, "i%d", ++code->variables);
    pxf_code_open(code, "ROLLED for (int %s = %s; %s < %s; %s += %d)", counter, start, counter, end,
                  counter, step);
    return counter;
}

void pxf_code_close_carry(pxf_code *code, const pxf_carry *carry)
{
    for (int32_t i = 0; i < carry->count; i++) {
        if (carry->values[i] != carry->variables[i])
            pxf_code_statement(code, "%s = %s;", carry->variables[i], carry->values[i]);
        carry->values[i] = carry->variables[i];
    }
    pxf_code_close(code);
}

static void mark_variables(const char *text, bool *used, int32_t count)
{
    for (const char *at = strchr(text, 'v'); at; at = strchr(at + 1, 'v')) {
        long variable = isdigit((unsigned char)at[1]) ? strtol(at + 1, NULL, 10) : 0;
        if (variable <= count)
            used[variable] = true;
    }
}

void pxf_code_print(pxf_code *code, pxf_text *text)
{
    bool *used = pxf_arena_alloc(&code->arena, (size_t)code->variables + 1, sizeof *used);
    if (pxf_code_failed(code)) {
        text->failed = true;
        return;
    }
    line *first = NULL;
    for (line *at = code->last_line; at; at = at->previous) {
        if (at->defines && !used[at->defines])
            continue;
        mark_variables(at->text, used, code->variables);
        at->next = first;
        first = at;
    }
    for (const line *at = first; at; at = at->next)
        pxf_text_printf(text, "%*s%s\n", 2 * at->depth + 2, "", at->text);
}
