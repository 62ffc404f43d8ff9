/* Launches a variant's records. A list of one has its record in the kernel's arguments, where it is
 * fastest to read. A longer list has its records in the data buffer, and still takes one launch.
 * So does an image that is too much for one dispatch, since a dispatch can start at any slice. */
#include "gpu/gen/run/variant.h"

#include <assert.h>
#include <string.h>

enum {
    /* The slices that an image of the mean size is cut into, if sizes differ. The groups that find
     * nothing to do are then about an eighth of all. */
    MEAN_SLICES = 4,
    /* A dispatch counts as long from this part of the longest that is allowed. */
    LONG_PART = 16,
    SLICES_AT_ONCE = 256,
};

typedef struct list_launch {
    pxf_gpu_variant *variant;
    const pxf_record_list *list;
    bool batched;
    int32_t most_along;  /* groups along each axis of a dispatch */
    int64_t most_groups; /* in a dispatch that is to end in time */
    size_t weights;      /* where they start in the data buffer */
    struct {
        int32_t groups[2]; /* batched: the length of a slice, and the slices */
        size_t slices;
    } kernels[PXF_KERNEL_ROLES];
} list_launch;

static const int32_t *groups_of(const pxf_record_list *list, int32_t image, pxf_kernel_role role)
{
    return ((const pxf_group_counts *)(const void *)list->groups.data)[image].of[role];
}

static int64_t group_count(const pxf_record_list *list, int32_t image, pxf_kernel_role role)
{
    const int32_t *groups = groups_of(list, image, role);
    return (int64_t)groups[0] * groups[1];
}

static int32_t slice_length(const list_launch *launch, pxf_kernel_role role)
{
    const pxf_record_list *list = launch->list;
    int64_t total = 0, most = 0;
    for (int32_t i = 0; i < list->count; i++) {
        total += group_count(list, i, role);
        most = PXF_MAX(most, group_count(list, i, role));
    }
    int64_t length = total == most * list->count ? most : total / list->count / MEAN_SLICES + 1;
    return (int32_t)PXF_MIN(PXF_MIN(length, launch->most_along), launch->most_groups);
}

/* Appending each slice by itself would take longer than the launch. */
static void append_slices(list_launch *launch, pxf_kernel_role role)
{
    const pxf_record_list *list = launch->list;
    pxf_text *host = &launch->variant->data.host;
    const size_t start = host->length;
    const int32_t length = slice_length(launch, role);
    pxf_slice slices[SLICES_AT_ONCE];
    size_t filled = 0;
    for (int32_t i = 0; i < list->count; i++) {
        const int64_t count = group_count(list, i, role);
        assert(count <= UINT32_MAX);
        for (int64_t first = 0; first < count; first += length) {
            slices[filled++] = (pxf_slice){(uint32_t)i, (uint32_t)first, (uint32_t)count,
                                           (uint32_t)groups_of(list, i, role)[0]};
            if (filled == SLICES_AT_ONCE) {
                pxf_text_append(host, (const char *)slices, sizeof slices);
                filled = 0;
            }
        }
    }
    pxf_text_append(host, (const char *)slices, filled * sizeof *slices);
    launch->kernels[role].slices = start;
    launch->kernels[role].groups[0] = length;
    launch->kernels[role].groups[1] = (int32_t)((host->length - start) / sizeof(pxf_slice));
}

static bool needs_slices(const list_launch *launch)
{
    const pxf_record_list *list = launch->list;
    bool needs = list->count > 1;
    for (pxf_kernel_role role = PXF_KERNEL_WEIGHTS; role < PXF_KERNEL_ROLES; role++)
        needs |= PXF_MAX(groups_of(list, 0, role)[0], groups_of(list, 0, role)[1]) >
                     launch->most_along ||
                 group_count(list, 0, role) > launch->most_groups;
    return needs;
}

