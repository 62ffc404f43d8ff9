#include "engine/assets.h"

#include "base/system.h"

#include <pixfuse/device.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Holds the largest .cube file that the format allows. */
static const size_t MOST_FILE_BYTES = (size_t)1 << 30;

/* Conversions of one image that are kept while no chain holds them. A folder's photographs have a
 * few colour spaces between them, but nothing bounds their number. */
enum { MOST_IDLE_RENDITIONS = 4 };

struct pxf_rendition {
    struct asset *file;
    pxf_rendition *next;     /* the file's own comes first, and then the most recently made */
    pxf_colour_space *space; /* the file's, or the goal's */
    bool keeps_light;
    pxf_image image; /* zeroed where the file's own will do */
    int32_t holders;
};

typedef struct asset {
    struct asset *next;
    char *path;
    pxf_text bytes;
    pxf_rendition own;
} asset;

struct pxf_assets {
    atomic_int references;
    pthread_mutex_t lock;
    const pxf_image_loader *loader;
    asset *first, *adopted;
    /* A lock of their own, since the loader may give a notice while `lock` is held. */
    pthread_mutex_t notices_lock;
    pxf_text notices; /* each between line ends */
    char root[];
};

pxf_assets *pxf_assets_create(const pxf_image_loader *loader, const char *root)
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

static void clear_rendition(pxf_rendition *rendition)
{
    free(rendition->space);
    pxf_image_destroy(&rendition->image);
}

static void destroy_assets(asset *file)
{
    for (asset *next; file; file = next) {
        next = file->next;
        for (pxf_rendition *made = file->own.next, *after; made; made = after) {
            after = made->next;
            clear_rendition(made);
            free(made);
        }
        clear_rendition(&file->own);
        free(file->path);
        pxf_text_free(&file->bytes);
        free(file);
    }
}

void pxf_assets_release(pxf_assets *assets)
{
    if (!assets || atomic_fetch_sub(&assets->references, 1) > 1)
        return;
    destroy_assets(assets->first);
    destroy_assets(assets->adopted);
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
    pxf_status status =
        place.failed ? pxf_fail_memory(error, path)
        : log ? assets->loader->read(place.data, log, &file->own.image, &file->own.space, error)
              : pxf_file_read(place.data, MOST_FILE_BYTES, &file->bytes, error);
    pxf_text_free(&place);
    return status;
}

static pxf_status find_asset(pxf_assets *assets, const char *path, const pxf_log *log,
                             asset **found, pxf_error *error)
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
    file->own.file = file;
    pthread_mutex_lock(&assets->lock);
    asset **link = &assets->first;
    while (*link && (strcmp((*link)->path, name) != 0 || !log != !(*link)->own.image.data))
        link = &(*link)->next;
    pxf_status status = *link ? PXF_OK : read_asset(assets, path, log, file, error);
    if (status == PXF_OK && !*link)
        *link = file;
    else
        destroy_assets(file);
    *found = *link;
    pthread_mutex_unlock(&assets->lock);
    return status;
}

pxf_status pxf_assets_bytes(pxf_assets *assets, const char *path, const char **bytes, size_t *size,
                            pxf_error *error)
{
    asset *file;
    PXF_TRY(find_asset(assets, path, NULL, &file, error));
    *bytes = pxf_text_string(&file->bytes);
    *size = file->bytes.length;
    return PXF_OK;
}

static void exchange(pxf_rendition **held, pxf_rendition *wanted)
{
    if (*held)
        (*held)->holders--;
    if (wanted)
        wanted->holders++;
    *held = wanted;
}

static bool is_held(const asset *file)
{
    const pxf_rendition *one = &file->own;
    while (one && one->holders == 0)
        one = one->next;
    return one != NULL;
}

/* No name leads back to an adopted image, and a folder may bring one for each of its files. */
static void forget_idle_adopted(pxf_assets *assets)
{
    for (asset **link = &assets->adopted; *link;) {
        asset *file = *link;
        if (is_held(file)) {
            link = &file->next;
            continue;
        }
        *link = file->next;
        file->next = NULL;
        destroy_assets(file);
    }
}

