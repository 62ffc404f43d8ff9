/* The Interactive Shader Format: GLSL after a comment of JSON that lists its inputs and passes. */
#include "base/system.h"
#include "shaders/conventions/conventions.h"
#include "shaders/json.h"

#include <math.h>
#include <string.h>

static const pxf_host_value HOST_VALUES[] = {
    {"RENDERSIZE", "vec2", PXF_FROM_TARGET_SIZE, {0}}, {"TIME", "float", PXF_FROM_TIME, {0}},
    {"TIMEDELTA", "float", PXF_FROM_INTERVAL, {0}},    {"FRAMEINDEX", "int", PXF_FROM_FRAME, {0}},
    {"DATE", "vec4", PXF_FROM_DATE, {2000, 1, 1}},     {0}};

/* They are functions, so that a shader's own variable may be called `texture`. */
static const char IMAGE_FUNCTIONS[] =
    "vec2 IMG_SIZE(sampler2D s) { return vec2(textureSize(s, 0)); }\n"
    "vec4 IMG_NORM_PIXEL(sampler2D s, vec2 at) { return texture(s, at); }\n"
    "vec4 IMG_PIXEL(sampler2D s, vec2 at) { return texture(s, at / IMG_SIZE(s)); }\n"
    "#define IMG_THIS_NORM_PIXEL(s) IMG_NORM_PIXEL(s, isf_FragNormCoord)\n"
    "#define IMG_THIS_PIXEL IMG_THIS_NORM_PIXEL\n"
    "#define isf_FragCoord floor(isf_FragNormCoord * pxf_target_size.xy)\n"
    "#define vv_FragNormCoord isf_FragNormCoord\n"
    "#define vv_FragCoord isf_FragCoord\n";

static const char FRAGMENT_NAMES[] = "#define varying in\n"
                                     "#define isf_FragNormCoord pxf_uv()\n";

static const char VERTEX_NAMES[] = "#define varying out\n"
                                   "#define isf_FragNormCoord pxf_corner\n"
                                   "#define isf_vertShaderInit()\n"
                                   "#define vv_vertShaderInit()\n"
                                   "#define ftransform() gl_Position\n";

typedef struct isf_file {
    pxf_shader *shader;
    const pxf_source *source, *vertex;
    pxf_source_line place; /* for messages: the file alone */
    pxf_json header;
    pxf_error *error;
} isf_file;

/* The '{' that opens a comment before all code, or NULL. */
static const char *find_header(const pxf_source *source)
{
    const pxf_token *code = source->tokens;
    while (code->directive)
        code++;
    for (const char *at = source->text; (at = strstr(at, "/*")) && at < code->text;) {
        at += 2 + strspn(at + 2, " \t\n*");
        if (*at == '{' && strchr("\"}/", at[1 + strspn(at + 1, " \t\n")]))
            return at;
    }
    return NULL;
}

static bool recognises(const pxf_source *source)
{
    return find_header(source) && pxf_source_defines(source, "main");
}

static pxf_status check_name(const isf_file *f, const char *name, const char *what)
{
    return pxf_is_identifier(name)
               ? PXF_OK
               : pxf_shader_fail(f->place, f->error, "%s must be a name in GLSL, not '%.80s'", what,
                                 name);
}

/* A number without a name goes by its own digits. */
static void read_labels(const isf_file *f, const pxf_json *input, pxf_shader_value *value)
{
    const pxf_json *numbers = pxf_json_get(input, "VALUES"), *names = pxf_json_get(input, "LABELS");
    const size_t count = (size_t)numbers->count;
    const char **labels =
        (const char **)pxf_arena_alloc(&f->shader->arena, count + 1, sizeof *labels);
    double *labelled = pxf_arena_alloc(&f->shader->arena, count + 1, sizeof *labelled);
    for (size_t i = 0; labels && labelled && i < count; i++) {
        labelled[i] = pxf_json_number(&numbers->items[i], 0);
        value->min = i ? fmin(value->min, labelled[i]) : labelled[i];
        value->max = i ? fmax(value->max, labelled[i]) : labelled[i];
        const char *name = names->count == numbers->count ? names->items[i].text : "";
        labels[i] = *name ? name : pxf_arena_printf(&f->shader->arena, "%.10g", labelled[i]);
    }
    value->labelled = count ? labelled : NULL;
    value->labels = count ? labels : NULL;
}

/* A number, or a member of a list of them. */
static double member(const pxf_json *input, const char *key, int32_t index, double otherwise)
{
    const pxf_json *found = pxf_json_get(input, key);
    return pxf_json_number(index < found->count ? &found->items[index] : found, otherwise);
}

