// One search with one seed against one build of a compiler. It may take several runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "targets/target.h"
#include "triage/setup.h"

namespace tilefuzz::campaign {

inline constexpr int kMostShards = 100'000;

// A shard takes every program whose position leaves `index` when it is divided by `count`.
struct Sharding {
  int count = 0;             // 0 for a night that is not split.
  std::optional<int> index;  // None for a night that is merged from shards.

  [[nodiscard]] bool isMerged() const { return count > 0 && !index; }
  bool operator==(const Sharding&) const = default;
};

struct Night {
  int64_t number = 0;  // In its folder, from 1.
  uint64_t seed = 0;
  targets::Identity target;
  bool resumed = false;
  double seconds = 0;  // Resumes included.
  Sharding sharding;
  std::string conditions;  // A night goes on only while these stay the same.
  // What a merge has to know. The store keeps the setup's target, faults, options and step limit.
  triage::Setup setup;
  std::string executors;
  bool reduces = true;
  bool guided = false;

  // Of the checkout that the compiler was built from, if its build names one.
  [[nodiscard]] std::string commit() const {
    constexpr std::string_view kMark = "+git";
    const size_t at = target.build.find(kMark);
    return at == std::string::npos ? "" : target.build.substr(at + kMark.size());
  }

  // Whether the two judge the same programs in the same way.
  [[nodiscard]] bool searchesLike(const Night& other) const {
    return seed == other.seed && target.name == other.target.name &&
           target.build == other.target.build && conditions == other.conditions &&
           sharding.count == other.sharding.count && guided == other.guided;
  }
};

}  // namespace tilefuzz::campaign
