# The yardstick shares no code with the library, so that it cannot share its overhead.
add_library(bench_bare_model STATIC bare_model.c)
target_compile_features(bench_bare_model PUBLIC c_std_11)
target_link_libraries(bench_bare_model PUBLIC seatrial_settings ${CMAKE_DL_LIBS})

add_executable(bare_loop bare_loop.c)
target_link_libraries(bare_loop PRIVATE bench_bare_model)

add_executable(peak_memory peak_memory.c)
target_link_libraries(peak_memory PRIVATE bench_bare_model)

# These meet the library as an app does, in libseatrial.so.
add_library(bench_our_model STATIC our_model.c)
target_link_libraries(bench_our_model PUBLIC bench_bare_model seatrial::seatrial)

function(bench_program name)
  seatrial_program(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE bench_our_model)
endfunction()

bench_program(first_result)
add_dependencies(first_result seatrial-runner)
bench_program(run_blocks)

if(NOT SEATRIAL_SANITIZED)
  bench_program(count_allocations)
  add_test(NAME Library.AddsNoAllocationToARun
    COMMAND count_allocations ${PROJECT_BINARY_DIR}/lib/seatrial/litert
      ${PROJECT_SOURCE_DIR}/examples/digits/digits_int8.tflite ${CMAKE_CURRENT_BINARY_DIR}/state
      --check)
endif()

if(SEATRIAL_BUILD_TOOLS)
  add_executable(join_batches join_batches.cc)
  target_link_libraries(join_batches PRIVATE seatrial_telemetry)

  add_executable(post_batches post_batches.cc)
  target_link_libraries(post_batches PRIVATE seatrial_fleet)

  add_executable(scan_table scan_table.c)
  target_link_libraries(scan_table PRIVATE seatrial_settings ${SQLite3_LIBRARIES})
  target_include_directories(scan_table SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})
endif()
