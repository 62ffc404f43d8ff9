/* Every route between the host, pinned memory, buffers and textures. */
#include "driver/driver_test.h"

#ifdef PXF_HAS_OPENGL
#include "gpu/opengl/opengl.h"
#endif

static pxf_view host_view(const pxf_image *image)
{
    pxf_image resolved;
    assert_ok(pxf_image_resolve(image, "image", &resolved, &test_error));
    return pxf_view_of(&resolved, &resolved, 0, 0);
}

static pxf_view buffer_view(const rig *test, const pxf_image *shape)
{
    pxf_view view;
    size_t bytes = pxf_view_lay_out(&view, shape, pxf_image_rect(shape));
    assert_ok(pxf_memory_create_buffer(test->queue, bytes, &view.memory, &test_error));
    return view;
}

static pxf_view texture_view(const rig *test, const pxf_image *shape)
{
    pxf_view view = {.shape = pxf_image_shape(shape), .valid = pxf_image_rect(shape)};
    assert_ok(pxf_memory_create_texture(test->queue, shape, &view.memory, &test_error));
    return view;
}

static void copy(const rig *test, pxf_view from, pxf_view to, pxf_rect rect)
{
    assert_ok(pxf_queue_copy(test->queue, &from, &to, rect, &test_error));
}

/* Sends random pixels through the views in turn and back to the host, and frees the views. */
static void round_trip(const rig *test, test_placement placement, const pxf_view *route, int count)
{
    pxf_image shape = route[0].shape;
    pxf_rect all = pxf_image_rect(&shape);
    test_image sent = test_image_random(shape, placement, 7);
    test_image got = test_image_create(shape, placement);
    for (int i = 0; i < count; i++)
        copy(test, i ? route[i - 1] : host_view(&sent.image), route[i], all);
    copy(test, route[count - 1], host_view(&got.image), all);
    assert_ok(pxf_queue_finish(test->queue, &test_error));
    assert_same_pixels(&got.image, &sent.image, test_describe(&sent.image));
    test_image_destroy(&sent);
    test_image_destroy(&got);
    for (int i = 0; i < count; i++)
        pxf_memory_destroy(test->queue, route[i].memory);
}

void copies_keep_every_layout(void **state)
{
    (void)state;
    static const int32_t sizes[][2] = {{1, 1}, {1, 9}, {13, 7}, {64, 3}};
    rig test;
    rig_open(&test);
    for (pxf_layout layout = PXF_RGB; layout <= PXF_YUYV; layout++)
        for (size_t s = 0; s < TEST_COUNT(sizes); s++)
            for (test_placement placement = 0; placement < TEST_PLACEMENTS; placement++) {
                pxf_type type = test_is_yuv(layout) ? PXF_U8 : (pxf_type)((s + placement) % 3);
                pxf_image shape = TEST_SHAPE(sizes[s][0], sizes[s][1], type, layout);
                pxf_view route[] = {buffer_view(&test, &shape), buffer_view(&test, &shape)};
                round_trip(&test, placement, route, 2);
            }
    rig_close(&test);
}

static void check_rectangle(const rig *test, pxf_view device)
{
    const pxf_rect part = {3, 2, 30, 4}, all = pxf_image_rect(&device.shape);
    test_image wanted = test_image_random(device.shape, TEST_PACKED, 1);
    test_image patch = test_image_random(device.shape, TEST_ODD, 2);
    test_image got = test_image_random(device.shape, TEST_ODD, 1);
    copy(test, host_view(&wanted.image), device, all);
    copy(test, host_view(&patch.image), device, part);
    copy(test, device, host_view(&got.image), part);
    assert_ok(pxf_queue_finish(test->queue, &test_error));
    pxf_image from = test_image_part(&patch.image, part), to = test_image_part(&wanted.image, part);
    test_copy_samples(&from, &to);
    assert_same_pixels(&got.image, &wanted.image, "part of a download");
    copy(test, device, host_view(&got.image), all);
    assert_ok(pxf_queue_finish(test->queue, &test_error));
    assert_same_pixels(&got.image, &wanted.image, "part of an upload");
    test_image_destroy(&wanted);
    test_image_destroy(&patch);
    test_image_destroy(&got);
    pxf_memory_destroy(test->queue, device.memory);
}

void copies_touch_only_their_rectangle(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    pxf_image shape = TEST_SHAPE(37, 9, PXF_U16, PXF_RGBA);
    check_rectangle(&test, buffer_view(&test, &shape));
    check_rectangle(&test, texture_view(&test, &shape));
    rig_close(&test);
}

/* Packed rows of pinned memory, which `memory` gets to own. */
static pxf_view pinned_view(const rig *test, pxf_image shape, pxf_memory **memory)
{
    assert_ok(pxf_memory_create_pinned(test->queue, pxf_image_bytes(&shape), memory, &shape.data,
                                       &test_error));
    return host_view(&shape);
}

void textures_take_every_route(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    for (int32_t variant = 0; variant < 12; variant++) {
        pxf_image shape = TEST_SHAPE(variant & 1 ? 13 : 64, 7, (pxf_type)(variant / 4),
                                     variant & 2 ? PXF_GRAY : PXF_BGRA);
        pxf_memory *pinned[2];
        pxf_view route[] = {texture_view(&test, &shape),
                            texture_view(&test, &shape),
                            buffer_view(&test, &shape),
                            pinned_view(&test, shape, &pinned[0]),
                            buffer_view(&test, &shape),
                            texture_view(&test, &shape),
                            pinned_view(&test, shape, &pinned[1]),
                            texture_view(&test, &shape)};
        round_trip(&test, TEST_UPSIDE_DOWN, route, TEST_COUNT(route));
        pxf_memory_destroy(test.queue, pinned[0]);
        pxf_memory_destroy(test.queue, pinned[1]);
    }
    rig_close(&test);
}

