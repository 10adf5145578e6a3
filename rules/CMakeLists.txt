# What the solver needs from libraries is built in, so that a link line can be judged before it is compiled.
set(imports_file ${PROJECT_SOURCE_DIR}/hpl/imports.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${imports_file})
file(READ ${imports_file} imports)
file(CONFIGURE OUTPUT generated/solver_imports.inc CONTENT "R\"imports(${imports})imports\"\n" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(rules STATIC ${sources})
target_include_directories(rules PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(rules PUBLIC linkcheck hpl_dat)
