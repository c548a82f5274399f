#include "targets/printing/names.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace tilefuzz::targets {
namespace {

// Keywords, and the built-ins and library functions that printed code may rely on.
constexpr llvm::StringLiteral kWords =
    "abs alignas alignof and and_eq as asm assert async auto await bitand bitor block blockdim "
    "blockidx bool break case catch char class compl concept const const_cast consteval constexpr "
    "constinit continue decltype def default del delete do double dynamic_cast elif else enum "
    "errno except exp2 explicit export extern false finally float for friend from global goto "
    "griddim half if import in inline int is lambda len linux long main max min mutable namespace "
    "new noexcept none nonlocal not not_eq nullptr operator or or_eq pass print private protected "
    "public raise range register reinterpret_cast requires return self short signed sizeof sqrt "
    "static static_assert static_cast struct sum switch template this thread_local threadidx throw "
    "true try tuple type typedef typeid typename typeof uint ulong union unix unsigned ushort "
    "using virtual void volatile warpsize while with xor xor_eq yield";

// Lower case keeps clear of macros, and a first letter of the implementation's own names.
std::string plain(std::string_view hint) {
  std::string name;
  for (const char c : hint) {
    if (llvm::isAlpha(c) || (llvm::isDigit(c) && !name.empty()))
      name += llvm::toLower(c);
    else if (!name.empty() && name.back() != '_')
      name += '_';
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "v" : name;
}

}  // namespace

Names::Names(std::initializer_list<std::string_view> reserved) {
  for (const llvm::StringRef word : llvm::split(kWords, ' ')) taken_.emplace(word);
  for (const std::string_view word : reserved) taken_.emplace(word);
}

const std::string& Names::of(const ir::Variable& variable) {
  const auto [entry, isNew] = names_.try_emplace(variable);
  if (isNew) entry->second = fresh(variable.name());
  return entry->second;
}

std::string Names::fresh(std::string_view hint) {
  const std::string stem = plain(hint);
  std::string name = stem;
  for (int suffix = 1; !taken_.insert(name).second; ++suffix)
    name = fmt::format("{}_{}", stem, suffix);
  return name;
}

}  // namespace tilefuzz::targets
