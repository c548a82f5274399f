// The lines of a pack, which carries compiled programs to a GPU, and of the file of verdicts that
// comes back. docs/packs.md describes both.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "campaign/archive.h"
#include "targets/target.h"
#include "triage/judge.h"

namespace tilefuzz::campaign {

enum class Cargo : uint8_t { Code, Verdicts };

// The first line of either file.
struct Manifest {
  std::string spec;  // What `--target` said.
  targets::Identity target;
  std::vector<std::string> faults;
  uint64_t seed = 0;
  std::string executors;  // That gave the verdicts.
};

[[nodiscard]] std::string writeManifest(const Manifest& manifest, Cargo cargo);
// Throws `Abort` if the file holds something else, or is of a later format.
[[nodiscard]] Manifest readManifest(ArchiveReader& reader, Cargo cargo);

struct PackedCode {
  std::string name;
  ir::Kernel kernel;
  Judged<targets::Compiled> compiled;
};

struct PackedVerdict {
  std::string name;
  ir::Kernel kernel;
  triage::Outcome outcome;
};

[[nodiscard]] std::string writeEntry(const PackedCode& entry);
[[nodiscard]] std::string writeEntry(const PackedVerdict& entry);
[[nodiscard]] Result<PackedCode> readCode(std::string_view line);
[[nodiscard]] Result<PackedVerdict> readVerdict(std::string_view line);

// Only the program's text travels, so it must not name a file.
[[nodiscard]] Result<void> checkPortable(const ir::Kernel& kernel);

}  // namespace tilefuzz::campaign
