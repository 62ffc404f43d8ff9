/* Drawing a texture with a vertex and a fragment shader. */
#include "gpu/opengl/opengl.h"

/* What would change a draw if an application had left it on. */
static const GLenum SWITCHES[] = {
    GL_BLEND,          GL_SCISSOR_TEST,   GL_DEPTH_TEST,         GL_STENCIL_TEST,
    GL_CULL_FACE,      GL_DITHER,         GL_RASTERIZER_DISCARD, GL_FRAMEBUFFER_SRGB,
    GL_COLOR_LOGIC_OP, GL_POLYGON_SMOOTH, GL_CLIP_DISTANCE0,     GL_CLIP_DISTANCE1};

typedef struct draw_state {
    GLint framebuffer, vertices, viewport[4], scissor[4], polygon_mode[2];
    GLboolean mask[4], switches[PXF_COUNT(SWITCHES)];
} draw_state;

static void save(const pxf_gl *gl, draw_state *state)
{
    gl->GetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &state->framebuffer);
    gl->GetIntegerv(GL_VERTEX_ARRAY_BINDING, &state->vertices);
    gl->GetIntegerv(GL_VIEWPORT, state->viewport);
    gl->GetIntegerv(GL_SCISSOR_BOX, state->scissor);
    gl->GetIntegerv(GL_POLYGON_MODE, state->polygon_mode);
    gl->GetBooleanv(GL_COLOR_WRITEMASK, state->mask);
    for (size_t i = 0; i < PXF_COUNT(SWITCHES); i++)
        state->switches[i] = gl->IsEnabled(SWITCHES[i]);
}

static void apply(const pxf_gl *gl, const draw_state *state)
{
    const GLint *view = state->viewport, *box = state->scissor;
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)state->framebuffer);
    gl->BindVertexArray((GLuint)state->vertices);
    gl->Viewport(view[0], view[1], view[2], view[3]);
    gl->Scissor(box[0], box[1], box[2], box[3]);
    gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)state->polygon_mode[0]);
    gl->ColorMask(state->mask[0], state->mask[1], state->mask[2], state->mask[3]);
    for (size_t i = 0; i < PXF_COUNT(SWITCHES); i++)
        (state->switches[i] ? gl->Enable : gl->Disable)(SWITCHES[i]);
}

pxf_status pxf_gl_draw(const pxf_gl *gl, const pxf_memory *target, int32_t first_row, int32_t rows,
                       pxf_error *error)
{
    draw_state theirs, ours = {.viewport = {0, 0, target->shape.width, target->shape.height},
                               .scissor = {0, first_row, target->shape.width, rows},
                               .polygon_mode = {GL_FILL},
                               .mask = {GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE}};
    GLuint framebuffer = 0, vertices = 0;
    save(gl, &theirs);
    gl->CreateFramebuffers(1, &framebuffer);
    gl->CreateVertexArrays(1, &vertices);
    gl->NamedFramebufferTexture(framebuffer, GL_COLOR_ATTACHMENT0, target->handle.name, 0);
    ours.framebuffer = (GLint)framebuffer;
    ours.vertices = (GLint)vertices;
    apply(gl, &ours);
    gl->Enable(GL_SCISSOR_TEST);
    gl->DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    apply(gl, &theirs);
    gl->DeleteFramebuffers(1, &framebuffer);
    gl->DeleteVertexArrays(1, &vertices);
    return pxf_gl_check(gl, "draw", error);
}
