// A clone of the user's git checkout, in which its commits are built. The checkout is only read.
//
// All builds happen at one path, so each starts from the last, and a build that knows its own path
// still works when it is copied back from the cache.
#pragma once

#include <string>
#include <vector>

#include "process/descriptor.h"
#include "triage/bisect.h"

namespace tilefuzz::triage {

class WorkTree {
 public:
  // It waits while another process has the tree for this checkout and command.
  [[nodiscard]] static Result<WorkTree> open(const std::string& checkout,
                                             const std::string& command, bool keepBuilds);

  [[nodiscard]] std::string path() const { return folder_ + "/tree"; }

  // The commit that a branch, a tag or any such word means in the checkout.
  [[nodiscard]] Result<Revision> find(const std::string& word) const;
  [[nodiscard]] bool isAncestor(const Revision& older, const Revision& newer) const;
  // Both ends, and the first parents between them, oldest first.
  [[nodiscard]] Result<std::vector<Revision>> line(const Revision& older,
                                                   const Revision& newer) const;

  // Leaves `path` as the command leaves that commit. A failure is not remembered, since its cause
  // may lie in the machine.
  [[nodiscard]] Result<void> build(const Revision& commit);

 private:
  WorkTree() = default;

  [[nodiscard]] Result<void> checkOut(const Revision& commit) const;
  void keep(const std::string& copy) const;

  std::string checkout_;
  std::string command_;
  bool keepBuilds_ = false;
  std::string folder_;
  process::Descriptor lock_;
};

}  // namespace tilefuzz::triage
