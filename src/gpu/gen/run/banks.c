#include "gpu/gen/run/banks.h"

#include <stdlib.h>
#include <string.h>

/* A launch that finds more than this starts afresh. It is some thousands of banks for photographs.
 */
enum { MOST_KEPT_BYTES = 32 << 20 };

typedef struct pxf_kept_bank {
    uint32_t key[PXF_BANK_KEY_WORDS];
    uint32_t start;
    bool is_used;
} pxf_kept_bank;

void pxf_banks_free(pxf_banks *banks, pxf_queue *queue)
{
    free(banks->kept);
    pxf_text_free(&banks->host);
    pxf_memory_destroy(queue, banks->device.memory);
}

static void forget(pxf_banks *banks)
{
    free(banks->kept);
    pxf_text_free(&banks->host);
    *banks = (pxf_banks){.device = banks->device};
}

/* The entry with this key, or the free one where it belongs. */
static pxf_kept_bank *find(pxf_kept_bank *table, size_t capacity, const uint32_t *key)
{
    uint64_t hash = 0;
    for (int32_t i = 0; i < PXF_BANK_KEY_WORDS; i++)
        hash = (hash + key[i]) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t place = hash >> 32;; place++) {
        pxf_kept_bank *entry = &table[place & (capacity - 1)];
        if (!entry->is_used || memcmp(entry->key, key, sizeof entry->key) == 0)
            return entry;
    }
}

/* Keeps the table at most half full with one more entry. */
static bool make_room(pxf_banks *banks)
{
    if (2 * banks->count < banks->capacity)
        return true;
    const size_t capacity = PXF_MAX(2 * banks->capacity, 16);
    pxf_kept_bank *table = calloc(capacity, sizeof *table);
    if (!table)
        return false;
    for (size_t i = 0; i < banks->capacity; i++)
        if (banks->kept[i].is_used)
            *find(table, capacity, banks->kept[i].key) = banks->kept[i];
    free(banks->kept);
    banks->kept = table;
    banks->capacity = capacity;
    return true;
}

static bool resolve(pxf_banks *banks, const pxf_pass *pass, const pxf_bank_use *use, char *record)
{
    pxf_kept_bank wanted = {.start = (uint32_t)banks->host.length, .is_used = true};
    char *words = record + (size_t)use->word * sizeof(uint32_t);
    memcpy(wanted.key, words, sizeof wanted.key);
    if (!make_room(banks))
        return false;
    pxf_kept_bank *entry = find(banks->kept, banks->capacity, wanted.key);
    if (!entry->is_used) {
        use->write(&pass->stages[use->stage], wanted.key, &banks->host);
        *entry = wanted;
        banks->count++;
    }
    memcpy(words, &entry->start, sizeof entry->start);
    return !banks->host.failed;
}

pxf_status pxf_banks_resolve(pxf_banks *banks, pxf_queue *queue, const pxf_pass *pass,
                             const pxf_record_layout *layout, pxf_text *records, int32_t pieces,
                             pxf_error *error)
{
    if (!layout->bank_count)
        return PXF_OK;
    const uint64_t buffer_bytes = pxf_gpu_get_limits(pxf_queue_gpu(queue))->buffer_bytes;
    if (banks->host.failed || banks->host.length > PXF_MIN(MOST_KEPT_BYTES, buffer_bytes / 4))
        forget(banks);
    for (pxf_text *piece = records; piece < records + pieces; piece++)
        for (size_t at = 0; at < piece->length; at += pxf_record_bytes(layout))
            for (int32_t i = 0; i < layout->bank_count; i++)
                if (!resolve(banks, pass, &layout->banks[i], piece->data + at))
                    return pxf_fail_memory(error, "a resampling's weights");
    const pxf_text *host = &banks->host;
    if (host->length > banks->device.bytes)
        banks->sent_bytes = 0;
    PXF_TRY(pxf_growing_buffer_reserve(&banks->device, queue, host->length, pass->steps, error));
    if (banks->sent_bytes < host->length)
        PXF_TRY(pxf_queue_write(queue, banks->device.memory, banks->sent_bytes,
                                host->data + banks->sent_bytes, host->length - banks->sent_bytes,
                                error));
    banks->sent_bytes = host->length;
    return PXF_OK;
}
