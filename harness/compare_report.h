// What `compare` tells of the programs that it has been through.
#pragma once

#include "harness/output.h"
#include "triage/compare/corpus.h"

namespace tilefuzz::harness {

class CompareReport {
 public:
  // A program that is worse in one measure.
  struct Regression {
    int64_t position = 0;
    triage::compare::Change change;
  };

  explicit CompareReport(const triage::compare::Instruments& instruments)
      : instruments_(instruments) {}

  void add(triage::compare::Row row, std::string name);

  [[nodiscard]] int64_t programs() const { return std::ssize(rows_); }
  // By measure, and within each the worst first.
  [[nodiscard]] std::vector<Regression> regressions() const;
  [[nodiscard]] int exitStatus() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] json::Object json() const;

 private:
  struct Total {
    int64_t programs = 0;
    double base = 0;
    double head = 0;
    int64_t worse = 0;
    int64_t better = 0;
    std::string whyNot;  // If it was measured on no program.
  };

  [[nodiscard]] Total totalOf(triage::compare::Measure measure) const;
  [[nodiscard]] std::vector<triage::compare::Measure> wanted() const;
  [[nodiscard]] std::string describeTotals() const;
  [[nodiscard]] std::string describeRegressions() const;
  [[nodiscard]] std::string describeGaps() const;

  const triage::compare::Instruments& instruments_;
  std::vector<triage::compare::Row> rows_;
  std::vector<std::string> names_;
};

}  // namespace tilefuzz::harness
