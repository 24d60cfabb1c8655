//===- Quota.cpp - The processor time that a container may use ------------===//
//
// Documentation/admin-guide/cgroup-v2.rst and scheduler/sched-bwc.rst in Linux describe the files.
//
//===----------------------------------------------------------------------===//

#include "itc/Support/System.h"

#include <fstream>

using namespace itc;

/// A file that is absent, or that says `max` or -1, sets no limit.
static int64_t coresOfGroup(const Path &group) {
  int64_t quota = 0, period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : INT32_MAX;
}

int sys::coresInQuota(const Path &root) {
  int64_t cores = INT32_MAX;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    // Each ancestor's limit holds too. A container sees its own group at the top.
    Path group = root / "sys/fs/cgroup" / controllers;
    cores = std::min(cores, coresOfGroup(group));
    for (const Path &part : Path(path).relative_path())
      cores = std::min(cores, coresOfGroup(group /= part));
  }
  return static_cast<int>(cores);
}
