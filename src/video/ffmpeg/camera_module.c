/* The module "camera": it makes libavdevice's devices known to the module "video". */
#include <pixfuse/status.h>

#include <libavdevice/avdevice.h>

PXF_API void pxf_camera_module_entry(void);

void pxf_camera_module_entry(void)
{
    avdevice_register_all();
}
