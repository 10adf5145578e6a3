#include "hpl/cpu/scheduler.h"

#include <utility>

#include "hpl/core/recursion.h"

namespace hpl {
namespace {

/// About a millisecond of a trailing update.
constexpr Index kLittleArea = Index{512} * 512;

/// A cut between columns makes the BLAS pack L twice, and one between rows U. The first costs about this much
/// more for each value.
constexpr Index kColumnCutCost = 3;

/// Cuts `tile` in two the cheaper way, if its grain allows, and returns the part that was cut off.
Tile cut(Tile& tile, const Job& job) {
  const bool rows_can = tile.rows.size() >= 2 * job.row_grain;
  const bool cols_can = tile.cols.size() >= 2 * job.col_grain;
  if (!rows_can && !cols_can) return {};
  const bool across_rows = rows_can && (!cols_can || kColumnCutCost * tile.rows.size() >= tile.cols.size());
  Tile rest = tile;
  Range Tile::* const side = across_rows ? &Tile::rows : &Tile::cols;
  const Halves halves = halve(tile.*side, across_rows ? job.row_grain : job.col_grain);
  tile.*side = halves.first;
  rest.*side = halves.second;
  return rest;
}

}  // namespace

Scheduler::Scheduler(int threads, const std::function<void()>& start_worker) : threads_(threads) {
  for (int i = 1; i < threads; ++i) {
    workers_.emplace_back([this, start_worker] {
      start_worker();
      work();
    });
  }
}

Scheduler::~Scheduler() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void Scheduler::submit(Lane lane, Job job) {
  if (job.whole.area() == 0) return;
  {
    const std::lock_guard lock(mutex_);
    Queue& target = queue(lane);
    if (target.jobs.empty()) target.tiles = {job.whole};
    target.jobs.push_back(std::move(job));
  }
  if (lane == Lane::kPanel) return wait(mark(lane));
  changed_.notify_all();
}

Mark Scheduler::mark(Lane lane) {
  const std::lock_guard lock(mutex_);
  return {lane, queue(lane).completed + queue(lane).jobs.size()};
}

void Scheduler::wait(Mark mark) {
  std::unique_lock lock(mutex_);
  Queue& awaited = queue(mark.lane);
  while (awaited.completed < mark.serial) {
    if (!run_tile(lock, awaited, fair_area(awaited))) changed_.wait(lock);
  }
}

void Scheduler::run_a_little() {
  std::unique_lock lock(mutex_);
  run_tile(lock, update_, kLittleArea);
}

/// A thread's share of what is left, with slack for halves that the grain makes unequal.
Index Scheduler::fair_area(const Queue& queue) const {
  Index left = 0;
  for (const Tile& tile : queue.tiles) left += tile.area();
  // Threads inside a tile of the update will not come to the panel's aid in time.
  const int sharers = &queue == &panel_ ? threads_ - update_.running : threads_;
  return left * 5 / (Index{4} * sharers);
}

bool Scheduler::run_tile(std::unique_lock<std::mutex>& lock, Queue& queue, Index largest_area) {
  if (queue.tiles.empty()) return false;
  const Job& job = queue.jobs.front();
  Tile tile = queue.tiles.back();
  queue.tiles.pop_back();
  while (tile.area() > largest_area) {
    const Tile rest = cut(tile, job);
    if (rest.area() == 0) break;
    queue.tiles.push_back(rest);
  }

  ++queue.running;
  if (!queue.tiles.empty()) changed_.notify_all();
  lock.unlock();
  job.run(tile);
  lock.lock();
  if (--queue.running > 0 || !queue.tiles.empty()) return true;

  queue.jobs.pop_front();
  ++queue.completed;
  if (!queue.jobs.empty()) queue.tiles = {queue.jobs.front().whole};
  changed_.notify_all();
  return true;
}

void Scheduler::work() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (!run_tile(lock, panel_, fair_area(panel_)) && !run_tile(lock, update_, fair_area(update_))) {
      changed_.wait(lock);
    }
  }
}

}  // namespace hpl
