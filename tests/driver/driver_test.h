/* One suite for every driver: $PIXFUSE_TEST_DEVICE says which. */
#ifndef TEST_DRIVER_H
#define TEST_DRIVER_H

#include "gpu/native.h"
#include "support/support.h"

typedef struct rig {
    pxf_pool *pool;
    pxf_gpu *gpu;
    pxf_queue *queue; /* entered */
    int compilations_logged;
} rig;

pxf_api rig_api(void);
void rig_open(rig *test);
void rig_close(rig *test);

void copies_keep_every_layout(void **state);
void copies_touch_only_their_rectangle(void **state);
void textures_take_every_route(void **state);
void a_shader_copies_texels(void **state);
void large_copies_wrap_the_ring(void **state);
void an_upload_sees_an_earlier_download(void **state);
void bad_copies_are_refused(void **state);

void programs_run_in_order(void **state);
void programs_are_compiled_once(void **state);
void threads_share_a_gpu(void **state);
void bad_programs_are_refused(void **state);

/* Runs a program on the rig, and checks its result. */
void rig_check_program(rig *test);

#endif
