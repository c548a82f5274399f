#include "triage/export/runtime.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <set>

namespace tilefuzz::triage {
namespace {

using llvm::StringRef;

struct Part {
  std::string_view name;
  std::string_view text;
};

constexpr Part kParts[] = {
#include "runtime.inc"
};

bool isLocal(StringRef line) {
  if (line.starts_with("#include \"") || line == "#pragma once") return true;
  return line.consume_front("from ") &&
         std::ranges::count(kParts, line.split(' ').first.str() + ".py", &Part::name) > 0;
}

}  // namespace

Runtime joinRuntime(const std::vector<std::string_view>& names) {
  std::set<StringRef> modules;
  std::map<StringRef, std::set<StringRef>> members;  // Of Python's `from`.
  Runtime result;
  for (const std::string_view name : names) {
    bool inHead = false;
    for (const StringRef line :
         llvm::split(std::ranges::find(kParts, name, &Part::name)->text, '\n')) {
      const bool isImport =
          line.starts_with("#include ") || line.starts_with("import ") || line.starts_with("from ");
      if (isImport && !isLocal(line)) {
        const auto [from, listed] = line.split(" import ");
        if (listed.empty())
          modules.insert(line);
        else
          for (const StringRef member : llvm::split(listed, ", ")) members[from].insert(member);
      }
      inHead = isImport || isLocal(line) || (inHead && line.empty());
      if (!inHead) result.code += line.str() + '\n';
    }
  }
  for (const StringRef line : modules) result.imports += line.str() + '\n';
  for (const auto& [from, listed] : members)
    result.imports += from.str() + " import " + llvm::join(listed, ", ") + '\n';
  return result;
}

}  // namespace tilefuzz::triage
