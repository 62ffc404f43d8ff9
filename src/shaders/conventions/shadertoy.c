/* Shadertoy: a file with `mainImage`, or the site's JSON, which has all of a shader's tabs. */
#include "shaders/conventions/conventions.h"
#include "shaders/json.h"

#include <string.h>

enum { CHANNELS = 4, CUBE_SIDE = 1024, CUBE_FACES = 6, MOST_TABS = 16 };

const pxf_host_value pxf_shadertoy_values[] = {
    {"iResolution", "vec3", PXF_FROM_TARGET_SIZE, {0}},
    {"iTime", "float", PXF_FROM_TIME, {0}},
    {"iGlobalTime", "float", PXF_FROM_TIME, {0}},
    {"iTimeDelta", "float", PXF_FROM_INTERVAL, {1.0 / 60}},
    {"iFrameRate", "float", PXF_FROM_RATE, {60}},
    {"iFrame", "int", PXF_FROM_FRAME, {0}},
    {"iMouse", "vec4", PXF_FROM_MOUSE, {0}},
    {"iDate", "vec4", PXF_FROM_DATE, {2000, 0, 1}},
    {"iSampleRate", "float", PXF_FROM_DEFAULT, {44100}},
    {0}};

/* The direction of a pixel in a strip of a cube's six faces, in OpenGL's order. */
#define CUBE_DIRECTION                                                                             \
    "vec2 pxf_face_point() { return mod(pxf_point(), pxf_target_size.x); }\n"                      \
    "vec3 pxf_direction() {\n"                                                                     \
    "    vec2 p = 2.0 * pxf_face_point() * pxf_target_size.z - 1.0;\n"                             \
    "    return normalize(vec3[](vec3(1, -p.y, -p.x), vec3(-1, -p.y, p.x), vec3(p.x, 1, p.y),\n"   \
    "        vec3(p.x, -1, -p.y), vec3(p.x, -p.y, 1), vec3(-p.x, -p.y, -1))\n"                     \
    "        [int(pxf_point().y * pxf_target_size.z)]);\n"                                         \
    "}\n"

static const char CUBE_FROM_PICTURE[] = CUBE_DIRECTION
    "void pxf_shade() {\n"
    "    vec3 d = pxf_direction();\n"
    "    vec2 panorama = 0.5 + vec2(atan(d.x, -d.z) / 6.2831853, asin(d.y) / 3.1415927);\n"
    "    vec2 strip = vec2(pxf_uv().x, 1.0 - pxf_uv().y);\n"
    "    pxf_colour = texture(pxf_source, pxf_sizes[0].y == 6.0 * pxf_sizes[0].x ? strip\n"
    "                                                                            : panorama);\n"
    "}\n";

static const char IMAGE_ENTRY[] = "void pxf_shade() { mainImage(pxf_colour, pxf_point()); }\n";
static const char CUBE_ENTRY[] =
    "void pxf_shade() { mainCubemap(pxf_colour, pxf_face_point(), vec3(0), pxf_direction()); }\n";

/* One of the site's tabs, or the whole of a plain file. */
typedef struct tab {
    enum { BUFFER, CUBE, IMAGE } kind; /* in the order in which they run */
    const pxf_json *listed;
    const pxf_source *source;
    pxf_shader_pass pass;
} tab;

typedef struct toy {
    pxf_shader *shader;
    const pxf_source *common;
    tab tabs[MOST_TABS];
    int32_t tab_count;
    struct {
        const char *id;
        int32_t texture;
    } media[MOST_TABS * CHANNELS];
    int32_t media_count;
    pxf_error *error;
} toy;

static bool is_json(const pxf_source *source)
{
    return pxf_token_is(source->tokens, "{") || pxf_token_is(source->tokens, "[");
}

static bool recognises(const pxf_source *source)
{
    if (is_json(source))
        return strstr(source->text, "\"renderpass\"") || strstr(source->text, "\"Shader\"") ||
               pxf_token_is(source->tokens + 1, "\"Error\"");
    for (const pxf_token *t = source->tokens; (t = pxf_token_find(t, "main")); t++)
        if (pxf_token_is(t - 1, "void") &&
            (pxf_token_is(t + 2, ")") || pxf_token_is(t + 2, "void")))
            return false;
    return pxf_token_find(source->tokens, "mainImage");
}

