#include "linkcheck/image/lzo.h"

#include <algorithm>

namespace linkcheck {
namespace {

/// After any fault it reads zeros and writes nothing, so that its caller need only look once for each step.
class LzoStream {
 public:
  LzoStream(std::span<const unsigned char> input, std::span<unsigned char> output)
      : input_(input), output_(output) {}

  std::optional<std::size_t> unpack() {
    constexpr std::size_t kLastOrdinaryStart = 17;
    if (!input_.empty() && input_[0] > kLastOrdinaryStart) copy_literals(byte() - kLastOrdinaryStart);
    while (sound_ && follow(byte())) {
    }
    return sound_ && input_.empty() ? std::optional(written_) : std::nullopt;
  }

 private:
  /// Carries out one instruction, and returns false for the one that ends the stream. A copy from the output
  /// is followed by up to three literals, whose count is in the lowest two bits of the code or of its
  /// operand.
  bool follow(std::size_t code) {
    constexpr std::size_t kFar = 16384;
    if (code >= 64) {
      copy_match((byte() << 3) + ((code >> 2) & 7) + 1, (code >> 5) + 1, code);
    } else if (code >= 16) {
      const std::size_t count = length(code, code >= 32 ? 31 : 7) + 2;
      std::size_t operand = byte();
      operand += byte() << 8;
      const std::size_t distance = (operand >> 2) + (code >= 32 ? 1 : kFar + ((code & 8) << 11));
      if (code < 32 && distance == kFar) return false;
      copy_match(distance, count, operand);
    } else if (last_literals_ == 0) {
      copy_literals(length(code, 15) + 3);
    } else {
      const bool after_run = last_literals_ >= 4;
      copy_match((byte() << 2) + (code >> 2) + (after_run ? 2049 : 1), after_run ? 3 : 2, code);
    }
    return true;
  }

  std::size_t byte() {
    sound_ = sound_ && !input_.empty();
    if (!sound_) return 0;
    const std::size_t value = input_[0];
    input_ = input_.subspan(1);
    return value;
  }

  /// A field of zero means that the length goes on in the next bytes, where each zero adds 255.
  std::size_t length(std::size_t code, std::size_t field) {
    if ((code & field) != 0) return code & field;
    std::size_t total = field;
    std::size_t next = byte();
    for (; sound_ && next == 0; next = byte()) total += 255;
    return total + next;
  }

  void copy_literals(std::size_t count) {
    sound_ = sound_ && count <= input_.size() && count <= output_.size() - written_;
    if (!sound_) return;
    std::ranges::copy(input_.first(count), output_.subspan(written_).begin());
    input_ = input_.subspan(count);
    written_ += count;
    last_literals_ = count;
  }

  void copy_match(std::size_t distance, std::size_t count, std::size_t literals_field) {
    sound_ = sound_ && distance <= written_ && count <= output_.size() - written_;
    if (!sound_) return;
    // Byte by byte, since a match may overlap what it writes.
    for (; count > 0; --count, ++written_) output_[written_] = output_[written_ - distance];
    copy_literals(literals_field & 3);
  }

  std::span<const unsigned char> input_;
  std::span<unsigned char> output_;
  std::size_t written_ = 0;
  std::size_t last_literals_ = 0;
  bool sound_ = true;
};

}  // namespace

std::optional<std::size_t> unpack_lzo(std::span<const unsigned char> input, std::span<unsigned char> output) {
  return LzoStream(input, output).unpack();
}

}  // namespace linkcheck
