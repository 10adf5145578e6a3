#include "linkcheck/image/read_ahead.h"

namespace linkcheck {

ReadAhead::ReadAhead(Fill fill)
    : thread_([this, fill = std::move(fill)](const std::stop_token& stop) {
        std::exception_ptr failure;
        try {
          fill_blocks(stop, fill);
        } catch (...) {
          failure = std::current_exception();
        }
        const std::lock_guard lock(guard_);
        failure_ = failure;
        ended_ = true;
        changed_.notify_all();
      }) {}

void ReadAhead::fill_blocks(const std::stop_token& stop, const Fill& fill) {
  while (!stop.stop_requested()) {
    std::vector<char>& block = blocks_[filled_ % kBlocks];
    block.resize(kBlockSize);
    block.resize(fill(block));
    if (block.empty()) return;
    std::unique_lock lock(guard_);
    ++filled_;
    changed_.notify_all();
    // The block that was given last is still in use.
    changed_.wait(lock, stop, [&] { return filled_ - given_ < kBlocks - 1; });
  }
}

std::string_view ReadAhead::next() {
  std::unique_lock lock(guard_);
  changed_.wait(lock, [&] { return given_ < filled_ || ended_; });
  if (given_ == filled_ && failure_) std::rethrow_exception(failure_);
  if (given_ == filled_) return {};
  const std::vector<char>& block = blocks_[given_++ % kBlocks];
  changed_.notify_all();
  return {block.data(), block.size()};
}

}  // namespace linkcheck
