add_library(adbd_guard MODULE adbd_guard.cc)
set_target_properties(adbd_guard PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests CXX_VISIBILITY_PRESET default)
target_link_libraries(adbd_guard PRIVATE seatrial_settings ${CMAKE_DL_LIBS})
# adbd has no sanitizer's runtime.
target_compile_options(adbd_guard PRIVATE -fno-sanitize=all)
target_link_options(adbd_guard PRIVATE -fno-sanitize=all)