static void add_value(const isf_file *f, const pxf_json *input, const char *name, const char *type)
{
    const pxf_json *kind = pxf_json_get(input, "TYPE");
    const char *label = pxf_json_get(input, "LABEL")->text;
    pxf_shader_value value = {.name = name,
                              .help = *label ? label : NULL,
                              .label = *label ? label : NULL,
                              .is_colour = pxf_json_is(kind, "color"),
                              .is_event = pxf_json_is(kind, "event")};
    pxf_shader_value_type(&value, type);
    if (!value.is_colour) {
        value.min = member(input, "MIN", 0, 0);
        value.max =
            fmax(member(input, "MAX", 0, value.min + 1), member(input, "MAX", 1, value.min));
    }
    read_labels(f, input, &value);
    double numbers[4];
    for (int32_t i = 0; i < 4; i++) {
        const double middle = value.labelled     ? value.labelled[0]
                              : value.is_colour  ? i == 3
                              : value.length > 1 ? 0
                                                 : (value.min + value.max) / 2;
        numbers[i] = member(input, "DEFAULT", i,
                            member(input, "IDENTITY", i, value.kind == PXF_BOOLEAN ? 0 : middle));
    }
    pxf_shader_value_default(f->shader, &value, numbers, 4);
    pxf_shader_add_value(f->shader, &value);
}

static pxf_status add_input(const isf_file *f, const pxf_json *input)
{
    static const char *const types[][2] = {{"float", "float"}, {"long", "int"},   {"int", "int"},
                                           {"bool", "bool"},   {"event", "bool"}, {"color", "vec4"},
                                           {"point2D", "vec2"}};
    static const float flat_wave[] = {0.5F, 0.5F, 0.5F, 1}, no_tones[] = {0, 0, 0, 1};
    const char *name = pxf_json_get(input, "NAME")->text;
    const pxf_json *type = pxf_json_get(input, "TYPE");
    PXF_TRY(check_name(f, name, "an input's NAME"));
    for (size_t i = 0; i < PXF_COUNT(types); i++)
        if (pxf_json_is(type, types[i][0])) {
            add_value(f, input, name, types[i][1]);
            return PXF_OK;
        }
    pxf_shader_texture texture = {.name = name};
    if (pxf_json_is(type, "audio") || pxf_json_is(type, "audioFFT")) {
        texture.stands_for = "sound";
        texture.data = (pxf_texture_data){
            {1, 1, 1}, 4, PXF_F32, false, pxf_json_is(type, "audio") ? flat_wave : no_tones};
    } else if (!pxf_json_is(type, "image")) {
        return pxf_shader_fail(f->place, f->error, "the input %s has the unknown TYPE '%.80s'",
                               name, type->text);
    }
    const int32_t index = pxf_shader_add_texture(f->shader, &texture);
    if (!texture.stands_for &&
        (f->shader->input < 0 || !strcmp(name, "inputImage") || !strcmp(name, "startImage")))
        f->shader->input = index;
    return PXF_OK;
}

static const char *beside(const isf_file *f, const char *name)
{
    const char *path = f->source->path, *slash = strrchr(path, '/');
    pxf_text joined = {0};
    pxf_path_join(&joined,
                  pxf_shader_printf(f->shader, "%.*s", slash ? (int)(slash - path + 1) : 0, path),
                  name);
    return pxf_arena_take(&f->shader->arena, &joined);
}

/* The first version lists them in an array. */
static pxf_status add_import(const isf_file *f, const pxf_json *import)
{
    const char *name = *import->key ? import->key : pxf_json_get(import, "NAME")->text;
    const pxf_json *path = pxf_json_get(import, "PATH");
    PXF_TRY(check_name(f, name, "an IMPORTED image's name"));
    if (!*path->text)
        return pxf_shader_fail(f->place, f->error, "the IMPORTED image %s %s", name,
                               path->count
                                   ? "is a cube of several files, and only one can be imported"
                                   : "has no PATH");
    pxf_shader_add_texture(f->shader,
                           &(pxf_shader_texture){.name = name, .file = beside(f, path->text)});
    return PXF_OK;
}

/* The first version lists kept buffers apart from the passes: as names, or as objects by name. */
static const pxf_json *listed_buffer(const isf_file *f, const char *name)
{
    const pxf_json *list = pxf_json_get(&f->header, "PERSISTENT_BUFFERS");
    for (int32_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i].key, name) || !strcmp(list->items[i].text, name))
            return &list->items[i];
    return NULL;
}

