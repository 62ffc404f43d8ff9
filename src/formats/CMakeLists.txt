pixfuse_room(streams files.c input.c output.c)
pixfuse_room(formats bmp_read.c bmp_runs.c bmp_write.c bytes.c codec.c colour.c cursor.c exif.c
  format.c ifd.c pfm.c pnm.c radiance.c reader.c writer.c)

pixfuse_find(ZLIB "TIFF and OpenEXR compression" zlib1g-dev zlib)
pixfuse_find(ISAL "Fast deflate" libisal-dev libisal)
pixfuse_find(PNG "PNG" libpng-dev libpng zlib)
pixfuse_find(JPEG "JPEG" libjpeg-dev libjpeg>=2.0)
pixfuse_find(LCMS "Colour profiles" liblcms2-dev lcms2)

# Adds a library that is linked, and the sources that need it.
function(formats_use target library)
  if(${library}_FOUND)
    target_sources(${target} PRIVATE ${ARGN})
    target_link_libraries(${target} PUBLIC PkgConfig::${library})
    target_compile_definitions(${target} PRIVATE PXF_HAVE_${library}=1)
  endif()
endfunction()

formats_use(pixfuse_formats ZLIB deflate.c tiff_write.c)
formats_use(pixfuse_formats ISAL)
formats_use(pixfuse_formats PNG png_read.c png_write.c)
formats_use(pixfuse_formats JPEG jpeg.c jpeg_read.c jpeg_write.c)
set_source_files_properties(png_write.c tiff_write.c PROPERTIES COMPILE_OPTIONS -O3)

# The other libraries would slow every start, so each has a module that loads on first use.
if(LCMS_FOUND)
  pixfuse_module(colour modules/colour.c)
  formats_use(pixfuse_module_colour LCMS)
endif()
