#include "harness/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <initializer_list>

namespace tilefuzz::harness {
namespace {

// Tools such as `timeout` signal a process and then its group, which is no second request.
constexpr std::time_t kSecondsBeforeInsisting = 2;
constexpr int kSignalStatusBase = 128;

std::atomic<std::time_t> signalledAt = 0;

void onSignal(int number) {
  const std::time_t now = std::time(nullptr);
  if (signalledAt == 0) signalledAt = now;
  if (now - signalledAt >= kSecondsBeforeInsisting) _exit(kSignalStatusBase + number);
}

}  // namespace

void deferInterrupts() {
  struct sigaction action{};
  action.sa_handler = onSignal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

bool interrupted() { return signalledAt != 0; }

}  // namespace tilefuzz::harness
