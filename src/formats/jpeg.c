#include "formats/jpeg.h"

void pxf_jpeg_check(pxf_jpeg_errors *errors, pxf_status status)
{
    errors->status = status;
    if (status != PXF_OK)
        longjmp(errors->escape, 1);
}

static void on_error(j_common_ptr jpeg)
{
    pxf_jpeg_errors *errors = (pxf_jpeg_errors *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
        pxf_jpeg_check(errors, pxf_fail_memory(errors->error, "the JPEG codec"));
    pxf_jpeg_check(errors,
                   pxf_fail_format(errors->error, "damaged or unsupported JPEG: %s", message));
}

static void stay_silent(j_common_ptr jpeg)
{
    (void)jpeg;
}

struct jpeg_error_mgr *pxf_jpeg_errors_init(pxf_jpeg_errors *errors, pxf_error *error)
{
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = on_error;
    errors->manager.output_message = stay_silent;
    errors->status = PXF_OK;
    errors->error = error;
    return &errors->manager;
}
