/* A chain as the resolver of its steps: files, second images and GPUs. */
#include "engine/chain.h"
#include "engine/steps.h"
#include "engine/storage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pxf_operand *find_operand(const pxf_chain *chain, const char *name, pxf_keeping keeping)
{
    for (int32_t i = 0; i < chain->operand_count; i++)
        if (chain->operands[i].keeping == keeping && strcmp(chain->operands[i].name, name) == 0)
            return &chain->operands[i];
    return NULL;
}

static pxf_operand *add_operand(pxf_chain *chain, const char *name, pxf_keeping keeping)
{
    char *copy = strdup(name);
    pxf_operand *operands =
        copy ? realloc(chain->operands, (size_t)(chain->operand_count + 1) * sizeof *operands)
             : NULL;
    if (!operands) {
        free(copy);
        return NULL;
    }
    chain->operands = operands;
    operands[chain->operand_count] = (pxf_operand){.name = copy, .keeping = keeping};
    return &operands[chain->operand_count++];
}

/* A file never changes, so crosses the bus once. Where it does not fit, each run sends its part. */
static void keep_on_gpu(pxf_chain *chain, pxf_operand *operand)
{
    pxf_image resident = pxf_image_shape(&operand->image);
    if (!pxf_device_named_gpu(chain->device) || chain->device->options.max_memory ||
        pxf_image_create(chain->device, PXF_ON_DEVICE, &resident, NULL) != PXF_OK)
        return;
    if (pxf_image_copy(&operand->image, &resident, NULL) == PXF_OK)
        operand->resident = resident;
    else
        pxf_image_destroy(&resident);
}

static bool shows_file(const pxf_operand *operand)
{
    return operand->rendition &&
           operand->bound.data == pxf_rendition_image(operand->rendition)->data;
}

static pxf_status follow_colours(pxf_chain *chain, pxf_operand *operand, pxf_error *error)
{
    PXF_TRY(pxf_assets_convert(chain->assets, chain->colours, &chain->resolver.log,
                               &operand->rendition, error));
    if (shows_file(operand))
        return PXF_OK;
    PXF_TRY(pxf_image_resolve(pxf_rendition_image(operand->rendition), operand->name,
                              &operand->bound, error));
    operand->image = operand->bound;
    pxf_image_destroy(&operand->resident);
    operand->resident = (pxf_image){0};
    if (operand->name[0] != '$')
        keep_on_gpu(chain, operand);
    return PXF_OK;
}

static pxf_status open_image(pxf_resolver *resolver, const char *name, pxf_keeping keeping,
                             int32_t *source, pxf_image *shape, pxf_error *error)
{
    pxf_chain *chain = (pxf_chain *)resolver;
    pxf_operand *operand = find_operand(chain, name, keeping);
    *source = -1;
    if (name[0] == '$' &&
        (!operand || !operand->image.width || (keeping == PXF_REMEMBERED && !chain->sees_memory)))
        return PXF_OK;
    if (!operand) {
        pxf_rendition *held = NULL;
        PXF_TRY(pxf_assets_image(chain->assets, name, &resolver->log, &held, error));
        operand = add_operand(chain, name, PXF_GIVEN);
        if (!operand)
            return pxf_fail_memory(error, name);
        operand->rendition = held;
    }
    if (name[0] != '$' || shows_file(operand))
        PXF_TRY(follow_colours(chain, operand, error));
    *source = (int32_t)(operand - chain->operands) + 1;
    *shape = pxf_image_shape(&operand->image);
    return PXF_OK;
}

static pxf_status shrink(const pxf_image *from, pxf_image *to, pxf_error *error)
{
    const pxf_step_spec resize = {&pxf_filter_resize,
                                  {PXF_NUMBER_SPEC(to->width), PXF_NUMBER_SPEC(to->height)}};
    pxf_chain *converter;
    PXF_TRY(pxf_image_create(NULL, PXF_ON_HOST, to, error));
    PXF_TRY(pxf_chain_open_converter(0, &converter, error));
    pxf_status status = pxf_chain_append(converter, &resize, error);
    if (status == PXF_OK)
        status = pxf_chain_set_text(converter, 0, "method", "area", error);
    if (status == PXF_OK)
        status = pxf_chain_run(converter, from, to, error);
    pxf_chain_destroy(converter);
    return status;
}

static pxf_status reduce_image(pxf_resolver *resolver, int32_t copy, int32_t width, int32_t height,
                               int32_t *source, pxf_image *shape, pxf_error *error)
{
    pxf_chain *chain = (pxf_chain *)resolver;
    if (!shows_file(&chain->operands[*source - 1]))
        return PXF_OK;
    const pxf_image whole = chain->operands[*source - 1].bound;
    char name[64];
    int32_t index;
    snprintf(name, sizeof name, "copy %d of source %d", copy, *source);
    PXF_TRY(pxf_chain_kept_operand(chain, name, PXF_REDUCED, &index, error));
    pxf_operand *small = &chain->operands[index];
    const bool is_current = small->reduced_from == whole.data;
    if (!is_current || small->owned.width != width || small->owned.height != height) {
        /* One file may be read at two scales, and the graph has the first. */
        if (is_current && small->reduced_at == chain->edit)
            return PXF_OK;
        small->reduced_from = NULL;
        small->bound = small->image = (pxf_image){0};
        pxf_image_destroy(&small->owned);
        small->owned = (pxf_image){
            .width = width, .height = height, .type = whole.type, .layout = whole.layout};
        PXF_TRY(shrink(&whole, &small->owned, error));
        PXF_TRY(pxf_image_resolve(&small->owned, name, &small->bound, error));
        small->image = small->bound;
        small->reduced_from = whole.data;
    }
    small->reduced_at = chain->edit;
    *source = index + 1;
    *shape = pxf_image_shape(&small->image);
    return PXF_OK;
}

