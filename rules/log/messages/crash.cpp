// What is printed when a process dies, and what the kernel says of faulty hardware.
#include "rules/log/messages.h"

namespace rules {

Messages crash_messages() {
  using enum Message::Kind;
  using enum Message::Subject;
  Messages rows{
      {.rule = &kHardwareError,
       .meaning = "the kernel reports errors in this node's memory",
       .advice = "reseat or replace the DIMM that the message names; `ras-mc-ctl --error-count` or "
                 "`edac-util` counts "
                 "the errors of each",
       .forms = {{"edac mc[0-9]* [1-9]* ce|ue",
                  "EDAC MC0: 1 CE memory read error on DIMM_A1 (channel:0 slot:0)"},
                 {"hardware memory corruption fault",
                  "MCE: Killing xhpl:3881 due to hardware memory corruption fault at 7f00"}}},
      {.rule = &kHardwareError,
       .meaning = "the processor reports machine checks",
       .advice =
           "`ras-mc-ctl --errors` or `mcelog` names the part; go back to stock clocks, and check the cooling",
       .forms = {{"hardware error machine check", "mce: [Hardware Error]: Machine check events logged"},
                 {"hardware error cpu [0-9]* machine check",
                  "mce: [Hardware Error]: CPU 3: Machine Check: 0 Bank 5"}}},
      {.kind = Symptom,
       .rule = &kWrongProcessor,
       .meaning = "the program met an instruction that this node's processor lacks",
       .causes =
           {"it or a library was built for a newer processor, as -march=native does: `hpl-doctor check "
            "PROGRAM` "
            "on this node names the file",
            "a BLAS was forced to use newer kernels: `env | grep -E 'OPENBLAS_CORETYPE|BLIS_ARCH'`",
            "a bug jumped into data or a trap: `gdb PROGRAM core` with `x/i $pc` shows the instruction"},
       .advice =
           "build for the oldest node that must run it, and use a BLAS that chooses its kernels at run time",
       .forms = {{"illegal instruction",
                  "mpirun noticed that process rank 0 exited on signal 4 (Illegal instruction)."},
                 {"sigill", "Caught signal SIGILL"},
                 {"exited on signal 4", "mpirun noticed that process rank 0 exited on signal 4."},
                 {"trap invalid opcode", "traps: xhpl[3881] trap invalid opcode ip:4012a0 sp:7ffd error:0"}}},
      {.kind = Symptom,
       .rule = &kBlasIntegerWidth,
       .meaning = "the program crashed with a BLAS of 64-bit integers loaded, and HPL passes 32-bit ones",
       .advice = "link the LP64 library: the one without 64 or ilp64 in its name",
       .only_with = "libopenblas64.so|libblis64.so|libblas64.so|_ilp64.so|libopenblas64p",
       .forms = {{"segmentation fault", "[node1:1] Signal: Segmentation fault (11)"}}},
      {.kind = Failure,
       .forms = {{"error [0-9]*", "make: *** [Makefile:72: build] Error 2"},
                 {"[0-9]* error", "a.c:9:3: error: expected ';'"},
                 {"fatal error", "Fatal error in PMPI_Send: Other MPI error"},
                 {"hpl error", "HPL ERROR from process # 0"},
                 {"segmentation fault", "Segmentation fault (core dumped)"},
                 {"bad termination of", "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES"},
                 {"exited on signal", "mpirun noticed that process rank 0 exited on signal 6 (Aborted)."},
                 {"exited with non-zero|exit status|code",
                  "srun: error: node1: task 0: Exited with exit code 1"},
                 {"mpi_abort was invoked",
                  "MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD"}}},
  };
  return at_stage(Stage::Run, std::move(rows));
}

}  // namespace rules
