#include "sessions.h"

#include "model/export.h"

#include <stdio.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 90 };

view_session session;
int pictures_made;

int enter_folder(G_GNUC_UNUSED void **state)
{
    return chdir(test_temp_folder());
}

int close_session(G_GNUC_UNUSED void **state)
{
    if (session.watch)
        view_session_clear(&session);
    session = (view_session){0};
    return 0;
}

static void count_pictures(G_GNUC_UNUSED void *user, view_news news)
{
    pictures_made += (news & VIEW_NEWS_PICTURE) != 0;
}

void open_subject(const view_subject *subject, const char *chain)
{
    close_session(NULL);
    test_require(view_session_init(&session, test_beside_program("pixfuse-view"), subject));
    session.tell = count_pictures;
    session.timeout = PATIENCE_SECONDS;
    test_require(view_session_append(&session, chain));
    view_history_start(&session);
    AWAIT(!session.blank || view_session_problem(&session));
}

void open_session(const char *input, const char *device, const char *chain)
{
    open_subject(&(view_subject){input, input ? 0 : 16, input ? 0 : 8, device, NULL, 7}, chain);
}

void take_turn(int64_t since, const char *awaited)
{
    if (g_get_monotonic_time() - since > (int64_t)PATIENCE_SECONDS * G_USEC_PER_SEC)
        test_fail("never true: %s\nproblem: %s", awaited,
                  view_session_problem(&session) ? view_session_problem(&session) : "none");
    g_main_context_iteration(NULL, TRUE); /* the file watch ends each wait soon */
}

void settle(void)
{
    AWAIT(!session.flight.active && !session.stale && !session.refiner && !session.saves);
}

uint32_t shown_colour(void)
{
    const uint8_t *pixel = session.after.pixels;
    test_require(pixel && session.after.shape.type == PXF_U8);
    return session.after.shape.channels < 3 ? pixel[0] * 0x010101U
                                            : (uint32_t)pixel[0] << 16 | pixel[1] << 8 | pixel[2];
}

void assert_file_is_the_picture(const char *path)
{
    pxf_image saved, shown = view_picture_image(&session.after);
    assert_ok(pxf_image_read(path, NULL, &saved, NULL, &test_error));
    assert_same_pixels(&saved, &shown, path);
    pxf_image_destroy(&saved);
}

void assert_command_gives_the_picture(void)
{
    g_autofree char *command = view_export_command(&session);
    g_autofree char *output = view_export_name(&session);
    const char *folder = test_temp_folder();
    assert_true(g_utf8_validate(command, -1, NULL));
    assert_exits(test_shell("pixfuse() { \"$PIXFUSE\" \"$@\"; }; cd '%s' && %s", folder, command),
                 0);
    assert_file_is_the_picture(test_format("%s/%s", folder, output));
}

bool problem_has(const char *words)
{
    const char *problem = view_session_problem(&session);
    return problem && strstr(problem, words);
}

const char *chain_text(void)
{
    g_autofree char *text = view_steps_text(&session.steps);
    return test_format("%s", text);
}

int32_t step_id(guint index)
{
    return view_steps_at(&session.steps, index)->order.id;
}

void save_by_renaming(const char *path, const char *text)
{
    test_require(rename(test_write_text(test_format("%s~", path), text), path) == 0);
}

const char *software_opencl(void)
{
    pxf_device_info *devices;
    int32_t count;
    const char *found = NULL;
    assert_ok(pxf_device_list(&devices, &count, &test_error));
    for (int32_t i = 0; i < count && !found; i++)
        if (devices[i].api == PXF_API_OPENCL && devices[i].software)
            found = test_format("%s", devices[i].id);
    pxf_free(devices);
    if (!found)
        test_missing("a software OpenCL device");
    return found;
}
