pixfuse_room(filters)

pixfuse_find(FONTS "Text" "libfreetype-dev, libharfbuzz-dev, libfribidi-dev and libfontconfig-dev"
  freetype2>=23.0 harfbuzz>=2.6 fribidi>=1.0 fontconfig>=2.13)
if(FONTS_FOUND)
  file(GLOB typesetter CONFIGURE_DEPENDS typesetter/*.c)
  pixfuse_module(text ${typesetter})
  target_link_libraries(pixfuse_module_text PRIVATE PkgConfig::FONTS)
endif()
