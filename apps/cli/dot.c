/* Draws pictures as ovals and steps as boxes, with a frame around the steps of each pass. */
#include "dot.h"

#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 44, MOST_LABEL_BYTES = 5 * LINE_BYTES };

/* When a statement's picture is made. */
typedef enum picture_use { UNUSED, FOR_NEXT_FRAME, FOR_RESULT } picture_use;

typedef struct step_place {
    int32_t statement;
    int32_t first_pass, last_pass; /* counted from 1; 0 if it is in none */
} step_place;

typedef struct diagram {
    pxf_chain *chain;
    int32_t statement_count, read_count;
    step_place *steps;
    picture_use *uses; /* by statement */
    int32_t *defined;  /* by read: the statement that makes it, or -1 */
} diagram;

/* Part of a quoted label, wrapped, and cut short where it would crowd out the drawing. */
static void print_escaped(const char *text)
{
    const unsigned char *start = (const unsigned char *)text, *line = start;
    for (const unsigned char *at = start; *at;) {
        const size_t bytes = (size_t)cli_character_length(at);
        if (at - start >= MOST_LABEL_BYTES) {
            fputs("...", stdout);
            return;
        }
        if (at - line >= LINE_BYTES || (at - line >= LINE_BYTES * 3 / 4 && at[-1] == ' ')) {
            fputs("\\n", stdout);
            line = at;
        }
        if (*at == '"' || *at == '\\')
            printf("\\%c", *at);
        else if (*at == '&')
            fputs("&amp;", stdout);
        else if (!bytes || *at < ' ' || *at == 0x7f)
            putchar(bytes ? ' ' : '?');
        else
            fwrite(at, 1, bytes, stdout);
        at += bytes ? bytes : 1;
    }
}

static int32_t find_statement(const diagram *d, const char *name)
{
    for (int32_t i = 0; i < d->statement_count - 1; i++)
        if (strcmp(pxf_chain_picture(d->chain, i)->name, name) == 0)
            return i;
    return -1;
}

static void find_uses(diagram *d)
{
    d->uses[d->statement_count - 1] = FOR_RESULT;
    for (bool changed = true; changed;) {
        changed = false;
        for (int32_t i = d->read_count; i-- > 0;) {
            const pxf_read_info *read = pxf_chain_read(d->chain, i);
            const picture_use reader = d->uses[read->statement];
            const picture_use use = read->previous && reader != UNUSED ? FOR_NEXT_FRAME : reader;
            if (d->defined[i] >= 0 && d->uses[d->defined[i]] < use) {
                d->uses[d->defined[i]] = use;
                changed = true;
            }
        }
    }
}

static void survey(diagram *d)
{
    for (int32_t i = 0; i < d->statement_count; i++) {
        const pxf_picture_info *picture = pxf_chain_picture(d->chain, i);
        for (int32_t k = 0; k < picture->step_count; k++)
            d->steps[picture->first_step + k].statement = i;
    }
    const pxf_pass_info *pass;
    for (int32_t p = 0; (pass = pxf_chain_pass(d->chain, p)); p++) {
        for (int32_t i = 0; i < pass->step_count; i++) {
            step_place *step = &d->steps[pass->step_indices[i]];
            step->first_pass = step->first_pass ? step->first_pass : p + 1;
            step->last_pass = p + 1;
        }
    }
    for (int32_t i = 0; i < d->read_count; i++)
        d->defined[i] = find_statement(d, pxf_chain_read(d->chain, i)->name);
    find_uses(d);
}

static const char *greyed(const diagram *d, int32_t statement)
{
    return d->uses[statement] == UNUSED ? ", color=gray60, fontcolor=gray50" : "";
}

static bool print_step(const diagram *d, int32_t index)
{
    const step_place *step = &d->steps[index];
    char *text = pxf_chain_text(d->chain, index);
    if (!text)
        return false;
    printf("%sstep%d [label=\"", step->first_pass ? "    " : "  ", index);
    print_escaped(text);
    if (step->last_pass != step->first_pass)
        printf("\\n(until pass %d)", step->last_pass);
    printf("\"%s];\n", greyed(d, step->statement));
    pxf_free(text);
    return true;
}

/* A step is drawn in the first pass that it takes part in. */
static bool print_steps(const diagram *d)
{
    bool printed = true;
    const pxf_pass_info *pass;
    for (int32_t p = 0; (pass = pxf_chain_pass(d->chain, p)); p++) {
        printf("  subgraph cluster_pass%d {\n    label=\"pass %d, %s\";\n", p + 1, p + 1,
               pass->device->id);
        for (int32_t i = 0; i < pass->step_count; i++)
            if (d->steps[pass->step_indices[i]].first_pass == p + 1)
                printed &= print_step(d, pass->step_indices[i]);
        printf("  }\n");
    }
    for (int32_t i = 0; i < pxf_chain_length(d->chain); i++)
        if (!d->steps[i].first_pass)
            printed &= print_step(d, i);
    return printed;
}

static void print_end(const char *node, const char *label, const pxf_image *shape)
{
    printf("  %s [shape=oval, penwidth=2, label=\"%s\\n%dx%d %s %s\"];\n", node, label,
           shape->width, shape->height, pxf_layout_name(shape->layout), pxf_type_name(shape->type));
}

