// squashfs, as enroot makes it and as Apptainer wraps it in a SIF file. All failures throw Error.
#pragma once

#include "linkcheck/image/file_tree.h"
#include "linkcheck/image/slice.h"

namespace linkcheck {

bool is_squashfs(const Slice& file);
Members read_squashfs(const Slice& file, Spool& spool);

bool is_sif(const Slice& file);
Slice root_partition_of_sif(const Slice& file);

}  // namespace linkcheck
