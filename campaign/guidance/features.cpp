#include "campaign/guidance/features.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <utility>

#include "compiler/coverage.h"
#include "ptx/parser.h"

namespace tilefuzz::campaign {
namespace {

constexpr int kNameBits = 30;

Feature named(FeatureKind kind, std::string_view name) {
  return Feature{std::to_underlying(kind)} << kNameBits |
         llvm::xxh3_64bits(name) >> (64 - kNameBits);
}

void addForms(Features& features, const ptx::Module& module) {
  for (const ptx::Item& item : module.items) {
    const auto* function = std::get_if<ptx::Function>(&item);
    if (function == nullptr || !function->body) continue;
    for (const ptx::Statement& statement : *function->body)
      if (const auto* instruction = std::get_if<ptx::Instruction>(&statement))
        features.push_back(named(FeatureKind::PtxForm, instruction->mnemonic()));
  }
}

}  // namespace

FeatureKind kindOf(Feature feature) { return static_cast<FeatureKind>(feature >> kNameBits); }

bool isFeature(uint32_t number) {
  return kindOf(number) == FeatureKind::Branch ? number < compiler::branchCount()
                                               : kindOf(number) <= FeatureKind::PtxForm;
}

Features featuresOf(const std::vector<std::string>& passes, const std::string& code) {
  Features features;
  features.reserve(passes.size());
  for (const std::string& pass : passes) features.push_back(named(FeatureKind::Pass, pass));
  if (const Result<ptx::Module> module = ptx::parse({"PTX", code})) addForms(features, *module);
  std::ranges::sort(features);
  features.erase(std::ranges::unique(features).begin(), features.end());
  return features;
}

}  // namespace tilefuzz::campaign