static pxf_status read_file(pxf_resolver *resolver, const char *path, const char **bytes,
                            size_t *size, pxf_error *error)
{
    return pxf_assets_bytes(((pxf_chain *)resolver)->assets, path, bytes, size, error);
}

static pxf_status open_gpu(pxf_resolver *resolver, pxf_api api, pxf_gpu **gpu, pxf_error *error)
{
    return pxf_device_gpu(((pxf_chain *)resolver)->device, api, gpu, error);
}

/* Jobs clone their chain for each thread, and every clone would give the same notices. */
static void log_once(void *user, pxf_log_level level, const char *message)
{
    const pxf_chain *chain = user;
    const pxf_log *log = &chain->device->options.log;
    if (log->write && (level != PXF_LOG_NOTICE || pxf_assets_is_news(chain->assets, message)))
        log->write(log->user, level, message);
}

pxf_resolver pxf_chain_resolver(pxf_chain *chain)
{
    return (pxf_resolver){.read_file = read_file,
                          .open_image = open_image,
                          .reduce_image = reduce_image,
                          .open_gpu = open_gpu,
                          .history = &chain->history,
                          .log = {log_once, chain},
                          .listener = chain->device->options.listener};
}

pxf_status pxf_chain_kept_operand(pxf_chain *chain, const char *name, pxf_keeping keeping,
                                  int32_t *index, pxf_error *error)
{
    const char *bare = name + (name[0] == '$');
    for (*index = 0; *index < chain->operand_count; ++*index) {
        const pxf_operand *known = &chain->operands[*index];
        if (known->keeping == keeping && known->name[0] == '$' &&
            strcmp(known->name + 1, bare) == 0)
            return PXF_OK;
    }
    pxf_text full_name = {0};
    pxf_text_printf(&full_name, "$%s", bare);
    const bool added = !full_name.failed && add_operand(chain, full_name.data, keeping);
    pxf_text_free(&full_name);
    return added ? PXF_OK : pxf_fail_memory(error, name);
}

pxf_status pxf_chain_named_operand(pxf_chain *chain, const char *name, int32_t *index,
                                   pxf_error *error)
{
    return pxf_chain_kept_operand(chain, name, PXF_GIVEN, index, error);
}

void pxf_chain_set_operand(pxf_chain *chain, int32_t index, const pxf_image *image)
{
    pxf_operand *operand = &chain->operands[index];
    chain->edit += !pxf_shape_equal(&operand->bound, image);
    operand->bound = *image;
    operand->image = image->layout == PXF_BANDS ? pxf_image_band(image, 0) : *image;
}

pxf_status pxf_chain_bind_operand(pxf_chain *chain, int32_t index, const pxf_image *image,
                                  pxf_error *error)
{
    pxf_image checked;
    PXF_TRY(pxf_image_check(image, "image to bind", chain->device, &checked, error));
    if (!pxf_image_has_pixels(&checked))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the image for %s has no pixels",
                        chain->operands[index].name);
    pxf_chain_set_operand(chain, index, &checked);
    return PXF_OK;
}

pxf_status pxf_chain_bind(pxf_chain *chain, const char *name, const pxf_image *image,
                          pxf_error *error)
{
    if (!chain || !name)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL", chain ? "name" : "chain");
    int32_t index;
    PXF_TRY(pxf_chain_named_operand(chain, name, &index, error));
    return pxf_chain_bind_operand(chain, index, image, error);
}

pxf_status pxf_chain_bind_read(pxf_chain *chain, const char *name, const char *path,
                               pxf_image *image, pxf_colour_space *space, pxf_error *error)
{
    pxf_rendition *held = NULL;
    int32_t index;
    PXF_TRY(pxf_assets_adopt(chain->assets, path, image, space, &held, error));
    pxf_status status = pxf_chain_named_operand(chain, name, &index, error);
    if (status == PXF_OK)
        status = pxf_chain_bind_operand(chain, index, image, error);
    if (status == PXF_OK)
        pxf_assets_hold(chain->assets, &chain->operands[index].rendition, held);
    pxf_assets_hold(chain->assets, &held, NULL);
    chain->edit++;
    return status;
}

void pxf_chain_set_colours(pxf_chain *chain, const pxf_colour_goal *colours)
{
    /* The next lowering asks for each image again. */
    if (chain->operand_count > 0 && (colours || chain->colours))
        chain->edit++;
    chain->colours = colours;
}

pxf_status pxf_chain_copy_bindings(pxf_chain *clone, const pxf_chain *original, pxf_error *error)
{
    for (int32_t i = 0; i < original->operand_count; i++) {
        const pxf_operand *operand = &original->operands[i];
        int32_t index;
        if (operand->name[0] != '$' || !operand->bound.width ||
            operand->keeping == PXF_REMEMBERED || operand->keeping == PXF_REDUCED)
            continue;
        PXF_TRY(pxf_chain_kept_operand(clone, operand->name, operand->keeping, &index, error));
        PXF_TRY(pxf_chain_bind_operand(clone, index, &operand->bound, error));
        clone->edit += clone->operands[index].rendition != operand->rendition;
        pxf_assets_hold(clone->assets, &clone->operands[index].rendition, operand->rendition);
    }
    pxf_chain_set_colours(clone, original->colours);
    return PXF_OK;
}

const char *pxf_chain_file(const pxf_chain *chain, int32_t index)
{
    return chain ? pxf_assets_path(chain->assets, index) : NULL;
}
