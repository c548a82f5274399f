// Lit tests for the suites of the compilers themselves. To add a compiler, write its form in a file
// of this folder, declare it here, and give it a row in upstream.cpp. markers.h finds CHECK lines,
// and quoting.h makes comments.
#pragma once

#include <string_view>

#include "triage/export/export.h"

namespace tilefuzz::triage {

constexpr std::string_view kPtoasCommand = "ptoas --pto-arch=a3 --enable-insert-sync";

[[nodiscard]] Result<Export> exportTritonLit(Subject& subject);
[[nodiscard]] Result<Export> exportPtoasLit(Subject& subject);

}  // namespace tilefuzz::triage
