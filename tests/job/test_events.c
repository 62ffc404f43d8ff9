/* What a listener hears, and what is left for the log. */
#include "job/jobs.h"

#include <stdlib.h>
#include <string.h>

enum { KINDS = PXF_EVENT_JOB_TIMED + 1 };

/* The latest event of each kind, with copies of its texts. */
typedef struct hearing {
    pxf_event events[KINDS];
    char devices[KINDS][32];
    const char *log;
    bool takes;
} hearing;

static const char *copy(const char *text)
{
    return text ? test_format("%s", text) : NULL;
}

static bool receive(void *user, const pxf_event *event)
{
    hearing *heard = user;
    pxf_event *kept = &heard->events[event->kind];
    *kept = *event;
    kept->message = copy(event->message);
    kept->name = copy(event->name);
    kept->reason = copy(event->reason);
    if (event->device)
        memcpy(heard->devices[event->kind], event->device->id, sizeof event->device->id);
    return heard->takes;
}

static void write_log(void *user, pxf_log_level level, const char *message)
{
    hearing *heard = user;
    if (level == PXF_LOG_DETAIL)
        heard->log = test_format("%s%s\n", heard->log, message);
}

/* One thread, so that no two events arrive at once. */
static void run_job(hearing *heard, const char *device_name, const char *text, const char *output)
{
    heard->log = "";
    pxf_log log = {write_log, heard};
    pxf_listener listener = {receive, heard};
    pxf_device_options opening = {
        .size = sizeof opening, .threads = 1, .log = log, .listener = listener};
    pxf_io_options options = {.size = sizeof options,
                              .threads = 1,
                              .width = 16,
                              .height = 16,
                              .frames = 1,
                              .log = log,
                              .listener = listener};
    pxf_device *device = test_device_open_named(device_name, &opening);
    pxf_chain *chain;
    assert_ok(pxf_chain_create(device, text, NULL, &chain, &test_error));
    assert_ok(pxf_job_run(chain, NULL, test_temp_path("%s", output), &options, &test_error));
    pxf_chain_destroy(chain);
    pxf_device_close(device);
}

/* The event came, and its line is in the log too. */
static const pxf_event *event_of(const hearing *heard, pxf_event_kind kind)
{
    const pxf_event *event = &heard->events[kind];
    test_require(event->message);
    assert_contains(heard->log, event->message);
    return event;
}

static void the_device_and_a_jobs_times_come_as_data(void **state)
{
    (void)state;
    static const char *const outputs[] = {"out.png", "out.y4m"};
    for (size_t i = 0; i < TEST_COUNT(outputs); i++) {
        hearing heard = {0};
        run_job(&heard, "cpu", "invert", outputs[i]);
        assert_string_equal(event_of(&heard, PXF_EVENT_DEVICE_CHOSEN)->reason, "it was asked for");
        assert_string_equal(heard.devices[PXF_EVENT_DEVICE_CHOSEN], "cpu");
        const pxf_event *timed = event_of(&heard, PXF_EVENT_JOB_TIMED);
        assert_string_equal(timed->name, test_temp_path("%s", outputs[i]));
        assert_true(timed->filter_seconds > 0 && timed->filter_seconds <= timed->seconds);
        assert_null(heard.events[PXF_EVENT_COMPILED].message);
    }
}

static void an_event_that_is_taken_stays_out_of_the_log(void **state)
{
    (void)state;
    hearing heard = {.takes = true};
    run_job(&heard, "cpu", "invert", "out.png");
    assert_non_null(heard.events[PXF_EVENT_DEVICE_CHOSEN].message);
    assert_string_equal(heard.log, "");
}

static void the_encoder_is_named(void **state)
{
    (void)state;
    if (!test_file_exists(test_beside_program("pixfuse-modules/pixfuse-video.so")))
        test_missing("the video module");
    hearing heard = {0};
    run_job(&heard, "cpu", "", "out.gif");
    assert_string_equal(event_of(&heard, PXF_EVENT_ENCODER_CHOSEN)->name, "gif");
}

static void a_kernel_is_followed_from_loading_to_running(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", test_temp_folder(), 1);
    const char *path = test_write_text(
        test_temp_path("white.hlsl"),
        "RWTexture2D<float4> Result;\n"
        "[numthreads(8, 8, 1)] void main(uint3 id : SV_DispatchThreadID) { Result[id.xy] = 1; }\n");
    hearing heard = {0};
    run_job(&heard, "opengl", test_format("kernel('%s')", path), "out.png");
    static const pxf_event_kind kinds[] = {PXF_EVENT_KERNEL_LOADING, PXF_EVENT_TRANSLATED,
                                           PXF_EVENT_KERNEL_RUNNING};
    for (size_t i = 0; i < TEST_COUNT(kinds); i++) {
        assert_contains(event_of(&heard, kinds[i])->name, "white.hlsl");
        assert_contains(heard.devices[kinds[i]], "opengl");
    }
    assert_true(event_of(&heard, PXF_EVENT_COMPILED)->seconds > 0);
    assert_contains(heard.log, PXF_LOG_KERNEL_RUNNING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_and_a_jobs_times_come_as_data),
        cmocka_unit_test(an_event_that_is_taken_stays_out_of_the_log),
        cmocka_unit_test(the_encoder_is_named),
        cmocka_unit_test(a_kernel_is_followed_from_loading_to_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
