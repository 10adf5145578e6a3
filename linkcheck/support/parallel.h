#pragma once

#include <cstddef>
#include <functional>

namespace linkcheck {

/// How many threads in_parallel() uses unless told.
std::size_t worker_count();

/// Calls `work(index, worker)` for each index below `count`; worker 0 is the calling thread. After an
/// exception no further call starts, and the one from the lowest index is thrown again.
void in_parallel(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work,
                 std::size_t workers = worker_count());

}  // namespace linkcheck
