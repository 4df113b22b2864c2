# Lends a cross build of seatrial-agent and seatrial-runner the header-only libraries of the pixi
# environment, and nothing else of it. Name this file in CMAKE_PROJECT_TOP_LEVEL_INCLUDES.

set(SEATRIAL_BORROWED_HEADERS ${CMAKE_BINARY_DIR}/borrowed-headers)
file(MAKE_DIRECTORY ${SEATRIAL_BORROWED_HEADERS})
foreach(name flatbuffers fmt nlohmann tl xxhash.h)
  file(CREATE_LINK ${CMAKE_SOURCE_DIR}/.pixi/envs/default/include/${name}
    ${SEATRIAL_BORROWED_HEADERS}/${name} SYMBOLIC)
endforeach()

foreach(library FLATBUFFERS SODIUM XXHASH)
  set(${library}_INCLUDE_DIR ${SEATRIAL_BORROWED_HEADERS} CACHE PATH "")
endforeach()
# Neither program links it.
set(SODIUM_LIBRARY sodium CACHE STRING "")

set(seatrial_borrowed_fmt fmt::fmt-header-only)
set(seatrial_borrowed_nlohmann_json nlohmann_json::nlohmann_json)
set(seatrial_borrowed_tl-expected tl::expected)

macro(seatrial_borrow method package)
  if(DEFINED seatrial_borrowed_${package})
    add_library(${seatrial_borrowed_${package}} INTERFACE IMPORTED)
    target_include_directories(${seatrial_borrowed_${package}} INTERFACE
      ${SEATRIAL_BORROWED_HEADERS})
    set(${package}_FOUND TRUE)
  endif()
endmacro()
cmake_language(SET_DEPENDENCY_PROVIDER seatrial_borrow SUPPORTED_METHODS FIND_PACKAGE)
