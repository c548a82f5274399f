#include "triage/compare/corpus.h"

#include "process/encoding.h"

namespace tilefuzz::triage::compare {
namespace {

struct Work {
  Row row;
  std::vector<Build> builds;  // The base's and the head's, if they are to be timed.
};

Work workOn(const ir::Kernel& kernel, Side& base, Side& head, const Gauge& gauge, bool thorough) {
  const Judged<Subject> subject = subjectOf(kernel);
  if (!subject) return {{.base = subject.error(), .head = subject.error()}};
  const Judged<Build> before = base.build(*subject);
  const Judged<Build> after = head.build(*subject);
  const auto judgementOf = [](const Judged<Build>& build) {
    if (!build) return build.error();
    // That the simulator cannot run some code says nothing against it.
    return isFinding(build->judgement.verdict) ? build->judgement : Judgement{};
  };
  Work work{{.base = judgementOf(before), .head = judgementOf(after)}};
  if (!before || !after) return work;
  work.row.comparison = gauge.count(*before, *after, thorough);
  if (gauge.wants(Measure::Time)) work.builds = {*before, *after};
  return work;
}

int serve(const Plan& plan, const Corpus& corpus, int64_t first, int64_t step,
          process::Channel& channel) {
  Result<Side> base = Side::make(plan.base);
  Result<Side> head = base ? Side::make(plan.head) : std::unexpected(base.error());
  if (!head) return channel.send(process::encode(Result<Work>(std::unexpected(head.error()))));
  const Gauge gauge(plan.instruments);
  for (int64_t position = first; position < corpus.count; position += step)
    channel.send(process::encode(Result<Work>(
        workOn(corpus.programAt(position, base->target()), *base, *head, gauge, corpus.thorough))));
  return 0;
}

}  // namespace

bool Row::broken() const {
  return base.verdict == Verdict::Match &&
         (isFinding(head.verdict) || head.verdict == Verdict::Rejected);
}

Result<void> compareAll(const Plan& plan, const Corpus& corpus, int jobs,
                        const std::function<bool(Row)>& onRow) {
  const int64_t step = std::min<int64_t>(jobs, corpus.count);
  std::vector<process::Child> workers;
  for (int64_t first = 0; first < step; ++first) {
    Result<process::Child> worker = process::Child::fork(
        [&](process::Channel& channel) { return serve(plan, corpus, first, step, channel); });
    if (!worker) return std::unexpected(worker.error());
    workers.push_back(std::move(*worker));
  }
  Gauge gauge(plan.instruments);
  for (int64_t position = 0; position < corpus.count; ++position) {
    const auto message = workers[position % step].receive();
    if (!message)
      return failure("the worker for program {} {}\n{}", position, message.error().describe(),
                     message.error().log);
    Result<Work> work = process::decode<Result<Work>>(*message).value();
    if (!work) return std::unexpected(work.error());
    work->row.position = position;
    if (!work->builds.empty())
      gauge.addTime(work->builds[0], work->builds[1], *work->row.comparison);
    if (!onRow(std::move(work->row))) break;
  }
  return {};
}

}  // namespace tilefuzz::triage::compare
