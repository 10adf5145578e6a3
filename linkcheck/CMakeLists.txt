# llvm-config's own flags and CMake targets are avoided: they switch exceptions off and name libz3.so,
# which a static link cannot use.
function(is_llvm_22 result program)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE version)
  if(version VERSION_LESS 22)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config VALIDATOR is_llvm_22 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_includes
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${LLVM_CONFIG} --link-static --libfiles object x86disassembler x86desc
                OUTPUT_VARIABLE llvm_libraries
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_libraries)
foreach(name z zstd)
  find_library(llvm_${name} NAMES lib${name}.a ${name})
  if(llvm_${name})
    list(APPEND llvm_libraries ${llvm_${name}})
  endif()
endforeach()

# Images. Each library comes before those that it uses, and its static form is taken if there is one.
find_package(nlohmann_json REQUIRED)
find_path(archive_includes archive.h REQUIRED)
find_path(squashfuse_includes squashfuse/squashfuse.h REQUIRED)
foreach(name archive squashfuse nettle z zstd lzma lz4 bz2)
  find_library(image_${name} NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND image_libraries ${image_${name}})
endforeach()

find_package(Threads REQUIRED)

add_library(linkcheck_options INTERFACE)
target_compile_features(linkcheck_options INTERFACE cxx_std_23)
# Structs are built with designated initialisers that leave the other members at their defaults.
target_compile_options(linkcheck_options INTERFACE -Wno-missing-field-initializers)
# GCC 16 gives this warning falsely for a temporary vector of strings.
target_compile_options(linkcheck_options INTERFACE -Wno-free-nonheap-object)
target_include_directories(linkcheck_options INTERFACE ${PROJECT_SOURCE_DIR})

# The only sources that see LLVM.
set(reader_sources elf/archive_reader.cpp elf/elf_object.cpp elf/linked_elf.cpp elf/lto_reader.cpp elf/reader.cpp
                   elf/x86_code.cpp)
add_library(elf_reader OBJECT ${reader_sources})
compile_by_folder(elf_reader)
target_include_directories(elf_reader SYSTEM PRIVATE ${llvm_includes})
target_link_libraries(elf_reader PRIVATE linkcheck_options)

# What the solver needs from libraries is built in, so that a link line can be judged before it is compiled.
set(imports_file ${PROJECT_SOURCE_DIR}/hpl/imports.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${imports_file})
file(READ ${imports_file} imports)
file(CONFIGURE OUTPUT generated/solver_imports.inc CONTENT "R\"imports(${imports})imports\"\n" @ONLY)

set_source_files_properties(knowledge/hpl.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${reader_sources})
add_library(linkcheck STATIC ${sources})
compile_by_folder(linkcheck)
target_sources(linkcheck PRIVATE $<TARGET_OBJECTS:elf_reader>)
target_include_directories(linkcheck SYSTEM PRIVATE ${archive_includes} ${squashfuse_includes})
target_link_libraries(linkcheck PUBLIC linkcheck_options hpl_host Threads::Threads
                      PRIVATE ${llvm_libraries} ${image_libraries} nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
