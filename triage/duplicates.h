// Tells whether two failures of one blame are one bug. docs/duplicates.md gives the method and how
// often it errs.
//
// A reduced program has little but what its bug needs. So its traits stand for the bug, and a repro
// that lacks or adds weighty ones is taken for another.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "triage/judge.h"

namespace tilefuzz::triage {

// Each is one word: a name from `allTraits`, "option:KEY", or "shows:SYMPTOM".
using Traits = std::set<std::string>;

inline constexpr std::string_view kOptionTrait = "option:";
inline constexpr std::string_view kSymptomTrait = "shows:";

// Coarse classes of forms, and facts of data flow.
[[nodiscard]] std::span<const std::string_view> allTraits();
[[nodiscard]] Traits traitsOf(const ir::Kernel& kernel);
// With its symptom.
[[nodiscard]] Traits traitsOf(const Case& failure);

// What two repros have in common already. Many bugs share a blame such as `back-end`.
enum class Blamed : uint8_t { Pass, Vaguely };

// How unlikely it is that one repro of a bug has the trait and another has not.
[[nodiscard]] double weightOf(std::string_view trait, Blamed blamed = Blamed::Vaguely);

// What the repros of one bug have had.
struct Profile {
  Traits core;  // All of them,
  Traits seen;  // and any of them. It is empty until there is one.

  void add(const Traits& repro);
  // The weight of what a program lacks of the core. At 0 this bug may be why it fails.
  [[nodiscard]] double lackIn(const Traits& program) const;
  // The core is `confirmed` if it comes from several repros.
  [[nodiscard]] double distanceTo(const Traits& repro, Blamed blamed = Blamed::Vaguely,
                                  bool confirmed = true) const;
};

// From this distance on, a repro is of another bug.
inline constexpr double kOtherBugDistance = 3;
// Few passes have many bugs at once. So each further finding of a pass must be this much further
// off.
inline constexpr double kFurtherBugDistance = 2;

}  // namespace tilefuzz::triage
