#include "formats/pictures.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { READ_BAND = 5 };

char last_notice[1024];

static void keep_notice(void *user, pxf_log_level level, const char *message)
{
    (void)user, (void)level;
    snprintf(last_notice, sizeof last_notice, "%s", message);
}

static const pxf_log NOTICES = {.write = keep_notice};

static pxf_status unless_missing(pxf_status status)
{
    if (status == PXF_ERROR_UNSUPPORTED)
        test_missing(test_error.message);
    return status;
}

pxf_blob copy_bytes(pxf_blob bytes)
{
    return (pxf_blob){bytes.size ? memcpy(test_keep(bytes.size), bytes.data, bytes.size) : NULL,
                      bytes.size};
}

pxf_status try_load_input(pxf_input *input, pxf_reader_options options, picture *loaded)
{
    pxf_reader *reader;
    options.log = &NOTICES;
    last_notice[0] = '\0';
    pxf_status status = pxf_reader_open(input, &options, &reader, &test_error);
    if (status == PXF_OK) {
        pxf_image *image = &loaded->image;
        pxf_metadata *metadata = &loaded->info.metadata;
        loaded->info = *pxf_reader_info(reader);
        metadata->icc = copy_bytes(metadata->icc);
        metadata->exif = copy_bytes(metadata->exif);
        metadata->xmp = copy_bytes(metadata->xmp);
        *image = loaded->info.shape;
        image->stride = (ptrdiff_t)pxf_image_row_bytes(image) + 1;
        image->data = test_keep((size_t)image->stride * (size_t)image->height);
        for (int32_t y = 0; y < image->height && status == PXF_OK; y += READ_BAND)
            status = pxf_reader_read(reader, (char *)image->data + y * image->stride, image->stride,
                                     PXF_MIN(READ_BAND, image->height - y), &test_error);
    }
    pxf_reader_close(reader);
    pxf_input_close(input);
    return unless_missing(status);
}

pxf_status try_load(pxf_blob file, pxf_reader_options options, picture *loaded)
{
    pxf_input *input;
    assert_ok(pxf_input_open_memory(file.data, file.size, "fixture", &input, &test_error));
    return try_load_input(input, options, loaded);
}

const char *parts_of(pxf_blob file)
{
    pxf_input *input;
    pxf_reader *reader;
    assert_ok(pxf_input_open_memory(file.data, file.size, "fixture", &input, &test_error));
    assert_ok(unless_missing(pxf_reader_open(input, NULL, &reader, &test_error)));
    const pxf_inventory *inventory = &pxf_reader_info(reader)->metadata.inventory;
    const char *names = "";
    for (int32_t i = 0; i < inventory->count; i++)
        names = test_format("%s%s; ", names, inventory->parts[i].name);
    pxf_reader_close(reader);
    pxf_input_close(input);
    return names;
}

pxf_status try_save(const char *path, const pxf_image *given, pxf_writer_options options,
                    int32_t band)
{
    pxf_image image;
    pxf_output *output;
    pxf_writer *writer;
    options.log = &NOTICES;
    last_notice[0] = '\0';
    assert_ok(pxf_image_resolve(given, "image", &image, &test_error));
    assert_ok(pxf_output_open(path, &output, &test_error));
    pxf_status status =
        pxf_writer_open(output, pxf_format_of_path(path), &image, &options, &writer, &test_error);
    for (int32_t y = 0; y < image.height && status == PXF_OK; y += band)
        status = pxf_writer_write(writer, (char *)image.data + y * image.stride, image.stride,
                                  PXF_MIN(band, image.height - y), &test_error);
    if (status == PXF_OK)
        status = pxf_output_commit(output, &test_error);
    pxf_writer_close(writer);
    pxf_output_close(output);
    return unless_missing(status);
}

picture load(pxf_blob file)
{
    picture loaded;
    assert_ok(try_load(file, (pxf_reader_options){0}, &loaded));
    return loaded;
}

picture load_as_srgb(pxf_blob file)
{
    picture loaded;
    assert_ok(try_load(file, (pxf_reader_options){.to_srgb = true}, &loaded));
    return loaded;
}

pxf_blob file_bytes(const char *path)
{
    pxf_blob bytes;
    bytes.data = (const uint8_t *)test_read_file(path, &bytes.size);
    return bytes;
}

pxf_blob save(const char *extension, const pxf_image *image, pxf_writer_options options)
{
    const char *path = test_temp_path("saved.%s", extension);
    remove(path);
    assert_ok(try_save(path, image, options, image->height));
    return file_bytes(path);
}

pxf_image make_scene(pxf_image shape)
{
    test_random random = {1};
    shape.data = test_keep(pxf_image_bytes(&shape));
    double max = test_type_max(shape.type);
    for (int32_t y = 0; y < shape.height; y++)
        for (int32_t x = 0; x < shape.width; x++)
            for (int c = 0; c < test_channels(shape.layout); c++) {
                double wave = fabs(fmod((x * (c + 1) + y * (4 - c)) / 400.0 + 0.4 * c, 2) - 1);
                double value = max * (0.1 + 0.8 * wave + test_random_real(&random, 0, 0.01));
                test_set_sample(&shape, x, y, c, max > 1 ? round(value) : value);
            }
    return shape;
}

static double share(const pxf_image *image, int32_t x, int32_t y, int channel)
{
    int channels = test_channels(image->layout);
    if (channel == 3 && !test_has_alpha(image->layout))
        return 1;
    int own = channel == 3 ? channels - 1 : channels < 3 ? 0 : channel;
    return test_sample(image, x, y, own) / test_type_max(image->type);
}

double largest_difference(const pxf_image *a, const pxf_image *b)
{
    double largest = 0;
    test_require(a->width == b->width && a->height == b->height);
    for (int32_t y = 0; y < a->height; y++)
        for (int32_t x = 0; x < a->width; x++)
            for (int c = share(a, x, y, 3) > 0 ? 0 : 3; c < 4; c++) {
                double difference = fabs(share(a, x, y, c) - share(b, x, y, c));
                largest = isnan(difference) ? INFINITY : fmax(largest, difference);
            }
    return largest;
}
