#include "gpu/gen/run/data.h"

#include <string.h>

pxf_status pxf_growing_buffer_reserve(pxf_growing_buffer *buffer, pxf_queue *queue, size_t bytes,
                                      const char *label, pxf_error *error)
{
    if (bytes <= buffer->bytes)
        return PXF_OK;
    size_t most = (size_t)pxf_gpu_get_limits(pxf_queue_gpu(queue))->buffer_bytes;
    if (bytes > most)
        return pxf_fail(error, PXF_ERROR_LIMIT, "the tables of \"%s\" are too large for the device",
                        label);
    bytes = PXF_MIN(PXF_MAX(bytes, 2 * buffer->bytes), most);
    pxf_memory_destroy(queue, buffer->memory);
    *buffer = (pxf_growing_buffer){0};
    PXF_TRY(pxf_memory_create_buffer(queue, bytes, &buffer->memory, error));
    buffer->bytes = bytes;
    return PXF_OK;
}

void pxf_data_buffer_init(pxf_data_buffer *data, pxf_record_layout *layout)
{
    *data = (pxf_data_buffer){
        .layout = layout, .host = layout->data, .fixed_bytes = layout->data.length};
    layout->data = (pxf_text){0};
}

void pxf_data_buffer_free(pxf_data_buffer *data, pxf_queue *queue)
{
    pxf_memory_destroy(queue, data->device.memory);
    pxf_text_free(&data->latest);
    pxf_text_free(&data->host);
}

size_t pxf_data_buffer_align(pxf_data_buffer *data, size_t unit)
{
    static const char zeros[PXF_MAX_WORDS * sizeof(uint32_t)];
    pxf_text_append(&data->host, zeros, (unit - data->host.length % unit) % unit);
    return data->host.length;
}

static pxf_table table_at(const pxf_pass *pass, int32_t index)
{
    if (index >= 0)
        return pass->tables[index];
    return (pxf_table){
        .entries = pass->uniforms, .count = pass->uniform_count, .version = pass->value_version};
}

static uint32_t append_bytes(pxf_data_buffer *data, const char *bytes, size_t count)
{
    const size_t start = pxf_data_buffer_align(data, 16);
    pxf_text_append(&data->host, bytes, count);
    return (uint32_t)start;
}

static void copy_table(pxf_data_buffer *data, int32_t i, const pxf_table *table, bool in_use)
{
    size_t bytes = (size_t)table->count * sizeof(float);
    if (data->known[i] && memcmp(data->host.data + data->starts[i], table->entries, bytes) == 0)
        return;
    if (in_use) {
        data->starts[i] = append_bytes(data, (const char *)table->entries, bytes);
    } else {
        data->starts[i] = data->layout->tables[i].home;
        memcpy(data->host.data + data->starts[i], table->entries, bytes);
        data->sent_bytes = PXF_MIN(data->sent_bytes, data->starts[i]);
    }
    data->known[i] = !data->host.failed;
}

static void write_stage(pxf_data_buffer *data, int32_t i, const pxf_pass *pass)
{
    const pxf_data_table *table = &data->layout->tables[i];
    const uint64_t version = pass->value_version + pass->size_version;
    if (data->known[i] && data->versions[i] == version)
        return;
    data->starts[i] = (uint32_t)pxf_data_buffer_align(data, 16);
    table->write(&pass->stages[table->index], &data->host);
    data->versions[i] = version;
    data->known[i] = !data->host.failed;
}

void pxf_data_buffer_bind(pxf_data_buffer *data, const pxf_pass *pass, bool in_use)
{
    for (int32_t i = 0; i < data->layout->table_count; i++) {
        if (data->layout->tables[i].write) {
            write_stage(data, i, pass);
            continue;
        }
        pxf_table table = table_at(pass, data->layout->tables[i].index);
        if (!data->known[i] || data->versions[i] != table.version)
            copy_table(data, i, &table, in_use);
        data->versions[i] = table.version;
    }
}

