#include "ir/forms.h"

#include <array>
#include <cassert>
#include <utility>
#include <vector>

namespace tilefuzz::ir {
namespace {

struct FeatureInfo {
  Feature feature;
  std::string_view name;
  std::string_view description;
};

constexpr std::array kFeatures = {
#define FEATURE(name, description) FeatureInfo{Feature::name, #name, description},
#include "ir/features.def"
};
static_assert(kFeatures.size() <= Form::kPerKind);

std::vector<Form> listForms() {
  assert(allOps().size() <= Form::kPerKind);
  std::vector<Form> forms;
  for (const OpInfo& info : allOps())
    if (!info.lowered) forms.emplace_back(info.op);
  forms.insert(forms.end(), kElementTypes.begin(), kElementTypes.end());
  for (const HintInfo& info : kHints)
    if (info.statement != Op::Block) forms.emplace_back(info.kind);
  for (const FeatureInfo& info : kFeatures) forms.emplace_back(info.feature);
  return forms;
}

}  // namespace

std::string Form::name() const {
  switch (kind_) {
    case Kind::Op: return std::string(infoOf(Op{value_}).name);
    case Kind::Element: return std::string(nameOf(ElementType{value_}));
    case Kind::Hint: return std::string(infoOf(HintKind{value_}).spelling);
    case Kind::Feature: return std::string(kFeatures[value_].name);
  }
  std::unreachable();
}

std::string Form::description() const {
  switch (kind_) {
    case Kind::Op: {
      const OpInfo& info = infoOf(Op{value_});
      return info.spelling.empty() ? fmt::format("the form {}", info.name)
                                   : fmt::format("'{}'", info.spelling);
    }
    case Kind::Element: return fmt::format("the type {}", name());
    case Kind::Hint: return fmt::format("the hint '{}'", name());
    case Kind::Feature: return std::string(kFeatures[value_].description);
  }
  std::unreachable();
}

std::span<const Form> allForms() {
  static const std::vector<Form> kForms = listForms();
  return kForms;
}

Forms::Forms(std::initializer_list<Form> forms) {
  for (const Form form : forms) insert(form);
}

Forms Forms::all() {
  Forms forms;
  for (const Form form : allForms()) forms.insert(form);
  return forms;
}

Forms Forms::without(const Forms& other) const {
  Forms result = *this;
  result.bits_ &= ~other.bits_;
  return result;
}

Forms formsOf(const Kernel& kernel) {
  Forms forms;
  visitForms(kernel, [&](Form form, Location) { forms.insert(form); });
  return forms;
}

Feature rankFeature(int rank) {
  assert(rank >= 1 && rank <= kMaxRank);
  return std::array{Feature::Rank1, Feature::Rank2, Feature::Rank3, Feature::Rank4}[rank - 1];
}

Feature atomicFeature(const Type& place) {
  if (place.isGlobal())
    return place.rank() == 0 ? Feature::ScalarGlobalAtomic : Feature::TileGlobalAtomic;
  return place.rank() == 0 ? Feature::ScalarSharedAtomic : Feature::TileSharedAtomic;
}

}  // namespace tilefuzz::ir
