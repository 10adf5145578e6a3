/* Takes dgemm_ and dtrsm_ as a GPU shim does, says so, and hands them to a BLAS that it opens by name. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef void* P;

static void* checked(void* found) {
  if (found != NULL) return found;
  fprintf(stderr, "%s\n", dlerror());
  exit(1);
}

static void* host_blas(void) { return checked(dlopen("libmkl_intel_lp64.so", RTLD_LAZY)); }

void dgemm_(P form_a, P form_b, P m, P n, P k, P alpha, P a, P lda, P b, P ldb, P beta, P c, P ldc) {
  void (*host)(P, P, P, P, P, P, P, P, P, P, P, P, P) = checked(dlsym(host_blas(), "dgemm"));
  puts("dgemm went through the shim");
  host(form_a, form_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void dtrsm_(P side, P part, P form, P diagonal, P m, P n, P alpha, P a, P lda, P b, P ldb) {
  void (*host)(P, P, P, P, P, P, P, P, P, P, P) = checked(dlsym(host_blas(), "dtrsm"));
  host(side, part, form, diagonal, m, n, alpha, a, lda, b, ldb);
}
