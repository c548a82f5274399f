#include "harness/interrupt.h"

#include <csignal>
#include <initializer_list>

namespace tilefuzz::harness {
namespace {

volatile std::sig_atomic_t signalled = 0;

}  // namespace

void deferInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { signalled = 1; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

bool interrupted() { return signalled != 0; }

}  // namespace tilefuzz::harness
