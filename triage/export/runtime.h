// The files of runtime/, which the binary carries: the parts that all generated tests have alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilefuzz::triage {

struct Runtime {
  std::string imports;  // The lines that import or include what is not among the parts.
  std::string code;
};

// Joins the named files into one, each after those that it needs.
[[nodiscard]] Runtime joinRuntime(const std::vector<std::string_view>& names);

}  // namespace tilefuzz::triage
