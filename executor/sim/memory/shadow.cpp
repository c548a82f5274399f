#include "executor/sim/memory/shadow.h"

namespace tilefuzz::executor::sim {

void Shadow::reset(size_t words) {
  words_.assign(words, History());
  halves_.clear();
  rare_.clear();
  publications.clear();
}

RareHistory& Shadow::rare(History& history) {
  if (history.rare == 0) {
    rare_.emplace_back();
    history.rare = rare_.size();
  }
  return rare_[history.rare - 1];
}

void Shadow::split(History& history) {
  std::array<History, 2>& halves = halves_.emplace_back(std::array{history, history});
  history.halves = halves_.size();
  if (const RareHistory* original = findRare(history)) {
    halves[1].rare = 0;
    rare(halves[1]) = *original;
  }
}

}  // namespace tilefuzz::executor::sim
