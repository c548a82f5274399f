// Steps that simplify parameters, inputs, element types, hints and options.
#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <set>

#include "ir/build.h"
#include "ir/rewrite.h"
#include "reducer/steps.h"

namespace tilefuzz::reducer {
namespace {

using ir::Op;
using Kind = ir::Initializer::Kind;
using launch::Access;

// The nearest number that is plainly written in the type.
ir::Number converted(const ir::Number& number, ElementType element) {
  constexpr double kLimit = 1e9;
  const double value = std::visit([](auto n) { return static_cast<double>(n); }, number);
  if (isFloat(element)) return value;
  return Integer(std::clamp(std::round(value), -kLimit, kLimit));
}

void simplifyBuffer(const ir::Kernel& kernel, ir::Parameter& buffer, Edits& edits) {
  ir::Type type = buffer.variable.type();
  if (!buffer.extents.empty() && edits.takeNext()) {
    type.shape = ir::geometryOf(kernel, buffer).shape;
    buffer.extents.clear();
  }
  if (!buffer.strides.empty() && edits.takeNext()) buffer.strides.clear();
  if (buffer.padding && edits.takeNext()) buffer.padding.reset();
  if (type.unordered && edits.takeNext()) type.unordered = false;
  if (type.access == Access::InOut && edits.takeNext()) {
    type.access = Access::Out;
    buffer.initializer = {};
  }
  if (type.access == Access::InOut && edits.takeNext()) type.access = Access::In;
  buffer.variable = buffer.variable.withType(type);
}

ir::Kernel withElement(const ir::Kernel& kernel, ElementType from, ElementType to) {
  std::map<std::shared_ptr<const ir::Record>, std::shared_ptr<const ir::Record>> records;
  for (const auto& record : kernel.records) {
    ir::Record changed = *record;
    for (ir::Record::Field& field : changed.fields)
      if (field.element == from) field.element = to;
    records[record] = std::make_shared<const ir::Record>(std::move(changed));
  }
  const auto change = [&](const ir::Node& node) {
    if (node.is(Op::MakeRecord))
      return node.withAttributes({.record = records.at(node.attributes().record)});
    const bool names = node.is(Op::Literal) || node.is(Op::Cast) || node.is(Op::Bitcast);
    if (!names || node.attributes().element != from) return node;
    ir::Attributes attributes = node.attributes();
    attributes.element = to;
    if (node.is(Op::Literal)) attributes.number = converted(attributes.number, to);
    return node.withAttributes(std::move(attributes));
  };
  ir::Kernel result = ir::rewrite(kernel, change);
  for (auto& record : result.records) record = records.at(record);
  for (ir::Parameter& parameter : result.parameters) {
    if (parameter.variable.type().element != from) continue;
    if (parameter.padding) parameter.padding = change(*parameter.padding);
    for (ir::Number& number : parameter.initializer.numbers)
      number =
          converted(number, parameter.initializer.kind == Kind::Random ? ElementType::I32 : to);
  }
  result = redeclare(result, [&](const ir::Variable& variable) {
    ir::Type type = variable.type();
    if (type.element == from) type.element = to;
    if (type.record) type.record = records.at(type.record);
    return type;
  });
  return ir::rewrite(ir::retype(result), [](const ir::Node& node) {
    return node.is(Op::Cast) ? ir::cast(node[0], node.attributes().element) : node;
  });
}

}  // namespace

ir::Kernel dropHintsAndOptions(const Subject& subject, Edits& edits) {
  ir::Kernel result = ir::rewrite(subject.kernel, [&](const ir::Node& node) {
    ir::Node plain = node;
    for (const ir::Hint& hint : node.attributes().hints) {
      if (edits.takeNext())
        plain = plain.withoutHint(hint.kind);
      else if (hint.value > 2 && edits.takeNext())
        plain = plain.withHint({hint.kind, 2});
    }
    if (!node.is(Op::Shared) || !node.variable().type().unordered || !edits.takeNext())
      return plain;
    return plain.withVariable(node.variable().withType(
        ir::Type::shared(node.variable().type().element, node.variable().type().shape)));
  });
  std::erase_if(result.options, [&](const auto&) { return edits.takeNext(); });
  return result;
}

ir::Kernel simplifyParameters(const Subject& subject, Edits& edits) {
  ir::Kernel result = subject.kernel;
  for (ir::Parameter& parameter : result.parameters) {
    if (parameter.isBuffer()) {
      simplifyBuffer(subject.kernel, parameter, edits);
    } else if (edits.takeNext()) {
      const ir::Expr value(Op::Literal, {},
                           {.number = parameter.initializer.numbers.front(),
                            .element = parameter.variable.type().element});
      result.body = ir::substitute(result.body, {{parameter.variable, value}});
    }
  }
  return result;
}

ir::Kernel simplifyInputs(const Subject& subject, Edits& edits) {
  ir::Kernel result = subject.kernel;
  for (ir::Parameter& parameter : result.parameters) {
    const ir::Type& type = parameter.variable.type();
    if (parameter.padding && edits.takeNext()) parameter.padding = ir::literal(0, type.element);
    if (type.access == Access::Out) continue;
    const auto filled = [&](int value) {
      return ir::Initializer{Kind::Fill, {converted(Integer{value}, type.element)}};
    };
    const std::vector<ir::Initializer> simpler =
        parameter.isBuffer()
            ? std::vector<ir::Initializer>{{Kind::Zeros},
                                           {Kind::Iota},
                                           filled(1),
                                           {Kind::Random, {Integer{1}, Integer{0}, Integer{2}}}}
            : std::vector{filled(1), filled(0), filled(2)};
    const auto taken = std::ranges::find_if(simpler, [&](const auto&) { return edits.takeNext(); });
    if (taken != simpler.end()) parameter.initializer = *taken;
  }
  return result;
}

ir::Kernel simplifyTypes(const Subject& subject, Edits& edits) {
  std::set<ElementType> elements;
  ir::visit(subject.kernel, [&](const ir::Node& node) { elements.insert(node.element()); });
  ir::Kernel result = subject.kernel;
  for (const ElementType element : elements) {
    if (element == ElementType::I32) continue;
    if (edits.takeNext())
      result = withElement(result, element, ElementType::I32);
    else if (isFloat(element) && element != ElementType::F32 && edits.takeNext())
      result = withElement(result, element, ElementType::F32);
  }
  return result;
}

}  // namespace tilefuzz::reducer
