pixfuse_room(streams files.c input.c inventory.c output.c rights.c)
pixfuse_room(formats aspect.c boxes.c bytes.c canvas.c codec.c coding.c colour.c colour_tags.c
  comments.c cursor.c exif.c exif_revise.c foreign.c ifd.c iptc.c metadata.c npy.c pfm.c photoshop.c
  place.c pnm.c radiance.c radiance_header.c reader.c reader_forms.c registry.c revision.c writer.c
  xmp.c xmp_adopt.c xmp_geometry.c xmp_tree.c xmp_write.c bmp/metadata.c bmp/read.c bmp/runs.c
  bmp/write.c tiff/camera_raw.c tiff/description.c tiff/geotiff.c tiff/metadata.c tiff/read.c
  tiff/tags.c tiff/xml.c jpeg/baseline.c jpeg/huffman.c jpeg/skip.c)

pixfuse_find(ZLIB "TIFF and OpenEXR compression" zlib1g-dev zlib)
pixfuse_find(ISAL "Fast deflate" libisal-dev libisal)
pixfuse_find(PNG "PNG" libpng-dev libpng zlib)
# The versions from 6 up are those of the original libjpeg, not of libjpeg-turbo.
pixfuse_find(JPEG "JPEG" libjpeg-dev libjpeg>=2.0 libjpeg<6)
pixfuse_find(TIFF "Reading TIFF" libtiff-dev libtiff-4>=4.5)
pixfuse_find(WEBP "WebP" libwebp-dev libwebp libwebpdemux libwebpmux)
find_package(GIF 5.2 QUIET)
pixfuse_feature("GIF" "${GIF_FOUND}" libgif-dev)
pixfuse_find(EXR "OpenEXR" libopenexr-dev OpenEXR>=3.1.5 zlib)
pixfuse_find(AVIF "AVIF" libavif-dev libavif>=0.11)
pixfuse_find(HEIF "Reading HEIC" libheif-dev libheif>=1.15)
pixfuse_find(JXL "JPEG XL" "libjxl-dev and liblcms2-dev" libjxl>=0.7 libjxl_threads libbrotlidec
  lcms2)
pixfuse_find(LCMS "Colour profiles" liblcms2-dev lcms2)
pixfuse_find(XML "Editing XMP" "libexpat1-dev and libmd-dev" expat libmd)

# Adds a library that is linked, and the sources that need it.
function(formats_use target library)
  if(${library}_FOUND)
    target_sources(${target} PRIVATE ${ARGN})
    target_link_libraries(${target} PUBLIC PkgConfig::${library})
    target_compile_definitions(${target} PRIVATE PXF_HAVE_${library}=1)
  endif()
endfunction()

formats_use(pixfuse_formats ZLIB deflate.c tiff/write.c)
if(ZLIB_FOUND)
  formats_use(pixfuse_formats ISAL)
endif()
if(PNG_FOUND)
  formats_use(pixfuse_formats ISAL png/rows.c)
endif()
formats_use(pixfuse_formats PNG png/chunks.c png/frames.c png/frames_write.c png/indices.c
  png/metadata.c png/read.c png/text.c png/write.c png/write_chunks.c)
formats_use(pixfuse_formats JPEG jpeg/coefficients.c jpeg/jpeg.c jpeg/end.c jpeg/markers.c
  jpeg/metadata.c jpeg/progressive.c jpeg/read.c jpeg/run.c jpeg/scan.c jpeg/segments.c
  jpeg/trailer.c jpeg/write.c)
set_source_files_properties(coding.c jpeg/coefficients.c jpeg/skip.c png/rows.c png/write.c
  tiff/write.c modules/exr_write.c PROPERTIES COMPILE_OPTIONS -O3)

# The other libraries would slow every start, so each has a module that loads on first use.
if(LCMS_FOUND)
  pixfuse_module(colour modules/colour.c modules/profiles.c)
  formats_use(pixfuse_module_colour LCMS)
endif()
if(XML_FOUND)
  pixfuse_module(xml modules/xml.c)
  formats_use(pixfuse_module_xml XML)
endif()
if(TIFF_FOUND)
  pixfuse_module(tiff modules/tiff.c modules/tiff_samples.c bytes.c codec.c coding.c ifd.c
    reader_forms.c)
  formats_use(pixfuse_module_tiff TIFF)
  target_link_libraries(pixfuse_module_tiff PRIVATE pixfuse_streams)
endif()
if(WEBP_FOUND)
  pixfuse_module(webp modules/webp.c modules/webp_chunks.c modules/webp_frames_read.c
    modules/webp_frames_write.c
    canvas.c modules/webp_read.c modules/webp_write.c codec.c)
  formats_use(pixfuse_module_webp WEBP)
  target_link_libraries(pixfuse_module_webp PRIVATE pixfuse_streams)
endif()
if(GIF_FOUND)
  pixfuse_module(gif modules/gif.c modules/gif_extensions.c modules/gif_frames.c modules/gif_index.c
    modules/gif_lzw.c modules/gif_read.c modules/gif_write.c modules/palette.c aspect.c canvas.c codec.c comments.c)
  target_link_libraries(pixfuse_module_gif PRIVATE pixfuse_streams GIF::GIF)
endif()
if(EXR_FOUND)
  pixfuse_module(exr modules/exr.c modules/exr_attributes.c modules/exr_header.c modules/exr_read.c
    modules/exr_write.c bytes.c codec.c deflate.c revision.c)
  formats_use(pixfuse_module_exr EXR)
  formats_use(pixfuse_module_exr ISAL)
  target_link_libraries(pixfuse_module_exr PRIVATE pixfuse_streams)
  # The package also names its C++ libraries, which we do not call.
  target_link_options(pixfuse_module_exr PRIVATE LINKER:--as-needed)
endif()

# A module whose library works on whole files and pictures.
function(formats_whole_module name library)
  if(${library}_FOUND)
    list(TRANSFORM ARGN PREPEND modules/)
    pixfuse_module(${name} ${ARGN} modules/errand.c modules/whole.c boxes.c bytes.c codec.c)
    formats_use(pixfuse_module_${name} ${library})
    target_link_libraries(pixfuse_module_${name} PRIVATE pixfuse_streams)
  endif()
endfunction()

set(heif heif_items.c heif_parts.c heif_tracks.c heif_view.c)
formats_whole_module(avif AVIF av1.c avif_read.c avif_write.c ${heif})
formats_whole_module(heic HEIF heic.c ${heif})
formats_whole_module(jxl JXL jxl_boxes.c jxl_colour.c jxl_read.c jxl_write.c)
