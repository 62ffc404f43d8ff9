pixfuse_room(video)

pixfuse_find(FFMPEG "Video files" "FFmpeg 5.1 or newer: libavformat-dev libswscale-dev"
  libavformat>=59.27 libavcodec>=59.37 libavutil>=57.28 libswscale libswresample)
pixfuse_find(AVDEVICE "Cameras" libavdevice-dev libavdevice>=59.7)

if(FFMPEG_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS ffmpeg/*.c)
  list(FILTER sources EXCLUDE REGEX camera_module)
  pixfuse_module(video ${sources} words.c ../formats/modules/palette.c)
  target_link_libraries(pixfuse_module_video PRIVATE pixfuse_streams PkgConfig::FFMPEG)
endif()

# A module of its own, as libavdevice takes longer to load than all the rest.
if(FFMPEG_FOUND AND AVDEVICE_FOUND)
  pixfuse_module(camera ffmpeg/camera_module.c)
  target_link_libraries(pixfuse_module_camera PRIVATE PkgConfig::AVDEVICE)
endif()
