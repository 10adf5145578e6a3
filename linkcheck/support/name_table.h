#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace linkcheck {

/// Finds the position of a name in a list that the caller keeps. Static MKL brings a quarter of a million
/// symbols, and a node-based map would cost more than all the rest of the link replay.
class NameTable {
 public:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  static std::uint32_t hash(std::string_view name) {
    return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
  }

  explicit NameTable(std::size_t expected = 512) : slots_(std::bit_ceil(2 * expected + 2)) {}

  /// Calls `visit(position)` for the entries with this hash, oldest first, until it returns true.
  template <typename Visit>
  std::uint32_t find(std::uint32_t hash, Visit visit) const {
    const std::uint32_t first = slots_[place_of(hash)].position;
    if (first == kNone || visit(first)) return first;
    const auto later = later_.find(hash);
    if (later == later_.end()) return kNone;
    for (const std::uint32_t position : later->second) {
      if (visit(position)) return position;
    }
    return kNone;
  }

  void insert(std::uint32_t hash, std::uint32_t position) {
    if (2 * ++count_ > slots_.size()) grow();
    if (Slot& slot = slots_[place_of(hash)]; slot.position == kNone) {
      slot = {hash, position};
    } else {
      later_[hash].push_back(position);
    }
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t position = kNone;
  };

  /// The slot that has this hash, or the empty one that would.
  std::size_t place_of(std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].position != kNone && slots_[at].hash != hash) at = (at + 1) & mask;
    return at;
  }

  void grow() {
    std::vector<Slot> old(4 * slots_.size());
    old.swap(slots_);
    for (const Slot slot : old) {
      if (slot.position != kNone) slots_[place_of(slot.hash)] = slot;
    }
  }

  std::vector<Slot> slots_;
  /// Repeats stay out of the slots, where each would have to step over all before it.
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> later_;
  std::size_t count_ = 0;
};

}  // namespace linkcheck