/* The pass that has a picture's last step and one that reads it, and so frames it; else 0. */
static int32_t pass_around(const diagram *d, int32_t statement)
{
    const pxf_picture_info *picture = pxf_chain_picture(d->chain, statement);
    const int32_t pass = picture->step_count
                             ? d->steps[picture->first_step + picture->step_count - 1].first_pass
                             : 0;
    for (int32_t i = 0; i < d->read_count; i++) {
        const pxf_read_info *read = pxf_chain_read(d->chain, i);
        const pxf_picture_info *reader = pxf_chain_picture(d->chain, read->statement);
        if (d->defined[i] == statement && !read->previous && reader->step_count &&
            d->steps[read->step < 0 ? reader->first_step : read->step].first_pass == pass)
            return pass;
    }
    return 0;
}

static void print_name(const diagram *d, int32_t statement)
{
    static const char *const notes[] = {
        [UNUSED] = "\\n(unused)", [FOR_NEXT_FRAME] = "\\n(for the next frame)", [FOR_RESULT] = ""};
    printf("  picture%d [shape=oval, label=\"", statement);
    print_escaped(pxf_chain_picture(d->chain, statement)->name);
    printf("%s\"%s];\n", notes[d->uses[statement]], greyed(d, statement));
    const int32_t pass = pass_around(d, statement);
    if (pass)
        printf("  subgraph cluster_pass%d { picture%d; }\n", pass, statement);
}

/* The rest of an edge, into a statement's step, or into its picture if it has no more steps. */
static void print_target(const diagram *d, int32_t statement, int32_t step)
{
    const pxf_picture_info *picture = pxf_chain_picture(d->chain, statement);
    if (step < picture->first_step + picture->step_count)
        printf(" -> step%d", step);
    else if (picture->name)
        printf(" -> picture%d", statement);
    else
        printf(" -> result");
    printf(" [color=%s", d->uses[statement] == UNUSED ? "gray60" : "black");
}

static void print_statement(const diagram *d, int32_t statement)
{
    const pxf_picture_info *picture = pxf_chain_picture(d->chain, statement);
    if (picture->name)
        print_name(d, statement);
    for (int32_t k = picture->start ? 1 : 0; k <= picture->step_count; k++) {
        if (k)
            printf("  step%d", picture->first_step + k - 1);
        else
            printf("  input");
        print_target(d, statement, picture->first_step + k);
        printf("];\n");
    }
}

/* A second image is drawn once, where it is first read. */
static void print_source(const diagram *d, int32_t index)
{
    const char *name = pxf_chain_read(d->chain, index)->name;
    int32_t first = 0;
    while (strcmp(pxf_chain_read(d->chain, first)->name, name) != 0)
        first++;
    if (first == index) {
        printf("  image%d [shape=note, label=\"", first);
        print_escaped(name);
        printf("\"];\n");
    }
    printf("  image%d", first);
}

static void print_read(const diagram *d, int32_t index)
{
    const pxf_read_info *read = pxf_chain_read(d->chain, index);
    if (d->defined[index] >= 0)
        printf("  picture%d", d->defined[index]);
    else if (strcmp(read->name, "$input") == 0)
        printf("  input");
    else
        print_source(d, index);
    print_target(d, read->statement,
                 read->step < 0 ? pxf_chain_picture(d->chain, read->statement)->first_step
                                : read->step);
    printf("%s, label=\" ", read->previous ? ", style=dashed, constraint=false" : "");
    /* A picture is no file, whatever the parameter is called. */
    print_escaped(read->param && strcmp(read->param, "file") != 0 ? read->param : "");
    printf("%s\"];\n", read->previous ? " (previous)" : "");
}

bool cli_print_dot(pxf_chain *chain, const pxf_image shapes[2])
{
    diagram d = {.chain = chain};
    while (pxf_chain_picture(chain, d.statement_count))
        d.statement_count++;
    while (pxf_chain_read(chain, d.read_count))
        d.read_count++;
    d.steps = calloc((size_t)pxf_chain_length(chain) + 1, sizeof *d.steps);
    d.uses = calloc((size_t)d.statement_count + 1, sizeof *d.uses);
    d.defined = calloc((size_t)d.read_count + 1, sizeof *d.defined);
    bool printed = d.steps && d.uses && d.defined;
    if (printed) {
        survey(&d);
        printf("digraph chain {\n"
               "  graph [fontname=sans, labeljust=l, style=\"rounded,filled\", color=steelblue, "
               "fillcolor=aliceblue];\n"
               "  node [fontname=sans, shape=box, style=filled, fillcolor=white];\n"
               "  edge [fontname=sans, fontsize=10];\n");
        print_end("input", "$input", &shapes[0]);
        print_end("result", "result", &shapes[1]);
        printed = print_steps(&d);
        for (int32_t i = 0; i < d.statement_count; i++)
            print_statement(&d, i);
        for (int32_t i = 0; i < d.read_count; i++)
            print_read(&d, i);
        printf("}\n");
    }
    free(d.steps);
    free(d.uses);
    free(d.defined);
    return printed;
}
