/* Makes a record for each image, and sorts the records into launches. */
#include "gpu/gen/run/variant.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A record joins one of so many of the newest lists. Looking further would make a batch whose
     * images all have buffers of their own take quadratic time. */
    SEARCHED_LISTS = 8,
    MAX_SCRATCH_BYTES =
        64 << 20, /* of a launch's counters or weights, unless one image needs more */
};

pxf_status pxf_variant_create(pxf_queue *queue, const pxf_schedule *schedule, pxf_addressing access,
                              pxf_gpu_variant **variant, pxf_error *error)
{
    pxf_gpu_variant *made = calloc(1, sizeof *made);
    if (!made)
        return pxf_fail_memory(error, "a pass");
    made->queue = queue;
    made->schedule = schedule;
    pxf_status status = pxf_kernel_set_generate(&made->set, schedule, access, error);
    pxf_data_buffer_init(&made->data, &made->set.layout);
    if (status == PXF_OK &&
        !(made->scratch = calloc((size_t)made->set.layout.section_words, sizeof *made->scratch)))
        status = pxf_fail_memory(error, "a pass");
    if (status == PXF_OK)
        *variant = made;
    else
        pxf_variant_destroy(made);
    return status;
}

void pxf_variant_destroy(pxf_gpu_variant *variant)
{
    if (!variant)
        return;
    for (int32_t i = 0; i < variant->list_capacity; i++) {
        for (int32_t piece = 0; piece < PXF_RECORD_PIECES; piece++)
            pxf_text_free(&variant->lists[i].records[piece]);
        pxf_text_free(&variant->lists[i].groups);
    }
    for (pxf_kernel_role role = PXF_KERNEL_WEIGHTS; role < PXF_KERNEL_ROLES; role++)
        for (int32_t batched = 0; batched < 2; batched++)
            pxf_program_release(variant->compiled[role][batched].program);
    free(variant->lists);
    free(variant->scratch);
    pxf_memory_destroy(variant->queue, variant->counters.memory);
    pxf_banks_free(&variant->banks, variant->queue);
    pxf_data_buffer_free(&variant->data, variant->queue);
    pxf_kernel_set_free(&variant->set);
    free(variant);
}

static pxf_text emptied(pxf_text text)
{
    return (pxf_text){.data = text.data, .capacity = text.capacity};
}

/* Returns an empty list, or NULL if memory ran out. */
static pxf_record_list *start_list(pxf_gpu_variant *variant)
{
    if (variant->list_count == variant->list_capacity) {
        int32_t capacity = 2 * variant->list_capacity + 1;
        pxf_record_list *lists = realloc(variant->lists, (size_t)capacity * sizeof *lists);
        if (!lists)
            return NULL;
        memset(lists + variant->list_count, 0,
               (size_t)(capacity - variant->list_count) * sizeof *lists);
        variant->lists = lists;
        variant->list_capacity = capacity;
    }
    pxf_record_list *list = &variant->lists[variant->list_count++];
    list->records[0] = emptied(list->records[0]);
    list->pieces = 1;
    list->groups = emptied(list->groups);
    list->count = 0;
    list->group_work = 0;
    list->counter_bytes = list->weight_bytes = list->size_version = 0;
    return list;
}

static bool same_buffers(pxf_memory *const *a, pxf_memory *const *b, int32_t count)
{
    while (count > 0 && a[count - 1] == b[count - 1])
        count--;
    return count == 0;
}

static pxf_record_list *list_for(pxf_gpu_variant *variant,
                                 pxf_memory *const buffers[PXF_MAX_BUFFERS], size_t scratch_bytes)
{
    for (int32_t i = variant->list_count - 1; i >= PXF_MAX(variant->list_count - SEARCHED_LISTS, 0);
         i--) {
        pxf_record_list *list = &variant->lists[i];
        if (same_buffers(list->buffers, buffers, variant->set.layout.buffer_count) &&
            list->counter_bytes + list->weight_bytes + scratch_bytes <= MAX_SCRATCH_BYTES)
            return list;
    }
    pxf_record_list *list = start_list(variant);
    if (list)
        memcpy(list->buffers, buffers, sizeof list->buffers);
    return list;
}

static pxf_record_list *find_list(pxf_gpu_variant *variant, const pxf_view *slots,
                                  size_t scratch_bytes)
{
    const pxf_record_layout *layout = &variant->set.layout;
    pxf_memory *buffers[PXF_MAX_BUFFERS] = {slots[layout->slots[PXF_BUFFER_OUTPUT]].memory};
    assert(buffers[PXF_BUFFER_OUTPUT]);
    for (int32_t i = PXF_FIRST_INPUT; i < layout->buffer_count; i++) {
        if (layout->slots[i] == PXF_BANK_SLOT)
            continue;
        const pxf_view *view = &slots[layout->slots[i]];
        buffers[i] = pxf_rect_empty(view->valid) ? NULL : view->memory;
    }
    return list_for(variant, buffers, scratch_bytes);
}

