file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(rules STATIC ${sources})
compile_by_folder(rules)
target_link_libraries(rules PUBLIC linkcheck hpl_dat)
