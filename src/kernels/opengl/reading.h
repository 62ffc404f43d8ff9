/* Asking a linked program about its resources, and adding them to an entry. */
#ifndef PXF_KERNELS_OPENGL_READING_H
#define PXF_KERNELS_OPENGL_READING_H

#include "kernels/opengl/opengl_kernel.h"

typedef struct pxf_gl_reading {
    pxf_entry *entry;
    const pxf_gl_kernel *native;
    const pxf_gl *gl;
    GLuint program;
    pxf_error *error;
} pxf_gl_reading;

GLint pxf_gl_count(const pxf_gl_reading *in, GLenum interface);
GLint pxf_gl_property(const pxf_gl_reading *in, GLenum interface, GLint index, GLenum name);
const char *pxf_gl_name(const pxf_gl_reading *in, GLenum interface, GLint index);
const char *pxf_gl_first_part(const pxf_gl_reading *in, const char *name);

/* A member's name without the name of its block, where OpenGL puts that first. */
const char *pxf_gl_within(const char *name, const char *block);

pxf_numbers pxf_gl_type_in_block(const pxf_gl_reading *in, GLenum interface, GLint index);
void pxf_gl_add_value(const pxf_gl_reading *in, const char *block, const char *name,
                      pxf_variable value);
const pxf_token *pxf_gl_declaration(const pxf_gl_reading *in, const char *name);

/* Of a declaration such as `layout(rgba8) readonly uniform image2D name`. */
void pxf_gl_read_qualifiers(const pxf_gl_reading *in, const pxf_token *t, pxf_variable *variable,
                            const char *name);

int32_t pxf_gl_add_block(const pxf_gl_reading *in, GLenum interface, GLint index,
                         pxf_value_block block);

/* --- blocks.c. Adds the storage blocks, and the lists in blocks of either kind. --- */

void pxf_gl_read_blocks(const pxf_gl_reading *in);

/* --- members.c --- */

/* `elements` has the members that the driver lists for the first struct of an array, by OpenGL's
 * names and offsets, and its stride unless that is not known. Adds the others and sets `numbers`.
 * `array` is the array's name in its declaration, or NULL. Returns the array's offset. */
int32_t pxf_gl_complete_members(pxf_entry *entry, const pxf_token *array, pxf_variable *elements);

#endif
