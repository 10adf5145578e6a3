# The solver's tests and benchmark.

add_executable(solver_unit_test backend_test.cpp)
target_link_libraries(solver_unit_test PRIVATE hpl_solver GTest::gtest_main)

add_executable(solver_grid_test grid_test.cpp)
target_link_libraries(solver_grid_test PRIVATE hpl_solver GTest::gtest)

add_executable(reference_rates reference_rates.cpp)
target_link_libraries(reference_rates PRIVATE hpl_cpu)
if(TARGET hpl_cuda)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(reference_rates PRIVATE hpl_cuda CUDA::cusolver)
endif()
