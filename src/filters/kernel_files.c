/* Files that a kernel's objects are given, other than pictures: colour tables and arrays. */
#include "base/npy.h"
#include "base/system.h"
#include "filters/cube.h"
#include "filters/kernel.h"
#include "kernels/element.h"
#include "kernels/values.h"
#include "kernels/volume.h"

#include <strings.h>

/* An array is held as doubles, and this many take 1 GB. */
enum { MOST_ARRAY_NUMBERS = 1 << 27 };

static pxf_status read_table(pxf_step *step, pxf_kernel_object *object, const char *path,
                             pxf_error *error)
{
    const char *bytes;
    size_t size;
    pxf_cube cube;
    PXF_TRY(step->resolver->read_file(step->resolver, path, &bytes, &size, error));
    PXF_TRY(pxf_cube_parse(bytes, size, path, &step->arena, &cube, error));
    const pxf_cube_table *lattice = &cube.lattice;
    if (!lattice->size || cube.curves.size)
        return pxf_step_fail(step, object->param, error,
                             "%s has a 1-D table, which a 3-D texture cannot hold", path);
    bool usual = true;
    for (int32_t c = 0; c < 3; c++)
        usual &= lattice->low[c] == 0 && lattice->high[c] == 1;
    if (!usual)
        pxf_step_notify(step, object->param, PXF_NOTICE_RESULT,
                        "%s has a domain other than 0 to 1, which %s is not told of", path,
                        object->name);
    object->from_file.volume = pxf_volume_of(lattice->channel, lattice->size);
    return PXF_OK;
}

typedef struct array_file {
    pxf_npy_header header;
    const uint8_t *numbers;
    size_t bytes;
} array_file;

static pxf_status open_array(const pxf_step *step, const char *path, array_file *file,
                             pxf_error *error)
{
    const char *text;
    size_t size;
    PXF_TRY(step->resolver->read_file(step->resolver, path, &text, &size, error));
    const uint8_t *bytes = (const uint8_t *)text;
    if (size < PXF_NPY_MAGIC_BYTES + 6 || memcmp(text, PXF_NPY_MAGIC, PXF_NPY_MAGIC_BYTES) != 0)
        return pxf_fail(error, PXF_ERROR_FORMAT, "it is no NumPy file");
    const size_t dict = PXF_NPY_MAGIC_BYTES + (bytes[PXF_NPY_MAGIC_BYTES] == 1 ? 4 : 6);
    size_t length = 0;
    for (size_t at = dict; at-- > PXF_NPY_MAGIC_BYTES + 2;)
        length = length << 8U | bytes[at];
    if (length > size - dict)
        return pxf_fail(error, PXF_ERROR_FORMAT, "damaged NumPy file: its header is cut short");
    file->numbers = bytes + dict + length;
    file->bytes = size - dict - length;
    return pxf_npy_parse(text + dict, &file->header, error);
}

bool pxf_kernel_names_array(const pxf_step *step, const pxf_variable *buffer,
                            const pxf_setting *value)
{
    const char *extension = pxf_setting_is_picture(value) ? strrchr(value->text, '.') : NULL;
    if (!extension || strcasecmp(extension, ".npy") != 0 || value->text[0] == '$')
        return false;
    pxf_text path = {0};
    pxf_path_join(&path, step->directory, value->text);
    array_file file;
    /* A step that is opened anew has its paths joined already. */
    const bool opened = open_array(step, pxf_text_string(&path), &file, NULL) == PXF_OK ||
                        open_array(step, value->text, &file, NULL) == PXF_OK;
    pxf_text_free(&path);
    const int32_t count = pxf_element_count(buffer);
    return opened && (file.header.axes < 2 || !pxf_element_is_pixel(buffer) ||
                      (file.header.axes == 2 && count > 1 && file.header.lengths[1] == count));
}

