// Identifiers for printed source. Each is used once in a file, so scopes cannot differ between our
// language and the compiler's, and none is a word of Python, C++ or CUDA: a program's names never
// become code.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "ir/variable.h"

namespace tilefuzz::targets {

class Names {
 public:
  // `reserved` are the names that the printer itself writes, such as those of modules.
  explicit Names(std::initializer_list<std::string_view> reserved = {});

  // The same for each call with one variable.
  const std::string& of(const ir::Variable& variable);
  // A new one that resembles `hint`.
  std::string fresh(std::string_view hint);

 private:
  std::unordered_map<ir::Variable, std::string> names_;
  std::unordered_set<std::string> taken_;
};

}  // namespace tilefuzz::targets
