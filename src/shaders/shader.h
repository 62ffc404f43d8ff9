/* A fragment shader of any convention, described as values, textures and passes.
 *
 * A pass's code is GLSL that may use these, besides its values and samplers:
 *
 *   pxf_colour               the pixel that it makes, which starts as zeros
 *   pxf_pixel()              its whole coordinates
 *   pxf_point(), pxf_uv()    its centre, in pixels and from 0 to 1
 *   pxf_target_size          the target's width, height and their reciprocals
 *   pxf_sizes[i]             the same for binding i
 *   pxf_offsets[i]           how far that texture's content has moved, in pixels
 *   PXF_ALIGNED              bit i: binding i has the target's size; for a pass that `fetches`
 *   PXF_GL_ES                what the user's GL_ES stands for, if it defines this
 *   pxf_target               the image that a pass with its own `group` must write
 */
#ifndef PXF_SHADERS_SHADER_H
#define PXF_SHADERS_SHADER_H

#include "kernels/entry.h"
#include "shaders/formula.h"

enum {
    PXF_MAX_SHADER_FILES = 64,
    PXF_MAX_SHADER_ITEMS = 1024, /* passes, textures and values, each */
    PXF_MAX_SHADER_BINDINGS = 16,
    PXF_MAX_TEXTURE_SIDE = 32768,
    PXF_MAX_SHADER_NUMBERS = 4096, /* in one value */
};

/* --- Values --- */

/* What a value gets if the user does not set it. */
typedef enum pxf_value_origin {
    PXF_FROM_DEFAULT,
    PXF_FROM_TIME,
    PXF_FROM_FRAME,
    PXF_FROM_INTERVAL, /* between frames; a default of 0 stays on the first */
    PXF_FROM_RATE,
    PXF_FROM_DATE, /* the default, with the time added to its seconds */
    PXF_FROM_MOUSE,
    PXF_FROM_RANDOM,
    PXF_FROM_PROGRESS,
    PXF_FROM_TARGET_SIZE, /* of the pass: its width, its height and 1 */
    PXF_FROM_RATIO,
    PXF_FROM_FRAME_SIZE,
    PXF_FROM_TEXTURE_SIZE,
} pxf_value_origin;

typedef struct pxf_shader_value {
    const char *name, *type;  /* as GLSL has them */
    const char *help, *label; /* may be NULL */
    pxf_scalar_kind kind;
    int32_t length; /* its numbers */
    int32_t array;  /* its elements; 0 if it is no array */
    enum { PXF_AS_UNIFORM, PXF_AS_CONSTANT, PXF_AS_MACRO } form;
    pxf_value_origin origin;
    int32_t texture;       /* for PXF_FROM_TEXTURE_SIZE */
    const double *initial; /* all its numbers; NULL for zeros */
    bool is_hosts;         /* every shader of the convention has it */
    bool is_declared;      /* by the user's code */
    bool is_conditional;   /* there, under an #if */
    bool has_initialiser;  /* there, whether or not we could read it */
    bool is_colour, is_event;
    double min, max;           /* equal if it has no range */
    bool is_bounded;           /* the range is a rule, and more than a slider's */
    const char *const *labels; /* names for its numbers, ending with NULL; or NULL */
    const double *labelled;
    bool declares_labels; /* as macros */
} pxf_shader_value;

/* --- Textures --- */

typedef enum pxf_texel_format {
    PXF_TEXELS_FLOAT,
    PXF_TEXELS_HALF,
    PXF_TEXELS_CODE, /* from 0 to 1, in bytes unless the chain's input is deeper */
} pxf_texel_format;

/* A volume or a cube is made from a strip of squares, one above the other. */
typedef enum pxf_sampler_type {
    PXF_SAMPLER_2D,
    PXF_SAMPLER_1D,
    PXF_SAMPLER_3D,
    PXF_SAMPLER_CUBE
} pxf_sampler_type;

typedef struct pxf_shader_sampler {
    pxf_sampler_type type;
    pxf_sampling modes; /* zeros are linear and clamped */
    bool mipmaps;
} pxf_shader_sampler;

/* Texels that come with the shader. */
typedef struct pxf_texture_data {
    int32_t size[3], channels;
    pxf_type type;
    bool as_halves; /* floats that the device is to keep as halves */
    const void *bytes;
} pxf_texture_data;

typedef struct pxf_shader_texture {
    const char *name;
    enum {
        PXF_TEXTURE_PICTURE,  /* the user's; without one, `data` or else zeros */
        PXF_TEXTURE_DATA,     /* only ever `data` */
        PXF_TEXTURE_BUFFER,   /* passes write it, and it starts as zeros */
        PXF_TEXTURE_KEPT,     /* the same, but later frames start with what the last left */
        PXF_TEXTURE_OPTIONAL, /* a pass that reads it before any has written it is skipped */
    } kind;
    const char *stands_for; /* a picture: what its own host binds, for a notice; or NULL */
    bool is_required;
    bool is_flipped;  /* against the convention's way up */
    bool is_opaque;   /* it is given without its alpha */
    bool covers;      /* it is scaled and cut to the frame */
    const char *file; /* its picture, unless the user gives another; or NULL */
    pxf_texture_data data;
    pxf_shader_sampler sampler; /* that comes with the data */
} pxf_shader_texture;

