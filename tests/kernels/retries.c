/* Which options an OpenCL build tries, and whose log it gives, on a driver of our own. */
#include "gpu/opencl/opencl.h"
#include "kernels/kernels.h"

#include <string.h>

/* The driver knows OpenCL C 2.0 and not 3.0. Without that it stops at an image's qualifier. */
static bool has_slip;
static const char *last_log;

static cl_program create(cl_context context, cl_uint count, const char **texts, const size_t *sizes,
                         cl_int *code)
{
    (void)context, (void)count, (void)sizes;
    *code = CL_SUCCESS;
    return (cl_program)texts[0];
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void(CL_CALLBACK *done)(cl_program, void *), void *user)
{
    (void)program, (void)count, (void)devices, (void)done, (void)user;
    if (strstr(options, "CL3.1"))
        return CL_INVALID_BUILD_OPTIONS;
    last_log = strstr(options, "CL3.0")   ? "error: invalid value 'CL3.0' in '-cl-std=CL3.0'"
               : strstr(options, "CL2.0") ? "1:9: error: slip"
                                          : "1:2: error: read_write needs 2.0\n1:9: error: slip";
    return strstr(options, "CL2.0") && !has_slip ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

static cl_int give_log(cl_program program, cl_device_id device, cl_program_build_info name,
                       size_t room, void *log, size_t *size)
{
    (void)program, (void)device, (void)name;
    if (size)
        *size = strlen(last_log) + 1;
    if (log)
        memcpy(log, last_log, room);
    return CL_SUCCESS;
}

static cl_int release(cl_program program)
{
    (void)program;
    return CL_SUCCESS;
}

static pxf_status compile(const char *const *retries)
{
    pxf_cl cl = {.CreateProgramWithSource = create,
                 .BuildProgram = build,
                 .GetProgramBuildInfo = give_log,
                 .ReleaseProgram = release};
    pxf_gpu gpu = {.native = &cl};
    return pxf_cl_compile(&(pxf_queue){.gpu = &gpu},
                          &(pxf_compilation){.source = "", .options = "", .retries = retries},
                          &(pxf_gpu_program){0}, &test_error);
}

KERNEL_TEST(a_refused_version_hides_no_log)
{
    static const char *const all[] = {"-cl-std=CL3.1", "-cl-std=CL2.0", "-cl-std=CL3.0", NULL};
    assert_ok(compile(all));
    assert_fails(compile(all + 2), PXF_ERROR_KERNEL, "read_write needs 2.0");
    has_slip = true;
    assert_int_equal(compile(all), PXF_ERROR_KERNEL);
    assert_string_equal(test_error.message, "1:9: error: slip");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_refused_version_hides_no_log)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
