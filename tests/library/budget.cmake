# Fails if LIBRARY and what it needs beyond the C and C++ runtimes are over BUDGET bytes when
# stripped, or if it exports anything but the API in HEADERS.
cmake_minimum_required(VERSION 3.25)

file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${LIBRARY} RESOLVED_DEPENDENCIES_VAR dependencies
  PRE_EXCLUDE_REGEXES "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|c\\+\\+(abi|_shared)?)\\.so" "^ld-")
set(total 0)
foreach(library IN LISTS LIBRARY dependencies)
  execute_process(COMMAND ${STRIP} -o ${SCRATCH} ${library} COMMAND_ERROR_IS_FATAL ANY)
  file(SIZE ${SCRATCH} size)
  math(EXPR total "${total} + ${size}")
  cmake_path(GET library FILENAME name)
  message(STATUS "${name}: ${size} bytes")
endforeach()
file(REMOVE ${SCRATCH})
message(STATUS "in all: ${total} of ${BUDGET} bytes")
if(total GREATER BUDGET)
  message(SEND_ERROR "the library is over its budget")
endif()

execute_process(COMMAND ${NM} --dynamic --defined-only --demangle ${LIBRARY}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[0-9a-f]+ T (seatrial_|seatrial::Model::|seatrial::InstallPolicy)[^\n]*\n" "" strays "${symbols}")
if(strays)
  message(SEND_ERROR "exported, but not in the API:\n${strays}")
endif()

file(READ ${HEADERS}/c_api.h header)
string(REGEX MATCHALL "seatrial_[a-z_]+\\(" functions "${header}")
list(TRANSFORM functions REPLACE "\\(" "\n")
foreach(name IN LISTS functions ITEMS "seatrial::Model::Open(" "seatrial::Model::inputs("
                                   "seatrial::InstallPolicy(")
  string(FIND "${symbols}" " T ${name}" position)
  if(position EQUAL -1)
    message(SEND_ERROR "in the API, but not exported: ${name}")
  endif()
endforeach()
