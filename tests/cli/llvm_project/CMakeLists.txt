# A project that is tested as those outside LLVM's tree are: by AddLLVM.cmake and lit.llvm.
cmake_minimum_required(VERSION 3.14)
project(demo NONE)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
list(APPEND CMAKE_MODULE_PATH "${LLVM_DIR}")
include(AddLLVM)

set(LLVM_LIT_ARGS -sv)
configure_file(test/answer.sh bin/answer COPYONLY)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/unittests)
foreach(folder test test/Unit)
  configure_lit_site_cfg(
    ${PROJECT_SOURCE_DIR}/${folder}/lit.site.cfg.py.in ${PROJECT_BINARY_DIR}/${folder}/lit.site.cfg.py
    MAIN_CONFIG ${PROJECT_SOURCE_DIR}/${folder}/lit.cfg)
endforeach()
add_lit_testsuite(check-demo "Running the demo's tests" ${PROJECT_BINARY_DIR}/test)
