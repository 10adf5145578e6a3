#include "rules/log/sightings.h"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>

#include "linkcheck/support/name_table.h"

namespace rules {
namespace {

using Kind = Message::Kind;

/// Each rank and each source file repeats a message. Past this many sightings, only new ones are kept.
constexpr std::size_t kMostWithRepeats = 10'000;
constexpr std::size_t kMostSightings = 200'000;

class Collector {
 public:
  explicit Collector(const LogText& log) : log_(log) {}

  ScanStep take(const Message& message, const LogMatch& match) {
    if (!applies(message, match.range)) return ScanStep::TryNextPattern;
    const Sighting sighting{match, &message};
    const bool is_new = remember(identity_of(sighting));
    if (message.kind == Kind::Success) {
      last_success_ = sighting;
    } else if (message.kind != Kind::Harmless && (is_new || found_.all.size() < kMostWithRepeats)) {
      found_.all.push_back(sighting);
    }
    if (seen_.size() == kMostSightings) {
      found_.stopped_at = match.range.end;
      return ScanStep::Stop;
    }
    // A failure is known by very few words, with which a cause may go on: "fatal error: mpi.h: ...".
    return message.kind == Kind::Failure ? ScanStep::NextWord : ScanStep::SkipMatch;
  }

  /// Of all the successes, only the last can speak for the whole log.
  Sightings finish() {
    if (last_success_) {
      const auto start = [](const Sighting& sighting) { return sighting.range.begin; };
      found_.all.insert(std::ranges::upper_bound(found_.all, start(*last_success_), {}, start),
                        *last_success_);
    }
    return std::move(found_);
  }

 private:
  /// Decided once for each row, where it first matches.
  bool applies(const Message& message, LogRange place) {
    if (message.only_with.empty() && message.never_with.empty()) return true;
    const auto [slot, is_new] = applies_.try_emplace(&message);
    if (is_new) {
      slot->second = (message.only_with.empty() || log_.mentions_near(place, message.only_with)) &&
                     !log_.mentions_near(place, message.never_with);
    }
    return slot->second;
  }

  /// False if it was known already.
  bool remember(std::size_t identity) {
    const auto hash = static_cast<std::uint32_t>(identity);
    const auto is_same = [&](std::uint32_t position) { return seen_[position] == identity; };
    if (seen_positions_.find(hash, is_same) != NameTable::kNone) return false;
    seen_positions_.insert(hash, static_cast<std::uint32_t>(seen_.size()));
    seen_.push_back(identity);
    return true;
  }

  std::size_t identity_of(const Sighting& sighting) const {
    const std::hash<std::string_view> hash;
    const auto& [first, second] = sighting.captures;
    const bool is_symbol = sighting.message->kind == Kind::Undefined;
    return std::hash<const Message*>()(sighting.message) +
           31 * (hash(is_symbol ? log_.symbol_at(first) : log_.text_of(first)) +
                 31 * hash(log_.text_of(second)));
  }

  const LogText& log_;
  Sightings found_;
  std::optional<Sighting> last_success_;
  std::vector<std::size_t> seen_;
  NameTable seen_positions_;
  std::map<const Message*, bool> applies_;
};

/// The pattern of every form, and beside each the row that it belongs to.
struct KnownForms {
  KnownForms() {
    for (const Message& message : known_messages()) {
      for (const MessageForm& form : message.forms) {
        patterns.emplace_back(form.pattern);
        messages.push_back(&message);
      }
    }
  }

  std::vector<LogPattern> patterns;
  std::vector<const Message*> messages;
};

}  // namespace

Sightings find_messages(const LogText& log, std::span<const LogRange> ranges) {
  static const KnownForms known;
  Collector collector(log);
  scan_log(log, ranges, known.patterns, [&](std::size_t pattern, const LogMatch& match) {
    return collector.take(*known.messages[pattern], match);
  });
  return collector.finish();
}

}  // namespace rules
