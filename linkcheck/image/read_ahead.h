// Makes a stream's bytes on a thread of its own, a little ahead of their use.
#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <string_view>
#include <thread>
#include <vector>

namespace linkcheck {

class ReadAhead {
 public:
  /// Returns how many bytes it wrote; 0 at the end.
  using Fill = std::function<std::size_t(std::span<char>)>;

  explicit ReadAhead(Fill fill);

  /// The next bytes, which last until the next call; none at the end. Throws what `fill` threw, once all
  /// that came before has been given.
  std::string_view next();

 private:
  static constexpr std::size_t kBlocks = 16;
  static constexpr std::size_t kBlockSize = 256 << 10;

  void fill_blocks(const std::stop_token& stop, const Fill& fill);

  std::array<std::vector<char>, kBlocks> blocks_;
  std::mutex guard_;
  std::condition_variable_any changed_;
  std::size_t filled_ = 0;
  std::size_t given_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::jthread thread_;  ///< Last, so that it ends before the rest goes.
};

}  // namespace linkcheck
