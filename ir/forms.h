// The forms of the language, and a census of those that a program holds.
#pragma once

#include <bitset>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>

#include "ir/kernel.h"

namespace tilefuzz::ir {

enum class Feature : uint8_t {
#define FEATURE(name, description) name,
#include "ir/features.def"
};

// A source op, an element type, a hint or a feature.
class Form {
 public:
  static constexpr size_t kPerKind = 128;
  static constexpr size_t kSlots = 4 * kPerKind;

  constexpr Form(Op op) : Form(Kind::Op, std::to_underlying(op)) {}
  constexpr Form(ElementType element) : Form(Kind::Element, std::to_underlying(element)) {}
  constexpr Form(HintKind hint) : Form(Kind::Hint, std::to_underlying(hint)) {}
  constexpr Form(Feature feature) : Form(Kind::Feature, std::to_underlying(feature)) {}

  // One word, for tables: "AtomicAdd", "f16", "stages", "Gather".
  [[nodiscard]] std::string name() const;
  // For sentences: "'atomic_add'", "the type f16", "the hint 'stages'", "a gather".
  [[nodiscard]] std::string description() const;
  // Different for each form, and less than kSlots.
  [[nodiscard]] constexpr size_t slot() const {
    return static_cast<size_t>(kind_) * kPerKind + value_;
  }

  bool operator==(const Form&) const = default;

 private:
  enum class Kind : uint8_t { Op, Element, Hint, Feature };
  constexpr Form(Kind kind, uint8_t value) : kind_(kind), value_(value) {}

  Kind kind_;
  uint8_t value_;
};

// Every form that a source program can hold.
[[nodiscard]] std::span<const Form> allForms();

class Forms {
 public:
  Forms() = default;
  Forms(std::initializer_list<Form> forms);
  [[nodiscard]] static Forms all();

  void insert(Form form) { bits_.set(form.slot()); }
  void erase(Form form) { bits_.reset(form.slot()); }
  [[nodiscard]] bool contains(Form form) const { return bits_.test(form.slot()); }
  [[nodiscard]] bool containsAll(const Forms& other) const { return (other.bits_ & ~bits_).none(); }
  [[nodiscard]] Forms without(const Forms& other) const;

  bool operator==(const Forms&) const = default;

 private:
  std::bitset<Form::kSlots> bits_;
};

// Calls back for each place where a verified source program shows a form.
void visitForms(const Kernel& kernel, const std::function<void(Form, Location)>& callback);
[[nodiscard]] Forms formsOf(const Kernel& kernel);

// The feature for tiles of a rank from 1 to 4.
[[nodiscard]] Feature rankFeature(int rank);
// The feature for an atomic on this place.
[[nodiscard]] Feature atomicFeature(const Type& place);

}  // namespace tilefuzz::ir