static void find_limits(list_launch *launch)
{
    const pxf_gpu_limits *limits = pxf_gpu_get_limits(pxf_queue_gpu(launch->variant->queue));
    const double in_time = limits->dispatch_work / launch->list->group_work;
    launch->most_along = limits->groups;
    launch->most_groups =
        in_time > 0 && in_time < UINT32_MAX ? PXF_MAX((int64_t)in_time, 1) : UINT32_MAX;
}

/* The records follow the slices, which can only now be told where. Returns where they end. */
static size_t place_records(const list_launch *launch, size_t first_slice)
{
    pxf_data_buffer *data = &launch->variant->data;
    const size_t record_bytes = pxf_record_bytes(&launch->variant->set.layout),
                 end = data->host.length, start = pxf_data_buffer_align(data, record_bytes);
    for (size_t at = first_slice; at < end; at += sizeof(pxf_slice))
        ((pxf_slice *)(void *)(data->host.data + at))->record += (uint32_t)(start / record_bytes);
    return pxf_round_up(start + (size_t)launch->list->count * record_bytes, 16);
}

/* Sizes the dispatches, and puts their slices in the host's copy of the data buffer. */
static void lay_out(list_launch *launch)
{
    pxf_gpu_variant *variant = launch->variant;
    const pxf_record_list *list = launch->list;
    launch->batched = needs_slices(launch);
    const size_t first_slice = pxf_data_buffer_align(&variant->data, 16);
    for (pxf_kernel_role role = PXF_KERNEL_WEIGHTS; role < PXF_KERNEL_ROLES; role++) {
        if (!variant->set.kernels[role].exists)
            continue;
        if (launch->batched)
            append_slices(launch, role);
        else
            memcpy(launch->kernels[role].groups, groups_of(list, 0, role), sizeof(int32_t[2]));
    }
    launch->weights = launch->batched ? place_records(launch, first_slice) : first_slice;
}

static pxf_memory *buffer_at(const list_launch *launch, pxf_kernel_role role, int32_t index)
{
    const pxf_gpu_variant *variant = launch->variant;
    bool counts = variant->set.kernels[PXF_KERNEL_SUMMARY].exists;
    if ((role >= PXF_KERNEL_MAIN && role < PXF_KERNEL_SUMMARY && counts &&
         index == PXF_BUFFER_OUTPUT) ||
        (role == PXF_KERNEL_SUMMARY && index == PXF_FIRST_INPUT))
        return variant->counters.memory;
    if (variant->set.layout.slots[index] == PXF_BANK_SLOT)
        return variant->banks.device.memory;
    pxf_memory *memory = role == PXF_KERNEL_WEIGHTS ? NULL : launch->list->buffers[index];
    return memory ? memory : variant->data.device.memory;
}

/* Queues `rows` of the kernel's rows of groups, from `first` on. */
static pxf_status dispatch(const list_launch *launch, pxf_kernel_role role, int32_t first,
                           int32_t rows, int32_t iteration, pxf_error *error)
{
    const pxf_gpu_variant *variant = launch->variant;
    const pxf_kernel_text *kernel = &variant->set.kernels[role];
    uint32_t words[PXF_MAX_WORDS];
    const pxf_compiled_kernel *compiled = &variant->compiled[role][launch->batched];
    const int32_t across = launch->kernels[role].groups[0];
    pxf_dispatch command = {.program = compiled->program,
                            .buffer_count = kernel->outline.buffer_count,
                            .words = words,
                            .group = {compiled->items, 1},
                            .groups = {across, rows},
                            .is_long = (int64_t)across * rows > launch->most_groups / LONG_PART};
    pxf_launch_words head = {
        .slices = (uint32_t)(launch->kernels[role].slices + (size_t)first * sizeof(pxf_slice)),
        .weights = (uint32_t)launch->weights,
        .iteration = (uint32_t)iteration};
    for (int32_t i = 0; i < command.buffer_count; i++) {
        command.buffers[i] = buffer_at(launch, role, i);
        uint64_t address = kernel->target.pointers ? pxf_memory_address(command.buffers[i]) : 0;
        head.addresses[i][0] = (uint32_t)address;
        head.addresses[i][1] = (uint32_t)(address >> 32);
    }
    size_t head_bytes = pxf_launch_bytes(&kernel->target);
    const pxf_text *record = &launch->list->records[launch->list->pieces - 1];
    size_t record_bytes = launch->batched ? 0 : record->length;
    memcpy(words, &head, head_bytes);
    memcpy((char *)words + head_bytes, record->data, record_bytes);
    command.word_count = (int32_t)((head_bytes + record_bytes) / sizeof *words);
    return pxf_queue_dispatch(variant->queue, &command, error);
}

