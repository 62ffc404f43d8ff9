#include "overlap.h"

#include "device_image.h"

#include <stdlib.h>

typedef struct place {
    uintptr_t address;
    size_t item;
} place;

/* Where a batch's results go. */
typedef struct places {
    const pxf_image *outputs;
    size_t count;
    uintptr_t lowest, highest; /* of their addresses */
    size_t packed_bytes;       /* of each, if they follow one another in one array; else 0 */
    place *sorted;             /* made on first need */
} places;

/* An image of our own on a GPU has only its storage to be told by. */
static uintptr_t address_of(const pxf_image *image)
{
    void *address = image->data ? image->data : core_adopted_address(image);
    return address ? (uintptr_t)address : (uintptr_t)image->storage;
}

static int compare_places(const void *a, const void *b)
{
    const uintptr_t first = ((const place *)a)->address, second = ((const place *)b)->address;
    return (first > second) - (first < second);
}

static places places_of(const pxf_image *outputs, size_t count, PyObject *out)
{
    places results = {.outputs = outputs, .count = count, .lowest = UINTPTR_MAX};
    if (core_is_cuda_array(out))
        out = (PyObject *)((core_cuda_array *)out)->outline;
    PyArrayObject *array = (PyArrayObject *)out;
    if (PyArray_Check(out) && PyArray_IS_C_CONTIGUOUS(array) && PyArray_SIZE(array)) {
        results.packed_bytes = (size_t)PyArray_NBYTES(array) / count;
        results.lowest = (uintptr_t)PyArray_DATA(array);
        results.highest = results.lowest + (size_t)PyArray_NBYTES(array) - 1;
        return results;
    }
    for (size_t i = 0; i < count; i++) {
        results.lowest = Py_MIN(results.lowest, address_of(&outputs[i]));
        results.highest = Py_MAX(results.highest, address_of(&outputs[i]));
    }
    return results;
}

static bool sort_places(places *results)
{
    results->sorted = PyMem_Calloc(results->count, sizeof *results->sorted);
    if (!results->sorted)
        return core_no_memory();
    for (size_t i = 0; i < results->count; i++)
        results->sorted[i] = (place){address_of(&results->outputs[i]), i};
    qsort(results->sorted, results->count, sizeof *results->sorted, compare_places);
    return true;
}

/* Sets `writer` to the item whose result goes to the image that `reader` reads, else to `reader`.
 */
static bool find_writer(places *results, const pxf_image *image, size_t reader, size_t *writer)
{
    const place key = {.address = address_of(image)};
    *writer = reader;
    if (key.address < results->lowest || key.address > results->highest ||
        key.address == address_of(&results->outputs[reader]))
        return true;
    if (results->packed_bytes) {
        *writer = (key.address - results->lowest) / results->packed_bytes;
        return true;
    }
    if (!results->sorted && !sort_places(results))
        return false;
    const place *found = bsearch(&key, results->sorted, results->count, sizeof key, compare_places);
    *writer = found ? found->item : reader;
    return true;
}

static bool check_item(places *results, const pxf_batch *batch, size_t item)
{
    const size_t first = batch->first_index;
    size_t writer;
    if (!find_writer(results, &batch->items[item].image, item, &writer))
        return false;
    if (writer != item)
        return core_refuse("item %zu lies in out, where the result of item %zu goes", first + item,
                           first + writer);
    for (size_t i = 0; i < batch->input_count; i++) {
        const pxf_batch_input *input = &batch->inputs[i];
        /* The library refuses other counts. */
        if (input->count != 1 && input->count != batch->count)
            continue;
        if (!find_writer(results, &input->images[input->count > 1 ? item : 0], item, &writer))
            return false;
        if (writer != item)
            return core_refuse(
                "item %zu: its input '%s' lies in out, where the result of item %zu goes",
                first + item, input->name, first + writer);
    }
    return true;
}

bool core_check_overlap(const pxf_batch *batch, const pxf_image *outputs, PyObject *out)
{
    places results = places_of(outputs, batch->count, out);
    bool ok = true;
    for (size_t item = 0; ok && item < batch->count; item++)
        ok = check_item(&results, batch, item);
    PyMem_Free(results.sorted);
    return ok;
}
