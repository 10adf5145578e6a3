#include "rules/log/messages.h"

#include "linkcheck/support/text.h"

namespace rules {

Messages at_stage(Stage stage, Messages rows) {
  for (Message& row : rows) row.stage = stage;
  return rows;
}

std::span<const Message> known_messages() {
  static const Messages all = [] {
    Messages rows;
    for (const auto table :
         {launcher_messages, scheduler_messages, mpi_messages, make_messages, configure_messages,
          compiler_messages, nvcc_messages, linker_messages, loader_messages, limit_messages,
          network_messages, nccl_messages, gpu_messages, benchmark_messages, crash_messages}) {
      append(rows, table());
    }
    return rows;
  }();
  return all;
}

}  // namespace rules
