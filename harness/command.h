// The commands, as data that the parser and the help both read.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "harness/arguments.h"

namespace tilefuzz::harness {

struct Flag {
  enum class Use : uint8_t { Optional, Required, Repeated };

  std::string_view name;   // "output,o" also has the short name -o.
  std::string_view value;  // What the help calls it. A switch has none.
  std::string_view help;
  Use use = Use::Optional;
};

using Flags = std::vector<Flag>;

struct Command {
  // `Targets` are any number of words as `--target` takes them.
  enum class Files : uint8_t { None, Folder, Shell, One, Many, Any, Targets };

  std::string_view name;
  Files files = Files::None;
  std::string_view summary;
  std::string_view example;  // The arguments after the name.
  std::vector<Flags> flags;  // Each command also has --json and --help.
  // Gives the exit status, or throws `BadInput`.
  int (*run)(const Arguments&) = nullptr;
};

[[nodiscard]] Command fuzzCommand();
[[nodiscard]] Command runCommand();
[[nodiscard]] Command reduceCommand();
[[nodiscard]] Command bisectCommand();
[[nodiscard]] Command exportCommand();
[[nodiscard]] Command compareCommand();
[[nodiscard]] Command genCommand();
[[nodiscard]] Command evalCommand();
[[nodiscard]] Command compileCommand();
[[nodiscard]] Command execCommand();
[[nodiscard]] Command proveCommand();
[[nodiscard]] Command packCommand();
[[nodiscard]] Command mergeCommand();
[[nodiscard]] Command reportCommand();
[[nodiscard]] Command benchCommand();
[[nodiscard]] Command targetsCommand();
[[nodiscard]] Command faultsCommand();
[[nodiscard]] Command doctorCommand();
[[nodiscard]] Command workerCommand();

}  // namespace tilefuzz::harness
