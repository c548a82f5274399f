// Joins the shards of a night. Each failure throws `Abort`.
//
// A merge copies their programs, counts and failures, and files the failures afresh. So it comes to
// the findings of one campaign over the same programs, however the shards are grouped.
#pragma once

#include <string>
#include <vector>

#include "campaign/night.h"

namespace tilefuzz::campaign {

// Whether the folder's last night is one of `count` shards of this seed. It throws nothing.
[[nodiscard]] bool holdsShard(const std::string& folder, uint64_t seed, int count);

// The last night of the first folder. Each must hold shards of that same search, merged or not.
[[nodiscard]] Night surveyShards(const std::vector<std::string>& folders);

struct Merger {
  std::vector<int> missing;  // Shards, by index.
  std::vector<int> unfinished;
  // Findings of an earlier merge of this night, which the filing may or may not bring back.
  std::vector<std::string> withdrawn;
};

// Makes that night the last of the store. Of several copies of a shard it takes the longest, and an
// earlier merge into the same store counts among them.
[[nodiscard]] Merger mergeShards(const std::vector<std::string>& folders,
                                 const std::string& storePath, const Night& night);

}  // namespace tilefuzz::campaign
