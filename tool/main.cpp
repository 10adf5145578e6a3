#include <csignal>

#include "linkcheck/support/process.h"
#include "tool/command_line.h"
#include "tool/report/result.h"

int main(int argc, char** argv) {
  try {
    linkcheck::catch_interrupts();
    const std::optional<tool::Arguments> arguments = tool::parse_arguments({argv + 1, argv + argc});
    return arguments ? arguments->command(*arguments) : tool::kClean;
  } catch (const linkcheck::Interrupted& interruption) {
    // Everything has been cleaned up; now die of the signal, so that a calling script stops too.
    std::signal(interruption.signal, SIG_DFL);
    std::raise(interruption.signal);
  } catch (const std::exception& problem) {
    return tool::refuse(tool::report_arguments({argv + 1, argv + argc}), problem.what());
  }
  return tool::kCannotAnalyse;
}
