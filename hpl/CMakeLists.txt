# The solver. It builds as part of hpl-doctor, or alone with `cmake -S hpl`. Clusters build it with their own
# compilers and tools, and nvcc lags GCC, so unlike the doctor it keeps to C++17 and an older CMake.
cmake_minimum_required(VERSION 3.20...4.4)
project(xhpl LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)

find_package(MPI REQUIRED COMPONENTS C)
find_package(BLAS REQUIRED)
find_package(Threads REQUIRED)

add_library(hpl_dat STATIC dat/hpl_dat.cpp dat/words.cpp)
target_include_directories(hpl_dat PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_compile_features(hpl_dat PUBLIC cxx_std_17)

# Like hpl_dat, this needs neither MPI nor a BLAS, and hpl-doctor links it.
add_library(hpl_host STATIC core/memory_limit.cpp lu/plan.cpp)
target_link_libraries(hpl_host PUBLIC hpl_dat)

add_library(hpl_core STATIC core/modular.cpp core/wait.cpp)
target_link_libraries(hpl_core PUBLIC hpl_host Threads::Threads ${CMAKE_DL_LIBS})

add_library(hpl_cpu STATIC
  cpu/blas.cpp cpu/cores.cpp cpu/cpu_backend.cpp cpu/host.cpp cpu/kernels.cpp cpu/scheduler.cpp)
target_link_libraries(hpl_cpu PUBLIC hpl_core BLAS::BLAS)

add_library(hpl_solver STATIC
  app/json_report.cpp app/local_resources.cpp app/options.cpp app/output.cpp app/placement.cpp app/test_case.cpp
  app/test_runner.cpp app/text_report.cpp
  comm/communicator.cpp comm/ipc_transport.cpp comm/nccl.cpp comm/nccl_transport.cpp comm/node_grid.cpp
  comm/roll_call.cpp comm/staged_transport.cpp comm/transport.cpp comm/transport_choice.cpp
  lu/panel_factor.cpp lu/planner.cpp lu/residual.cpp lu/row_exchange.cpp lu/solver.cpp lu/system.cpp
  lu/timed_solver.cpp)
target_link_libraries(hpl_solver PUBLIC hpl_cpu MPI::MPI_C)

include(CheckLanguage)
check_language(CUDA)
include(CMakeDependentOption)
cmake_dependent_option(HPL_WITH_CUDA "Build the CUDA back end" ON CMAKE_CUDA_COMPILER OFF)
if(HPL_WITH_CUDA)
  set(chosen_gpus "${CMAKE_CUDA_ARCHITECTURES}$ENV{CUDAARCHS}")
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)
  enable_language(CUDA)
  if(NOT chosen_gpus)
    # PTX for the oldest GPU that the toolkit knows, which the driver compiles for any other; and Hopper's own.
    set(gpus 60-virtual)
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
      set(gpus 75-virtual)
    endif()
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
      list(APPEND gpus 90)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${gpus} CACHE STRING "CUDA architectures" FORCE)
  endif()
  find_package(CUDAToolkit REQUIRED)

  add_library(hpl_cuda STATIC
    cuda/cuda_backend.cpp cuda/cuda_emulator.cpp cuda/int8_product.cpp cuda/ipc_memory.cpp cuda/lane.cpp
    cuda/leaf.cu cuda/matrix_kernels.cu cuda/recombination.cu cuda/residue_kernels.cu cuda/triangle.cu)
  target_compile_features(hpl_cuda PRIVATE cuda_std_17)
  target_compile_definitions(hpl_cuda PUBLIC HPL_WITH_CUDA)
  target_link_libraries(hpl_cuda PUBLIC hpl_core CUDA::cublas CUDA::cublasLt CUDA::cudart)
  target_link_libraries(hpl_solver PUBLIC hpl_cuda)
endif()

add_executable(xhpl main.cpp)
target_link_libraries(xhpl PRIVATE hpl_solver)
