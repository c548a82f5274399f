#include "ir/capabilities.h"

#include <algorithm>
#include <bit>

#include "ir/rewrite.h"

namespace tilefuzz::ir {

bool Capabilities::hasThreadCount(int threads) const {
  return threads >= minThreads && threads <= maxThreads &&
         (threads % 32 == 0 || has(Feature::PartialWarp)) &&
         (std::has_single_bit(static_cast<unsigned>(threads)) || has(Feature::RaggedThreads));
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
      if (!first && !capabilities.has(form)) report(location, form.description());
    });
  if (!capabilities.hasThreadCount(kernel.threads))
    report(kernel.launchLocation, fmt::format("{} threads; it takes {} to {}", kernel.threads,
                                              capabilities.minThreads, capabilities.maxThreads));
  if (const int64_t bytes = declaredSharedBytes(kernel); bytes > capabilities.maxSharedBytes)
    report(kernel.launchLocation, fmt::format("{} bytes of shared buffers; it has {}", bytes,
                                              capabilities.maxSharedBytes));
  visit(kernel, [&](const Node& node) {
    if (node.is(Op::Dot) && std::min({node.shape()[0], node.shape()[1], node[0].shape()[1]}) <
                                capabilities.minDotExtent)
      report(node.location(),
             fmt::format("a dot with an extent under {}", capabilities.minDotExtent));
  });
  return first;
}

}  // namespace tilefuzz::ir
