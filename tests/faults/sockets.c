/* Faults on the sockets of pipesweep itself; the MPI library's are left alone.
 *
 *   flip, stale  as in two_sided.c, on a message that is read at once
 *   short        the last `number` bytes of such a message are read and thrown away
 *   hangup       the connection is shut down in place of a send
 *
 * These take the length 0:
 *
 *   dribble      at most `number` bytes move in a call, and every third call is interrupted
 *   strangers    `number` silent callers, and one with a wrong token, come before the peer
 *   watch        no fault, but says where the rank listens, and whether it still does when it sends
 */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fault.h"

#define DUE(kind, bytes, number)                                                                   \
    (fault_due(kind, bytes, number) && is_ours(__builtin_return_address(0)))

static int listener = -1;

static bool is_ours(const void *code)
{
    Dl_info place;
    return dladdr(code, &place) && strcmp(basename(place.dli_fname), "pipesweep") == 0;
}

static bool dribble(size_t *bytes, size_t most, int flags)
{
    static unsigned calls;
    *bytes = MIN(*bytes, most);
    errno = EINTR;
    return (flags & MSG_DONTWAIT) && ++calls % 3 == 0;
}

ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    size_t number;
    if (DUE("dribble", 0, &number) && dribble(&n, number, flags))
        return -1;
    if (DUE("hangup", n, &number))
        shutdown(fd, SHUT_RDWR);
    int listening;
    if (DUE("watch", 0, &number) &&
        !getsockopt(listener, SOL_SOCKET, SO_ACCEPTCONN, &listening, &(socklen_t){sizeof(int)}) &&
        listening)
        fputs("still listening\n", stderr);
    return sendto(fd, buf, n, flags, NULL, 0);
}

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    static void *first;
    unsigned char *bytes = buf;
    size_t number;
    if (DUE("dribble", 0, &number) && dribble(&n, number, flags))
        return -1;
    if (DUE("short", n, &number)) {
        recvfrom(fd, buf, n - number, MSG_WAITALL, NULL, NULL);
        recvfrom(fd, NULL, number, MSG_WAITALL | MSG_TRUNC, NULL, NULL);
        return (ssize_t)n;
    }
    ssize_t got = recvfrom(fd, buf, n, flags, NULL, NULL);
    if (got > 0 && DUE("flip", got, &number))
        bytes[number] ^= 0x10;
    if (got > 0 && DUE("stale", got, &number)) {
        if (!first)
            first = memcpy(malloc(got), buf, got);
        memcpy(buf, first, got);
    }
    return got;
}

int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    const struct sockaddr *address = addr.__sockaddr__;
    size_t number;
    for (size_t i = 0; DUE("strangers", 0, &number) && i <= number; i++) {
        int stranger = socket(address->sa_family, SOCK_STREAM, 0);
        if (syscall(SYS_connect, stranger, address, len) != 0)
            abort();
        if (i == 0)
            sendto(stranger, "not the token, and then some", 28, MSG_NOSIGNAL, NULL, 0);
    }
    return (int)syscall(SYS_connect, fd, address, len);
}

int listen(int fd, int n)
{
    size_t number;
    struct sockaddr_in address = {0};
    if (DUE("watch", 0, &number) &&
        !getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address})) {
        fprintf(stderr, "listening on %s\n", inet_ntoa(address.sin_addr));
        listener = fd;
    }
    return (int)syscall(SYS_listen, fd, n);
}
