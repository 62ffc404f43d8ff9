#include "worker/worker.h"

#include "shared/picture.h"
#include "worker/build.h"
#include "worker/memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

typedef struct worker {
    GMutex sending; /* the log speaks from any thread */
    view_slot slots[VIEW_SLOTS];
    pxf_device *device;
    char *device_name;
    view_source source;
    view_seconds seconds;
    view_memory memory; /* of the good chain */
    uint64_t seed;
    view_build *good;   /* the latest chain that loaded whole, which makes the pictures */
    view_build *broken; /* a later one that did not */
    int32_t source_serial, chain_serial;
    int64_t before_changes; /* the source's, when the picture "before" was made */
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
        .size = sizeof options, .log = {pass_on_log, self}, .listener = {watch_kernels, self}};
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
        if (!self->good || strcmp(self->good->opening, build->opening) != 0)
            self->before_changes = 0;
        if (!self->good || pxf_chain_copy_memory(build->chain, self->good->chain, NULL) != PXF_OK)
            view_memory_forget(&self->memory);
        view_build_destroy(self->good);
        self->good = build;
    }
    self->chain_serial = request->chain_serial;
    return PXF_OK;
}

static void send_outline(worker *self, const view_request *request)
{
    view_wire *wire = view_wire_create(VIEW_OUTLINE);
    view_outline outline = {0};
    if (self->good)
        outline = view_build_update(self->good, request, wire);
    if (self->broken)
        outline = view_build_update(self->broken, request, wire);
    view_carry_outline(wire, &outline);
    send_wire(self, wire);
}

static int32_t channels_of(pxf_layout layout)
{
    return layout == PXF_GRAY                         ? 1
           : layout == PXF_GRAY_ALPHA                 ? 2
           : layout == PXF_RGBA || layout == PXF_BGRA ? 4
                                                      : 3;
}

static pxf_status render(worker *self, pxf_chain *chain, int32_t slot, view_picture *picture,
                         pxf_error *error)
{
    const view_source *source = &self->source;
    /* As in `pixfuse run`, each frame of a video has its own draws. */
    const pxf_run_options options = {.size = sizeof options,
                                     .time = source->moment.time,
                                     .frame = source->moment.frame,
                                     .time_passes = true,
                                     .seed = &self->seed,
                                     .index = source->video ? (uint64_t)source->moment.frame : 0};
    pxf_image output;
    if (pxf_chain_output_with(chain, &source->image, &options, &output, error) != PXF_OK)
        return error->status;
    view_shape shape = {output.width, output.height,
                        output.type == PXF_U10 ? PXF_U16 : (int32_t)output.type,
                        channels_of(output.layout), source->linear};
    *picture = view_slot_grow(&self->slots[slot], shape);
    if (!picture->pixels) {
        snprintf(error->message, sizeof error->message,
                 "there is not enough memory to show a picture of %dx%d", shape.width,
                 shape.height);
        return error->status = PXF_ERROR_MEMORY;
    }
    output = view_picture_image(picture);
    return pxf_chain_run_with(chain, &source->image, &output, &options, error);
}

static pxf_status render_after(worker *self, pxf_chain *chain, int32_t slot, view_picture *picture,
                               pxf_error *error)
{
    if (view_seconds_go_to(&self->seconds, self->source.moment.time, chain, error) != PXF_OK)
        return error->status;
    if (!(pxf_chain_uses(chain) & PXF_USES_PREVIOUS))
        view_memory_forget(&self->memory);
    else if (view_memory_recall(&self->memory, chain, &self->source.moment, error) != PXF_OK)
        return error->status;
    return render(self, chain, slot, picture, error);
}

static pxf_status render_before(worker *self, const view_build *build, int32_t slot,
                                view_result *result, pxf_error *error)
{
    if (slot < 0 || self->before_changes == self->source.changes)
        return PXF_OK;
    pxf_chain *chain;
    if (pxf_chain_create(self->device, build->opening, NULL, &chain, error) != PXF_OK)
        return error->status;
    view_picture picture = {0};
    pxf_status status = render(self, chain, slot, &picture, error);
    pxf_chain_destroy(chain);
    if (status == PXF_OK) {
        result->before = picture.shape;
        self->before_changes = self->source.changes;
    }
    return status;
}

static void list_passes(pxf_chain *chain, view_result *result, view_wire *wire)
{
    while (pxf_chain_pass(chain, result->pass_count))
        result->pass_count++;
    result->passes = view_wire_own(wire, g_new(view_pass, result->pass_count + 1));
    for (int32_t i = 0; i < result->pass_count; i++) {
        const pxf_pass_info *pass = pxf_chain_pass(chain, i);
        result->passes[i] = (view_pass){pass->steps, pass->device->id, pass->milliseconds};
    }
    result->compilations = pxf_device_compilations(pxf_chain_device(chain));
}

static pxf_status serve(worker *self, const view_request *request, view_result *result,
                        view_wire *wire, pxf_error *error)
{
    if (request->source_serial != self->source_serial) {
        view_source_open(&self->source, &request->subject, (pxf_log){pass_on_log, self});
        view_memory_forget(&self->memory);
        self->source_serial = request->source_serial;
    }
    self->seed = request->subject.seed;
    if (request->chain_serial != self->chain_serial && rebuild(self, request, error) != PXF_OK)
        return error->status;
    send_outline(self, request);
    view_source_go_to(&self->source, request->time, request->playing);
    result->moment = self->source.moment;
    if (self->source.error.status != PXF_OK)
        return (*error = self->source.error).status;
    view_build *build = self->good ? self->good : request->blank ? self->broken : NULL;
    if (!build || !build->drawable)
        return PXF_OK;
    view_picture picture = {0};
    if (render_after(self, build->chain, request->after_slot, &picture, error) != PXF_OK)
        return error->status;
    picture.shape.linear &= !view_build_converts_light(build);
    result->after = picture.shape;
    view_picture_histogram(&picture, result->histogram);
    list_passes(build->chain, result, wire);
    return render_before(self, build, request->before_slot, result, error);
}

static void answer(worker *self, view_wire *question)
{
    int64_t start = g_get_monotonic_time();
    view_request request = {0};
    view_carry_request(question, &request);
    view_wire *wire = view_wire_create(VIEW_RESULT);
    view_result result = {0};
    pxf_error error = {0};
    if (serve(self, &request, &result, wire, &error) != PXF_OK)
        result.problem = error.message;
    result.milliseconds = (double)(g_get_monotonic_time() - start) / 1e3;
    view_carry_result(wire, &result);
    send_wire(self, wire);
}

int view_worker_main(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    worker self = {0};
    for (int32_t i = 0; i < VIEW_SLOTS; i++)
        self.slots[i].fd = VIEW_FIRST_SLOT_FD + i;
    g_autoptr(GByteArray) inbox = g_byte_array_new();
    while (view_wire_receive(VIEW_SOCKET_FD, inbox)) {
        for (view_wire *question; (question = view_wire_take(inbox)); view_wire_release(question))
            answer(&self, question);
    }
    view_build_destroy(self.good);
    view_build_destroy(self.broken);
    view_memory_forget(&self.memory);
    view_seconds_close(&self.seconds);
    view_source_close(&self.source);
    pxf_device_close(self.device);
    g_free(self.device_name);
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
