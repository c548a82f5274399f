#include "harness/evidence.h"

#include "diagnostic/file.h"
#include "executor/gpu/sanitizer.h"
#include "harness/bad_input.h"
#include "harness/output.h"
#include "launch/npy.h"

namespace tilefuzz::harness {

void addPlace(Judgement& judgement, const Source& program) {
  if (isBadInput(judgement))
    refuse("{}", program.errorAt({judgement.line, 1}, judgement.summary).message);
  if (judgement.verdict != Verdict::Undefined || judgement.line == 0) return;
  judgement.evidence.emplace(
      judgement.evidence.begin(), "at",
      fmt::format("{}:{}: {}", program.name, judgement.line, program.line(judgement.line)));
}

void addSanitizer(Judgement& judgement, const triage::Setup& setup, const Source& code,
                  const launch::Launch& launch) {
  const auto objection = executor::gpu::sanitize(setup.gpu, code, launch);
  judgement.evidence.emplace_back("sanitizer", objection ? objection->value_or("no objection")
                                                         : "not run: " + objection.error().message);
}

void save(const std::string& folder, const std::string& name, const launch::Buffer& buffer) {
  require(makeFolder(folder));
  require(launch::writeNpy(fmt::format("{}/{}.npy", folder, name), buffer));
}

}  // namespace tilefuzz::harness
