#include "hpl/app/json_report.h"

#include <cmath>
#include <functional>
#include <utility>

#include "hpl/core/format.h"

namespace hpl {
namespace {

/// Names, and values that are JSON already.
using Members = std::vector<std::pair<const char*, std::string>>;

std::string quote(const std::string& text) {
  std::string json = "\"";
  for (const char c : text) {
    const bool special = c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ';
    json += special ? format("\\u%04x", c) : std::string(1, c);
  }
  return json + "\"";
}

std::string real(double value) { return std::isfinite(value) ? format("%.17g", value) : "null"; }

std::string count_or_null(int count) { return count > 0 ? std::to_string(count) : "null"; }

std::string member_lines(const Members& members, const std::string& indent) {
  std::string json;
  for (const auto& [name, value] : members) {
    json += (json.empty() ? "" : ",\n") + indent + "  " + quote(name) + ": " + value;
  }
  return json;
}

std::string object(const Members& members, const std::string& indent) {
  return "{\n" + member_lines(members, indent) + "\n" + indent + "}";
}

/// `describe` gives the members of the object for each index.
std::string array_of_objects(std::size_t count, const std::string& indent,
                             const std::function<Members(std::size_t)>& describe) {
  const std::string inner = indent + "  ";
  std::string json = "[";
  for (std::size_t i = 0; i < count; ++i) json += (i > 0 ? ",\n" : "\n") + inner + object(describe(i), inner);
  return json + "\n" + indent + "]";
}

std::string placement_array(const std::vector<Placement>& placements) {
  return array_of_objects(placements.size(), "  ", [&](std::size_t rank) {
    const Placement& place = placements[rank];
    return Members{{"rank", std::to_string(rank)},
                   {"host", quote(place.host)},
                   {"device", quote(place.device)},
                   {"uuid", place.uuid.empty() ? "null" : quote(place.uuid)},
                   {"cores", quote(place.cores)}};
  });
}

std::string profile_array(const std::vector<RankProfile>& profiles, const std::string& indent) {
  using std::to_string;
  return array_of_objects(profiles.size(), indent, [&](std::size_t index) {
    const RankProfile& profile = profiles[index];
    Members seconds;
    for (std::size_t i = 0; i < kPhaseNames.size(); ++i)
      seconds.emplace_back(kPhaseNames[i], real(profile.seconds[i]));
    return Members{{"rank", to_string(profile.rank)},
                   {"row", to_string(profile.position.row)},
                   {"column", to_string(profile.position.col)},
                   {"seconds", object(seconds, indent + "    ")},
                   {"row_bytes", to_string(profile.along_row.bytes)},
                   {"row_messages", to_string(profile.along_row.messages)},
                   {"column_bytes", to_string(profile.along_col.bytes)},
                   {"column_messages", to_string(profile.along_col.messages)},
                   {"peak_host_bytes", to_string(profile.peak_host_bytes)}};
  });
}

std::string test_object(const TestResult& result, const std::string& indent) {
  using std::to_string;
  static constexpr const char* kVerdicts[] = {"passed", "failed", "unchecked", "skipped"};
  const TestCase& test = result.test;
  const Residual& residual = result.residual;
  Members members{
      {"variant", quote(test.variant)}, {"n", to_string(test.n)},
      {"nb", to_string(test.nb)},       {"p", to_string(test.shape.p)},
      {"q", to_string(test.shape.q)},   {"status", quote(kVerdicts[static_cast<int>(result.verdict)])}};
  if (result.verdict == Verdict::kSkipped) {
    members.emplace_back("reason", quote(result.skip_reason));
  } else {
    const char* const pivoting = kPivotingNames[static_cast<int>(result.plan.pivoting)];
    members.insert(
        members.end(),
        {{"panel_width", to_string(result.plan.widest)},
         {"pivoting", test.shape.p > 1 ? quote(pivoting) : "null"},
         {"node_grid", test.node_grid ? format("[%d, %d]", test.node_grid->p, test.node_grid->q) : "null"},
         {"workspace_bytes", to_string(result.workspace_bytes)},
         {"emulated_columns", to_string(result.plan.emulation.end)},
         {"moduli", count_or_null(result.plan.emulation.moduli)},
         {"seconds", real(result.seconds)},
         {"gflops", real(result.gflops())},
         {"untimed_seconds", real(result.untimed_seconds)}});
  }
  if (result.verdict == Verdict::kPassed || result.verdict == Verdict::kFailed) {
    members.insert(members.end(), {{"residual", real(residual.scaled)},
                                   {"norm_a", real(residual.norm_a)},
                                   {"norm_x", real(residual.norm_x)},
                                   {"norm_b", real(residual.norm_b)}});
  }
  if (!result.profiles.empty())
    members.emplace_back("profile", profile_array(result.profiles, indent + "  "));
  return object(members, indent);
}

}  // namespace

JsonReport::JsonReport(const std::string& path) : output_(path) {
  append("{\n" + member_lines({{"schema", "1"}}, "") + ",\n");
}

void JsonReport::begin_tests(const Dat& dat, const Platform& platform, const Options& options) {
  in_tests_ = true;
  append(member_lines(
      {{"backend", quote(platform.backend.name)},
       {"fp64", quote(options.emulates ? "emulated" : "native")},
       {"device", quote(platform.backend.device)},
       {"blas", quote(platform.backend.blas)},
       {"threads", count_or_null(platform.backend.threads)},
       {"mpi", quote(platform.mpi)},
       {"ranks", std::to_string(platform.ranks)},
       {"transport", platform.placements.size() > 1 ? quote(name_of(platform.transport.kind)) : "null"},
       {"transport_description", quote(platform.transport.description)},
       {"placement", placement_array(platform.placements)},
       {"threshold", real(dat.threshold)},
       {"tests", "["}},
      ""));
}

void JsonReport::add(const TestResult& result) {
  const std::string indent = "    ";
  append((std::exchange(has_tests_, true) ? ",\n" : "\n") + indent + test_object(result, indent));
}

void JsonReport::finish(bool ok) const { end(ending(ok, "null")); }

void JsonReport::refuse(const std::string& error) const { end(ending(false, quote(error))); }

void JsonReport::append(const std::string& text) const {
  output_.write(text);
  output_.end_for_now(ending(false, quote("the run has not finished")));
}

std::string JsonReport::ending(bool ok, const std::string& error_value) const {
  return (in_tests_ ? "\n  ],\n" : "  \"tests\": [],\n") +
         member_lines({{"ok", ok ? "true" : "false"}, {"error", error_value}}, "") + "\n}\n";
}

void JsonReport::end(const std::string& text) const {
  output_.write(text);
  output_.end_for_now("");  // Cuts off what is left of a longer ending.
}

}  // namespace hpl
