#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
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
    for (std::size_t at = hash & mask(); slots_[at].position != kNone; at = (at + 1) & mask()) {
      if (slots_[at].hash == hash && visit(slots_[at].position)) return slots_[at].position;
    }
    return kNone;
  }

  /// Entries with one hash stay in order only while the expected size is not exceeded.
  void insert(std::uint32_t hash, std::uint32_t position) {
    if (2 * ++count_ > slots_.size()) grow();
    place({hash, position});
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t position = kNone;
  };

  std::size_t mask() const { return slots_.size() - 1; }

  void place(Slot slot) {
    std::size_t at = slot.hash & mask();
    while (slots_[at].position != kNone) at = (at + 1) & mask();
    slots_[at] = slot;
  }

  void grow() {
    std::vector<Slot> old(4 * slots_.size());
    old.swap(slots_);
    for (const Slot slot : old) {
      if (slot.position != kNone) place(slot);
    }
  }

  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace linkcheck
