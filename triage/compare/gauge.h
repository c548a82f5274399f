// Measures two builds of one program, and says where the head is worse.
#pragma once

#include <map>

#include "executor/gpu/device_process.h"
#include "triage/compare/measures.h"
#include "triage/compare/side.h"

namespace tilefuzz::triage::compare {

// What this machine can measure with.
struct Instruments {
  Criteria criteria;                       // Only with the measures that can be taken.
  std::map<Measure, std::string> missing;  // Why each other that was wanted cannot.
  std::string nvdisasm;
  executor::gpu::Options gpu;
};

// nvdisasm is installed if it is wanted, none is named, and the machine has none.
[[nodiscard]] Result<Instruments> findInstruments(Criteria wanted, const Setup& base,
                                                  const Setup& head,
                                                  const std::optional<std::string>& nvdisasm);

struct Comparison {
  std::vector<Change> changes;
  std::map<Measure, std::string> unmeasured;  // The reason, for each that failed on this program.
  bool sameCode = false;

  [[nodiscard]] std::vector<Change> regressions() const;
};

class Gauge {
 public:
  explicit Gauge(Instruments instruments) : instruments_(std::move(instruments)) {}

  // All but the time. Unless `thorough`, the slow count of live registers is left out where the
  // machine code is the same.
  [[nodiscard]] Comparison count(const Build& base, const Build& head, bool thorough) const;
  // No other process of ours should be timing.
  void addTime(const Build& base, const Build& head, Comparison& comparison);
  [[nodiscard]] Comparison measure(const Build& base, const Build& head, bool thorough);

  void narrowTo(Measure measure) { instruments_.criteria.measures = {measure}; }
  [[nodiscard]] bool wants(Measure measure) const {
    return instruments_.criteria.measures.contains(measure);
  }

 private:
  [[nodiscard]] Judged<Change> time(const Build& base, const Build& head);

  Instruments instruments_;
  std::optional<executor::gpu::DeviceProcess> device_;
};

}  // namespace tilefuzz::triage::compare
