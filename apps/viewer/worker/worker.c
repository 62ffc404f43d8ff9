#include "worker/worker.h"

#include "worker/render.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

typedef struct worker {
    GMutex sending;         /* the log speaks from any thread */
    GAsyncQueue *questions; /* of view_wire; the last is made here, and not read from the window */
    GAsyncQueue *notices;   /* the device's, for this request */
    view_renderer renderer;
    pxf_device *device;
    char *device_name;
    view_source source;
    view_seconds seconds;
    view_build *good;   /* the latest chain that loaded whole, which makes the pictures */
    view_build *broken; /* a later one that did not */
    int32_t source_serial, chain_serial, reset_serial;
} worker;

static void send_wire(worker *self, view_wire *wire)
{
    g_mutex_lock(&self->sending);
    view_wire_send(wire, VIEW_SOCKET_FD);
    g_mutex_unlock(&self->sending);
    view_wire_release(wire);
}

static void send_note(worker *self, int32_t kind, const char *text)
{
    view_wire *wire = view_wire_create(kind);
    view_wire_text(wire, &text);
    send_wire(self, wire);
}

static void pass_on_log(void *user, pxf_log_level level, const char *message)
{
    if (level == PXF_LOG_NOTICE)
        send_note(user, VIEW_NOTICE, message);
}

static void hold_log(void *user, pxf_log_level level, const char *message)
{
    if (level == PXF_LOG_NOTICE)
        g_async_queue_push(((worker *)user)->notices, g_strdup(message));
}

/* Those that steps keep go with their outlines. */
static void pass_on_held(worker *self)
{
    for (char *message; (message = g_async_queue_try_pop(self->notices)); g_free(message))
        if (!(self->good && view_build_tells(self->good, message)) &&
            !(self->broken && view_build_tells(self->broken, message)))
            send_note(self, VIEW_NOTICE, message);
}

static bool watch_kernels(void *user, const pxf_event *event)
{
    if (event->kind == PXF_EVENT_KERNEL_LOADING || event->kind == PXF_EVENT_KERNEL_RUNNING)
        send_note(user, VIEW_KERNEL, event->message);
    else if (event->kind == PXF_EVENT_KERNEL_RETURNED)
        send_note(user, VIEW_KERNEL, NULL);
    return true;
}

static pxf_status open_device(worker *self, const char *name, pxf_error *error)
{
    if (self->device && g_strcmp0(name, self->device_name) == 0)
        return PXF_OK;
    g_clear_pointer(&self->device, pxf_device_close);
    g_free(self->device_name);
    self->device_name = g_strdup(name);
    pxf_device_options options = {
        .size = sizeof options, .log = {hold_log, self}, .listener = {watch_kernels, self}};
    return pxf_device_open(name, &options, &self->device, error);
}

static pxf_status rebuild(worker *self, const view_request *request, pxf_error *error)
{
    if (open_device(self, request->subject.device, error) != PXF_OK)
        return error->status;
    view_seconds_open(&self->seconds, &request->subject, (pxf_log){pass_on_log, self});
    view_build *build = view_build_create(self->device, request, &self->seconds, error);
    if (!build)
        return error->status;
    send_note(self, VIEW_KERNEL, NULL);
    g_clear_pointer(&self->broken, view_build_destroy);
    if (build->problem) {
        self->broken = build;
    } else {
        if (!self->good || pxf_chain_copy_memory(build->chain, self->good->chain, NULL) != PXF_OK)
            view_memory_forget(&self->renderer.memory);
        view_build_destroy(self->good);
        self->good = build;
    }
    self->chain_serial = request->chain_serial;
    return PXF_OK;
}

static void send_outline(worker *self, const view_build *build, view_outline *outline,
                         view_wire *owner)
{
    view_wire *wire = view_wire_create(VIEW_OUTLINE);
    view_build_describe(build, outline, owner);
    view_carry_outline(wire, outline);
    send_wire(self, wire);
    outline->refusal = NULL;
}

static pxf_status survey(worker *self, view_scene *scene, pxf_error *error)
{
    if (self->source.error.status != PXF_OK)
        return (*error = self->source.error).status;
    if (view_seconds_go_to(&self->seconds, self->source.moment.time, scene->build->chain, error))
        return error->status;
    return view_scene_survey(scene, error);
}

