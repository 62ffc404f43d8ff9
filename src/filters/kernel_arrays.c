/* What a program's latest run has left in an image or a buffer, as an array on the host. */
#include "filters/kernel.h"
#include "kernels/element.h"
#include "kernels/guard.h"
#include "kernels/values.h"

#include <stdlib.h>

/* Elements are taken apart so many numbers at a time. */
enum { CHUNK_NUMBERS = 1 << 16 };

const char *pxf_kernel_array_name(const pxf_step *step, int32_t index)
{
    const pxf_kernel_step *kernel = step->state;
    for (int32_t i = 0; i < kernel->object_count; i++) {
        const int32_t holder = pxf_kernel_holder_of(kernel, i);
        if (holder >= 0 && (kernel->objects[holder].written || kernel->objects[holder].kept) &&
            index-- == 0)
            return kernel->objects[i].name;
    }
    return NULL;
}

/* `inner` is the numbers in one element or pixel, or in each row of a matrix of `rows`. */
static pxf_array *create(const pxf_kernel_content *content, pxf_numbers type, int64_t rows,
                         int64_t inner)
{
    pxf_array head = {.kind = type.kind == PXF_REAL     ? 'f'
                              : type.kind == PXF_SIGNED ? 'i'
                                                        : 'u',
                      .number_bytes = type.bytes,
                      .bytes = (size_t)type.bytes};
    for (int32_t axis = 0; axis < content->rank; axis++)
        head.shape[head.rank++] = content->shape[axis];
    if (rows > 1)
        head.shape[head.rank++] = rows;
    if (inner > 1)
        head.shape[head.rank++] = inner;
    for (int32_t axis = 0; axis < head.rank; axis++)
        head.bytes *= (size_t)head.shape[axis];
    pxf_array *array = malloc(sizeof head + head.bytes);
    if (array) {
        *array = head;
        array->data = array + 1;
    }
    return array;
}

/* A copy would clamp them to codes. */
static pxf_status read_words(pxf_queue *queue, const pxf_kernel_content *content, pxf_array **array,
                             pxf_error *error)
{
    *array = create(content, (pxf_numbers){.kind = PXF_UNSIGNED, .bytes = sizeof(int32_t)}, 1,
                    pxf_texel_samples(&content->memory->shape));
    if (!*array)
        return pxf_fail_memory(error, "an array");
    bool is_signed;
    PXF_TRY(pxf_queue_read_words(queue, content->memory, (*array)->data, &is_signed, error));
    (*array)->kind = is_signed ? 'i' : 'u';
    return PXF_OK;
}

static pxf_status read_image(pxf_queue *queue, const pxf_kernel_content *content, pxf_array **array,
                             pxf_error *error)
{
    const pxf_image *shape = &content->memory->shape;
    const pxf_type_info *info = pxf_type_describe(shape->type);
    const pxf_numbers type = {.kind = info->is_float ? PXF_REAL : PXF_UNSIGNED,
                              .bytes = info->bytes};
    *array = create(content, type, 1, pxf_texel_samples(shape));
    if (!*array)
        return pxf_fail_memory(error, "an array");
    pxf_view from = {.shape = *shape, .valid = pxf_image_rect(shape), .memory = content->memory};
    pxf_view to = {.shape = *shape, .valid = from.valid};
    to.plane[0].data = (*array)->data;
    to.plane[0].stride = (ptrdiff_t)pxf_image_row_bytes(shape);
    return pxf_queue_copy(queue, &from, &to, from.valid, error);
}

/* Leaves out the padding, and gives all members one type. */
static pxf_status read_members(pxf_queue *queue, const pxf_variable *buffer,
                               const pxf_kernel_content *content, pxf_array *array,
                               pxf_error *error)
{
    const pxf_numbers found = pxf_element_type(buffer);
    const pxf_numbers type = {found.kind, found.bytes, 1, 1, 1, .array_stride = found.bytes};
    const size_t count = (size_t)pxf_element_count(buffer), stride = pxf_element_bytes(buffer);
    const size_t chunk = CHUNK_NUMBERS / count + 1, elements = (size_t)content->elements;
    uint8_t *raw = malloc(chunk * stride);
    double *numbers = malloc(chunk * count * sizeof *numbers);
    pxf_status status = raw && numbers ? PXF_OK : pxf_fail_memory(error, "an array");
    for (size_t at = 0; status == PXF_OK && at < elements; at += chunk) {
        const size_t now = PXF_MIN(chunk, elements - at);
        status = pxf_queue_read(queue, content->memory, content->offset + at * stride, raw,
                                now * stride, error);
        if (status != PXF_OK)
            break;
        pxf_elements_load(buffer, raw, (int64_t)(now * count), numbers);
        pxf_values_store(&type, numbers, (int32_t)(now * count),
                         (uint8_t *)array->data + at * count * (size_t)type.bytes);
    }
    free(raw);
    free(numbers);
    return status;
}

