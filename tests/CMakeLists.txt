find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_subdirectory(classic)
add_subdirectory(faults)
add_subdirectory(unit)
add_subdirectory(library)
add_subdirectory(power)