/* Finds the groups of the grid that meet the binding's rectangle. */
static pxf_group_counts place_groups(pxf_gpu_binding *binding)
{
    const pxf_fit *fit = binding->fit;
    const int32_t start[2] = {binding->rect.x, binding->rect.y};
    const int32_t length[2] = {binding->rect.width, binding->rect.height};
    pxf_group_counts groups = {0};
    for (int32_t axis = 0; axis < 2; axis++) {
        int32_t first = start[axis] / fit->size[axis];
        binding->corner[axis] = first * fit->size[axis];
        groups.of[PXF_KERNEL_MAIN][axis] =
            (start[axis] + length[axis] - 1) / fit->size[axis] + 1 - first;
        groups.of[PXF_KERNEL_WEIGHTS][axis] = fit->weight_groups[axis];
        groups.of[PXF_KERNEL_EARLY][axis] = groups.of[PXF_KERNEL_LATE][axis] =
            groups.of[PXF_KERNEL_SUMMARY][axis] = fit->whole_groups[axis];
        groups.of[PXF_KERNEL_HEAVY][axis] = fit->heavy_groups[axis];
    }
    return groups;
}

pxf_status pxf_variant_add(pxf_gpu_variant *variant, const pxf_fit *fit, const pxf_view *slots,
                           pxf_rect rect, const pxf_clock *clock, pxf_error *error)
{
    const pxf_pass *pass = variant->schedule->pass;
    const pxf_record_layout *layout = &variant->set.layout;
    const size_t counter_bytes = fit->counter_bytes;
    const pxf_stage *sink = pxf_pass_sink(pass);
    if (counter_bytes)
        rect = (pxf_rect){0, 0, sink->input_width, sink->input_height};
    pxf_data_buffer_bind(&variant->data, pass, variant->list_count > 0);
    const bool is_recorder = !variant->queue;
    /* A recorder finds an image's counters by its place, which takes them to be of one size. */
    if (is_recorder && (fit->weight_bytes || (counter_bytes && !pxf_pass_reduces(pass)) ||
                        (variant->place + 1) * counter_bytes > MAX_SCRATCH_BYTES))
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "this record cannot move to another pass");
    pxf_record_list *list = find_list(variant, slots, counter_bytes + fit->weight_bytes);
    if (!list)
        return pxf_fail_memory(error, "a launch");
    if (is_recorder)
        list->counter_bytes = variant->place * counter_bytes;
    /* Frames of one size share a table of weights. */
    const bool shares_weights = list->weight_bytes && list->size_version == pass->size_version;
    if (!shares_weights) {
        list->last_weights = list->weight_bytes;
        list->weight_bytes += fit->weight_bytes;
    }
    pxf_gpu_binding binding = {.schedule = variant->schedule,
                               .fit = fit,
                               .slots = slots,
                               .clock = clock,
                               .rect = rect,
                               .tables = variant->data.starts,
                               .counters = (uint32_t)list->counter_bytes,
                               .weights = (uint32_t)list->last_weights};
    pxf_group_counts groups = place_groups(&binding);
    if (shares_weights)
        groups.of[PXF_KERNEL_WEIGHTS][1] = 0;
    uint32_t record[PXF_MAX_RECORD_WORDS];
    size_t bytes = pxf_record_bytes(layout);
    pxf_record_bind(layout, &binding, variant->scratch, record);
    pxf_text *last = &list->records[list->pieces - 1];
    pxf_text_append(last, (const char *)record, bytes);
    pxf_text_append(&list->groups, (const char *)&groups, sizeof groups);
    if (last->failed || list->groups.failed || variant->data.host.failed)
        return pxf_fail_memory(error, "a launch");
    list->count++;
    list->group_work = PXF_MAX(list->group_work, pxf_schedule_group_work(variant->schedule, fit));
    list->counter_bytes += counter_bytes;
    list->size_version = pass->size_version;
    return PXF_OK;
}

static pxf_status append_list(pxf_gpu_variant *variant, pxf_record_list *from, pxf_error *error)
{
    assert(!from->weight_bytes && from->pieces == 1);
    pxf_record_list *list = list_for(variant, from->buffers, 0);
    if (!list)
        return pxf_fail_memory(error, "a launch");
    if (list->pieces < PXF_RECORD_PIECES) {
        const pxf_text spare = emptied(list->records[list->pieces]);
        list->records[list->pieces++] = from->records[0];
        from->records[0] = spare;
    } else {
        pxf_text_append(&list->records[list->pieces - 1], from->records->data,
                        from->records->length);
    }
    pxf_text_append(&list->groups, from->groups.data, from->groups.length);
    list->count += from->count;
    list->counter_bytes = PXF_MAX(list->counter_bytes, from->counter_bytes);
    list->group_work = PXF_MAX(list->group_work, from->group_work);
    return list->records[list->pieces - 1].failed || list->groups.failed
               ? pxf_fail_memory(error, "a launch")
               : PXF_OK;
}

pxf_status pxf_variant_merge(pxf_gpu_variant *variant, pxf_gpu_variant *from, pxf_error *error)
{
    const pxf_pass *pass = variant->schedule->pass;
    pxf_data_buffer_bind(&variant->data, pass, variant->list_count > 0);
    for (pxf_record_list *list = from->lists; list < from->lists + from->list_count; list++) {
        if (!from->data.host.failed && !variant->data.host.failed)
            pxf_data_buffer_merge(&variant->data, pass, &from->data, list->records);
        if (from->data.host.failed || variant->data.host.failed)
            return pxf_fail_memory(error, "a launch");
        PXF_TRY(append_list(variant, list, error));
    }
    return PXF_OK;
}

void pxf_variant_discard(pxf_gpu_variant *variant)
{
    variant->list_count = 0;
    pxf_data_buffer_clear(&variant->data);
}