static void make_cube(pxf_shader *shader, pxf_shader_pass *pass)
{
    pass->format = PXF_TEXELS_HALF;
    pass->size[0] = pxf_formula_of(&shader->arena, (pxf_formula_term){.number = CUBE_SIDE});
    pass->size[1] =
        pxf_formula_of(&shader->arena, (pxf_formula_term){.number = CUBE_SIDE * CUBE_FACES});
}

static int32_t add_faces(pxf_shader *shader, int32_t picture)
{
    const char *name = pxf_shader_printf(shader, "the faces of %s", shader->textures[picture].name);
    if (pxf_shader_find_texture(shader, name) >= 0)
        return pxf_shader_find_texture(shader, name);
    pxf_shader_pass pass = {
        .bindings = {{.name = "pxf_source", .texture = picture}}, .binding_count = 1, .model = -1};
    pass.target = pxf_shader_add_texture(
        shader, &(pxf_shader_texture){.name = name, .kind = PXF_TEXTURE_BUFFER});
    make_cube(shader, &pass);
    pxf_code_add(shader, &pass.code, CUBE_FROM_PICTURE);
    pxf_shader_add_pass(shader, &pass);
    return pass.target;
}

static const char *channel_name(int32_t channel)
{
    static const char *const names[] = {"iChannel0", "iChannel1", "iChannel2", "iChannel3"};
    return names[channel];
}

static pxf_status bind_channel(const toy *t, tab *reader, int32_t channel, int32_t texture,
                               pxf_shader_sampler sampler)
{
    pxf_shader *shader = t->shader;
    if (texture < 0)
        return PXF_OK;
    pxf_shader_binding binding = {
        channel_name(channel), texture,
        pxf_shader_choose_sampler(shader, shader->textures[texture].name, sampler), false};
    binding.is_declared =
        pxf_source_declares_sampler(reader->source, binding.name, &binding.sampler.type);
    if (binding.sampler.type == PXF_SAMPLER_CUBE &&
        shader->textures[texture].kind == PXF_TEXTURE_PICTURE)
        binding.texture = add_faces(shader, texture);
    return pxf_shader_bind(shader, &reader->pass, binding, t->error);
}

static int32_t binding_of(const pxf_shader_pass *pass, int32_t channel)
{
    for (int32_t i = 0; i < pass->binding_count; i++)
        if (strcmp(pass->bindings[i].name, channel_name(channel)) == 0)
            return i;
    return -1;
}

/* The unused uniform makes a file's own declaration a second one, which is put aside. */
static void add_channel_sizes(pxf_shader *shader, pxf_shader_pass *pass)
{
    const char *sizes = "";
    for (int32_t channel = 0; channel < CHANNELS; channel++) {
        const int32_t i = binding_of(pass, channel);
        sizes = pxf_shader_printf(
            shader, "%s%s%s", sizes, channel ? ", " : "",
            i < 0 ? "vec3(0)"
                  : pxf_shader_printf(shader, "vec3(pxf_sizes[%d].%s, 1)", i,
                                      pass->bindings[i].sampler.type ? "xx" : "xy"));
    }
    pxf_code_add(
        shader, &pass->code,
        pxf_shader_printf(shader,
                          "uniform vec3 iChannelResolution[4];\n#define iChannelResolution "
                          "pxf_channel_sizes\nvec3 pxf_channel_sizes[4] = vec3[](%s);\n",
                          sizes));
}

static bool tab_mentions(const toy *t, const tab *reader, const char *name)
{
    return pxf_token_find(reader->source->tokens, name) ||
           (t->common && pxf_token_find(t->common->tokens, name));
}

static void add_tab(const toy *t, tab *added)
{
    pxf_shader *shader = t->shader;
    pxf_pass_code *code = &added->pass.code;
    pxf_code_add(shader, code, "#define HW_PERFORMANCE 1\n#define PXF_GL_ES 1\n");
    if (tab_mentions(t, added, "iChannelResolution"))
        add_channel_sizes(shader, &added->pass);
    if (tab_mentions(t, added, "iChannelTime"))
        pxf_code_add(shader, code,
                     "uniform float iChannelTime[4];\n#define iChannelTime pxf_channel_times\n"
                     "float pxf_channel_times[4] = float[](iTime, iTime, iTime, iTime);\n");
    if (added->kind == CUBE) {
        pxf_code_add(shader, code,
                     CUBE_DIRECTION "vec3 pxf_face_size = vec3(pxf_target_size.xx, 1);\n"
                                    "#define iResolution pxf_face_size\n");
        make_cube(shader, &added->pass);
    }
    if (t->common)
        pxf_code_add_source(shader, code, t->common);
    pxf_code_add_source(shader, code, added->source);
    pxf_code_add(shader, code, added->kind == CUBE ? CUBE_ENTRY : IMAGE_ENTRY);
    pxf_shader_add_pass(shader, &added->pass);
}

