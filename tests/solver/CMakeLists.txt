# The solver's tests and the yardsticks of its benchmark. Tests that need a GPU skip without one.

set(CMAKE_CXX_STANDARD 17)
find_package(MPI REQUIRED COMPONENTS C)
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)

# Lets either MPI start more ranks than there are cores, as any user, and keeps their traffic in shared memory.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader UCX_TLS=posix,self)

add_executable(solver_unit_test
  backend_test.cpp cluster_test.cpp emulation_test.cpp host_test.cpp memory_limit_test.cpp)
target_link_libraries(solver_unit_test PRIVATE hpl_solver GTest::gtest_main)
gtest_discover_tests(solver_unit_test TEST_PREFIX solver. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60)

add_executable(solver_grid_test grid_test.cpp)
target_link_libraries(solver_grid_test PRIVATE hpl_solver GTest::gtest)
foreach(backend cpu cuda cuda_general)
  add_test(NAME solver.grid/${backend}
    COMMAND ${MPIEXEC_EXECUTABLE} -n 6 $<TARGET_FILE:solver_grid_test> --gtest_filter=*/${backend} --gtest_color=no)
  set_tests_properties(solver.grid/${backend} PROPERTIES
    ENVIRONMENT "${mpi_environment}" SKIP_REGULAR_EXPRESSION "SKIPPED" PROCESSORS 6 TIMEOUT 600)
endforeach()

# Any further arguments choose among the script's tests.
function(add_xhpl_test name xhpl launcher backend)
  add_test(NAME solver.xhpl/${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/xhpl_test.py ${ARGN})
  set_tests_properties(solver.xhpl/${name} PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 6
    ENVIRONMENT "${mpi_environment};XHPL=${xhpl};MPIEXEC=${launcher};BACKEND=${backend};CC=${CMAKE_C_COMPILER}")
endfunction()
add_xhpl_test(cpu $<TARGET_FILE:xhpl> ${MPIEXEC_EXECUTABLE} cpu)
add_xhpl_test(cuda $<TARGET_FILE:xhpl> ${MPIEXEC_EXECUTABLE} cuda)

# Debian installs the two MPIs side by side. Each gets an xhpl built the way hpl-doctor builds one, straight
# from the sources, and between them they bind the BLAS in the ways that the main build does not.
# Each folder is compiled as one unit, which takes half the time.
set(host_sources ${PROJECT_SOURCE_DIR}/hpl/main.cpp)
foreach(folder app comm core cpu dat lu)
  file(GLOB includes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/hpl/${folder}/*.cpp)
  list(TRANSFORM includes REPLACE ".+" "#include \"\\0\"\n")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${folder}.cpp ${includes})
  list(APPEND host_sources ${CMAKE_CURRENT_BINARY_DIR}/${folder}.cpp)
endforeach()
function(add_mpi_test mpi blas define)
  find_program(HPL_${mpi}_COMPILER mpicxx.${mpi})
  find_program(HPL_${mpi}_LAUNCHER mpiexec.${mpi})
  find_library(HPL_${blas}_LIBRARY ${blas})
  if(NOT HPL_${mpi}_COMPILER OR NOT HPL_${mpi}_LAUNCHER OR NOT HPL_${blas}_LIBRARY)
    message(STATUS "Not testing the solver with ${mpi} and ${blas}: they are not both installed")
    return()
  endif()
  set(xhpl ${CMAKE_CURRENT_BINARY_DIR}/xhpl-${mpi})
  add_test(NAME solver.build/${mpi} COMMAND ${HPL_${mpi}_COMPILER} -std=c++17 -O2 -pthread -I${PROJECT_SOURCE_DIR}
    ${define} ${host_sources} ${HPL_${blas}_LIBRARY} -ldl -o ${xhpl})
  add_xhpl_test(${mpi} ${xhpl} ${HPL_${mpi}_LAUNCHER} cpu ${ARGN})
  set_tests_properties(solver.build/${mpi} PROPERTIES FIXTURES_SETUP xhpl-${mpi})
  set_tests_properties(solver.xhpl/${mpi} PROPERTIES FIXTURES_REQUIRED xhpl-${mpi})
endfunction()
add_mpi_test(mpich openblas -DHPL_CALL_CBLAS)
add_mpi_test(openmpi openblas64 -DF77_INTEGER=long -k grid)

add_test(NAME solver.link COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/link_test.py)
set_tests_properties(solver.link PROPERTIES ENVIRONMENT "XHPL=$<TARGET_FILE:xhpl>;CXX=${CMAKE_CXX_COMPILER}")

add_executable(reference_rates reference_rates.cpp)
target_link_libraries(reference_rates PRIVATE hpl_solver)
if(TARGET hpl_cuda)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(reference_rates PRIVATE CUDA::cusolver)
  add_executable(panel_cost panel_cost.cpp)
  target_link_libraries(panel_cost PRIVATE hpl_cuda)
endif()
