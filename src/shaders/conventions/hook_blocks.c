#include "shaders/conventions/hook_blocks.h"

#include <math.h>
#include <string.h>

static const char MARK[] = "//!";

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != 0);
}

/* Documentation comments begin alike, but not with a capital. */
static const char *directive_in(const char *line)
{
    line += strspn(line, " \t");
    if (strncmp(line, MARK, strlen(MARK)) != 0)
        return NULL;
    line += strlen(MARK);
    return *line >= 'A' && *line <= 'Z' ? line : NULL;
}

const char *pxf_hook_first_directive(const char *text)
{
    while (*text && !directive_in(text))
        text = next_line(text);
    return *text ? text : NULL;
}

static pxf_directive read_directive(pxf_shader *shader, const char *name, pxf_source_line line)
{
    const int length = (int)strcspn(name, " \t\n");
    const char *value = name + length + strspn(name + length, " \t");
    int end = (int)strcspn(value, "\n");
    while (end > 0 && strchr(" \t", value[end - 1]))
        end--;
    return (pxf_directive){pxf_shader_printf(shader, "%.*s", length, name),
                           pxf_shader_printf(shader, "%.*s", end, value), line};
}

/* Moves `at` and `line` past the block. */
static pxf_status read_block(pxf_shader *shader, const char **at, const pxf_source_line **line,
                             pxf_hook_block *block, pxf_error *error)
{
    pxf_directive directives[PXF_MAX_DIRECTIVES];
    for (; directive_in(*at); *at = next_line(*at), ++*line) {
        if (block->count == PXF_MAX_DIRECTIVES)
            return pxf_shader_fail(**line, error, "a block may have %d directives",
                                   PXF_MAX_DIRECTIVES);
        directives[block->count++] = read_directive(shader, directive_in(*at), **line);
    }
    block->directives =
        pxf_arena_copy(&shader->arena, directives, (size_t)block->count, sizeof *directives);
    block->body = (pxf_excerpt){*at, 0, *line};
    for (; **at && !directive_in(*at); ++*line)
        *at = next_line(*at);
    block->body.length = (size_t)(*at - block->body.text);
    return block->directives ? PXF_OK : pxf_fail_memory(error, block->source->path);
}

pxf_status pxf_hook_read_blocks(pxf_shader *shader, pxf_hook_block **blocks, int32_t *count,
                                pxf_error *error)
{
    *blocks = NULL;
    *count = 0;
    for (int32_t i = 0; i < shader->source_count; i++) {
        const pxf_source *source = shader->sources[i];
        const pxf_source_line *line = source->lines;
        const char *at = source->text;
        for (; *at && !directive_in(at); line++)
            at = next_line(at);
        while (*at && !(shader->is_crowded |= *count == PXF_MAX_SHADER_ITEMS)) {
            *blocks = pxf_arena_grow(&shader->arena, *blocks, (size_t)*count, sizeof **blocks);
            if (!*blocks)
                return pxf_fail_memory(error, source->path);
            pxf_hook_block *block = &(*blocks)[(*count)++];
            *block = (pxf_hook_block){.source = source};
            PXF_TRY(read_block(shader, &at, &line, block, error));
        }
    }
    return PXF_OK;
}

const pxf_directive *pxf_hook_find(const pxf_hook_block *block, const char *name, const char *value)
{
    for (int32_t i = block->count; i-- > 0;)
        if (strcmp(block->directives[i].name, name) == 0 &&
            (!value || strcmp(block->directives[i].value, value) == 0))
            return &block->directives[i];
    return NULL;
}

pxf_status pxf_hook_check_directives(const pxf_hook_block *block, const char *known,
                                     pxf_error *error)
{
    for (const pxf_directive *d = block->directives; d < block->directives + block->count; d++) {
        const char *found = strstr(known, d->name);
        if (!found || found[-1] != ' ' || found[strlen(d->name)] != ' ')
            return pxf_shader_fail(d->line, error,
                                   "//!%.40s is not among this block's directives:%.*s", d->name,
                                   (int)strlen(known) - 1, known);
    }
    return PXF_OK;
}

pxf_status pxf_directive_numbers(const pxf_directive *directive, int32_t least, int32_t most,
                                 double *numbers, pxf_error *error)
{
    const char *at = directive->value, *end;
    int32_t count = 0;
    for (; count < most; count++, at = end) {
        const double number = pxf_number_parse(at, &end);
        if (end == at || !isfinite((float)number))
            break;
        numbers[count] = number;
    }
    at += strspn(at, " \t");
    if (count >= least && (!*at || strncmp(at, "//", 2) == 0))
        return PXF_OK;
    return pxf_shader_fail(directive->line, error, "%s takes %s, not '%.80s'", directive->name,
                           most == 1      ? "a number"
                           : least < most ? "a few numbers"
                                          : "two numbers",
                           directive->value);
}

pxf_status pxf_directive_check_name(const pxf_directive *directive, pxf_error *error)
{
    return pxf_is_identifier(directive->value)
               ? PXF_OK
               : pxf_shader_fail(directive->line, error, "%s takes a name, not '%.80s'",
                                 directive->name, directive->value);
}
