#include "campaign/folder.h"

#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "campaign/abort.h"
#include "diagnostic/file.h"
#include "triage/describe.h"
#include "triage/known_bugs.h"

namespace tilefuzz::campaign {
namespace {

constexpr size_t kLongestFileName = 100;

std::string inside(const std::string& folder, const std::string& name) {
  return folder + (folder.ends_with('/') ? "" : "/") + name;
}

std::string folderOf(const std::string& folder, const std::string& findingId) {
  return inside(folder, "findings/" + findingId);
}

std::string asComment(llvm::StringRef account) {
  std::string text;
  for (const llvm::StringRef line : llvm::split(account.rtrim(), '\n'))
    text += "// " + line.str() + "\n";
  return text;
}

}  // namespace

std::string reproPath(const std::string& folder, const Finding& finding) {
  return folderOf(folder, finding.id) +
         (finding.repro.reduced ? "/reduced.tile" : "/original.tile");
}

std::string reportOn(const std::string& folder, const Finding& finding,
                     const triage::Setup& setup) {
  return finding.repro.report + triage::describeKnownBug(finding.knownBug, finding.knownLink) +
         triage::describeEvidence("replay",
                                  triage::commandFor("run", reproPath(folder, finding), setup));
}

std::string unjudgedFolder(const std::string& folder) { return inside(folder, "unjudged"); }

std::string storePathIn(const std::string& folder) { return inside(folder, "store.sqlite"); }

bool isInUse(const std::string& folder) {
  const process::Descriptor lock(open(inside(folder, "lock").c_str(), O_RDONLY | O_CLOEXEC));
  return flock(lock.number(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

Folder::Folder(std::string path) : path_(std::move(path)) {
  orAbort(makeFolder(path_));
  const std::string lockPath = inside(path_, "lock");
  lock_ = process::Descriptor(open(lockPath.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock_.number() >= 0 && flock(lock_.number(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK)
    throw Abort(
        fmt::format("another campaign is running in {}; give this one its own --out", path_));
  throw Abort(systemFailure("cannot lock " + lockPath).error().message);
}

void Folder::write(const Finding& finding, const triage::Setup& setup) const {
  const std::string folder = folderOf(path_, finding.id);
  orAbort(makeFolder(folder));
  orAbort(writeFile(folder + "/original.tile", finding.original));
  if (finding.repro.reduced)
    orAbort(writeFile(reproPath(path_, finding), finding.repro.program));
  else
    std::remove((folder + "/reduced.tile").c_str());
  orAbort(writeFile(folder + "/report.txt", reportOn(path_, finding, setup)));
}

void Folder::writeOthers(const Finding& finding) const {
  if (finding.programs.empty()) return;
  const std::string folder = folderOf(path_, finding.id) + "/others";
  std::ignore = llvm::sys::fs::remove_directories(folder);
  for (const auto& [position, program] : finding.programs) {
    if (program == finding.original) continue;
    orAbort(makeFolder(folder));
    orAbort(writeFile(fmt::format("{}/{}.tile", folder, position), program));
  }
}

void Folder::remove(const std::string& findingId) const {
  std::ignore = llvm::sys::fs::remove_directories(folderOf(path_, findingId));
}

std::string Folder::writeStray(const Sighting& sighting) const {
  const std::string folder = inside(path_, "strays");
  std::string path = fmt::format("{}/{}.tile", folder,
                                 findingId(sighting.repro->signature, sighting.repro->program));
  orAbort(makeFolder(folder));
  orAbort(writeFile(path, asComment(sighting.repro->report) + sighting.repro->program));
  return path;
}

void Folder::copyUnjudged(const std::string& otherFolder) const {
  namespace fs = std::filesystem;
  std::error_code ignored;
  for (const fs::path& example : fs::directory_iterator(unjudgedFolder(otherFolder), ignored)) {
    orAbort(makeFolder(unjudgedFolder(path_)));
    orAbort(
        writeFile(inside(unjudgedFolder(path_), example.filename()), orAbort(readFile(example))));
  }
}

void Folder::writeUnjudged(const std::string& reason, const std::string& account,
                           const std::string& program) const {
  std::string name = reason.substr(0, kLongestFileName);
  std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '-');
  orAbort(makeFolder(unjudgedFolder(path_)));
  orAbort(writeFile(inside(unjudgedFolder(path_), name + ".tile"), asComment(account) + program));
}

}  // namespace tilefuzz::campaign
