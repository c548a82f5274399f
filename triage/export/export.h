// A failure as a file that others can use. Each form has a source file of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "triage/blame.h"
#include "triage/setup.h"

namespace tilefuzz::triage {

// A compiler on which the program has been seen to match.
struct GoodCompiler {
  Setup setup;
  Judge judge;
};

// What there is to export. A form may leave the judges with another source than the program's.
struct Subject {
  Setup setup;
  Judge judge;
  Case failure;
  Blame blame;
  std::optional<GoodCompiler> good;
};

struct Export {
  std::string text;
  std::vector<std::string> notes;  // What the user should know before trusting it.
};

// The target `named`, or else the same one without its planted faults, or else nothing. It is an
// error if the program does not match there: a test must not claim what we have not seen.
[[nodiscard]] Result<std::optional<GoodCompiler>> findGoodCompiler(
    const Setup& setup, const std::optional<std::string>& named, const ir::Kernel& kernel);

// A test for crashes/. It shows the failure, and that the good compiler has none.
[[nodiscard]] Result<Export> exportLit(Subject& subject);
// A lit test for the compiler's own suite.
[[nodiscard]] Result<Export> exportUpstreamLit(Subject& subject);
// A file for pytest.
[[nodiscard]] Result<Export> exportPython(Subject& subject);
// One CUDA file with a `main`.
[[nodiscard]] Result<Export> exportCuda(Subject& subject);
// A bug report in Markdown.
[[nodiscard]] Result<Export> exportIssue(Subject& subject);

}  // namespace tilefuzz::triage