void pxf_assets_hold(pxf_assets *assets, pxf_rendition **held, pxf_rendition *wanted)
{
    if (*held == wanted)
        return;
    pthread_mutex_lock(&assets->lock);
    exchange(held, wanted);
    forget_idle_adopted(assets);
    pthread_mutex_unlock(&assets->lock);
}

pxf_status pxf_assets_image(pxf_assets *assets, const char *path, const pxf_log *log,
                            pxf_rendition **held, pxf_error *error)
{
    asset *file;
    PXF_TRY(find_asset(assets, path, log, &file, error));
    pxf_assets_hold(assets, held, &file->own);
    return PXF_OK;
}

static uint64_t held_bytes(const asset *file)
{
    uint64_t bytes = 0;
    for (; file; file = file->next) {
        bytes += file->bytes.length;
        for (const pxf_rendition *one = &file->own; one; one = one->next)
            bytes += one->image.data ? pxf_image_bytes(&one->image) : 0;
    }
    return bytes;
}

uint64_t pxf_assets_held_bytes(pxf_assets *assets)
{
    pthread_mutex_lock(&assets->lock);
    uint64_t bytes = held_bytes(assets->first);
    pthread_mutex_unlock(&assets->lock);
    return bytes;
}

pxf_status pxf_assets_adopt(pxf_assets *assets, const char *name, pxf_image *image,
                            pxf_colour_space *space, pxf_rendition **held, pxf_error *error)
{
    asset *file = malloc(sizeof *file);
    char *copy = strdup(name);
    if (!file || !copy) {
        free(file);
        free(copy);
        free(space);
        pxf_image_destroy(image);
        return pxf_fail_memory(error, name);
    }
    pthread_mutex_lock(&assets->lock);
    *file = (asset){assets->adopted, copy, .own = {file, .space = space, .image = *image}};
    assets->adopted = file;
    exchange(held, &file->own);
    pthread_mutex_unlock(&assets->lock);
    return PXF_OK;
}

static void forget_idle_renditions(asset *file)
{
    int32_t idle = 0;
    for (pxf_rendition **link = &file->own.next; *link;) {
        pxf_rendition *made = *link;
        if (made->holders > 0 || ++idle <= MOST_IDLE_RENDITIONS) {
            link = &made->next;
            continue;
        }
        *link = made->next;
        clear_rendition(made);
        free(made);
    }
}

static pxf_status find_rendition(const pxf_assets *assets, asset *file, const pxf_colour_goal *goal,
                                 const pxf_log *log, pxf_rendition **found, pxf_error *error)
{
    for (*found = file->own.next; *found; *found = (*found)->next)
        if ((*found)->keeps_light == goal->keeps_light &&
            pxf_colour_space_equal((*found)->space, &goal->space))
            return PXF_OK;
    forget_idle_renditions(file);
    pxf_rendition made = {file, file->own.next, pxf_colour_space_copy(&goal->space),
                          .keeps_light = goal->keeps_light};
    *found = made.space ? malloc(sizeof made) : NULL;
    pxf_status status = *found ? assets->loader->convert(&file->own.image, file->own.space, goal,
                                                         file->path, log, &made.image, error)
                               : pxf_fail_memory(error, file->path);
    if (status != PXF_OK) {
        clear_rendition(&made);
        free(*found);
        return status;
    }
    **found = made;
    file->own.next = *found;
    return PXF_OK;
}

pxf_status pxf_assets_convert(pxf_assets *assets, const pxf_colour_goal *goal, const pxf_log *log,
                              pxf_rendition **held, pxf_error *error)
{
    pxf_rendition *found = &(*held)->file->own;
    pthread_mutex_lock(&assets->lock);
    pxf_status status =
        goal ? find_rendition(assets, (*held)->file, goal, log, &found, error) : PXF_OK;
    if (status == PXF_OK)
        exchange(held, found);
    pthread_mutex_unlock(&assets->lock);
    return status;
}

const pxf_image *pxf_rendition_image(const pxf_rendition *rendition)
{
    return rendition->image.data ? &rendition->image : &rendition->file->own.image;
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
