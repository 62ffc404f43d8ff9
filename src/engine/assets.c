#include "engine/assets.h"

#include "base/system.h"

#include <pixfuse/device.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Holds the largest .cube file that the format allows. */
static const size_t MOST_FILE_BYTES = (size_t)1 << 30;

typedef struct asset {
    struct asset *next;
    char *path;
    pxf_text bytes;
    pxf_image image;
} asset;

struct pxf_assets {
    atomic_int references;
    pthread_mutex_t lock;
    pxf_image_loader *loader;
    asset *first;
    /* A lock of their own, since the loader may give a notice while `lock` is held. */
    pthread_mutex_t notices_lock;
    pxf_text notices; /* each between line ends */
    char root[];
};

pxf_assets *pxf_assets_create(pxf_image_loader *loader, const char *root)
{
    size_t length = root ? strlen(root) : 0;
    pxf_assets *assets = calloc(1, sizeof *assets + length + 1);
    if (!assets)
        return NULL;
    atomic_init(&assets->references, 1);
    pthread_mutex_init(&assets->lock, NULL);
    pthread_mutex_init(&assets->notices_lock, NULL);
    assets->loader = loader;
    if (root)
        memcpy(assets->root, root, length + 1);
    return assets;
}

pxf_assets *pxf_assets_retain(pxf_assets *assets)
{
    atomic_fetch_add(&assets->references, 1);
    return assets;
}

static void destroy_asset(asset *file)
{
    free(file->path);
    pxf_text_free(&file->bytes);
    pxf_image_destroy(&file->image);
    free(file);
}

void pxf_assets_release(pxf_assets *assets)
{
    if (!assets || atomic_fetch_sub(&assets->references, 1) > 1)
        return;
    while (assets->first) {
        asset *next = assets->first->next;
        destroy_asset(assets->first);
        assets->first = next;
    }
    pxf_text_free(&assets->notices);
    pthread_mutex_destroy(&assets->notices_lock);
    pthread_mutex_destroy(&assets->lock);
    free(assets);
}

/* With a log it reads an image, and without one bytes. */
static pxf_status read_asset(const pxf_assets *assets, const char *path, const pxf_log *log,
                             asset *file, pxf_error *error)
{
    pxf_text place = {0};
    pxf_text_add(&place, assets->root);
    pxf_text_add(&place, assets->root[0] ? file->path : path);
    pxf_status status = place.failed ? pxf_fail_memory(error, path)
                        : log        ? assets->loader(place.data, log, &file->image, error)
                              : pxf_file_read(place.data, MOST_FILE_BYTES, &file->bytes, error);
    pxf_text_free(&place);
    return status;
}

static pxf_status find_asset(pxf_assets *assets, const char *path, const pxf_log *log,
                             const asset **found, pxf_error *error)
{
    pxf_text absolute = {0};
    pxf_path_absolute(&absolute, path);
    asset *file = calloc(1, sizeof *file);
    char *name = pxf_text_take(&absolute);
    if (!file || !name) {
        free(file);
        free(name);
        return pxf_fail_memory(error, path);
    }
    file->path = name;
    pthread_mutex_lock(&assets->lock);
    asset **link = &assets->first;
    while (*link && (strcmp((*link)->path, name) != 0 || !log != !(*link)->image.data))
        link = &(*link)->next;
    pxf_status status = *link ? PXF_OK : read_asset(assets, path, log, file, error);
    if (status == PXF_OK && !*link)
        *link = file;
    else
        destroy_asset(file);
    *found = *link;
    pthread_mutex_unlock(&assets->lock);
    return status;
}

pxf_status pxf_assets_bytes(pxf_assets *assets, const char *path, const char **bytes, size_t *size,
                            pxf_error *error)
{
    const asset *file;
    PXF_TRY(find_asset(assets, path, NULL, &file, error));
    *bytes = pxf_text_string(&file->bytes);
    *size = file->bytes.length;
    return PXF_OK;
}

pxf_status pxf_assets_image(pxf_assets *assets, const char *path, const pxf_log *log,
                            pxf_image *image, pxf_error *error)
{
    const asset *file;
    PXF_TRY(find_asset(assets, path, log, &file, error));
    *image = file->image;
    return PXF_OK;
}

uint64_t pxf_assets_held_bytes(pxf_assets *assets)
{
    uint64_t bytes = 0;
    pthread_mutex_lock(&assets->lock);
    for (const asset *file = assets->first; file; file = file->next)
        bytes += file->image.data ? pxf_image_bytes(&file->image) : file->bytes.length;
    pthread_mutex_unlock(&assets->lock);
    return bytes;
}

bool pxf_assets_is_news(pxf_assets *assets, const char *notice)
{
    pxf_text line = {0};
    pxf_text_printf(&line, "\n%s\n", notice);
    pthread_mutex_lock(&assets->notices_lock);
    bool is_news = line.failed || !strstr(pxf_text_string(&assets->notices), line.data);
    if (is_news)
        pxf_text_add(&assets->notices, pxf_text_string(&line));
    pthread_mutex_unlock(&assets->notices_lock);
    pxf_text_free(&line);
    return is_news;
}

const char *pxf_assets_path(pxf_assets *assets, int32_t index)
{
    pthread_mutex_lock(&assets->lock);
    const asset *file = index < 0 ? NULL : assets->first;
    for (; file && index > 0; index--)
        file = file->next;
    pthread_mutex_unlock(&assets->lock);
    return file ? file->path : NULL;
}