#ifdef PXF_HAS_OPENGL
/* Only NVIDIA's driver takes this way by itself. */
void a_shader_copies_texels(void **state)
{
    (void)state;
    if (rig_api() != PXF_API_OPENGL)
        test_skip("only OpenGL copies by a shader");
    rig test;
    rig_open(&test);
    ((pxf_gl *)test.gpu->native)->copies_by_shader = true;
    for (int32_t floats = 0; floats < 2; floats++) {
        const pxf_image shape = TEST_SHAPE(37, 9, floats ? PXF_F32 : PXF_U8, PXF_RGBA);
        const pxf_rect all = pxf_image_rect(&shape), part = {3, 2, 33, 5};
        const pxf_view views[] = {buffer_view(&test, &shape), texture_view(&test, &shape),
                                  buffer_view(&test, &shape)};
        test_image sent = test_image_random(shape, TEST_PACKED, 7);
        test_image got = test_image_random(shape, TEST_PACKED, 8);
        test_image wanted = test_image_random(shape, TEST_PACKED, 8);
        const pxf_image from = test_image_part(&sent.image, part);
        const pxf_image to = test_image_part(&wanted.image, part);
        test_copy_samples(&from, &to);
        copy(&test, host_view(&sent.image), views[0], all);
        copy(&test, host_view(&got.image), views[2], all);
        copy(&test, views[0], views[1], (pxf_rect){1, 1, 36, 8});
        copy(&test, views[1], views[2], part);
        copy(&test, views[2], host_view(&got.image), all);
        assert_ok(pxf_queue_finish(test.queue, &test_error));
        assert_same_pixels(&got.image, &wanted.image, "the copy");
        assert_true(pxf_gl_of(test.queue)->copiers[!floats][0]);
        assert_true(pxf_gl_of(test.queue)->copiers[!floats][1]);
        test_image_destroy(&sent);
        test_image_destroy(&got);
        test_image_destroy(&wanted);
        for (size_t i = 0; i < TEST_COUNT(views); i++)
            pxf_memory_destroy(test.queue, views[i].memory);
    }
    rig_close(&test);
}
#endif

void large_copies_wrap_the_ring(void **state)
{
    (void)state;
    enum { WORDS = 11000003 };
    rig test;
    rig_open(&test);
    uint32_t *words = test_malloc(WORDS * sizeof *words);
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = i;
    pxf_memory *buffer;
    assert_ok(pxf_memory_create_buffer(test.queue, WORDS * sizeof *words, &buffer, &test_error));
    assert_ok(pxf_queue_write(test.queue, buffer, 0, words, WORDS * sizeof *words, &test_error));
    assert_ok(
        pxf_queue_read(test.queue, buffer, 4, words, (WORDS - 1) * sizeof *words, &test_error));
    for (uint32_t i = 0; i < WORDS - 1; i++)
        if (words[i] != i + 1)
            test_fail("word %u is %u", i, words[i]);
    test_free(words);
    pxf_memory_destroy(test.queue, buffer);
    rig_close(&test);
}

void an_upload_sees_an_earlier_download(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    pxf_image shape = TEST_SHAPE(65, 30, PXF_U8, PXF_RGB);
    test_image between = test_image_create(shape, TEST_ODD);
    pxf_view route[] = {buffer_view(&test, &shape), host_view(&between.image),
                        buffer_view(&test, &shape)};
    round_trip(&test, TEST_PACKED, route, 3);
    test_image_destroy(&between);
    rig_close(&test);
}

void bad_copies_are_refused(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    pxf_image shape = TEST_SHAPE(8, 8, PXF_U8, PXF_RGBA);
    pxf_view buffer = buffer_view(&test, &shape), texture = texture_view(&test, &shape);
    pxf_memory *memory;
    assert_fails(pxf_queue_copy(test.queue, &buffer, &texture, (pxf_rect){0, 0, 9, 8}, &test_error),
                 PXF_ERROR_ARGUMENT, "does not hold");
    assert_fails(pxf_queue_write(test.queue, buffer.memory, SIZE_MAX, "ab", 2, &test_error),
                 PXF_ERROR_ARGUMENT, "outside");
    assert_fails(pxf_queue_zero(test.queue, texture.memory, 4, &test_error), PXF_ERROR_ARGUMENT,
                 "not a buffer");
    assert_fails(pxf_memory_create_buffer(test.queue, SIZE_MAX, &memory, &test_error),
                 PXF_ERROR_LIMIT, "too many");
    shape.width = PXF_MAX_SIDE;
    if (test.gpu->limits.texture_side < shape.width)
        assert_fails(pxf_memory_create_texture(test.queue, &shape, &memory, &test_error),
                     PXF_ERROR_LIMIT, "too large");
    pxf_queue_leave(test.queue);
    assert_fails(pxf_queue_finish(test.queue, &test_error), PXF_ERROR_ARGUMENT, "outside");
    pxf_memory_destroy(test.queue, buffer.memory);
    pxf_memory_destroy(test.queue, texture.memory);
    assert_ok(pxf_queue_enter(test.queue, &test_error));
    rig_close(&test);
}
