#include "sessions.h"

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

void open_session(const char *input, const char *device, const char *chain)
{
    close_session(NULL);
    view_subject subject = {input, input ? 0 : 16, input ? 0 : 8, device, NULL};
    test_require(view_session_init(&session, test_beside_program("pixfuse-view"), &subject));
    session.tell = count_pictures;
    session.timeout = PATIENCE_SECONDS;
    test_require(view_session_append(&session, chain));
    AWAIT(!session.blank || view_session_problem(&session));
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
    AWAIT(!session.flight.active && !session.stale && !session.saves);
}

uint32_t shown_colour(void)
{
    const uint8_t *pixel = session.after.pixels;
    test_require(pixel && session.after.shape.type == PXF_U8);
    return session.after.shape.channels < 3 ? pixel[0] * 0x010101U
                                            : (uint32_t)pixel[0] << 16 | pixel[1] << 8 | pixel[2];
}

bool problem_has(const char *words)
{
    const char *problem = view_session_problem(&session);
    return problem && strstr(problem, words);
}

const char *chain_text(void)
{
    g_autofree char *text = view_steps_text(&session.steps, " | ");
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
