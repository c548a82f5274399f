#include "triage/export/upstream.h"

#include <fmt/format.h>

namespace tilefuzz::triage {
namespace {

struct Suite {
  std::string_view target;
  Result<Export> (*write)(Subject&);
};

constexpr Suite kSuites[] = {
    {"triton", exportTritonLit},
    {"pto", exportPtoasLit},
};

}  // namespace

Result<Export> exportUpstreamLit(Subject& subject) {
  const std::string name = subject.judge.target().name();
  std::vector<std::string_view> names;
  for (const Suite& suite : kSuites) {
    if (suite.target == name) return suite.write(subject);
    names.push_back(suite.target);
  }
  return failure("--upstream writes for the lit suite of {}, and not of {}; try '--as python'",
                 fmt::join(names, " or "), name);
}

}  // namespace tilefuzz::triage
