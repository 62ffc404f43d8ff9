/* Filters an image in the program's own memory. */
#include <pixfuse/pixfuse.h>

#include <stdio.h>

int main(void)
{
    uint8_t rgb[2][2][3] = {{{200, 100, 50}, {255, 0, 0}}, {{0, 255, 0}, {0, 0, 255}}}, gray[2][2];
    pxf_image input = {.data = rgb, .width = 2, .height = 2, .type = PXF_U8, .layout = PXF_RGB};
    pxf_image output = {.data = gray, .width = 2, .height = 2, .type = PXF_U8, .layout = PXF_GRAY};
    pxf_chain *chain = NULL;
    pxf_error error;

    /* Parse once, on the default device; then run as often as you like. */
    pxf_status status = pxf_chain_create(NULL, "gamma(2.2) | blur3 | gray", NULL, &chain, &error);
    if (status == PXF_OK)
        status = pxf_chain_run(chain, &input, &output, &error);
    pxf_chain_destroy(chain);

    if (status != PXF_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%d %d %d %d\n", gray[0][0], gray[0][1], gray[1][0], gray[1][1]);
    return 0;
}
