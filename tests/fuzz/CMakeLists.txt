add_library(harnesses STATIC image_harness.cpp link_harnesses.cpp text_harnesses.cpp)
compile_by_folder(harnesses)
target_link_libraries(harnesses PUBLIC test_support)

add_executable(fuzz_tests limits_test.cpp mutation_test.cpp)
compile_by_folder(fuzz_tests)
target_link_libraries(fuzz_tests PRIVATE harnesses GTest::gtest_main)
add_dependencies(fuzz_tests hpl-doctor)
gtest_discover_tests(fuzz_tests NO_PRETTY_VALUES)

if(HPL_DOCTOR_SANITIZE)
  add_executable(fuzzer fuzzer.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT fuzzer.cpp)  # Only held to our warnings and lint.
endif()
target_link_libraries(fuzzer PRIVATE harnesses)
