/* The network, I/O and memory sources on the running kernel, against known work. */
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counters/sets.h"

enum {
    BLOCK = 1000,
    BLOCKS = 50,
    UDP_AND_IP_HEADERS = 28
};

static char block[BLOCK];

static void need(const char *name)
{
    if (erg_event_check(name, NULL, &error) != ERGON_OK) {
        print_message("%s: %s\n", name, error.text);
        skip();
    }
}

static void a_file_write_is_counted_without_our_reads(void **state)
{
    (void)state;
    need("io:::wchar");
    struct erg_set *other = STARTED(NULL, "memory:::free", "io:::rchar");
    struct erg_set *set =
        STARTED(NULL, "io:::wchar", "io:::syscw", "io:::rchar", "io:::syscr", "stealtime:::TOTAL");
    int fd = memfd_create("written", 0);

    for (int i = 0; i < BLOCKS; i++) {
        assert_int_equal(write(fd, block, BLOCK), BLOCK);
        assert_int_equal(count_of(set, 2), 0);
        assert_int_equal(count_of(other, 1), 0);
    }
    assert_int_equal(pread(fd, block, 123, 0), 123);
    assert_int_equal(count_of(set, 0), BLOCKS * BLOCK);
    assert_int_equal(count_of(set, 1), BLOCKS);
    assert_int_equal(count_of(set, 2), 123);
    assert_int_equal(count_of(set, 3), 1);
    close(fd);
    erg_set_destroy(set);
    erg_set_destroy(other);
}

static void touched_memory_is_resident(void **state)
{
    const size_t size = 32 << 20;
    struct erg_set *set =
        STARTED(NULL, "memory:::process:resident", "memory:::used", "memory:::total");
    int64_t before = count_of(set, 0);
    void *pages = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

    (void)state;
    assert_in_range(count_of(set, 0) - before, size * 0.75, size * 1.25);
    assert_in_range(count_of(set, 1), 1, count_of(set, 2));
    munmap(pages, size);
    erg_set_destroy(set);
}

static void a_descriptor_that_the_program_reuses_is_left_alone(void **state)
{
    int ours = dup(STDERR_FILENO), pipe_ends[2];
    char byte;

    (void)state;
    close(ours);
    struct erg_set *set = STARTED(OPTIONS(.distrust_descriptors = true), "memory:::total");
    int64_t total = count_of(set, 0);
    assert_int_equal(close(ours), 0);
    assert_int_equal(pipe(pipe_ends), 0);
    assert_int_equal(pipe_ends[0], ours);
    assert_int_equal(write(pipe_ends[1], "x", 1), 1);
    assert_int_equal(count_of(set, 0), total);
    erg_set_destroy(set);
    assert_int_equal(read(pipe_ends[0], &byte, 1), 1);
    close(pipe_ends[0]);
    close(pipe_ends[1]);
}

/* With a network of its own, the loopback interface carries only this test's packets. */
static bool isolate_network(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};

    if (unshare(CLONE_NEWNET) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0)
        return false;
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    ioctl(fd, SIOCSIFFLAGS, &request);
    close(fd);
    return true;
}

static void a_loopback_transfer_is_counted(void **state)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    uint64_t others = isolate_network() ? 0 : UINT32_MAX;
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    (void)state;
    if (bind(fd, (struct sockaddr *)&address, size) != 0) {
        print_message("there is no loopback interface\n");
        skip();
    }
    assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    assert_int_equal(connect(fd, (struct sockaddr *)&address, size), 0);
    struct erg_set *set =
        STARTED(NULL, "net:::lo:rx:bytes", "net:::lo:tx:bytes", "net:::lo:rx:packets");
    for (int i = 0; i < BLOCKS; i++) {
        assert_int_equal(send(fd, block, BLOCK, 0), BLOCK);
        assert_int_equal(recv(fd, block, BLOCK, 0), BLOCK);
    }
    uint64_t bytes = BLOCKS * (BLOCK + UDP_AND_IP_HEADERS);
    assert_in_range(count_of(set, 0), bytes, bytes + others);
    assert_in_range(count_of(set, 1), bytes, bytes + others);
    assert_in_range(count_of(set, 2), BLOCKS, BLOCKS + others);
    close(fd);
    erg_set_destroy(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_write_is_counted_without_our_reads),
        cmocka_unit_test(touched_memory_is_resident),
        cmocka_unit_test(a_descriptor_that_the_program_reuses_is_left_alone),
        cmocka_unit_test(a_loopback_transfer_is_counted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
