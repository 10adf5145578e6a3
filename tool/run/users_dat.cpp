#include "tool/run/users_dat.h"

#include "linkcheck/support/error.h"
#include "tool/run/hpl_files.h"

namespace tool {

UsersDat::UsersDat(std::string path)
    : path_(std::move(path)), text_(read_file(path_)), reading_(hpl::read_dat(text_)) {
  constexpr std::size_t kMostTests = 100'000;  // Each has an entry in the report, whether it ran or not.
  if (!reading_.dat) return;
  const hpl::Dat& dat = *reading_.dat;
  const std::size_t tests = dat.sizes.size() * dat.block_sizes.size() * dat.grids.size() * variant_count(dat);
  if (tests > kMostTests)
    throw Error(sformat("{} holds {} tests, and `run` takes at most {}", path_, tests, kMostTests));
}

int UsersDat::ranks() const {
  if (!reading_.dat) return 0;
  long ranks = 0;
  for (const hpl::GridShape& grid : reading_.dat->grids) ranks = std::max(ranks, 1L * grid.p * grid.q);
  return static_cast<int>(std::min<long>(ranks, INT32_MAX / 2));
}

void UsersDat::take_report(BenchmarkBuild& build, Report report) const {
  merge(build.result.report, std::move(report));
  excuse(build.arguments, build.result);
  // What netlib would misread matters only if netlib is what runs, and then it is fatal.
  const bool misread = !build.is_bundled_solver() && !reading_.netlib_misreads.empty();
  if (!reading_.dat || misread || build.result.exit_status(Severity::Error) == kFaultsFound)
    build.result.failure = path_ + " cannot be run";
}

void UsersDat::check(BenchmarkBuild& build, const RunLimits& limits) const {
  take_report(build, check_hpl_dat(path_, text_, limits));
  if (build.is_sound() && !is_valid_threshold(reading_.dat->threshold))
    build.result.outcome.push_back(
        sformat("the tests get a threshold of 16, in place of the one in {}", path_));
}

void UsersDat::check_memory(BenchmarkBuild& build, const RunLimits& limits) const {
  take_report(build, check_hpl_dat_fits(path_, text_, limits));
}

std::string UsersDat::text_to_run() const {
  std::string text = text_;
  const auto replace = [&](std::string_view word, const std::string& value) {
    text.replace(static_cast<std::size_t>(word.data() - text_.data()), word.size(), value);
  };
  // The later word goes first, so that the earlier one stays where it is.
  if (!is_valid_threshold(reading_.dat.value().threshold))
    replace(reading_.threshold_word, sformat("{:.1f}", kResidualLimit));
  replace(reading_.device_word, std::to_string(hpl::kStandardOutput));
  return text;
}

}  // namespace tool
