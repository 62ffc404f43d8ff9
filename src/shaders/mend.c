/* Rewrites the GLSL of WebGL and of old hosts as 4.30, token by token. */
#include "shaders/describe.h"
#include "shaders/glsl.h"

#include <string.h>

char *pxf_glsl_without_comments(pxf_arena *arena, const char *text)
{
    char *copy = pxf_arena_string(arena, text, strlen(text));
    bool in_directive = false;
    for (char *at = copy; at && *at; at++) {
        in_directive = *at == '#' || (in_directive && (*at != '\n' || at[-1] == '\\'));
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
            continue;
        const bool is_block = at[1] == '*';
        char *end = is_block ? strstr(at + 2, "*/") : strchr(at, '\n');
        while (!is_block && end && end[-1] == '\\')
            end = strchr(end + 1, '\n');
        /* The compiler reports a comment that never ends. */
        if (!end)
            break;
        end += is_block ? 2 : 0;
        /* A directive goes on past the lines of a comment, which it must then keep. */
        const bool keeps_marks = in_directive && is_block;
        for (char *c = at + 2 * keeps_marks; c < end - 2 * keeps_marks; c++)
            *c = *c == '\n' ? '\n' : ' ';
        at = end - 1;
    }
    return copy;
}

/* Words that shaders were once free to declare: keywords, and after the bar functions. */
static const char LATER_WORDS[] =
    " active asm buffer cast centroid class coherent common enum extern external filter fixed flat"
    " goto half inline input interface long namespace noinline noperspective output packed"
    " partition patch precise public readonly resource restrict row_major sample shared short"
    " sizeof smooth static subroutine superp template this typedef union unsigned using volatile"
    " writeonly dvec2 dvec3 dvec4 dmat2 dmat3 dmat4 double image1D image2D image3D imageCube"
    " auto catch char delete explicit friend mutable new operator private protected register"
    " signed throw try typename virtual |"
    " round roundEven trunc sinh cosh tanh asinh acosh atanh modf isnan isinf inverse transpose"
    " determinant outerProduct fma frexp ldexp bitCount bitfieldReverse bitfieldExtract"
    " bitfieldInsert findLSB findMSB noise1 noise2 noise3 noise4 packUnorm4x8 packSnorm4x8"
    " unpackUnorm4x8 unpackSnorm4x8 textureGather barrier imageSize uaddCarry umulExtended"
    " texture2D textureCube texture2DLod ";

static const char *const REPLACEMENTS[][2] = {{"main", "pxf_main"},
                                              {"GL_ES", "PXF_GL_ES"},
                                              {"gl_TexCoord", "vec4[](vec4(pxf_uv(), 0, 1))"},
                                              {"gl_FragColor", "pxf_colour"},
                                              {"texture2D", "pxf_read"},
                                              {"textureCube", "pxf_read"},
                                              {"texture2DLod", "textureLod"},
                                              {"texture2DLodEXT", "textureLod"},
                                              {"gl_FragCoord", "pxf_coordinates()"},
                                              {"gl_GlobalInvocationID", "pxf_item()"},
                                              {"gl_WorkGroupID", "pxf_group()"},
                                              {"gl_NumWorkGroups", "pxf_all_groups"}};

/* The word's place in LATER_WORDS, or 0. */
static size_t later_word(const pxf_token *t)
{
    char word[24] = " ";
    if (!pxf_token_is_word(t) || (size_t)t->length > sizeof word - 3)
        return 0;
    memcpy(word + 1, t->text, (size_t)t->length);
    word[t->length + 1] = ' ';
    const char *found = strstr(LATER_WORDS, word);
    return found ? (size_t)(found - LATER_WORDS) + 1 : 0;
}

/* A variable may hide a function. A function that is declared under a condition may be a stand-in
 * for old drivers, so its uses must stay. */
static void find_declared(const pxf_token *t, bool declared[sizeof LATER_WORDS])
{
    const size_t functions = (size_t)(strchr(LATER_WORDS, '|') - LATER_WORDS);
    for (int32_t conditions = 0; t->length; t++) {
        conditions += pxf_token_opens_condition(t);
        const bool follows_type = pxf_token_is_word(t - 1) && !pxf_token_is(t - 1, "return") &&
                                  !pxf_token_is(t - 1, "else") && !t->directive && !t[-1].directive;
        const bool is_listed = pxf_token_is(t - 1, ",") && pxf_token_is(t + 1, "=");
        if (!(follows_type || is_listed) || !t[1].length || !strchr(";,=()[{", t[1].text[0]))
            continue;
        const size_t word = later_word(t);
        declared[word] |= word < functions || (pxf_token_is(t + 1, "(") && conditions == 0);
    }
    declared[0] = false;
}