/* Where this buffer has what another has at a table's home. */
static uint32_t adopt_home(pxf_data_buffer *data, const pxf_pass *pass, int32_t i,
                           const char *theirs)
{
    const pxf_data_table *table = &data->layout->tables[i];
    if (table->write)
        return table->home;
    const size_t bytes = (size_t)table_at(pass, table->index).count * sizeof(float);
    return memcmp(theirs + table->home, data->host.data + data->starts[i], bytes) == 0
               ? data->starts[i]
               : append_bytes(data, theirs + table->home, bytes);
}

void pxf_data_buffer_merge(pxf_data_buffer *data, const pxf_pass *pass,
                           const pxf_data_buffer *other, pxf_text *records)
{
    const pxf_record_layout *layout = data->layout;
    const char *theirs = other->host.data;
    if (!layout->table_count)
        return;
    const uint32_t shift =
        append_bytes(data, theirs + other->fixed_bytes, other->host.length - other->fixed_bytes) -
        (uint32_t)other->fixed_bytes;
    for (int32_t i = 0; i < layout->table_count && !data->host.failed; i++) {
        const uint32_t home = layout->tables[i].home, first = adopt_home(data, pass, i, theirs);
        for (size_t at = (size_t)pxf_record_table_word(layout, i) * sizeof(uint32_t);
             at < records->length; at += pxf_record_bytes(layout)) {
            uint32_t start;
            memcpy(&start, records->data + at, sizeof start);
            start = start == home ? first : start + shift;
            memcpy(records->data + at, &start, sizeof start);
        }
    }
}

static bool repeats_latest(const pxf_data_buffer *data, const pxf_text *texts, int32_t count)
{
    size_t at = 0;
    for (int32_t i = 0; i < count; at += texts[i++].length)
        if (texts[i].length &&
            (at + texts[i].length > data->latest.length ||
             memcmp(data->latest.data + at, texts[i].data, texts[i].length) != 0))
            return false;
    return data->latest_start == data->sent_bytes && at == data->latest.length;
}

static pxf_status write_anew(pxf_data_buffer *data, pxf_queue *queue, const pxf_text *texts,
                             int32_t count, pxf_error *error)
{
    enum { SHORT_BYTES = 32 << 10 };
    data->latest.length = 0;
    data->latest_start = data->sent_bytes;
    PXF_TRY(
        pxf_queue_write_texts(queue, data->device.memory, data->sent_bytes, texts, count, error));
    size_t bytes = 0;
    for (int32_t i = 0; i < count; i++)
        bytes += texts[i].length;
    for (int32_t i = 0; bytes <= SHORT_BYTES && i < count; i++)
        if (texts[i].length)
            pxf_text_append(&data->latest, texts[i].data, texts[i].length);
    return PXF_OK;
}

pxf_status pxf_data_buffer_send(pxf_data_buffer *data, pxf_queue *queue, const pxf_text *records,
                                int32_t pieces, size_t bytes, const char *label, pxf_error *error)
{
    if (data->host.failed)
        return pxf_fail_memory(error, "a launch");
    /* The padding also lets the buffer stand in for an input of which nothing is needed. */
    bytes += PXF_VIEW_PADDING;
    if (bytes > data->device.bytes)
        data->sent_bytes = data->latest.length = 0;
    PXF_TRY(pxf_growing_buffer_reserve(&data->device, queue, bytes, label, error));
    pxf_text texts[1 + PXF_RECORD_PIECES];
    texts[0] = (pxf_text){.length = data->host.length - data->sent_bytes};
    texts[0].data = texts[0].length ? data->host.data + data->sent_bytes : NULL;
    memcpy(texts + 1, records, (size_t)pieces * sizeof *records);
    if (!repeats_latest(data, texts, 1 + pieces))
        PXF_TRY(write_anew(data, queue, texts, 1 + pieces, error));
    data->sent_bytes = data->host.length;
    return PXF_OK;
}

void pxf_data_buffer_clear(pxf_data_buffer *data)
{
    data->host.length = data->fixed_bytes;
    data->host.failed = false;
    data->sent_bytes = PXF_MIN(data->sent_bytes, data->fixed_bytes);
    for (int32_t i = 0; i < data->layout->table_count; i++)
        data->known[i] &= data->starts[i] == data->layout->tables[i].home;
}
