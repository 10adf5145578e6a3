#include "linkcheck/support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include "linkcheck/support/descriptor.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kOutputLimit = std::size_t{256} << 20;
constexpr int kPollMilliseconds = 100;
/// Time for an MPI launcher to pass SIGTERM on to its ranks, which have process groups of their own.
constexpr std::chrono::seconds kGraceTime{5};
constexpr int kCannotStart = 127;

std::atomic<int> pending_signal{0};

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error(sformat("cannot open a pipe: {}", strerror(errno)));
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
  }
  Descriptor read_end;
  Descriptor write_end;
};

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// A running program, in its own process group, which is ended unless it was seen to finish.
class Child {
 public:
  Child(const std::string& program, const Invocation& invocation, int output, int errors) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    if (!invocation.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, invocation.folder.c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    Strings arguments = invocation.arguments;
    Strings variables;
    for (const auto& [name, value] : invocation.environment.variables()) {
      variables.push_back(name + '=' + value);
    }
    start_error_ = posix_spawn(&id_, program.c_str(), &actions, &attributes, pointers_to(arguments).data(),
                               pointers_to(variables).data());
    running_ = start_error_ == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { end(); }

  int start_error() const { return start_error_; }
  int status() const { return WIFSIGNALED(status_) ? 128 + WTERMSIG(status_) : WEXITSTATUS(status_); }

  bool has_finished() {
    running_ = running_ && waitpid(id_, &status_, WNOHANG) == 0;
    return !running_;
  }

  void end_group() const { kill(-id_, SIGKILL); }

  void end() {
    if (!running_) return;
    kill(-id_, SIGTERM);
    const Clock::time_point deadline = Clock::now() + kGraceTime;
    while (!has_finished() && Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    end_group();
    if (running_) waitpid(id_, &status_, 0);
    running_ = false;
  }

 private:
  pid_t id_ = 0;
  int status_ = 0;
  int start_error_ = 0;
  bool running_ = false;
};

/// Moves what is ready from a pipe to `text`, and stops watching the pipe at its end.
void drain(pollfd& watched, std::string& text, const Invocation& invocation) {
  if (watched.revents == 0) return;
  std::array<char, 65536> buffer;
  const ssize_t count = read(watched.fd, buffer.data(), buffer.size());
  if (count <= 0) {
    watched.fd = -1;
    return;
  }
  const std::string_view chunk(buffer.data(), static_cast<std::size_t>(count));
  text += chunk;
  if (text.size() > kOutputLimit) {
    throw Error(sformat("`{}` printed more than {} MiB", join(invocation.arguments), kOutputLimit >> 20));
  }
  if (invocation.on_output) invocation.on_output(chunk);
}

}  // namespace

Outcome run(const Invocation& invocation) {
  const std::string& name = invocation.arguments.at(0);
  const std::optional<std::string> program = find_program(name, invocation.environment, invocation.folder);
  if (!program) return {.status = kCannotStart, .errors = name + ": command not found\n"};

  Pipe output;
  Pipe errors;
  Child child(*program, invocation, output.write_end.get(),
              (invocation.on_output ? output : errors).write_end.get());
  if (child.start_error() != 0) {
    return {.status = kCannotStart, .errors = sformat("{}: {}\n", name, strerror(child.start_error()))};
  }
  output.write_end = Descriptor();
  errors.write_end = Descriptor();

  Outcome outcome;
  const Clock::time_point deadline = Clock::now() + invocation.time_limit;
  std::array<pollfd, 2> watched{{{output.read_end.get(), POLLIN, 0}, {errors.read_end.get(), POLLIN, 0}}};
  for (std::chrono::microseconds pause{20};;) {
    throw_if_interrupted();
    if (watched[0].fd < 0 && watched[1].fd < 0) {
      if (child.has_finished()) break;
      std::this_thread::sleep_for(pause);
      pause = std::min<std::chrono::microseconds>(pause * 2, std::chrono::milliseconds(kPollMilliseconds));
    } else if (poll(watched.data(), watched.size(), kPollMilliseconds) > 0) {
      drain(watched[0], outcome.output, invocation);
      drain(watched[1], outcome.errors, invocation);
    } else if (child.has_finished() && poll(watched.data(), watched.size(), 0) == 0) {
      child.end_group();  // Something that it started in the background holds the pipe open.
      break;
    }
    if (invocation.time_limit.count() > 0 && Clock::now() > deadline) {
      outcome.timed_out = true;
      child.end();
      break;
    }
  }
  outcome.status = child.status();
  return outcome;
}

Outcome ask(const Invocation& invocation) {
  Outcome outcome = run(invocation);
  if (outcome.timed_out) {
    throw Error(
        sformat("`{}` gave no answer in {} s", join(invocation.arguments), invocation.time_limit.count()));
  }
  return outcome;
}

std::optional<std::string> find_program(const std::string& name, const Environment& environment,
                                        std::string_view folder) {
  const std::string search_path = environment.has("PATH") ? environment.get("PATH") : "/usr/bin:/bin";
  for (const std::string& entry : name.contains('/') ? Strings{""} : split(search_path, ':')) {
    std::string path = join_path(folder, join_path(entry, name));
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return std::nullopt;
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int number) { pending_signal = number; };
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction before{};
    sigaction(number, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);  // nohup still holds.
  }
}

void throw_if_interrupted() {
  if (pending_signal != 0) throw Interrupted(pending_signal);
}

}  // namespace linkcheck
