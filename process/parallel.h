// Shares a fixed amount of work among the cores, in child processes.
#pragma once

#include <algorithm>
#include <functional>
#include <thread>
#include <vector>

#include "process/child.h"
#include "process/encoding.h"

namespace tilefuzz::process {

// Deals out the numbers below `count` as cards are dealt, and gives what `work` makes of each hand.
template <class T>
[[nodiscard]] Result<std::vector<T>> onEachCore(
    size_t count, const std::function<T(const std::vector<size_t>&)>& work) {
  const size_t cores = std::min<size_t>(std::max(std::thread::hardware_concurrency(), 1U), count);
  std::vector<Child> children;
  for (size_t core = 0; core < cores; ++core) {
    std::vector<size_t> hand;
    for (size_t number = core; number < count; number += cores) hand.push_back(number);
    Result<Child> child =
        Child::fork([&](Channel& channel) { return channel.send(encode(work(hand))) ? 0 : 1; });
    if (!child) return std::unexpected(child.error());
    children.push_back(std::move(*child));
  }
  std::vector<T> results;
  for (Child& child : children) {
    const auto message = child.receive();
    if (!message)
      return failure("a worker {}\n{}", message.error().describe(), message.error().log);
    results.push_back(decode<T>(*message).value());
  }
  return results;
}

}  // namespace tilefuzz::process
