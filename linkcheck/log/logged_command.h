// The commands that a log shows, which say what the user has already done.
#pragma once

#include <cstddef>
#include <optional>

#include "linkcheck/driver/command.h"
#include "linkcheck/log/log_text.h"

namespace linkcheck {

struct LoggedCommand {
  int line = 0;
  Command command;
};

/// Each gives the last such command that starts shortly before `message`, and not before `floor`.
std::optional<LoggedCommand> link_command_before(const LogText& log, LogRange message, std::size_t floor);
std::optional<LoggedCommand> compile_command_before(const LogText& log, LogRange message);
std::optional<LoggedCommand> launch_command_before(const LogText& log, LogRange message);

/// The number of ranks that a launcher's command asks for, or 0 if it does not say.
long ranks_asked_for(const Command& launch);

}  // namespace linkcheck