static pxf_status run_kernel(const list_launch *launch, pxf_kernel_role role, pxf_error *error)
{
    const int32_t *groups = launch->kernels[role].groups;
    if (!groups[0] || !groups[1])
        return PXF_OK;
    PXF_TRY(pxf_variant_compile(launch->variant, role, launch->batched, error));
    const int32_t rows = (int32_t)PXF_MIN(launch->most_groups / groups[0], launch->most_along);
    assert(rows >= (launch->batched ? 1 : groups[1]));
    for (int32_t i = 0; i < launch->variant->set.kernels[role].launches; i++)
        for (int32_t first = 0; first < groups[1]; first += rows)
            PXF_TRY(dispatch(launch, role, first, PXF_MIN(groups[1] - first, rows), i, error));
    return PXF_OK;
}

/* The bands of an image and the frames of a video share one table of weights. */
static pxf_status make_weights(const list_launch *launch, pxf_kept_weights before, pxf_error *error)
{
    pxf_gpu_variant *variant = launch->variant;
    pxf_kept_weights now = {launch->list->last_weights == 0, launch->list->size_version,
                            launch->weights, variant->data.device.bytes};
    if (!before.valid || !now.valid || before.size_version != now.size_version ||
        before.start != now.start || before.buffer_bytes != now.buffer_bytes)
        PXF_TRY(run_kernel(launch, PXF_KERNEL_WEIGHTS, error));
    variant->kept = now;
    return PXF_OK;
}

static pxf_status launch_list(pxf_gpu_variant *variant, pxf_record_list *list, pxf_error *error)
{
    const char *label = variant->schedule->pass->steps;
    list_launch launch = {.variant = variant, .list = list};
    pxf_kept_weights kept = variant->kept;
    variant->kept.valid = false;
    PXF_TRY(pxf_banks_resolve(&variant->banks, variant->queue, variant->schedule->pass,
                              &variant->set.layout, list->records, list->pieces, error));
    find_limits(&launch);
    lay_out(&launch);
    PXF_TRY(pxf_data_buffer_send(&variant->data, variant->queue, list->records,
                                 launch.batched ? list->pieces : 0,
                                 launch.weights + list->weight_bytes, label, error));
    PXF_TRY(make_weights(&launch, kept, error));
    PXF_TRY(pxf_growing_buffer_reserve(&variant->counters, variant->queue, list->counter_bytes,
                                       label, error));
    if (pxf_pass_reduces(variant->schedule->pass))
        PXF_TRY(
            pxf_queue_zero(variant->queue, variant->counters.memory, list->counter_bytes, error));
    for (pxf_kernel_role role = PXF_KERNEL_MAIN; role < PXF_KERNEL_ROLES; role++)
        PXF_TRY(run_kernel(&launch, role, error));
    return PXF_OK;
}

pxf_status pxf_variant_launch(pxf_gpu_variant *variant, pxf_error *error)
{
    for (int32_t i = 0; i < variant->list_count; i++)
        PXF_TRY(launch_list(variant, &variant->lists[i], error));
    return PXF_OK;
}