/* The uniforms that are declared whatever the macros say. */
typedef struct uniform_list {
    const pxf_token *names[PXF_MAX_SHADER_ITEMS];
    int32_t count, conditions;
    bool in_declaration;
} uniform_list;

/* A shader that is also meant for other hosts declares what its own host does, and ours comes
 * first. */
static bool is_declared_again(uniform_list *known, const pxf_token *t)
{
    known->conditions += pxf_token_opens_condition(t);
    known->in_declaration = !t->directive && !strchr(";{=", t->text[0]) &&
                            (known->in_declaration || pxf_token_is(t, "uniform"));
    if (!known->in_declaration || !pxf_token_is_word(t) || !strchr(";,[", t[1].text[0]))
        return false;
    for (int32_t i = 0; i < known->count; i++)
        if (pxf_token_equal(known->names[i], t))
            return true;
    if (known->conditions == 0 && known->count < PXF_MAX_SHADER_ITEMS)
        known->names[known->count++] = t;
    return false;
}

/* Some preprocessors paste text, and make a decrement of `-x` where x is `-1`. */
static void part_signs(pxf_source_edit *edit, const pxf_token *t)
{
    if (!t->directive || !strchr("+-", t->text[0]))
        return;
    pxf_rewrite_drop(edit, t->text, t->text);
    pxf_text_add(&edit->text, pxf_token_is_word(t - 1) ? " " : "");
    pxf_rewrite_drop(edit, pxf_token_end(t), pxf_token_end(t));
    pxf_text_add(&edit->text, pxf_token_is_word(t + 1) ? " " : "");
}

/* `highp float;` declares nothing, which not every compiler allows. */
static bool is_bare_precision(const pxf_token *t)
{
    return pxf_token_is_precision(t) && pxf_token_is(t + 2, ";") && !t->directive &&
           !pxf_token_is(t - 1, "precision");
}

static const pxf_token *mend_directive(pxf_source_edit *edit, const pxf_token *t,
                                       pxf_text *directives)
{
    const bool is_extension = pxf_token_is_directive(t, "extension");
    if (!is_extension && !pxf_token_is_directive(t, "version"))
        return t;
    if (is_extension && pxf_token_starts(t + 2, "GL_") && !pxf_token_starts(t + 2, "GL_OES"))
        pxf_text_printf(directives, "#ifdef %1$.*2$s\n#extension %1$.*2$s : enable\n#endif\n",
                        t[2].text, t[2].length);
    pxf_rewrite_drop_line(edit, t);
    return pxf_token_next_line(t) - 1;
}

const char *pxf_glsl_modernise(pxf_arena *arena, const char *text, pxf_text *directives)
{
    const pxf_token *t = pxf_scan(arena, text);
    bool declared[sizeof LATER_WORDS] = {0};
    if (!t)
        return NULL;
    find_declared(t, declared);
    uniform_list uniforms = {0};
    pxf_source_edit edit = {.copied = text};
    for (; t->length; t++) {
        if (is_declared_again(&uniforms, t)) {
            pxf_rewrite_token(&edit, t, pxf_arena_printf(arena, "pxf_again%td", t->text - text));
        } else if (!pxf_token_is_word(t)) {
            part_signs(&edit, t);
            t = mend_directive(&edit, t, directives);
        } else if (declared[later_word(t)]) {
            pxf_rewrite_drop(&edit, t->text, t->text);
            pxf_text_add(&edit.text, PXF_RENAMED);
        } else if (is_bare_precision(t)) {
            pxf_rewrite_drop(&edit, t->text, t->text);
            pxf_text_add(&edit.text, "precision ");
        } else if (pxf_token_is(t, "gl_FragData") && pxf_token_is(t + 3, "]")) {
            pxf_rewrite_drop(&edit, t->text, pxf_token_end(t + 3));
            pxf_text_add(&edit.text, "pxf_colour");
        } else {
            for (size_t i = 0; i < PXF_COUNT(REPLACEMENTS); i++)
                if (pxf_token_is(t, REPLACEMENTS[i][0]))
                    pxf_rewrite_token(&edit, t, REPLACEMENTS[i][1]);
        }
    }
    return pxf_rewrite_finish(&edit, arena);
}
