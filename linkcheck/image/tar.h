// Tar archives, plain or compressed, through libarchive. All failures throw Error.
#pragma once

#include <map>
#include <string>

#include "linkcheck/image/file_tree.h"
#include "linkcheck/image/slice.h"

namespace linkcheck {

/// What a layer's bytes must hash to, as "sha256:HEX". Either or both may be empty.
struct Digests {
  std::string as_stored;
  std::string if_uncompressed;
};

/// Reads a root archive or a layer to its very end, so that damage anywhere shows.
Members read_tar(const Slice& archive, const Digests& digests, Spool& spool);

/// The path of the first member other than the root; empty if there is none.
std::string first_member_of_tar(const Slice& archive);

/// Where each file's bytes are: in the archive itself, or in the spool if it is compressed.
std::map<std::string, Slice> index_tar(const Slice& archive, Spool& spool);

}  // namespace linkcheck