/* --- A plain file --- */

/* The input is sampled as the site's videos are, and other pictures as its textures. */
static pxf_status describe_file(toy *t)
{
    pxf_shader *shader = t->shader;
    const pxf_source *source = shader->sources[0];
    tab *only = t->tabs;
    *only = (tab){.kind = IMAGE,
                  .source = source,
                  .pass = {.path = source->path, .is_lenient = true, .model = -1}};
    PXF_TRY(pxf_shader_add_declared(shader, source, t->error));
    /* A file may declare the channels' sizes and times, but those are never the user's to set. */
    for (int32_t i = shader->value_count; i-- > 0;)
        if (strncmp(shader->values[i].name, "iChannel", strlen("iChannel")) == 0)
            shader->values[i] = shader->values[--shader->value_count];
    for (int32_t i = 0; i < shader->texture_count; i++)
        if (strncmp(shader->textures[i].name, "iChannel", strlen("iChannel")) != 0)
            PXF_TRY(pxf_shader_bind(shader, &only->pass,
                                    (pxf_shader_binding){shader->textures[i].name, i, {0}, true},
                                    t->error));
    const bool mipmaps =
        tab_mentions(t, only, "textureLod") || tab_mentions(t, only, "textureGrad");
    for (int32_t channel = 0; channel < CHANNELS; channel++) {
        if (!tab_mentions(t, only, channel_name(channel)) && !tab_mentions(t, only, "iChannel") &&
            (channel || !tab_mentions(t, only, "iChannelResolution")))
            continue;
        const int32_t texture =
            pxf_shader_add_texture(shader, &(pxf_shader_texture){.name = channel_name(channel)});
        shader->input = channel ? shader->input : texture;
        const pxf_sampling modes = {.address = channel ? PXF_ADDRESS_REPEAT : PXF_ADDRESS_CLAMP};
        PXF_TRY(bind_channel(t, only, channel, texture,
                             (pxf_shader_sampler){.modes = modes, .mipmaps = mipmaps}));
    }
    only->pass.target = shader->result = pxf_shader_add_texture(shader, &PXF_RESULT_TEXTURE);
    add_tab(t, only);
    return PXF_OK;
}

/* --- The site's JSON. Its API and its own pages use different keys. --- */

static const pxf_json *either(const pxf_json *object, const char *key, const char *other)
{
    return pxf_json_get(object, pxf_json_get(object, key)->kind ? key : other);
}

static const char *output_id(const pxf_json *listed)
{
    const pxf_json *outputs = pxf_json_get(listed, "outputs");
    return outputs->count ? pxf_json_get(outputs->items, "id")->text : "";
}

static pxf_status read_tab(toy *t, const pxf_json *listed)
{
    pxf_shader *shader = t->shader;
    const char *path = shader->sources[0]->path, *name = pxf_json_get(listed, "name")->text;
    const pxf_json *type = pxf_json_get(listed, "type");
    if (pxf_json_is(type, "sound")) {
        pxf_log_write(&shader->resolver->log, PXF_LOG_NOTICE, "%s: its Sound tab is left out",
                      path);
        return PXF_OK;
    }
    const pxf_source *source;
    name = *name ? name : "Image";
    PXF_TRY(pxf_shader_add_source(shader, pxf_shader_printf(shader, "%s (%s)", path, name),
                                  pxf_json_get(listed, "code")->text, &source, t->error));
    if (pxf_json_is(type, "common")) {
        t->common = source;
        return PXF_OK;
    }
    tab *added = &t->tabs[t->tab_count++];
    *added = (tab){pxf_json_is(type, "buffer")    ? BUFFER
                   : pxf_json_is(type, "cubemap") ? CUBE
                                                  : IMAGE,
                   listed,
                   source,
                   {.path = path, .name = name, .is_lenient = true, .model = -1}};
    added->pass.target =
        added->kind == IMAGE
            ? shader->result
            : pxf_shader_add_texture(
                  shader, &(pxf_shader_texture){
                              .name = pxf_shader_printf(shader, "buffer %s", output_id(listed)),
                              .kind = PXF_TEXTURE_KEPT});
    return PXF_OK;
}

