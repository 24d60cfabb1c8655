//===- QuotaTest.cpp - The cores that control groups allow ----------------===//

#include "Testing.h"

using namespace itc;
using namespace itc::test;

namespace {
class Quota : public InFolder {
protected:
  void write(const Path &file, std::string_view text) {
    std::filesystem::create_directories((folder / file).parent_path());
    sys::writeFile(folder / file, bytesOf(text));
  }
};
} // namespace

TEST_F(Quota, IsBoundlessWithoutFiles) { EXPECT_EQ(sys::coresInQuota(folder), INT32_MAX); }

TEST_F(Quota, IsTheLeastOfAGroupAndItsAncestorsRoundedUp) {
  write("proc/self/cgroup", "0::/pods/a:b\n");
  write("sys/fs/cgroup/pods/a:b/cpu.max", "max 100000\n");
  EXPECT_EQ(sys::coresInQuota(folder), INT32_MAX);
  write("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
  EXPECT_EQ(sys::coresInQuota(folder), 3);
  write("sys/fs/cgroup/pods/a:b/cpu.max", "5000 100000\n");
  EXPECT_EQ(sys::coresInQuota(folder), 1);
}

TEST_F(Quota, IsFoundInAContainerOfVersionOne) {
  write("proc/self/cgroup", "5:memory:/docker/7\n4:cpu,cpuacct:/docker/7\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(sys::coresInQuota(folder), INT32_MAX);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(sys::coresInQuota(folder), 4);
}
