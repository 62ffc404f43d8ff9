/* The types of uniforms, their initial values, and setting them. */
#include "kernels/opengl/opengl_kernel.h"

/* By the number of rows. */
static const struct {
    pxf_scalar_kind kind;
    int32_t bytes, columns;
    GLenum types[4];
} families[] = {
    {PXF_REAL, 4, 1, {GL_FLOAT, GL_FLOAT_VEC2, GL_FLOAT_VEC3, GL_FLOAT_VEC4}},
    {PXF_REAL, 8, 1, {GL_DOUBLE, GL_DOUBLE_VEC2, GL_DOUBLE_VEC3, GL_DOUBLE_VEC4}},
    {PXF_SIGNED, 4, 1, {GL_INT, GL_INT_VEC2, GL_INT_VEC3, GL_INT_VEC4}},
    {PXF_UNSIGNED,
     4,
     1,
     {GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2, GL_UNSIGNED_INT_VEC3, GL_UNSIGNED_INT_VEC4}},
    {PXF_BOOLEAN, 4, 1, {GL_BOOL, GL_BOOL_VEC2, GL_BOOL_VEC3, GL_BOOL_VEC4}},
    {PXF_REAL, 4, 2, {GL_NONE, GL_FLOAT_MAT2, GL_FLOAT_MAT2x3, GL_FLOAT_MAT2x4}},
    {PXF_REAL, 4, 3, {GL_NONE, GL_FLOAT_MAT3x2, GL_FLOAT_MAT3, GL_FLOAT_MAT3x4}},
    {PXF_REAL, 4, 4, {GL_NONE, GL_FLOAT_MAT4x2, GL_FLOAT_MAT4x3, GL_FLOAT_MAT4}},
};

pxf_numbers pxf_gl_type(GLenum type)
{
    for (size_t i = 0; i < PXF_COUNT(families); i++)
        for (int32_t rows = 1; rows <= 4; rows++) {
            int32_t bytes = families[i].bytes, columns = families[i].columns;
            if (families[i].types[rows - 1] == type)
                return (pxf_numbers){.kind = families[i].kind,
                                     .bytes = bytes,
                                     .rows = rows,
                                     .columns = columns,
                                     .length = 1,
                                     .row_stride = bytes,
                                     .column_stride = bytes * rows,
                                     .array_stride = bytes * rows * columns};
        }
    return (pxf_numbers){0};
}

void pxf_gl_set_uniform(const pxf_gl *gl, GLint location, const pxf_numbers *type, const void *data)
{
    const PFNGLUNIFORM1FVPROC floats[] = {gl->Uniform1fv, gl->Uniform2fv, gl->Uniform3fv,
                                          gl->Uniform4fv};
    const PFNGLUNIFORM1DVPROC doubles[] = {gl->Uniform1dv, gl->Uniform2dv, gl->Uniform3dv,
                                           gl->Uniform4dv};
    const PFNGLUNIFORM1IVPROC integers[] = {gl->Uniform1iv, gl->Uniform2iv, gl->Uniform3iv,
                                            gl->Uniform4iv};
    const PFNGLUNIFORM1UIVPROC naturals[] = {gl->Uniform1uiv, gl->Uniform2uiv, gl->Uniform3uiv,
                                             gl->Uniform4uiv};
    const PFNGLUNIFORMMATRIX2FVPROC matrices[3][3] = {
        {gl->UniformMatrix2fv, gl->UniformMatrix2x3fv, gl->UniformMatrix2x4fv},
        {gl->UniformMatrix3x2fv, gl->UniformMatrix3fv, gl->UniformMatrix3x4fv},
        {gl->UniformMatrix4x2fv, gl->UniformMatrix4x3fv, gl->UniformMatrix4fv}};
    if (type->columns > 1)
        matrices[type->columns - 2][type->rows - 2](location, type->length, GL_FALSE, data);
    else if (type->bytes == 8)
        doubles[type->rows - 1](location, type->length, data);
    else if (type->kind == PXF_REAL)
        floats[type->rows - 1](location, type->length, data);
    else if (type->kind == PXF_UNSIGNED)
        naturals[type->rows - 1](location, type->length, data);
    else
        integers[type->rows - 1](location, type->length, data);
}

/* The short decimal that a float came from, if there is one. */
static double as_written(double number)
{
    pxf_text digits = {0};
    pxf_text_printf(&digits, "%.6g", number);
    double shorter = pxf_number_parse(pxf_text_string(&digits), NULL);
    pxf_text_free(&digits);
    return (float)shorter == (float)number ? shorter : number;
}

static void note_initial(const pxf_gl *gl, pxf_gpu_program *program, GLint location,
                         const pxf_numbers *type)
{
    pxf_text numbers = {0};
    bool any = false;
    for (int32_t element = 0; element < type->length; element++) {
        GLdouble by_columns[16] = {0};
        gl->GetUniformdv(program->handle.name, location + element, by_columns);
        for (int32_t i = 0; i < type->rows * type->columns; i++) {
            double number = by_columns[i % type->columns * type->rows + i / type->columns];
            any |= number != 0;
            pxf_text_add(&numbers, " ");
            pxf_text_number(
                &numbers, type->kind == PXF_REAL && type->bytes == 4 ? as_written(number) : number);
        }
    }
    if (any)
        pxf_text_printf(&program->interface, "\n%d%s", location, pxf_text_string(&numbers));
    program->interface.failed |= numbers.failed;
    pxf_text_free(&numbers);
}

pxf_status pxf_gl_reflect(pxf_queue *queue, pxf_gpu_program *program, pxf_error *error)
{
    static const GLenum properties[] = {GL_TYPE, GL_LOCATION, GL_ARRAY_SIZE};
    const pxf_gl *gl = pxf_gl_of(queue);
    GLint count = 0;
    gl->GetProgramInterfaceiv(program->handle.name, GL_UNIFORM, GL_ACTIVE_RESOURCES, &count);
    for (GLuint i = 0; i < (GLuint)count; i++) {
        GLint values[3] = {0};
        gl->GetProgramResourceiv(program->handle.name, GL_UNIFORM, i, 3, properties, 3, NULL,
                                 values);
        pxf_numbers type = pxf_gl_type((GLenum)values[0]);
        type.length = values[2];
        if (type.bytes && values[1] >= 0)
            note_initial(gl, program, values[1], &type);
    }
    return pxf_gl_check(gl, "describe a kernel's uniforms", error);
}
