option(HPL_DOCTOR_STATIC "Link hpl-doctor statically, so that it starts on any cluster's Linux" ON)

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
# Its CMake target would link the shared library; the headers alone are enough.
find_path(toml_includes toml++/toml.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(tool STATIC ${sources})
compile_by_folder(tool)
target_include_directories(tool SYSTEM PRIVATE ${toml_includes})
target_link_libraries(tool PUBLIC rules PRIVATE hpl_host CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(command_line.cpp report/sarif.cpp
                            PROPERTIES COMPILE_DEFINITIONS HPL_DOCTOR_VERSION="${PROJECT_VERSION}")

add_executable(hpl-doctor main.cpp)
target_link_libraries(hpl-doctor PRIVATE tool)
target_link_options(hpl-doctor PRIVATE -Wl,--gc-sections)
if(HPL_DOCTOR_STATIC AND NOT HPL_DOCTOR_SANITIZE)
  target_link_options(hpl-doctor PRIVATE -static)
endif()

# `run` compiles the probe with the user's compiler; here it is only held to our warnings and lint.
find_package(MPI REQUIRED COMPONENTS C)
add_library(dgemm_probe OBJECT probe/dgemm_rate.c)
target_compile_definitions(dgemm_probe PRIVATE DGEMM=dgemm_)
target_compile_options(dgemm_probe PRIVATE -Wall -Wextra)
target_link_libraries(dgemm_probe PRIVATE MPI::MPI_C)

# hpl-doctor finds these in ../share from itself, in the build folder as in an install.
set(data share/hpl-doctor)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${data})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/hpl ${PROJECT_BINARY_DIR}/${data}/hpl SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/probe/dgemm_rate.c ${PROJECT_BINARY_DIR}/${data}/dgemm_rate.c SYMBOLIC)
install(TARGETS hpl-doctor DESTINATION bin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/hpl DESTINATION ${data})
install(FILES probe/dgemm_rate.c DESTINATION ${data})