/* Passes that share a target need not all describe it. */
static const pxf_json *buffer_setting(const isf_file *f, const pxf_json *pass, const char *key)
{
    const char *name = pxf_json_get(pass, "TARGET")->text;
    const pxf_json *found = pxf_json_get(pass, key), *passes = pxf_json_get(&f->header, "PASSES");
    for (int32_t i = 0; *name && !found->kind && i < passes->count; i++)
        if (strcmp(pxf_json_get(&passes->items[i], "TARGET")->text, name) == 0)
            found = pxf_json_get(&passes->items[i], key);
    return *name && !found->kind && listed_buffer(f, name)
               ? pxf_json_get(listed_buffer(f, name), key)
               : found;
}

static pxf_status add_buffer(const isf_file *f, const pxf_json *pass)
{
    const char *name = pxf_json_get(pass, "TARGET")->text;
    if (!*name)
        return PXF_OK;
    PXF_TRY(check_name(f, name, "a pass's TARGET"));
    const bool kept =
        listed_buffer(f, name) || pxf_json_number(buffer_setting(f, pass, "PERSISTENT"), 0) > 0;
    const int32_t index = pxf_shader_add_texture(
        f->shader,
        &(pxf_shader_texture){.name = name, .kind = kept ? PXF_TEXTURE_KEPT : PXF_TEXTURE_BUFFER});
    return index >= 0 && f->shader->textures[index].kind == PXF_TEXTURE_PICTURE
               ? pxf_shader_fail(f->place, f->error, "%s is both an image and a pass's TARGET",
                                 name)
               : PXF_OK;
}

static bool find_term(void *context, const char *name, pxf_formula_term *term)
{
    const bool height = strcmp(name, "HEIGHT") == 0;
    *term = height || strcmp(name, "WIDTH") == 0
                ? (pxf_formula_term){.kind = PXF_TERM_FRAME_SIDE, .axis = height}
                : (pxf_formula_term){.kind = PXF_TERM_VALUE,
                                     .index = pxf_shader_find_value(context, name)};
    return term->index >= 0;
}

static void add_stage(const isf_file *f, pxf_pass_code *code, const pxf_source *source,
                      int32_t index)
{
    pxf_shader *shader = f->shader;
    pxf_code_add(shader, code, source == f->vertex ? VERTEX_NAMES : FRAGMENT_NAMES);
    pxf_code_add(shader, code, IMAGE_FUNCTIONS);
    /* It is no uniform, so that the other passes' code drops out. */
    pxf_code_add(shader, code, pxf_shader_printf(shader, "int PASSINDEX = %d;\n", index));
    for (int32_t i = 0; i < shader->texture_count; i++) {
        const char *name = shader->textures[i].name;
        if (pxf_is_identifier(name) &&
            strstr(source->text, pxf_shader_printf(shader, "_%s_", name)))
            pxf_code_add(shader, code,
                         pxf_shader_printf(shader,
                                           "#define _%s_imgRect vec4(0, 0, IMG_SIZE(%s))\n"
                                           "#define _%s_imgSize IMG_SIZE(%s)\n"
                                           "#define _%s_flip false\n",
                                           name, name, name, name, name));
    }
    pxf_code_add_source(shader, code, source);
    pxf_code_add(shader, code,
                 source == f->vertex ? "void pxf_place() { pxf_main(); }\n"
                                     : "void pxf_shade() { pxf_main(); }\n");
}

static pxf_status add_pass(const isf_file *f, const pxf_json *listed, int32_t index, bool is_last)
{
    static const char *const sides[] = {"WIDTH", "HEIGHT"};
    pxf_shader *shader = f->shader;
    const int32_t target = pxf_shader_find_texture(shader, pxf_json_get(listed, "TARGET")->text);
    const bool floats = target < 0 || pxf_json_number(buffer_setting(f, listed, "FLOAT"), 0) > 0;
    pxf_shader_pass pass = {.path = f->source->path,
                            .is_lenient = true,
                            .target = target < 0 ? shader->result : target,
                            .model = -1,
                            .format = floats ? PXF_TEXELS_FLOAT : PXF_TEXELS_CODE};
    for (int32_t axis = 0; target >= 0 && axis < 2; axis++) {
        const char *text = buffer_setting(f, listed, sides[axis])->text;
        const pxf_status status =
            *text ? pxf_formula_read_infix(text, find_term, shader, &shader->arena,
                                           &pass.size[axis], f->error)
                  : PXF_OK;
        if (status != PXF_OK) {
            pxf_error_prefix(f->error, "%s: the %s of %s", pass.path, sides[axis],
                             shader->textures[target].name);
            return status;
        }
    }
    add_stage(f, &pass.code, f->source, index);
    if (f->vertex)
        add_stage(f, &pass.vertex, f->vertex, index);
    PXF_TRY(pxf_shader_bind_mentioned(shader, &pass, f->source, f->error));
    pxf_shader_add_pass(shader, &pass);
    if (is_last && target >= 0)
        pxf_shader_add_copy(shader, target, shader->result);
    return PXF_OK;
}

