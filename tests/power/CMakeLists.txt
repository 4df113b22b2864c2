# Hundreds of fleets would take a sanitizer an hour.
if(NOT SEATRIAL_SANITIZED)
  add_executable(power_test finder_power_test.cc)
  target_link_libraries(power_test PRIVATE seatrial_fleet GTest::gtest_main)
  set_target_properties(power_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(power_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS power TIMEOUT 900)
endif()