/* A channel's own name, or with its tab's before it where another tab has taken that. */
static const char *media_name(const toy *t, const tab *reader, int32_t channel)
{
    pxf_text name = {0};
    if (pxf_shader_find_texture(t->shader, channel_name(channel)) < 0)
        return channel_name(channel);
    for (const char *c = reader->pass.name; *c; c++)
        pxf_text_append(&name, c, pxf_is_identifier((char[]){'_', *c, 0}));
    pxf_text_printf(&name, ".%s", channel_name(channel));
    const char *made = pxf_arena_take(&t->shader->arena, &name);
    return made ? made : "";
}

static int32_t find_media(toy *t, const tab *reader, int32_t channel, const pxf_json *input)
{
    /* A sound's first row is its spectrum, and its second its wave. */
    static const float silence[] = {0, 0.5F};
    pxf_shader *shader = t->shader;
    const pxf_json *type = either(input, "ctype", "type");
    const char *file = either(input, "src", "filepath")->text;
    const char *id = pxf_shader_printf(shader, "%s %s", type->text, file);
    for (int32_t i = 0; i < t->media_count; i++)
        if (strcmp(t->media[i].id, id) == 0)
            return t->media[i].texture;
    const bool moves = pxf_json_is(type, "video") || pxf_json_is(type, "webcam");
    const bool is_sound =
        !strncmp(type->text, "music", strlen("music")) || pxf_json_is(type, "mic");
    pxf_shader_texture texture = {
        .name = media_name(t, reader, channel),
        .stands_for =
            is_sound ? "sound"
            : pxf_json_is(type, "keyboard")
                ? "the keyboard"
                : pxf_shader_printf(shader, "the site's %s, which is not in the file", id),
        .is_flipped =
            !pxf_json_is(type, "cubemap") &&
            pxf_json_number(pxf_json_get(pxf_json_get(input, "sampler"), "vflip"), 1) == 0};
    if (is_sound)
        texture.data = (pxf_texture_data){{1, 2, 1}, 1, PXF_F32, false, silence};
    const int32_t index = pxf_shader_add_texture(shader, &texture);
    const bool is_first = !strcmp(texture.name, channel_name(0));
    if (is_first ? moves || pxf_json_is(type, "texture") : moves && shader->input < 0)
        shader->input = index;
    t->media[t->media_count].id = id;
    return t->media[t->media_count++].texture = index;
}

static pxf_shader_sampler sampler_of(const pxf_json *input)
{
    const pxf_json *sampler = pxf_json_get(input, "sampler");
    const pxf_json *filter = pxf_json_get(sampler, "filter"),
                   *type = either(input, "ctype", "type");
    return (pxf_shader_sampler){
        pxf_json_is(type, "cubemap")  ? PXF_SAMPLER_CUBE
        : pxf_json_is(type, "volume") ? PXF_SAMPLER_3D
                                      : PXF_SAMPLER_2D,
        {.filter = pxf_json_is(filter, "nearest") ? PXF_FILTER_NEAREST : PXF_FILTER_LINEAR,
         .address = pxf_json_is(pxf_json_get(sampler, "wrap"), "repeat") ? PXF_ADDRESS_REPEAT
                                                                         : PXF_ADDRESS_CLAMP},
        pxf_json_is(filter, "mipmap")};
}

static int32_t find_input(toy *t, const tab *reader, int32_t channel, const pxf_json *input)
{
    const pxf_json *type = either(input, "ctype", "type");
    const bool is_cube = strstr(either(input, "src", "filepath")->text, "previz/cubemap");
    if (!pxf_json_is(type, "buffer") && !is_cube)
        return find_media(t, reader, channel, input);
    for (const tab *writer = t->tabs; writer < t->tabs + t->tab_count; writer++)
        if (is_cube ? writer->kind == CUBE
                    : writer->kind == BUFFER &&
                          !strcmp(output_id(writer->listed), pxf_json_get(input, "id")->text))
            return writer->pass.target;
    return -1;
}

