#include "triage/compare/yardstick.h"

#include "triage/describe.h"

namespace tilefuzz::triage::compare {

Result<Examiner> yardstick(const ir::Kernel& kernel, const Setup& base,
                           const Instruments& instruments) {
  if (instruments.criteria.measures.empty())
    return failure("nothing can be measured: {}", instruments.missing.begin()->second);
  const Judged<Subject> subject = subjectOf(kernel);
  if (!subject) return failure("the program's verdict is {}", headline(subject.error()));
  Result<Side> side = Side::make(base);
  if (!side) return std::unexpected(side.error());
  const Judged<Build> before = side->build(*subject);
  if (!before) return failure("the base gives {}", headline(before.error()));

  return [subject = *subject, before = *before,
          gauge = std::make_shared<Gauge>(instruments)](const Setup& setup) -> Result<Reading> {
    Result<Side> head = Side::make(setup);
    if (!head) return std::unexpected(head.error());
    const Judged<Build> after = head->build(subject);
    if (!after) return failure("{}", headline(after.error()));
    const Comparison comparison = gauge->measure(before, *after, /*thorough=*/true);
    if (!comparison.unmeasured.empty()) return failure("{}", comparison.unmeasured.begin()->second);
    return Reading{.costs = comparison.changes};
  };
}

}  // namespace tilefuzz::triage::compare
