// What a target can express, as data. The default is the whole language.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/forms.h"
#include "ir/kernel.h"
#include "ir/verifier.h"

namespace tilefuzz::ir {

// Forms that a target cannot express, and why.
struct Omission {
  std::vector<Form> forms;
  // If there are any, the forms are ops, and are left out only where an operand or the result has
  // one of these types.
  std::vector<ElementType> elements;
  std::string reason;
};

struct Capabilities {
  // A target whose extents are powers of two leaves out Feature::RaggedTile, and one that takes
  // only such thread counts leaves out Feature::RaggedThreads and Feature::PartialWarp.
  Forms forms = Forms::all();
  int minThreads = 1;
  int maxThreads = kMaxThreads;
  // Of all the shared buffers that a program declares, before any share storage.
  int64_t maxSharedBytes = INT64_MAX;
  // Of each of the three extents of a `dot`.
  int64_t minDotExtent = 1;
  // Whether it has code for groups of four warps, which only large products reach.
  bool hasWarpGroups = false;
  std::vector<Omission> omissions;

  // Takes the forms out, and keeps the reason.
  void omit(std::vector<Form> leftOut, std::string reason);
  void omitFor(std::vector<Form> ops, std::vector<ElementType> elements, std::string reason);

  [[nodiscard]] bool has(Form form) const { return forms.contains(form); }
  [[nodiscard]] bool hasThreadCount(int threads) const;
};

// All that lets a program tell its threads apart. A target with no scalar level leaves it out, and
// then needs to run each scalar statement only once for the block.
[[nodiscard]] Forms scalarLevel();

[[nodiscard]] int64_t declaredSharedBytes(const Kernel& kernel);

// The first thing in a verified source program that the target cannot express.
[[nodiscard]] std::optional<Problem> findUnsupported(const Kernel& kernel,
                                                     const Capabilities& capabilities);

}  // namespace tilefuzz::ir
