// What an MPI library prints when its install is broken, or when it refuses a call.
#include "rules/log/messages.h"

namespace rules {

Messages mpi_messages() {
  using enum Message::Kind;
  using enum Message::Subject;
  Messages rows{
      {.rule = &kMixedMpi,
       .meaning =
           "MPI rejects its own communicator, as it does when the objects were compiled for another MPI",
       .advice = "rebuild every object with one MPI; linking again is not enough",
       .forms = {{"*mpi_comm_*|internal_comm_* invalid communicator",
                  "Fatal error in PMPI_Comm_rank: Invalid communicator, error stack:"},
                 {"mpi_err_comm invalid communicator", "*** MPI_ERR_COMM: invalid communicator"}}},
      {.rule = &kVersionSkew,
       .meaning = "Open MPI cannot load its own plug-ins",
       .causes =
           {"files of two releases are mixed: `ldd PROGRAM` and `ompi_info --path libdir` then disagree",
            "the install was moved: OPAL_PREFIX must then name its new folder",
            "libmpi was opened without RTLD_GLOBAL: LD_PRELOAD of libmpi.so then helps"},
       .advice = "install Open MPI into an empty folder, and keep one on PATH and LD_LIBRARY_PATH",
       .forms = {{"opal_shmem_base_select failed",
                  "opal_shmem_base_select failed\n  --> Returned value -1 instead of OPAL_SUCCESS"}}},
      {.kind = Symptom,
       .rule = &kVersionSkew,
       .meaning = "Open MPI passes over plug-ins that it cannot load",
       .causes = {"they are left from another release: compare their dates in `ompi_info --path pkglibdir`",
                  "libmpi was opened without RTLD_GLOBAL: LD_PRELOAD of libmpi.so then helps"},
       .advice = "install Open MPI into an empty folder; if libmpi is opened while the program runs, open it "
                 "with RTLD_GLOBAL",
       .forms = {{"perhaps a missing symbol or compiled for a different version",
                  "unable to open mca_btl_tcp: perhaps a missing symbol, or compiled for a different version "
                  "of Open MPI? (ignored)"}}},
      {.rule = &kPathMissing,
       .meaning = "Open MPI does not find its own files, as happens when its install has been moved",
       .advice = "set OPAL_PREFIX to the folder that now holds its bin and share",
       .forms = {{"cannot open configuration file *-wrapper-data.txt",
                  "Cannot open configuration file /opt/mpi/share/openmpi/mpicc-wrapper-data.txt"},
                 {"t open the help file *opal-runtime.txt",
                  "But I couldn't open the help file:\n    /opt/mpi/share/openmpi/help-opal-runtime.txt: No "
                  "such file or directory."}}},
      {.kind = Symptom,
       .rule = &kPathMissing,
       .meaning = "Open MPI cannot make its session folder",
       .advice = "set TMPDIR to a short path on a local disk that you may write to",
       .forms = {{"call to mkdir was unable to create the desired directory",
                  "A call to mkdir was unable to create the desired directory:"},
                 {"orte_session_dir failed",
                  "orte_session_dir failed\n  --> Returned value Error (-1) instead of ORTE_SUCCESS"}}},
      {.kind = Symptom,
       .rule = &kMixedMpi,
       .meaning = "MPI rejects one of the program's handles",
       .causes =
           {"the headers of one MPI meet the library of another: compare `mpicc -show` with `ldd PROGRAM`",
            "the program passes a wrong handle: a debugger's backtrace shows the call"},
       .advice = "rebuild the program and all its libraries with one MPI",
       .forms = {{"mpi_err_type|mpi_err_op|mpi_err_info|mpi_err_group invalid",
                  "*** MPI_ERR_TYPE: invalid datatype"},
                 {"invalid datatype|mpi_op|mpi_info error stack",
                  "Fatal error in PMPI_Bcast: Invalid datatype, error stack:"}}},
      {.kind = Symptom,
       .rule = &kMixedMpi,
       .meaning = "the program crashed in the first call of MKL's BLACS to MPI, as it does when that BLACS "
                  "is for another MPI",
       .advice =
           "link mkl_blacs_openmpi_lp64 for Open MPI, and mkl_blacs_intelmpi_lp64 for Intel MPI and MPICH",
       .only_with = "SIGSEGV|Segmentation fault",
       .forms = {{"mklmpi_comm_size",
                  "forrtl: severe (174): SIGSEGV\nlibmkl_blacs_inte  00002A0000000000  MKLMPI_Comm_size  "
                  "Unknown  Unknown"}}},
      {.rule = &kResourceLimit,
       .meaning = "the program has made more communicators than this MPI can hold",
       .advice = "free those that it no longer needs, with MPI_Comm_free",
       .forms =
           {{"too many communicators",
             "MPIR_Get_contextid_sparse_group(591): Too many communicators (0/2048 free on this process)"}}},
      {.kind = Symptom,
       .rule = &kToolMissing,
       .meaning = "Open MPI was started without mpirun, and cannot start its own daemon",
       .advice = "start the program with mpirun, or put Open MPI's bin folder on PATH",
       .forms =
           {{"singleton application was not able to find",
             "The singleton application was not able to find the executable \"orted\""},
            {"unable to start a daemon on the local node",
             "ORTE_ERROR_LOG: Unable to start a daemon on the local node in file ess_singleton_module.c"}}},
      {.kind = Symptom,
       .rule = &kMixedMpi,
       .meaning = "MPI is called before it has been started",
       .causes = {"two MPIs are loaded, and MPI_Init went to the other: `ldd PROGRAM | grep mpi` lists both",
                  "the program does call it too early: a debugger's backtrace shows where"},
       .advice = "link the program and all its libraries with one MPI",
       .never_with = "or after finalizing",
       .forms = {{"an mpi routine ... before initializing",
                  "Attempting to use an MPI routine before initializing MPICH"},
                 {"function was called before mpi_init",
                  "*** The MPI_Comm_rank() function was called before MPI_INIT was invoked."}}},
      {.kind = Symptom,
       .rule = &kLaunchRefused,
       .meaning = "the program sends to a rank that does not exist",
       .causes = {"too few ranks were started: look at -np",
                  "another MPI's launcher started it, so each process is alone: compare `mpirun --version` "
                  "with `ldd PROGRAM`"},
       .advice = "start it with as many ranks as it needs, with the mpirun of its own MPI",
       .forms = {{"mpi_err_rank invalid rank", "*** MPI_ERR_RANK: invalid rank"},
                 {"invalid rank has value",
                  "PMPI_Send(109): Invalid rank has value 1 but must be nonnegative and less than 1"}}},
      {.kind = Symptom,
       .rule = &kResourceLimit,
       .meaning = "MPI was given a negative count, as happens when a message has more than 2^31 elements",
       .advice = "use more ranks, or a smaller N or NB",
       .forms = {{"mpi_err_count invalid count", "*** MPI_ERR_COUNT: invalid count argument"},
                 {"negative count value is", "PMPI_Send(109): Negative count, value is -1"}}},
      {.rule = &kMpiNotGpuAware,
       .meaning = "CUDA support was asked of an Open MPI that was built without it",
       .advice = "use an Open MPI that was configured --with-cuda",
       .forms = {{"user requested cuda support with",
                  "The user requested CUDA support with the --mca mpi_cuda_support 1 flag"}}},
  };
  return at_stage(Stage::Run, std::move(rows));
}

}  // namespace rules