/* A channel that the tab leaves empty is black, as is a buffer that has no tab. */
static pxf_status bind_inputs(toy *t, tab *reader)
{
    static const float zeros[4] = {0};
    const pxf_json *inputs = pxf_json_get(reader->listed, "inputs");
    for (int32_t channel = 0; channel < CHANNELS; channel++) {
        const pxf_json *input = NULL;
        for (int32_t i = 0; i < inputs->count; i++)
            if (pxf_json_number(pxf_json_get(&inputs->items[i], "channel"), -1) == channel)
                input = &inputs->items[i];
        int32_t texture = input ? find_input(t, reader, channel, input) : -1;
        if (texture < 0)
            texture = pxf_shader_add_texture(
                t->shader, &(pxf_shader_texture){.name = "an empty channel",
                                                 .kind = PXF_TEXTURE_DATA,
                                                 .data = {{1, 1, 1}, 4, PXF_F32, false, zeros}});
        PXF_TRY(bind_channel(t, reader, channel, texture,
                             input ? sampler_of(input) : (pxf_shader_sampler){0}));
    }
    return PXF_OK;
}

static pxf_status find_tabs(const toy *t, const pxf_json *root, const pxf_json **tabs)
{
    const pxf_source_line file = {t->shader->sources[0]->path, 0};
    if (root->kind == PXF_JSON_ARRAY && root->count > 1)
        return pxf_shader_fail(file, t->error, "it holds %d shaders: save one of them by itself",
                               root->count);
    root = root->kind == PXF_JSON_ARRAY && root->count ? root->items : root;
    if (*pxf_json_get(root, "Error")->text)
        return pxf_shader_fail(file, t->error, "it holds no shader, only the site's answer: %.200s",
                               pxf_json_get(root, "Error")->text);
    root = pxf_json_get(root, "Shader")->kind ? pxf_json_get(root, "Shader") : root;
    *tabs = pxf_json_get(root, "renderpass");
    if (!(*tabs)->count)
        return pxf_shader_fail(file, t->error,
                               "this JSON is not Shadertoy's: it has no renderpass");
    return (*tabs)->count > MOST_TABS
               ? pxf_shader_fail(file, t->error, "a Shadertoy may have %d tabs", MOST_TABS)
               : PXF_OK;
}

static pxf_status describe_json(toy *t)
{
    pxf_shader *shader = t->shader;
    const pxf_source *source = shader->sources[0];
    pxf_json root;
    const pxf_json *tabs;
    PXF_TRY(pxf_shader_read_json(shader, source, source->tokens->text, strchr(source->text, 0),
                                 &root, t->error));
    PXF_TRY(find_tabs(t, &root, &tabs));
    shader->result = pxf_shader_add_texture(shader, &PXF_RESULT_TEXTURE);
    for (int32_t i = 0; i < tabs->count; i++)
        PXF_TRY(read_tab(t, &tabs->items[i]));
    /* The image's channels come first to their plain names. */
    bool has_image = false;
    for (int32_t kind = IMAGE; kind >= BUFFER; kind--)
        for (tab *each = t->tabs; each < t->tabs + t->tab_count; each++) {
            has_image |= each->kind == IMAGE;
            PXF_TRY((int32_t)each->kind == kind ? bind_inputs(t, each) : PXF_OK);
        }
    for (int32_t kind = BUFFER; kind <= IMAGE; kind++)
        for (tab *each = t->tabs; each < t->tabs + t->tab_count; each++)
            if ((int32_t)each->kind == kind)
                add_tab(t, each);
    return has_image ? PXF_OK
                     : pxf_shader_fail(((pxf_source_line){source->path, 0}), t->error,
                                       "it has no Image tab");
}

static pxf_status describe(pxf_shader *shader, pxf_error *error)
{
    toy *t = pxf_arena_alloc(&shader->arena, 1, sizeof *t);
    if (!t)
        return pxf_fail_memory(error, shader->label);
    t->shader = shader;
    t->error = error;
    PXF_TRY(is_json(shader->sources[0]) ? describe_json(t) : describe_file(t));
    pxf_shader_add_host_values(shader, pxf_shadertoy_values);
    return PXF_OK;
}

const pxf_convention pxf_shadertoy_convention = {.name = "Shadertoy",
                                                 .bottom_up = true,
                                                 .is_display = true,
                                                 .alpha = {PXF_ALPHA_DROP, PXF_ALPHA_DROP},
                                                 .recognises = recognises,
                                                 .describe = describe};
