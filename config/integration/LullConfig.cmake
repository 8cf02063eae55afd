# find_package(Lull) gives:
#
#   Lull::lull     the program
#   Lull::header   a library to link with for lull.h
#   lull_add_tests(PATH... [FLAGS flag...])
#                  one CTest test for each PATH, a lull test or a folder of them, named by its
#                  place in the source tree. One that is unsupported here shows as skipped.

if(NOT TARGET Lull::lull)
  get_filename_component(_lull_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_executable(Lull::lull IMPORTED)
  set_target_properties(Lull::lull PROPERTIES IMPORTED_LOCATION "${_lull_prefix}/bin/lull")
  add_library(Lull::header INTERFACE IMPORTED)
  set_target_properties(Lull::header PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_lull_prefix}/include")
  unset(_lull_prefix)
endif()

function(lull_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" FLAGS)
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "lull_add_tests needs a test or a folder of tests")
  endif()
  foreach(path IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(path "${path}" ABSOLUTE)
    file(RELATIVE_PATH name "${CMAKE_SOURCE_DIR}" "${path}")
    add_test(NAME "${name}"
      COMMAND Lull::lull --verbose --skip-code=77
        --output-dir "${CMAKE_CURRENT_BINARY_DIR}/lull-output" ${arg_FLAGS} "${path}")
    set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77 LABELS lull)
  endforeach()
endfunction()
