#include "ir/capabilities.h"

#include <algorithm>
#include <bit>

#include "ir/rewrite.h"

namespace tilefuzz::ir {
namespace {

bool covers(const Omission& omission, Form form) {
  return std::ranges::find(omission.forms, form) != omission.forms.end();
}

std::string describeOmitted(Form form, const Capabilities& capabilities) {
  for (const Omission& omission : capabilities.omissions)
    if (omission.elements.empty() && covers(omission, form))
      return fmt::format("{}: {}", form.description(), omission.reason);
  return form.description();
}

// A type that the node computes on, and for which its op is left out.
std::optional<ElementType> omittedElement(const Node& node, const Omission& omission) {
  if (!covers(omission, node.is(Op::Update) ? node.attributes().combiner : node.op()))
    return std::nullopt;
  const auto found = std::ranges::find_if(omission.elements, [&](ElementType element) {
    const auto holds = [&](const Node& each) {
      return !each.isStatement() && each.element() == element;
    };
    return holds(node) || std::ranges::any_of(node.operands(), holds);
  });
  return found == omission.elements.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

bool Capabilities::hasThreadCount(int threads) const {
  return threads >= minThreads && threads <= maxThreads &&
         (threads % 32 == 0 || has(Feature::PartialWarp)) &&
         (std::has_single_bit(static_cast<unsigned>(threads)) || has(Feature::RaggedThreads));
}

void Capabilities::omit(std::vector<Form> leftOut, std::string reason) {
  for (const Form form : leftOut) forms.erase(form);
  omissions.push_back({std::move(leftOut), {}, std::move(reason)});
}

void Capabilities::omitFor(std::vector<Form> ops, std::vector<ElementType> elements,
                           std::string reason) {
  omissions.push_back({std::move(ops), std::move(elements), std::move(reason)});
}

Forms scalarLevel() {
  return {Op::Thread, Feature::VaryingLoad, Feature::ScalarGlobalAtomic,
          Feature::ScalarSharedAtomic};
}

int64_t declaredSharedBytes(const Kernel& kernel) {
  int64_t bytes = 0;
  visit(kernel, [&](const Node& node) {
    if (!node.is(Op::Shared)) return;
    const Type& type = node.variable().type();
    bytes += cellCount(type.shape) * byteSize(type.element);
  });
  return bytes;
}

std::optional<Problem> findUnsupported(const Kernel& kernel, const Capabilities& capabilities) {
  std::optional<Problem> first;
  const auto report = [&](Location location, std::string_view what) {
    if (!first) first = Problem{location, fmt::format("this target cannot express {}", what)};
  };
  if (capabilities.forms != Forms::all())
    visitForms(kernel, [&](Form form, Location location) {
      if (!first && !capabilities.has(form)) report(location, describeOmitted(form, capabilities));
    });
  if (!capabilities.hasThreadCount(kernel.threads))
    report(kernel.launchLocation, fmt::format("{} threads; it takes {} to {}", kernel.threads,
                                              capabilities.minThreads, capabilities.maxThreads));
  if (const int64_t bytes = declaredSharedBytes(kernel); bytes > capabilities.maxSharedBytes)
    report(kernel.launchLocation, fmt::format("{} bytes of shared buffers; it has {}", bytes,
                                              capabilities.maxSharedBytes));
  visit(kernel, [&](const Node& node) {
    for (const Omission& omission : capabilities.omissions)
      if (const auto element = omittedElement(node, omission))
        report(node.location(),
               fmt::format("this operation on {}: {}", nameOf(*element), omission.reason));
    if (node.is(Op::Dot) && std::min({node.shape()[0], node.shape()[1], node[0].shape()[1]}) <
                                capabilities.minDotExtent)
      report(node.location(),
             fmt::format("a dot with an extent under {}", capabilities.minDotExtent));
  });
  return first;
}

}  // namespace tilefuzz::ir
