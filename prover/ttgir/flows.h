// Follows buffers, tokens and the results of asynchronous products through the views, loops and
// branches of one function.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "prover/ttgir/parser.h"

namespace tilefuzz::prover::ttgir {

inline constexpr std::string_view kAllocate = "ttg.local_alloc";
inline constexpr std::string_view kCopy = "ttg.async_copy_global_to_local";
inline constexpr std::string_view kCommit = "ttg.async_commit_group";
inline constexpr std::string_view kWait = "ttg.async_wait";
inline constexpr std::string_view kProduct = "ttng.warp_group_dot";
inline constexpr std::string_view kProductWait = "ttng.warp_group_dot_wait";

// The lines in which Triton's allocator keeps a buffer's storage for it. Both ends are included.
struct Lifetime {
  int first = 0;
  int last = 0;

  [[nodiscard]] bool meets(const Lifetime& other) const {
    return first <= other.last && other.first <= last;
  }
};

class Flows {
 public:
  Flows(const Module& module, const Operation& function);

  // Of the four operations above that make something to follow: those that the value may come from.
  [[nodiscard]] const std::set<const Operation*>& originsOf(ValueId value) const {
    return origins_[value];
  }
  [[nodiscard]] bool comesFrom(ValueId value, std::string_view name) const;
  [[nodiscard]] Lifetime lifetimeOf(const Operation& allocation) const;

  // Where tokens are in use: a copy that no commit names, or a commit that no wait names.
  [[nodiscard]] const Operation* findUnnamedToken() const;

 private:
  void connect(const Operation& operation);
  void connect(const std::vector<ValueId>& from, size_t skipFrom, const std::vector<ValueId>& to,
               size_t skipTo = 0);

  const Operation& function_;
  std::multimap<ValueId, ValueId> edges_;
  std::vector<std::set<const Operation*>> origins_;
};

// The operands of the last operation of the region's first block, if that has this name.
[[nodiscard]] std::vector<ValueId> passedBy(const Region& region, std::string_view terminator);

}  // namespace tilefuzz::prover::ttgir
