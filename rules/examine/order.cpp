#include "rules/examine/order.h"

#include "rules/checks/checks.h"
#include "rules/triage/triage.h"

namespace rules {

std::span<const Check> all_checks() {
  static constexpr auto kChecks = std::to_array<Check>({
      // Make.
      check_characters,
      check_topdir,
      check_arch,
      check_tools,
      triage_make_faults,
      // Compiling.
      check_bare_words,
      check_driver_flags,
      check_precision_probe,
      triage_failed_compiles,
      check_foreign_wrappers,
      check_foreign_toolkit,
      check_nvcc_host_compiler,
      // Linking. Mixed MPIs come before undefined symbols, which are one of their symptoms.
      check_linker_options,
      check_output_folder,
      triage_absent_inputs,
      triage_unusable_inputs,
      check_mpi_mixture,
      triage_undefined_symbols,
      check_duplicates,
      check_fixed_addresses,
      triage_side_links,
      // Loading.
      check_execute_permission,
      check_interpreter,
      triage_missing_libraries,
      check_library_path,
      check_sonames,
      check_symbol_versions,
      triage_unresolved_symbols,
      // Running.
      check_processor,
      check_cuda_headers,
      check_gpu_shim,
      check_blas_integers,
      check_blas_speed,
      check_settings_take_effect,
      check_openmp,
      check_opened_libraries,
      check_mpi_calls,
      check_launcher,
      triage_libcuda,
      check_driver_version,
      check_gpu_code,
      // A stale build comes last, since every edit makes one.
      check_leftovers,
  });
  return kChecks;
}

}  // namespace rules
