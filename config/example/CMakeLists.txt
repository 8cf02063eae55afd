# lull under CTest: cmake -B build && cmake --build build && cd build && ctest
cmake_minimum_required(VERSION 3.16)
project(example C)
enable_testing()
find_package(Lull 0.1 REQUIRED)

add_executable(nap nap.c)
target_link_libraries(nap PRIVATE Lull::header)

lull_add_tests(timing/nap.test timing/memory.test FLAGS --path $<TARGET_FILE_DIR:nap>)

# One measurement needs no suite.
add_test(NAME start-up
  COMMAND Lull::lull measure --skip-code=77 --expect "wall < 1s" -- $<TARGET_FILE:nap>)
set_tests_properties(start-up PROPERTIES SKIP_RETURN_CODE 77)
