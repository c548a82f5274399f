#include "prover/witness.h"

#include <fmt/format.h>

namespace tilefuzz::prover {
namespace {

std::string whenIs(const Witness::Moment& moment, const std::optional<Witness::Trips>& trips) {
  if (!moment.iterations.empty())
    return fmt::format(", in iteration {}", fmt::join(moment.iterations.rbegin(),
                                                      moment.iterations.rend(), " of iteration "));
  if (!trips) return "";
  return moment.loopsBefore <= trips->loopsBefore ? ", before the loop" : ", after the loop";
}

}  // namespace

void addEvidence(Witness& witness) {
  auto& evidence = witness.judgement.evidence;
  if (witness.trips) {
    const int line = witness.trips->loop.line;
    evidence.emplace_back(
        "trips", fmt::format("{}{}", witness.trips->count,
                             line > 0 ? fmt::format(", of the loop at line {}", line) : ""));
  }
  std::vector<std::string> settings;
  settings.reserve(witness.settings.size());
  for (const auto& [name, position, value] : witness.settings)
    settings.push_back(fmt::format("{} = {}", name, value));
  if (!settings.empty()) evidence.emplace_back("with", fmt::to_string(fmt::join(settings, ", ")));
  if (!witness.race) return;
  const auto& [first, second, buffer, slot, byte] = *witness.race;
  evidence.emplace_back("place", fmt::format("slot {}, byte {} of {}", slot, byte, buffer));
  for (const Witness::Moment& moment : {first, second})
    evidence.emplace_back(moment.role, describe(moment.site) + whenIs(moment, witness.trips));
}

}  // namespace tilefuzz::prover
