/* Control groups, as each kind of container shows them, in a folder that stands for "/". */
#include "base/quota.h"
#include "support/support.h"

static void put(const char *root, const char *path, const char *text)
{
    test_write_text(test_format("%s/%s", root, path), text);
}

static void the_lowest_limit_above_the_group_holds(void **state)
{
    (void)state;
    const char *root = test_temp_folder();
    assert_int_equal(pxf_quota_memory(root, 9000), 9000);
    put(root, "proc/self/cgroup", "0::/pod/task\n");
    put(root, "sys/fs/cgroup/pod/task/memory.max", "max\n");
    put(root, "sys/fs/cgroup/pod/task/cpu.max", "max 100000\n");
    assert_int_equal(pxf_quota_memory(root, 9000), 9000);
    assert_int_equal(pxf_quota_cores(root, 64), 64);
    put(root, "sys/fs/cgroup/pod/memory.max", "4096\n");
    put(root, "sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    assert_int_equal(pxf_quota_memory(root, 9000), 4096);
    assert_int_equal(pxf_quota_memory(root, 1000), 1000);
    assert_int_equal(pxf_quota_cores(root, 64), 3);
}

static void the_older_trees_are_read_from_their_tops_too(void **state)
{
    (void)state;
    const char *root = test_temp_folder();
    put(root, "proc/self/cgroup", "5:cpuset:/\n4:memory:/host/id\n3:cpu,cpuacct:/host/id\n0::/\n");
    put(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "2048\n");
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(pxf_quota_memory(root, 9000), 2048);
    assert_int_equal(pxf_quota_cores(root, 64), 64);
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "10000\n");
    assert_int_equal(pxf_quota_cores(root, 64), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lowest_limit_above_the_group_holds),
        cmocka_unit_test(the_older_trees_are_read_from_their_tops_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