/* In a function, and under no #if. */
static bool is_surely_used(const pxf_token *t, const pxf_token *name)
{
    for (int32_t conditions = 0; t->length; t++) {
        conditions += pxf_token_opens_condition(t);
        if (!t->global && !t->directive && !conditions && pxf_token_equal(t, name))
            return !pxf_token_is_word(t - 1) || pxf_token_is(t - 1, "return");
    }
    return false;
}

/* Drivers link a fragment shader whose inputs nothing writes, and the picture is then wrong. */
static pxf_status refuse_varyings(const isf_file *f, const char *vertex_path)
{
    const pxf_token *all = f->source->tokens;
    for (const pxf_token *t = all; t->length; t++) {
        if (!t->global || !(pxf_token_is(t, "varying") || pxf_token_is(t, "in")))
            continue;
        const pxf_token *name = t + 2 + pxf_token_is_precision(t + 1);
        if (is_surely_used(all, name))
            return pxf_shader_fail(pxf_source_line_at(f->source, t->text), f->error,
                                   "%.*s comes from a vertex shader, but there is no %s",
                                   name->length, name->text, vertex_path);
    }
    return PXF_OK;
}

static pxf_status read_vertex_shader(isf_file *f)
{
    static const char *const extensions[] = {"vs", "vert", "VS"};
    pxf_resolver *resolver = f->shader->resolver;
    const char *path = f->source->path, *dot = strrchr(path, '.'), *bytes;
    const int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));
    size_t size;
    for (size_t i = 0; i < PXF_COUNT(extensions); i++) {
        const char *other = pxf_shader_printf(f->shader, "%.*s.%s", stem, path, extensions[i]);
        if (strcmp(other, path) != 0 &&
            resolver->read_file(resolver, other, &bytes, &size, NULL) == PXF_OK)
            return pxf_shader_add_source(f->shader, other, NULL, &f->vertex, f->error);
    }
    return refuse_varyings(f, pxf_shader_printf(f->shader, "%.*s.vs", stem, path));
}

static pxf_status for_each(const isf_file *f, const char *key,
                           pxf_status (*add)(const isf_file *, const pxf_json *))
{
    const pxf_json *list = pxf_json_get(&f->header, key);
    if (list->kind == PXF_JSON_NUMBER || list->kind == PXF_JSON_STRING)
        return pxf_shader_fail(f->place, f->error, "%s must be a list", key);
    f->shader->is_crowded |= list->count > PXF_MAX_SHADER_ITEMS;
    for (int32_t i = 0; i < list->count && !f->shader->is_crowded; i++)
        PXF_TRY(add(f, &list->items[i]));
    return PXF_OK;
}

static pxf_status describe(pxf_shader *shader, pxf_error *error)
{
    const pxf_source *source = shader->sources[0];
    isf_file f = {.shader = shader, .source = source, .place = {source->path, 0}, .error = error};
    const char *header = find_header(source), *end = strstr(header, "*/");
    PXF_TRY(pxf_shader_read_json(shader, source, header, end ? end : strchr(header, 0), &f.header,
                                 error));
    PXF_TRY(read_vertex_shader(&f));
    PXF_TRY(for_each(&f, "INPUTS", add_input));
    PXF_TRY(for_each(&f, "IMPORTED", add_import));
    PXF_TRY(for_each(&f, "PASSES", add_buffer));
    PXF_TRY(pxf_shader_add_declared(shader, source, error));
    pxf_shader_add_host_values(shader, HOST_VALUES);
    shader->result = pxf_shader_add_texture(shader, &PXF_RESULT_TEXTURE);
    const pxf_json *passes = pxf_json_get(&f.header, "PASSES");
    for (int32_t i = 0; i < passes->count && !shader->is_crowded; i++)
        PXF_TRY(add_pass(&f, &passes->items[i], i, i == passes->count - 1));
    return passes->count ? PXF_OK : add_pass(&f, passes, 0, true);
}

const pxf_convention pxf_isf_convention = {.name = "ISF",
                                           .bottom_up = true,
                                           .alpha = {PXF_ALPHA_BLACK, PXF_ALPHA_KEEP},
                                           .recognises = recognises,
                                           .describe = describe};
