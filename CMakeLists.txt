cmake_minimum_required(VERSION 4.4)
project(hpl-doctor VERSION 0.1.0 LANGUAGES C CXX)

option(HPL_DOCTOR_TOOL "Build hpl-doctor (needs LLVM); OFF builds the solver alone" ON)
option(HPL_DOCTOR_TESTS "Build the tests and benchmarks" ON)
option(HPL_DOCTOR_UNITY "Compile each folder as one unit, which is faster from scratch and slower after an edit" ON)
option(HPL_DOCTOR_SANITIZE "Build with ASan and UBSan, and build the fuzzer (needs Clang)" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# The time goes in the BLAS and in other programs, and -O3 takes longer to compile.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>")
if(HPL_DOCTOR_SANITIZE)
  # Assertions in libstdc++ and LLVM's headers catch an index that stays inside some other allocation.
  add_compile_options(-O1 -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# Most of the time to compile one source goes into the standard library's templates, which a unit instantiates once.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HPL_DOCTOR_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

add_subdirectory(hpl)
if(HPL_DOCTOR_TOOL)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "hpl-doctor needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is GCC "
                        "${CMAKE_CXX_COMPILER_VERSION}. -DHPL_DOCTOR_TOOL=OFF builds the solver alone with it.")
  endif()
  add_subdirectory(linkcheck)
  add_subdirectory(rules)
  add_subdirectory(tool)
  if(HPL_DOCTOR_SANITIZE)
    foreach(parsers hpl_dat linkcheck elf_reader rules)
      target_compile_options(${parsers} PRIVATE -fsanitize=fuzzer-no-link)
    endforeach()
  endif()

  install(FILES README.md CHANGELOG.md DESTINATION share/doc/hpl-doctor)
  install(DIRECTORY docs examples DESTINATION share/doc/hpl-doctor PATTERN *.1 EXCLUDE PATTERN bin EXCLUDE)
  install(FILES docs/hpl-doctor.1 DESTINATION share/man/man1)
  install(FILES scripts/bash-completion DESTINATION share/bash-completion/completions RENAME hpl-doctor)

  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME hpl-doctor-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The hpl-doctor developers")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Build-and-link doctor for HPL, with a GPU solver")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  # The program is static. These are for the benchmarks that it builds.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      "g++, make, libopenblas-dev, libopenmpi-dev | libmpich-dev, openmpi-bin | mpich")
  include(CPack)
endif()

if(HPL_DOCTOR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
