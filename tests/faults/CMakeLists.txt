add_library(fault_delegate MODULE affine_kernel.cc fault_delegate.cc faults.cc saboteur.cc)
set_target_properties(fault_delegate PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# It must beat XNNPACK in every kind of build, and its threads may outlive it.
target_compile_options(fault_delegate PRIVATE -O3)
set_source_files_properties(affine_kernel.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
target_link_options(fault_delegate PRIVATE LINKER:-z,nodelete)
target_link_libraries(fault_delegate PRIVATE seatrial_model)

foreach(preloaded android_properties faulty_disk)
  add_library(${preloaded} MODULE ${preloaded}.cc)
  set_target_properties(${preloaded} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${preloaded} PRIVATE seatrial_settings ${CMAKE_DL_LIBS})
endforeach()

if(NOT SEATRIAL_LITERT_DIR)
  return()
endif()

set(folder ${PROJECT_BINARY_DIR}/tests/faulty-runtime)
add_library(faulty_runtime MODULE faults.cc faulty_runtime.cc)
set_target_properties(faulty_runtime PROPERTIES
  OUTPUT_NAME LiteRt LIBRARY_OUTPUT_DIRECTORY ${folder})
# A module has no soname to clash with the real library's, where dlsym finds all that it lacks.
target_link_options(faulty_runtime PRIVATE LINKER:--no-as-needed)
target_link_libraries(faulty_runtime PRIVATE seatrial_model ${SEATRIAL_LITERT_DIR}/libLiteRt.so)

# Accelerators are looked for beside libLiteRt.so.
file(MAKE_DIRECTORY ${folder})
set(gpu libLiteRtWebGpuAccelerator.so)
file(CREATE_LINK ${SEATRIAL_LITERT_DIR}/${gpu} ${folder}/${gpu} SYMBOLIC)
