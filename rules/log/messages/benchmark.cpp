// What HPL (netlib's, NVIDIA's, Intel's, AMD's and ours), HPCC, HPCG and their libraries print.
#include "rules/log/messages.h"

namespace rules {

Messages benchmark_messages() {
  using enum Message::Kind;
  using enum Message::Subject;
  Messages rows{
      {.rule = &kMixedOpenmp,
       .meaning = "two OpenMP runtimes are in one process",
       .advice = "link only one; KMP_DUPLICATE_LIB_OK hides the message and can give wrong results",
       .forms = {{"mkl_threading_layer=intel is incompatible with",
                  "Error: mkl-service + Intel(R) MKL: MKL_THREADING_LAYER=INTEL is incompatible with "
                  "libgomp.so.1 library."},
                 {"omp error #15",
                  "OMP: Error #15: Initializing libiomp5.so, but found libomp.so already initialized."}}},
      {.kind = Symptom,
       .rule = &kBlasIntegerWidth,
       .meaning = "the BLAS rejects its arguments, as it does when its integers are 64-bit and the program's "
                  "are not",
       .causes = {"an ILP64 library is linked: `ldd PROGRAM` shows a name with 64 or ilp64 in it",
                  "the call itself is wrong, which in HPL it is not: a debugger stopped in xerbla_ shows the "
                  "caller"},
       .advice = "link the LP64 library (mkl_intel_lp64, openblas) in place of the ILP64 one",
       .forms = {{"was incorrect on entry to",
                  "Intel MKL ERROR: Parameter 8 was incorrect on entry to DGEMM ."},
                 {"parameter number [0-9]* had an illegal value",
                  " ** On entry to DGEMM  parameter number  8 had an illegal value"}}},
      {.kind = Symptom,
       .rule = &kMixedOpenmp,
       .meaning = "an OpenBLAS that starts its own threads is called from OpenMP threads",
       .advice = "link the OpenMP build of OpenBLAS, or set OPENBLAS_NUM_THREADS=1",
       .forms = {{"detect openmp loop and this application may hang",
                  "OpenBLAS Warning : Detect OpenMP Loop and this application may hang."}}},
      {.rule = &kSlowBlas,
       .severity = Severity::Warning,
       .meaning = "MVAPICH binds each rank to one core, so all of a rank's BLAS threads share that core",
       .advice = "set MV2_ENABLE_AFFINITY=0, or MV2_THREADS_PER_PROCESS to the number of threads",
       .forms =
           {{"to core binding is enabled and omp_num_threads",
             "Warning: Process to core binding is enabled and OMP_NUM_THREADS is greater than one (4)."}}},
      {.kind = TooFewRanks,
       .forms = {{"need at least {[0-9]*} processes", ">>> Need at least 4 processes for these tests <<<"}}},
      {.rule = &kHplDat,
       .meaning = "the benchmark cannot open {0} from the folder where it starts",
       .advice = "start it in the folder that holds the file, which a container must have mounted; "
                 "`hpl-doctor run` "
                 "writes an HPL.dat",
       .forms = {{"open|read file {*hpl*.dat|hpccinf.txt}", ">>> cannot open file HPL.dat <<<"},
                 {"cannot open|read {*hpl*.dat}",
                  "HPL ERROR: cannot read HPL.dat: No such file or directory"}}},
      {.rule = &kHplDat,
       .meaning = "NVIDIA's script was given no input file",
       .advice = "pass --dat with the path of an HPL.dat as the container sees it",
       .forms = {{"dat file not provided", "ERROR: DAT file not provided"}}},
      {.rule = &kHplDat,
       .meaning = "xhpl refuses what HPL.dat gives for {0}",
       .advice =
           "`hpl-doctor check HPL.dat` names the line; a missing or extra line shifts all that follow it",
       .forms =
           {{"hpl_pdinfo value of {*}", "of function HPL_pdinfo:\n>>> Value of NB less than 1 <<<"},
            {"hpl_pdinfo number of values of {*}",
             "of function HPL_pdinfo:\n>>> Number of values of N is less than 1 or greater than 20 <<<"}}},
      {.kind = Symptom,
       .rule = &kHplDat,
       .meaning = "xhpl refuses HPL.dat",
       .advice = "`hpl-doctor check HPL.dat --ranks R` names the line",
       .forms = {{"illegal input in file", ">>> Illegal input in file HPL.dat. Exiting ... <<<"}}},
      {.rule = &kHplDat,
       .meaning = "HPCG refuses a grid that is too far from a cube",
       .advice = "make the three sizes in hpcg.dat alike, and choose a number of ranks that has three "
                 "similar factors",
       .forms = {{"are invalid because the ratio",
                  "The local problem sizes (16,16,256) are invalid because the ratio "
                  "min(x,y,z)/max(x,y,z)=0.0625 is too small"}}},
      {.rule = &kHplDat,
       .meaning = "HPCG cannot halve its local grid three times",
       .advice = "make each of the three sizes in hpcg.dat a multiple of 8, and at least 16",
       .forms = {{"assertion n[xyz]f%2==0 failed",
                  "GenerateCoarseProblem.cpp:50: Assertion `nxf%2==0' failed."}}},
      {.rule = &kHplDat,
       .meaning = "HPCG's grid has more rows than its integers can count",
       .advice = "lower the sizes in hpcg.dat, and use more ranks",
       .forms = {{"assertion localnumberof*|totalnumberof* 0 failed",
                  "GenerateProblem_ref.cpp:71: Assertion `totalNumberOfNonzeros>0' failed."}}},
      {.kind = Symptom,
       .rule = &kResidualFailed,
       .meaning = "the solution fails the residual check, so the rate means nothing",
       .causes =
           {"the BLAS computes wrongly on this processor: it passes with another BLAS, or with an older "
            "OPENBLAS_CORETYPE",
            "memory, a processor or a GPU is faulty or overclocked: the residual then differs between two "
            "equal "
            "runs, and `dmesg` may show errors",
            "MPI corrupts messages: it passes on one rank, or over TCP"},
       .advice =
           "run the same test twice, then on one rank, then with another BLAS; never raise the threshold",
       .forms = {{"n|_oo|_1 [0-9]*|*nan|*inf failed",
                  "||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=  -nan ...... FAILED"},
                 {"[1-9]* tests completed and failed", "1 tests completed and failed residual checks,"},
                 {"residual checks failed", "Residual checks FAILED"}}},
      {.kind = Symptom,
       .rule = &kInvalidResult,
       .meaning = "xhpl skipped {0} of its tests",
       .advice =
           "look for `HPL ERROR` in its standard error, which says why; most often N does not fit in memory",
       .forms = {{"{[1-9]*} tests skipped", "1 tests skipped because of illegal input values."}}},
      {.rule = &kInvalidResult,
       .meaning = "the solution was not checked, so the rate proves nothing",
       .advice = "set the threshold in HPL.dat to 16.0; one that is not positive switches the check off",
       .forms = {{"[1-9]* tests completed without checking", "1 tests completed without checking,"}}},
      {.kind = Symptom,
       .rule = &kInvalidResult,
       .meaning = "HPCG calls its result invalid",
       .advice = "the section of its report that says FAILED names the test; build without -ffast-math",
       .forms = {{"hpcg result is=invalid", "Final Summary::HPCG result is=INVALID."},
                 {"hpcg result is invalid", "HPCG result is: INVALID."}}},
      {.kind = TestResult,
       .forms = {{"time gflops w[rc][0-9]* {[0-9]*} * * * {[0-9]*}",
                  "T/V  N  NB  P  Q  Time  Gflops\n------\nWR11C2R4  35  4  2  2  0.00  1.2e-02"},
                 {"time gflops per gpu w[rc][0-9]* {[0-9]*} * * * {[0-9]*}",
                  "T/V  N  NB  P  Q  Time  Gflops (   per GPU)\n------\nWC0  92160  1024  1  1  30.73  "
                  "1.7e+04 ( 1.7e+04)"}}},
      {.kind = Epsilon,
       .forms = {{"eps is taken to be {*}",
                  "- The relative machine precision (eps) is taken to be  1.110223e-16"}}},
      {.kind = ResidualPassed,
       .forms = {{"n|_oo|_1 {[0-9]*|*nan|*inf} passed",
                  "||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=  3.1e-03 ...... PASSED"}}},
      {.kind = Success,
       .only_with = "PASSED",
       .forms = {{"0 tests skipped because of illegal input values",
                  "0 tests skipped because of illegal input values."},
                 {"residual checks passed", "Residual checks PASSED"}}},
      {.kind = Success,
       .forms = {{"hpcg result is valid",
                  "Final Summary::HPCG result is VALID with a GFLOP/s rating of=1.5"}}},
  };
  return at_stage(Stage::Run, std::move(rows));
}

}  // namespace rules
