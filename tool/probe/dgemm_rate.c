/* Prints this rank's sustained DGEMM rate, which is the ceiling that `hpl-doctor run` compares HPL with,
 * and the name of its node, which shows where the launcher really puts the ranks.
 * It is compiled with the benchmark's own compiler and libraries, as C or as C++.
 * DGEMM is the BLAS symbol; DGEMM_IS_CBLAS and ON_GPU select the interface.
 * Its argument is the number of operations after which it may stop early. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef F77_INTEGER
#define F77_INTEGER int
#endif

#ifdef ON_GPU
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
enum { kSize = 16384, kDepth = 2048 };
#else
enum { kSize = 3072, kDepth = 768 };
#ifdef __cplusplus
extern "C"
#endif
#ifdef DGEMM_IS_CBLAS
    void DGEMM(int, int, int, int, int, int, double, const double*, int, const double*, int, double, double*,
               int);
#else
void DGEMM(const char*, const char*, const F77_INTEGER*, const F77_INTEGER*, const F77_INTEGER*,
           const double*, const double*, const F77_INTEGER*, const double*, const F77_INTEGER*, const double*,
           double*, const F77_INTEGER*, size_t, size_t);
#endif
#endif

static const double kOne = 1.0;
static const double kSeconds = 2.0; /* Long enough for the power limit to set the clock. */

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "the DGEMM probe cannot %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

/* The data is random, since zeros draw less power and so run faster. */
static double* random_matrix(size_t count) {
  double* matrix = (double*)malloc(count * sizeof(double));
  unsigned long long state = 1;
  size_t i;
  require(matrix != NULL, "allocate its matrices");
  for (i = 0; i < count; ++i) {
    state = state * 6364136223846793005ULL + 1;
    matrix[i] = (double)(state >> 11) / 9007199254740992.0 - 0.5;
  }
#ifdef ON_GPU
  {
    void* on_gpu = NULL;
    require(cudaMalloc(&on_gpu, count * sizeof(double)) == cudaSuccess, "allocate GPU memory");
    require(cudaMemcpy(on_gpu, matrix, count * sizeof(double), cudaMemcpyHostToDevice) == cudaSuccess,
            "copy to the GPU");
    free(matrix);
    matrix = (double*)on_gpu;
  }
#endif
  return matrix;
}

static void multiply(const double* a, double* c) {
#if defined(ON_GPU)
  static cublasHandle_t handle = NULL;
  if (handle == NULL) require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "start cuBLAS");
  require(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, kSize, kSize, kDepth, &kOne, a, kSize, a, kSize,
                      &kOne, c, kSize) == CUBLAS_STATUS_SUCCESS &&
              cudaDeviceSynchronize() == cudaSuccess,
          "multiply");
#elif defined(DGEMM_IS_CBLAS)
  enum { kDistributeds = 102, kPlain = 111, kTransposed = 112 };
  DGEMM(kDistributeds, kPlain, kTransposed, kSize, kSize, kDepth, kOne, a, kSize, a, kSize, kOne, c, kSize);
#else
  const F77_INTEGER size = kSize;
  const F77_INTEGER depth = kDepth;
  DGEMM("N", "T", &size, &size, &depth, &kOne, a, &size, a, &size, &kOne, c, &size, 1, 1);
#endif
}

#ifdef ON_GPU
static void choose_gpu(int rank) {
  int count = 0;
  require(cudaGetDeviceCount(&count) == cudaSuccess && cudaSetDevice(rank % count) == cudaSuccess,
          "use a GPU");
}
#endif

int main(int argc, char** argv) {
  int rank = 0;
  int length = 0;
  char node[MPI_MAX_PROCESSOR_NAME];
  double operations = 0;
  double enough;
  double start;
  double* a;
  double* c;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Get_processor_name(node, &length);
  require(argc == 2, "do without its argument");
  enough = strtod(argv[1], NULL);
#ifdef ON_GPU
  choose_gpu(rank);
#endif
  a = random_matrix((size_t)kSize * kDepth);
  c = random_matrix((size_t)kSize * kSize);
  multiply(a, c);
  MPI_Barrier(MPI_COMM_WORLD);
  start = MPI_Wtime();
  do {
    multiply(a, c);
    operations += 2.0 * kSize * kSize * kDepth;
  } while (MPI_Wtime() - start < kSeconds && operations < enough);
  printf("dgemm %.3f %s\n", 1e-9 * operations / (MPI_Wtime() - start), node);
  MPI_Finalize();
  return 0;
}
