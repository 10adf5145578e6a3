// The scratch folder that holds those files of an archive whose bytes a check can need, under numbers for
// names. It also keeps count of all that is unpacked. Several threads may use it at once.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>

#include "linkcheck/image/image.h"
#include "linkcheck/support/files.h"

namespace linkcheck {

struct Item;

class Spool {
 public:
  using Number = std::uint32_t;
  /// Stand-ins for the contents that are not kept.
  static constexpr Number kEmpty = 0;
  static constexpr Number kOther = 1;

  /// Gives a file's next bytes, which last until the next call; none at its end.
  using Source = std::function<std::string_view()>;

  explicit Spool(ImageRequest request);

  /// Throws Error once the image exceeds a limit.
  void count_entry(std::uint64_t size);
  /// Sets the contents and ELF target of the regular file at `path`. Reads no more than it must.
  void take(const std::string& path, std::uint64_t size, const Source& source, Item& item);
  Number keep(std::string_view first, const Source& rest);
  std::string path_of(Number number) const;

 private:
  void show_progress();

  ImageRequest request_;
  ScratchFolder folder_;
  std::atomic<Number> next_ = kEmpty;
  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<std::uint64_t> entries_ = 0;
  std::thread::id owner_ = std::this_thread::get_id();
};

}  // namespace linkcheck
