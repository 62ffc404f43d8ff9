#include "filters/typesetter/fonts.h"

const pxf_typesetter_ops *pxf_typesetter_module(void)
{
    static const pxf_typesetter_ops ops = {pxf_typesetter_open, pxf_typesetter_close,
                                           pxf_typesetter_shape, pxf_typesetter_render};
    return &ops;
}
