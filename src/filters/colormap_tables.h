/* Colour maps that have no formula. Each is 256 colours, as six hexadecimal digits. */
#ifndef PXF_FILTERS_COLORMAP_TABLES_H
#define PXF_FILTERS_COLORMAP_TABLES_H

extern const char pxf_viridis[], pxf_magma[], pxf_inferno[], pxf_plasma[], pxf_turbo[];

#endif
