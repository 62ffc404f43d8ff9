#include "chain/chains.h"

#include <math.h>
#include <string.h>

static pxf_status create(const char *text, pxf_chain **chain)
{
    pxf_device *device = test_device_open_named(
        "cpu", &(pxf_device_options){.size = sizeof(pxf_device_options), .threads = 1});
    pxf_status status = pxf_chain_create(device, text, NULL, chain, &test_error);
    pxf_device_close(device);
    return status;
}

pxf_status chain_try(const char *text)
{
    pxf_chain *chain = NULL;
    pxf_status status = create(text, &chain);
    pxf_chain_destroy(chain);
    return status;
}

pxf_chain *chain_of(const char *text)
{
    pxf_chain *chain;
    assert_ok(create(text, &chain));
    return chain;
}

const char *chain_text(const pxf_chain *chain)
{
    char *text = pxf_chain_text(chain, -1);
    test_require(text);
    const char *kept = test_format("%s", text);
    pxf_free(text);
    return kept;
}

void assert_caret(const char *culprit)
{
    const char *message = test_error.message, *caret_line = strrchr(message, '\n');
    if (!caret_line || message[strlen(message) - 1] != '^')
        test_fail("no caret in: %s", message);
    const char *at = caret_line;
    while (at > message && at[-1] != '\n')
        at--;
    for (size_t column = strspn(caret_line + 1, " "); column; column--)
        for (at++; (*at & 0xc0) == 0x80;)
            at++;
    if (strncmp(at, culprit, strlen(culprit)) != 0)
        test_fail("the caret is not under '%s' in:\n%s", culprit, message);
}

void assert_mistake(const char *text, const char *words, const char *culprit)
{
    pxf_status status = chain_try(text);
    if (status != PXF_ERROR_CHAIN)
        test_fail("status %d for: %.200s", status, text);
    assert_contains(test_error.message, words);
    assert_caret(culprit);
}

pxf_image floats_of(int32_t width, int32_t height, pxf_layout layout, const float *samples)
{
    pxf_image image = TEST_SHAPE(width, height, PXF_F32, layout);
    image.data = test_keep(pxf_image_bytes(&image));
    if (samples)
        memcpy(image.data, samples, pxf_image_bytes(&image));
    return image;
}

pxf_image chain_apply(const char *text, pxf_image input)
{
    pxf_chain *chain = chain_of(text);
    pxf_image output;
    assert_ok(pxf_chain_output(chain, &input, &output, &test_error));
    output = floats_of(output.width, output.height, output.layout, NULL);
    assert_ok(pxf_chain_run(chain, &input, &output, &test_error));
    pxf_chain_destroy(chain);
    return output;
}

void assert_floats(pxf_image got, pxf_image wanted)
{
    assert_string_equal(test_describe(&got), test_describe(&wanted));
    const float *have = got.data, *want = wanted.data;
    for (size_t i = 0; i < pxf_image_bytes(&got) / sizeof(float); i++)
        if (!(fabsf(have[i] - want[i]) <= 1e-4F * fmaxf(1, fabsf(want[i]))) && have[i] != want[i])
            test_fail("sample %zu is %g, not %g", i, have[i], want[i]);
}

char *repeated(const char *piece, int count)
{
    size_t length = strlen(piece);
    char *text = test_keep(length * (size_t)count + 1);
    for (size_t i = 0; i < (size_t)count; i++)
        memcpy(text + i * length, piece, length + 1);
    return text;
}
