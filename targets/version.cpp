#include "targets/version.h"

#include <llvm/ADT/StringRef.h>

namespace tilefuzz::targets {

std::optional<Version> Version::parse(std::string_view text) {
  llvm::StringRef rest = text;
  Version version;
  if (rest.consumeInteger(10, version.numbers[0])) return std::nullopt;
  for (size_t part = 1; part < version.numbers.size(); ++part)
    if (!rest.consume_front(".") || rest.consumeInteger(10, version.numbers[part])) break;
  return version;
}

}  // namespace tilefuzz::targets
