// The two lanes of the CPU back end, on a pool of threads.
//
// A job is a rectangle of independent work, which threads carve up as they come free: large tiles first,
// because every matrix product repacks its operands, and small ones at the end, so that all finish together.
// The calling thread is one of the pool. It runs panel jobs at once, and update jobs whenever it must wait.

#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "hpl/core/backend.h"

namespace hpl {

struct Tile {
  Range rows;
  Range cols;

  Index area() const { return rows.size() * cols.size(); }
};

struct Job {
  Tile whole;
  /// A side is cut only at multiples of its grain, and never to less.
  Index row_grain;
  Index col_grain;
  std::function<void(Tile)> run;
};

class Scheduler {
 public:
  /// `start_worker` runs first on each new thread.
  Scheduler(int threads, const std::function<void()>& start_worker);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// A panel job is complete on return.
  void submit(Lane lane, Job job);
  Mark mark(Lane lane);
  /// Works until `mark` is passed.
  void wait(Mark mark);
  /// Runs one small tile of the update lane, if there is any.
  void run_a_little();

 private:
  struct Queue {
    std::deque<Job> jobs;
    std::vector<Tile> tiles;  ///< What nobody has taken of the first job; the smallest is last.
    int running = 0;
    std::uint64_t completed = 0;
  };

  Queue& queue(Lane lane) { return lane == Lane::kPanel ? panel_ : update_; }
  Index fair_area(const Queue& queue) const;
  bool run_tile(std::unique_lock<std::mutex>& lock, Queue& queue, Index largest_area);
  void work();

  const int threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Queue panel_;
  Queue update_;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace hpl
