#include "unit.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "modules/tcp/route.h"

/* From words such as "10.0.0.1/24", whose prefixes are whole bytes. */
static struct addresses host(const char *list)
{
    struct addresses addresses = {0};
    char *words = strdup(list);
    for (char *rest = words, *word; (word = strsep(&rest, " ")) && *word;) {
        struct address *address = &addresses.items[addresses.count++];
        const char *text = strsep(&word, "/");
        address->length = strchr(text, ':') ? 16 : 4;
        assert_int_equal(inet_pton(address->length == 4 ? AF_INET : AF_INET6, text, address->bytes),
                         1);
        memset(address->mask, 0xff, strtol(word, NULL, 10) / 8);
    }
    free(words);
    return addresses;
}

/* The indices chosen, as two digits; -1 for no route. */
static int chosen(const char *listener_list, const char *caller_list)
{
    struct addresses listener = host(listener_list);
    struct addresses caller = host(caller_list);
    struct route route;
    if (!route_choose(&route, &listener, &caller))
        return -1;
    return (int)(10 * (route.listener - listener.items) + (route.caller - caller.items));
}

TEST(the_first_shared_subnet_wins)
{
    assert_int_equal(chosen("10.0.0.1/24 10.1.0.1/24", "10.1.0.2/24 10.0.0.2/24"), 1);
    assert_int_equal(chosen("192.0.2.1/24 10.1.0.1/16", "10.1.9.2/16"), 10);
    assert_int_equal(chosen("10.0.0.1/24 fd00::1/64", "10.9.0.2/24 fd00::2/64"), 11);
}

TEST(a_bridge_that_every_host_has_is_passed_over)
{
    assert_int_equal(chosen("172.17.0.1/16 10.0.0.1/24", "172.17.0.1/16 10.0.0.2/24"), 11);
    assert_int_equal(chosen("172.17.0.1/16", "172.17.0.1/16"), -1);
}

TEST(without_a_shared_subnet_a_router_is_trusted)
{
    assert_int_equal(chosen("fd00::1/64 10.0.0.1/24", "10.5.0.2/24"), 10);
    assert_int_equal(chosen("fd00::1/64", "10.5.0.2/24"), -1);
    assert_int_equal(chosen("", "10.5.0.2/24"), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_shared_subnet_wins),
        cmocka_unit_test(a_bridge_that_every_host_has_is_passed_over),
        cmocka_unit_test(without_a_shared_subnet_a_router_is_trusted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