static pxf_status serve(worker *self, const view_request *request, view_result *result,
                        view_wire *wire, pxf_error *error)
{
    const bool reopens = request->source_serial != self->source_serial;
    const bool rebuilds = request->chain_serial != self->chain_serial;
    if (reopens) {
        view_source_open(&self->source, &request->subject, (pxf_log){pass_on_log, self});
        view_reductions_clear(&self->renderer.reductions);
    }
    if (reopens || request->reset_serial != self->reset_serial)
        view_memory_forget(&self->renderer.memory);
    self->source_serial = request->source_serial;
    self->reset_serial = request->reset_serial;
    if (rebuilds && rebuild(self, request, error) != PXF_OK)
        return error->status;
    view_build *latest = self->broken ? self->broken : self->good;
    if (self->broken && self->good)
        view_build_update(self->good, request, wire);
    view_outline outline = view_build_update(latest, request, wire);
    /* The cards must not wait for a stream that is silent, or a kernel whose trial never ends. */
    if (rebuilds || (request->edited && self->source.moment.motion >= VIEW_STREAM))
        send_outline(self, latest, &outline, wire);
    view_source_go_to(&self->source, request->time, request->playing);
    result->moment = self->source.moment;
    view_build *build = self->good ? self->good : request->blank ? self->broken : NULL;
    if (build != latest && latest->drawable)
        survey(self, &(view_scene){.request = request, .source = &self->source, .build = latest},
               &(pxf_error){0});
    view_scene scene = {.request = request, .source = &self->source, .build = build};
    const bool draws = build && build->drawable;
    const pxf_status status =
        draws ? survey(self, &scene, error) : (*error = self->source.error).status;
    send_outline(self, latest, &outline, wire);
    pass_on_held(self);
    return draws && status == PXF_OK ? view_render(&self->renderer, &scene, result, wire, error)
                                     : status;
}

static void answer(worker *self, view_wire *question)
{
    int64_t start = g_get_monotonic_time();
    view_request request = {0};
    view_carry_request(question, &request);
    view_wire *wire = view_wire_create(VIEW_RESULT);
    view_result result = {0};
    pxf_error error = {0};
    const pxf_status status = serve(self, &request, &result, wire, &error);
    if (status != PXF_OK && status != PXF_ERROR_CANCELLED)
        result.problem = error.message;
    pass_on_held(self);
    result.milliseconds = (double)(g_get_monotonic_time() - start) / 1e3;
    view_carry_result(wire, &result);
    send_wire(self, wire);
}

/* On a thread of its own, so that a run can be cancelled. */
static void *listen_to_window(void *questions)
{
    g_autoptr(GByteArray) inbox = g_byte_array_new();
    while (view_wire_receive(VIEW_SOCKET_FD, inbox))
        for (view_wire *question; (question = view_wire_take(inbox));)
            g_async_queue_push(questions, question);
    g_async_queue_push(questions, view_wire_create(VIEW_CANCEL));
    return NULL;
}

/* Nothing but a cancellation comes during a request. */
static bool is_cancelled(void *questions)
{
    return g_async_queue_length(questions) > 0;
}

int view_worker_main(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    worker self = {.questions = g_async_queue_new(), .notices = g_async_queue_new_full(g_free)};
    self.renderer = (view_renderer){.cancelled = is_cancelled, .user = self.questions};
    for (int32_t i = 0; i < VIEW_SLOTS; i++)
        self.renderer.slots[i].fd = VIEW_FIRST_SLOT_FD + i;
    GThread *listener = g_thread_new("listener", listen_to_window, self.questions);
    for (bool goes_on = true; goes_on;) {
        view_wire *question = g_async_queue_pop(self.questions);
        goes_on = question->reading;
        if (question->kind == VIEW_REQUEST)
            answer(&self, question);
        view_wire_release(question);
    }
    g_thread_join(listener);
    view_build_destroy(self.good);
    view_build_destroy(self.broken);
    view_renderer_clear(&self.renderer);
    view_seconds_close(&self.seconds);
    view_source_close(&self.source);
    pxf_device_close(self.device);
    g_free(self.device_name);
    g_async_queue_unref(self.questions);
    g_async_queue_unref(self.notices);
    return 0;
}

int view_devices_main(void)
{
    pxf_device_info *devices;
    int32_t count;
    if (pxf_device_list(&devices, &count, NULL) != PXF_OK)
        return 1;
    for (int32_t i = 0; i < count; i++)
        printf("%s\t%s\n", devices[i].id, devices[i].name);
    pxf_free(devices);
    return 0;
}
