// Why the loader does not find each library that it misses.
#pragma once

#include "linkcheck/replay/replay.h"

namespace linkcheck {

struct MissingLibrary {
  enum class Reason {
    EndsSearch,       ///< The loader meets a damaged file, and looks no further.
    ComesWithDriver,  ///< The compute node's GPU driver will bring it.
    PassedOver,       ///< The loader meets only `found`, which is damaged or for another processor.
    NotInCache,       ///< ld.so.conf lists the folder of `usable`, but ld.so.cache does not.
    OffThePath,       ///< `usable` is in a folder that the loader does not search.
    LacksLink,        ///< `found` has the soname, but no file has that name.
    OtherVersion,     ///< `found` is another version of the library.
    NotInstalled,
  };

  const LibrarySearch& search;
  std::string user;  ///< The name of the file that needs it.
  Span span;         ///< The word that brought it in.
  Reason reason = Reason::NotInstalled;
  RejectedFile found;  ///< A file that is there and does not serve.
  std::string usable;  ///< A copy that would serve; empty if there is none.
};

MissingLibrary why_missing(Replay& replay, const LibrarySearch& search);
/// A library's soname, or else the name of its file.
std::string soname_of(const RejectedFile& library);

}  // namespace linkcheck
