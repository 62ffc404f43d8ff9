#include "job/jobs.h"

#include <string.h>

const char *job_notices = "";

void job_note(void *user, pxf_log_level level, const char *message)
{
    (void)user;
    if (level == PXF_LOG_NOTICE)
        job_notices = test_format("%s%s\n", job_notices, message);
}

static pxf_chain *open_chain(const char *text)
{
    pxf_device *device = test_device_open(NULL);
    pxf_chain *chain;
    assert_ok(pxf_chain_create(device, text, NULL, &chain, &test_error));
    pxf_device_close(device);
    return chain;
}

pxf_status job_run(const char *input, const char *text, const char *output,
                   const pxf_io_options *options)
{
    job_notices = "";
    pxf_chain *chain = open_chain(text);
    int32_t length = pxf_chain_length(chain);
    pxf_status status = pxf_job_run(chain, input ? test_temp_path("%s", input) : NULL,
                                    test_temp_path("%s", output), options, &test_error);
    assert_int_equal(pxf_chain_length(chain), length);
    pxf_chain_destroy(chain);
    return status;
}

pxf_image job_image(pxf_image shape)
{
    shape = TEST_SHAPE(shape.width, shape.height, shape.type, shape.layout);
    shape.data = test_keep(pxf_image_bytes(&shape));
    return shape;
}

pxf_image job_read(const char *name)
{
    pxf_image read;
    assert_ok(pxf_image_read(test_temp_path("%s", name), NULL, &read, NULL, &test_error));
    pxf_image kept = job_image(read);
    assert_ok(pxf_image_copy(&read, &kept, &test_error));
    pxf_image_destroy(&read);
    return kept;
}

void job_write(const char *name, const pxf_image *image)
{
    assert_ok(pxf_image_write(test_temp_path("%s", name), image, NULL, &test_error));
}

pxf_image job_random(const char *name, pxf_image shape)
{
    pxf_image image = job_image(shape);
    test_fill_random(&image, (uint64_t)shape.width);
    job_write(name, &image);
    return image;
}

pxf_file_summary job_describe(const char *name)
{
    pxf_file_summary summary;
    assert_ok(pxf_file_describe(test_temp_path("%s", name), NULL, &summary, &test_error));
    return summary;
}

pxf_image job_expected(const pxf_image *input, const char *text)
{
    pxf_chain *chain = open_chain(text);
    pxf_image output;
    assert_ok(pxf_chain_output(chain, input, &output, &test_error));
    output = job_image(output);
    assert_ok(pxf_chain_run(chain, input, &output, &test_error));
    pxf_chain_destroy(chain);
    return output;
}

void job_add_segment(const char *from, const char *to, int marker, const void *bytes, size_t count)
{
    size_t size;
    const char *jpeg = test_read_file(test_temp_path("%s", from), &size);
    uint8_t head[] = {0xff, 0xd8, 0xff, (uint8_t)marker, (count + 2) >> 8, (count + 2) & 0xff};
    uint8_t *joined = test_keep(size + count + 4);
    memcpy(joined, head, sizeof head);
    memcpy(joined + sizeof head, bytes, count);
    memcpy(joined + sizeof head + count, jpeg + 2, size - 2);
    test_write_file(test_temp_path("%s", to), joined, size + count + 4);
}

void job_set_orientation(const char *from, const char *to, int orientation)
{
    char exif[] = "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0";
    *(char *)memchr(exif, '?', sizeof exif) = (char)orientation;
    job_add_segment(from, to, 0xe1, exif, sizeof exif);
}
