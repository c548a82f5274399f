// ---- Two ways to see what hardware hides: delays between warps, and compute-sanitizer.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "device.h"

namespace repro {

inline bool endsInBarrier(const std::string& line) {
  const size_t end = line.find_last_not_of(" \t\r");
  for (const char* name : {"bar.sync", "bar.red", "barrier.sync", "barrier.red", ".cta.sync"})
    if (line.find(name) != std::string::npos) return line[end] == ';';
  return false;
}

// Each warp sleeps for up to 7 microseconds at the start and after each barrier, as the seed
// decides.
inline std::string withDelays(const std::string& ptx, unsigned seed) {
  std::string result;
  std::istringstream lines(ptx);
  bool inHead = false;
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.find("//"));
    result += line + "\n";
    inHead = inHead || line.find(".entry") != std::string::npos;
    const bool startsBody = inHead && line.find('{') != std::string::npos;
    if (!startsBody && !endsInBarrier(line)) continue;
    inHead = false;
    seed = seed * 747796405 + 2891336453;
    result +=
        "{ .reg .b32 %delay; mov.u32 %delay, %tid.x; shr.u32 %delay, %delay, 5;\n"
        "  mad.lo.u32 %delay, %delay, 0x9e3779b1, " +
        std::to_string(seed) +
        "; mul.lo.u32 %delay, %delay, %delay;\n"
        "  shr.u32 %delay, %delay, 29; shl.b32 %delay, %delay, 10; nanosleep.u32 %delay; }\n";
  }
  return result;
}

constexpr const char* kUnderSanitizer = "--under-sanitizer";
constexpr const char* kLaunching = "launching the kernel";

// Runs this program again under that tool, and returns if the tool has no objection.
inline void sanitize(const std::string& tool, const std::vector<std::string>& arguments) {
  std::string self(4096, '\0');
  self.resize(std::max<ssize_t>(0, readlink("/proc/self/exe", &self[0], self.size())));
  std::vector<std::string> words = {
      "compute-sanitizer",   "--tool", tool, "--show-backtrace", "no", "--print-limit", "3",
      "--report-api-errors", "no",     self, kUnderSanitizer};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> command;
  for (std::string& word : words) command.push_back(&word[0]);
  command.push_back(nullptr);
  const char* const home = std::getenv("CUDA_HOME");
  const std::string inToolkit = (home != nullptr ? home : "/usr/local/cuda") + ("/bin/" + words[0]);

  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) finish(kNotJudged, "SKIPPED: cannot start a process");
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    execvp(command[0], command.data());
    execv(inToolkit.c_str(), command.data());
    _exit(kNotJudged);
  }
  close(ends[1]);
  std::string output;
  for (char c = 0; read(ends[0], &c, 1) == 1;) output += c;
  int status = 0;
  waitpid(child, &status, 0);

  const auto says = [&](const char* text) { return output.find(text) != std::string::npos; };
  if (!says(kLaunching) || !says("SUMMARY: ") || says("not supported") || says("SKIPPED"))
    finish(kNotJudged, output +
                           "SKIPPED: the values are right, but it may take compute-sanitizer " +
                           "to see this failure, and that cannot run here");
  if (!says("SUMMARY: 0 ") || status != 0) finish(kWrong, output + "FAILED under " + tool);
}

}  // namespace repro
