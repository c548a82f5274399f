// A compiler under test. It always runs in a process of its own, so its crash or hang is a verdict.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "diagnostic/error.h"
#include "diagnostic/source.h"
#include "ir/capabilities.h"
#include "launch/verdict.h"
#include "targets/options.h"

namespace tilefuzz::targets {

using compiler::Compiled;
using PassNames = std::vector<std::string>;

struct Identity {
  std::string name;
  std::string version;
  std::string build;  // A hash that changes whenever the compiler's code may have.
};

// `Source` is the text that the compiler is given, and `Tile` its own form of the program after its
// tile passes.
enum class Stage : uint8_t { Source, Tile, Llvm, Ptx };

class Target {
 public:
  virtual ~Target() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual Identity identify() const = 0;
  [[nodiscard]] virtual ir::Capabilities capabilities() const = 0;
  // Those that can be switched off, in the order in which they run.
  [[nodiscard]] virtual PassNames passes() const = 0;

  [[nodiscard]] virtual OptionTable optionTable() const = 0;
  // Names an option of this target that it does not know, or whose value it does not take.
  [[nodiscard]] virtual Result<void> check(const Options& options) const {
    return checkOptions(options, name(), optionTable());
  }

  // The kernel's own options say how to compile it, and must have passed `check`.
  [[nodiscard]] virtual Judged<Compiled> compile(const ir::Kernel& kernel,
                                                 const PassNames& disabled) = 0;
  // If `only` is given, it holds some of `passes`, and no other runs.
  [[nodiscard]] virtual Judged<std::string> emit(const ir::Kernel& kernel, Stage stage,
                                                 const std::optional<PassNames>& only) = 0;

  // From now on the compiler is given this text, a user's own, whatever the kernel's body says.
  [[nodiscard]] virtual Result<void> useSource(Source source) = 0;
};

// `spec` is NAME, NAME@VERSION or NAME@PATH. A release that is missing is installed first.
[[nodiscard]] Result<std::unique_ptr<Target>> makeTarget(const std::string& spec,
                                                         const std::vector<std::string>& faults);

}  // namespace tilefuzz::targets
