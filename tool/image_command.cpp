#include <chrono>

#include "linkcheck/machine/inventory.h"
#include "linkcheck/support/error.h"
#include "rules/image/check_image.h"
#include "rules/image/root_causes.h"
#include "tool/commands.h"
#include "tool/report/result.h"
#include "tool/report/terminal.h"

namespace tool {
namespace {

/// A line that follows the work on a terminal, and is gone afterwards. A log gets nothing.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (on_terminal_) std::fputs("\r\033[K", stderr);
  }

  void show(const std::string& line) {
    using namespace std::chrono_literals;
    if (!on_terminal_ || std::chrono::steady_clock::now() < next_) return;
    next_ = std::chrono::steady_clock::now() + 100ms;
    show_progress(line, true);
  }

 private:
  bool on_terminal_ = uses_colour(stderr);
  std::chrono::steady_clock::time_point next_;
};

void summarise(const std::string& name, const Image& image, Target target, Result& result) {
  const Inventory found = take_inventory(image, target);
  result.report.context.push_back(sformat("{}: {}, {}, {}", name, image.format, describe(target),
                                          counted(image.elf_files.size(), "ELF file")));
  result.facts.push_back({"elf_files", static_cast<std::int64_t>(image.elf_files.size())});
  for (const auto& [label, stacks] :
       {std::pair{"MPI", found.mpi}, {"BLAS", found.blas}, {"CUDA", found.cuda}}) {
    for (const std::string& stack : stacks.empty() ? Strings{"none"} : stacks)
      result.outcome.push_back(sformat("{}: {}", label, stack));
    result.facts.push_back({to_lower(label), stacks});
  }
}

Result examine_image(const Arguments& arguments) {
  ProgressLine progress;
  ImageRequest request = arguments.image;
  request.progress = [&](const std::string& line) { progress.show(line); };
  const Image image = open_image(request);
  if (image.elf_files.empty())
    throw Error(sformat("{} holds no ELF program or library, so there is nothing to check", request.path));

  ImageReport checked = check_image(image, arguments.policy, arguments.options, request.progress);
  Result result{.report = std::move(checked.report)};
  summarise(request.path, image, checked.target, result);
  return result;
}

}  // namespace

int image_command(const Arguments& arguments) {
  Result result = examine_image(arguments);
  // File by file, so that a waiver for one program does not hide the same fault in another.
  excuse(arguments, result);
  result.report.findings = by_root_cause(std::move(result.report.findings));
  result.known = by_root_cause(std::move(result.known));
  for (auto& [waiver, findings] : result.waived) findings = by_root_cause(std::move(findings));
  return conclude(arguments, result);
}

}  // namespace tool