typedef struct pxf_shader_binding {
    const char *name; /* of the sampler */
    int32_t texture;
    pxf_shader_sampler sampler;
    bool is_declared; /* by the user's code */
} pxf_shader_binding;

/* --- Passes --- */

/* Whole lines of a user's file, or with no `lines` our own. */
typedef struct pxf_excerpt {
    const char *text;
    size_t length;
    const pxf_source_line *lines;
} pxf_excerpt;

typedef struct pxf_pass_code {
    pxf_excerpt *excerpts;
    int32_t count;
} pxf_pass_code;

typedef struct pxf_shader_pass {
    const char *path; /* of its file; NULL for a pass of our own */
    const char *name; /* among that file's; may be NULL */
    /* It defines `void pxf_shade()`. A pass without any gives the target the model's pixels. */
    pxf_pass_code code;
    pxf_pass_code
        vertex;      /* may be empty. It defines `void pxf_place()`, which may move gl_Position */
    bool is_lenient; /* variables start as zeros, and a whole power takes a negative base */
    bool fetches;    /* it is compiled for each PXF_ALIGNED */
    int32_t group[2], block[2]; /* of a compute shader: its items, and the pixels that they make */
    pxf_shader_binding bindings[PXF_MAX_SHADER_BINDINGS];
    int32_t binding_count;

    pxf_shader_formula condition;
    int32_t target;
    int32_t model; /* the texture whose size and channels the target gets; -1 for the frame */
    pxf_shader_formula size[2];
    int32_t channels; /* 0 for the model's */
    pxf_texel_format format;
    /* The target's offset is this, and along an axis that it inherits also the model's, scaled. */
    double offset[2];
    bool inherits_offset[2];
    bool resamples; /* so is left out where no size changes and no binding has an offset */
} pxf_shader_pass;

/* --- Shaders --- */

typedef enum pxf_alpha_rule {
    PXF_ALPHA_KEEP,
    PXF_ALPHA_DROP,
    PXF_ALPHA_INPUT,
    PXF_ALPHA_BLACK, /* the result is shown over black */
} pxf_alpha_rule;

/* What the user says of a texture's samplers, by its name. */
typedef struct pxf_sampler_choice {
    const char *name;
    pxf_shader_sampler sampler;
    bool flips;
} pxf_sampler_choice;

typedef struct pxf_shader_options {
    const char *const *defines, *const *includes; /* as for pxf_source_load */
    const pxf_sampler_choice *samplers;
    int32_t sampler_count;
} pxf_shader_options;

typedef struct pxf_shader {
    pxf_arena arena;
    pxf_resolver *resolver;
    pxf_shader_options options;
    const struct pxf_convention *convention;
    const char *label; /* its files */
    pxf_source **sources;
    int32_t source_count;

    pxf_shader_value *values;
    pxf_shader_texture *textures;
    pxf_shader_pass *passes;
    int32_t value_count, texture_count, pass_count;
    int32_t input;   /* the texture that gets the step's input, or -1 */
    int32_t result;  /* the one that the last pass leaves it in */
    double scale;    /* of the frame over the input, unless a size is asked for */
    bool is_crowded; /* some list has reached PXF_MAX_SHADER_ITEMS */
} pxf_shader;

typedef struct pxf_convention {
    const char *name;
    bool bottom_up;
    bool joins_files;        /* of a list, into one shader */
    bool rounds_sizes;       /* to the nearest; else down */
    bool is_display;         /* the result is clamped even if the input is of floats */
    pxf_alpha_rule alpha[2]; /* for an input without alpha, and with */
    bool (*recognises)(const pxf_source *source);
    /* Fills in the description from `sources`. */
    pxf_status (*describe)(pxf_shader *shader, pxf_error *error);
} pxf_convention;

extern const pxf_convention pxf_isf_convention, pxf_transition_convention, pxf_shadertoy_convention,
    pxf_plain_convention, pxf_hook_convention;

/* In the order in which they are tried, ending with NULL. */
extern const pxf_convention *const pxf_conventions[];

/* Reads the first of some paths, which end with NULL, and the next ones that join it; `taken` is
 * their count. The options outlive the shader. Free it whatever the result. */
pxf_status pxf_shader_open(pxf_shader *shader, pxf_resolver *resolver, const char *const *paths,
                           const pxf_shader_options *options, int32_t *taken, pxf_error *error);
void pxf_shader_free(pxf_shader *shader);

/* By a file's name and its first bytes. */
bool pxf_is_shader(const char *path, const char *head, size_t length);

bool pxf_shader_remembers(const pxf_shader *shader);

/* By name, or -1. */
int32_t pxf_shader_find_value(const pxf_shader *shader, const char *name);
int32_t pxf_shader_find_texture(const pxf_shader *shader, const char *name);

#endif
