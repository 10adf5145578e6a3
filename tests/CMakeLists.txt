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
compile_by_folder(test_support)
target_link_libraries(test_support PUBLIC rules GTest::gmock)
target_compile_definitions(test_support INTERFACE HPL_DOCTOR_PROGRAM="$<TARGET_FILE:hpl-doctor>"
                                                  HPL_DOCTOR_SOURCE="${PROJECT_SOURCE_DIR}")

foreach(suite oracle cases)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}_tests ${sources})
  compile_by_folder(${suite}_tests)
  target_link_libraries(${suite}_tests PRIVATE test_support GTest::gtest_main)
  add_dependencies(${suite}_tests hpl-doctor)
  gtest_discover_tests(${suite}_tests NO_PRETTY_VALUES)
endforeach()
find_package(nlohmann_json REQUIRED)
target_link_libraries(cases_tests PRIVATE tool nlohmann_json::nlohmann_json)

# The cases build this small tree with make; here it is only held to our warnings and lint.
find_package(MPI REQUIRED COMPONENTS C)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS cases/*.c)
add_library(small_tree OBJECT ${sources})
target_include_directories(small_tree PRIVATE cases/tree/include)
target_compile_options(small_tree PRIVATE -Wall -Wextra)
target_link_libraries(small_tree PRIVATE MPI::MPI_C)

add_subdirectory(fuzz)
add_subdirectory(image)