/* Of the host's byte order; `bytes` is 0 for any other type. */
static pxf_numbers type_of(const pxf_npy_header *header)
{
    static const struct {
        char code;
        pxf_scalar_kind kind;
        int32_t least;
    } kinds[] = {{'u', PXF_UNSIGNED, 1}, {'i', PXF_SIGNED, 1}, {'f', PXF_REAL, 4}};
    pxf_npy_header known;
    for (size_t i = 0; i < PXF_COUNT(kinds); i++)
        for (int32_t bytes = kinds[i].least; bytes <= 8; bytes *= 2) {
            pxf_npy_set_type(&known, kinds[i].code, bytes);
            if (strcmp(known.dtype, header->dtype) == 0)
                return (pxf_numbers){kinds[i].kind, bytes, 1, 1, .array_stride = bytes};
        }
    return (pxf_numbers){0};
}

static pxf_status read_array(pxf_step *step, pxf_kernel_object *object, const char *path,
                             pxf_error *error)
{
    array_file file;
    PXF_TRY(open_array(step, path, &file, error));
    const pxf_npy_header *header = &file.header;
    pxf_numbers type = type_of(header);
    double count = 1;
    for (int32_t axis = 0; axis < PXF_MIN(header->axes, PXF_NPY_AXES); axis++)
        count *= (double)header->lengths[axis];
    if (!type.bytes || header->axes > PXF_NPY_AXES || (header->fortran && header->axes > 1))
        return pxf_fail(error, PXF_ERROR_FORMAT,
                        "a buffer takes integers, float32 or float64, in C's order and this "
                        "machine's byte order");
    if (count < 1 || count > MOST_ARRAY_NUMBERS)
        return pxf_fail(error, PXF_ERROR_LIMIT, "a buffer takes from 1 to %d numbers, not %.0f",
                        MOST_ARRAY_NUMBERS, count);
    if (count * type.bytes > (double)file.bytes)
        return pxf_fail(error, PXF_ERROR_FORMAT, "damaged NumPy file: it is cut short");
    type.length = (int32_t)count;
    double *numbers = pxf_arena_alloc(&step->arena, (size_t)type.length, sizeof *numbers);
    if (!numbers)
        return pxf_fail_memory(error, "an array");
    pxf_values_load(&type, file.numbers, numbers);
    object->from_file.numbers = numbers;
    object->from_file.count = type.length;
    return PXF_OK;
}

pxf_status pxf_kernel_read_file(pxf_step *step, int32_t index, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    pxf_kernel_object *object = &kernel->objects[index];
    const pxf_setting *file = pxf_kernel_given(step, object->param);
    const bool is_volume = pxf_kernel_object_is(kernel, index, PXF_VARIABLE_VOLUME);
    if (is_volume && !file)
        return pxf_step_fail(step, -1, error, "%s is a 3-D texture: give %s=\"file.cube\"",
                             object->name, object->name);
    if (!file || step->params[object->param].info.kind != PXF_PARAM_FILE ||
        object->from_file.volume.side || object->from_file.count)
        return PXF_OK;
    if (is_volume)
        return read_table(step, object, file->text, error);
    const pxf_status status = read_array(step, object, file->text, error);
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", file->text);
    return status;
}

pxf_argument pxf_kernel_start(const pxf_step *step, int32_t index)
{
    const pxf_kernel_object *object = &((const pxf_kernel_step *)step->state)->objects[index];
    const pxf_setting *value = pxf_kernel_given(step, object->param);
    return value && step->params[object->param].info.kind != PXF_PARAM_FILE
               ? (pxf_argument){.numbers = value->numbers, .count = value->count}
               : object->from_file;
}

bool pxf_kernel_starts_as_picture(const pxf_step *step, int32_t index)
{
    const int32_t param = ((const pxf_kernel_step *)step->state)->objects[index].param;
    const pxf_setting *value = pxf_kernel_given(step, param);
    return value && step->params[param].info.kind == PXF_PARAM_IMAGE &&
           pxf_setting_is_picture(value);
}
