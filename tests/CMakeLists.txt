find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(solver)
if(NOT HPL_DOCTOR_TOOL)
  return()
endif()

# The tests spend their time in other programs, so optimising them only slows the build.
add_compile_options(-O0)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC rules GTest::gmock)

foreach(suite oracle)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}_tests ${sources})
  target_link_libraries(${suite}_tests PRIVATE test_support GTest::gtest_main)
  gtest_discover_tests(${suite}_tests NO_PRETTY_VALUES)
endforeach()