static pxf_status read_buffer(pxf_queue *queue, const pxf_variable *buffer,
                              const pxf_kernel_content *content, pxf_array **array,
                              pxf_error *error)
{
    const int64_t count = pxf_element_count(buffer);
    if (!count)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "the elements of %s (%s) are not understood",
                        buffer->info.name, buffer->info.type);
    const pxf_numbers type = pxf_element_type(buffer), *declared = &buffer->numbers;
    const int64_t places = content->shape[0] * (content->rank > 1 ? content->shape[1] : 1);
    const int64_t inner = count * (content->elements / places);
    const bool matrix = !buffer->member_count && declared->columns > 1 && inner == count;
    const int64_t rows = !matrix ? 1 : declared->transposed ? declared->columns : declared->rows;
    *array = create(content, type, rows, inner / rows);
    if (!*array)
        return pxf_fail_memory(error, "an array");
    const bool dense = !buffer->member_count && declared->columns == 1 &&
                       (size_t)(count * type.bytes) == pxf_element_bytes(buffer);
    return dense ? pxf_queue_read(queue, content->memory, content->offset, (*array)->data,
                                  (*array)->bytes, error)
                 : read_members(queue, buffer, content, *array, error);
}

/* An array in a block that takes a list. */
static pxf_status read_list(pxf_queue *queue, const pxf_kernel_step *kernel, int32_t object,
                            pxf_kernel_content content, pxf_array **array, pxf_error *error)
{
    const pxf_variable *list = pxf_kernel_variable_of(kernel, object);
    if (!pxf_kernel_is_tail(kernel, object) && list->numbers.length == PXF_MAX_NUMBERS)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "%s is too long to be read from among other members", list->info.name);
    content.offset = (size_t)list->numbers.offset;
    content.shape[0] = content.elements =
        pxf_kernel_is_tail(kernel, object) ? content.tail
                                           : pxf_elements_in(list->elements, list->numbers.length);
    return read_buffer(queue, list->elements, &content, array, error);
}

/* All of a block's members in a row, or one `value` of them in its own shape. */
static pxf_status read_block(pxf_queue *queue, pxf_variable block, const pxf_variable *value,
                             pxf_kernel_content content, pxf_array **array, pxf_error *error)
{
    pxf_member member = {.numbers = value->numbers};
    int32_t inner = 1;
    if (value->info.kind == PXF_VARIABLE_VALUE) {
        block.members = &member;
        block.member_count = 1;
        inner = member.numbers.length > 1 ? member.numbers.rows * member.numbers.columns : 1;
    }
    if (!block.member_count)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s holds only arrays: name one of them",
                        block.info.name);
    content.shape[0] = pxf_element_count(&block) / inner;
    *array = create(&content, pxf_element_type(&block), 1, inner);
    return *array ? read_members(queue, &block, &content, *array, error)
                  : pxf_fail_memory(error, "an array");
}

static void flip_rows(const pxf_array *array, size_t rows)
{
    const size_t row = array->bytes / rows;
    for (size_t y = 0; y < rows / 2; y++) {
        uint8_t *top = (uint8_t *)array->data + y * row, *bottom = top + (rows - 1 - 2 * y) * row;
        for (size_t i = 0; i < row; i++) {
            const uint8_t byte = top[i];
            top[i] = bottom[i];
            bottom[i] = byte;
        }
    }
}

static pxf_status check_content(const pxf_step *step, const pxf_kernel_object *object,
                                pxf_error *error)
{
    const char *label = pxf_kernel_label(step->state);
    if (!object->content.run || object->content.run != step->resolver->runs)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s holds nothing, as %s has not run: a step runs only if the result is "
                        "made from its picture",
                        object->name, label);
    if (object->content.of_band)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                        "%s runs for each band, so %s has no one content", label, object->name);
    if (!object->content.memory)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s is the picture of %s: name that, as in '$made = kernel(...);'",
                        object->name, label);
    return PXF_OK;
}

pxf_status pxf_kernel_read_array(const pxf_step *step, const char *name, pxf_array **array,
                                 pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    const int32_t named = pxf_kernel_find_object(kernel, name);
    const int32_t index = pxf_kernel_holder_of(kernel, named);
    const pxf_variable *variable = pxf_kernel_variable_of(kernel, named);
    const pxf_kernel_content *content = &kernel->objects[index].content;
    pxf_queue *queue = kernel->entries->compiled.queue;
    PXF_TRY(check_content(step, &kernel->objects[index], error));
    PXF_TRY(pxf_queue_enter(queue, error));
    const pxf_variable *block = kernel->objects[index].block;
    /* A GPU's launches are not all checked, and here we wait anyway. */
    pxf_status status = pxf_guard_check_front(queue, kernel->objects[index].name, content->memory,
                                              PXF_GUARD_ALL, error);
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", pxf_kernel_label(kernel));
    else
        status = variable->elements ? read_list(queue, kernel, named, *content, array, error)
                 : block            ? read_block(queue, *block, variable, *content, array, error)
                 : variable->integer && queue->gpu->driver->read_words
                     ? read_words(queue, content, array, error)
                 : variable->info.kind == PXF_VARIABLE_IMAGE
                     ? read_image(queue, content, array, error)
                     : read_buffer(queue, variable, content, array, error);
    status = pxf_queue_conclude(queue, status, true, error);
    pxf_queue_leave(queue);
    if (status == PXF_OK && *array && content->flipped && content->shape[0] > 1)
        flip_rows(*array, (size_t)content->shape[0]);
    return status;
}
