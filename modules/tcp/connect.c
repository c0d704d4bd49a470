#include "modules/tcp/connect.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "modules/tcp/route.h"

#define TOKEN_BYTES 16
/* Connections that have yet to show the token. A further one pushes out the oldest. */
#define CALLERS_MAX 32
#define PATIENCE_MS 1

union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct invitation {
    union endpoint endpoint;
    unsigned char token[TOKEN_BYTES];
};

static int must(const struct module_config *config, int result, const char *doing)
{
    if (result < 0)
        config->fail(MODULE_BROKEN, "cannot %s: %s", doing, strerror(errno));
    return result;
}

void keep_mpi_going(const struct module_config *config)
{
    int arrived;
    MPI_Iprobe(config->peer, 0, config->comm, &arrived, MPI_STATUS_IGNORE);
}

/* The kernel grants less than is asked without a word, and reports twice what it granted. */
static void size_buffer(const struct module_config *config, int socket, int which, int bytes)
{
    int granted;
    must(config, setsockopt(socket, SOL_SOCKET, which, &bytes, sizeof bytes), "size a buffer");
    must(config, getsockopt(socket, SOL_SOCKET, which, &granted, &(socklen_t){sizeof granted}),
         "size a buffer");
    if (granted / 2 < bytes)
        config->fail(MODULE_REFUSED,
                     "--socket-buffer: this host grants %d bytes, not %d; ask for less, or raise "
                     "the sysctl net.core.%s",
                     granted / 2, bytes, which == SO_SNDBUF ? "wmem_max" : "rmem_max");
}

/* Bound to `address`. Accepted sockets inherit the options, which must precede the handshake. */
static int open_socket(const struct module_config *config, const struct address *address,
                       int buffer_bytes)
{
    union endpoint endpoint;
    memset(&endpoint, 0, sizeof endpoint);
    endpoint.any.sa_family = address->length == 4 ? AF_INET : AF_INET6;
    memcpy(address->length == 4 ? (void *)&endpoint.v4.sin_addr : (void *)&endpoint.v6.sin6_addr,
           address->bytes, address->length);

    int made = must(config, socket(endpoint.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0),
                    "make a socket");
    must(config, setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)),
         "set TCP_NODELAY");
    if (buffer_bytes) {
        size_buffer(config, made, SO_SNDBUF, buffer_bytes);
        size_buffer(config, made, SO_RCVBUF, buffer_bytes);
    }
    must(config, bind(made, &endpoint.any, sizeof endpoint), "bind a socket");
    return made;
}

struct caller {
    int socket; /* -1 for none */
    size_t shown;
    unsigned char token[TOKEN_BYTES];
};

static void dismiss(struct caller *caller)
{
    if (caller->socket >= 0)
        close(caller->socket);
    *caller = (struct caller){.socket = -1};
}

/* Reads what has come; true once that is the whole token. */
static bool hear(struct caller *caller, const unsigned char *token)
{
    ssize_t got = recv(caller->socket, caller->token + caller->shown, TOKEN_BYTES - caller->shown,
                       MSG_DONTWAIT);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return false;
    caller->shown += got > 0 ? (size_t)got : 0;
    if (caller->shown == TOKEN_BYTES && memcmp(caller->token, token, TOKEN_BYTES) == 0)
        return true;
    if (got <= 0 || caller->shown == TOKEN_BYTES)
        dismiss(caller);
    return false;
}

/* A stranger, even a silent one, does not hold up the peer. */
static int admit(const struct module_config *config, int listener, const unsigned char *token)
{
    struct caller callers[CALLERS_MAX];
    for (size_t i = 0; i < CALLERS_MAX; i++)
        callers[i] = (struct caller){.socket = -1};
    int admitted = -1;
    for (size_t calls = 0; admitted < 0;) {
        keep_mpi_going(config);
        if (poll(&(struct pollfd){listener, POLLIN}, 1, PATIENCE_MS) > 0) {
            struct caller *caller = &callers[calls++ % CALLERS_MAX];
            dismiss(caller);
            caller->socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
            if (caller->socket < 0 && errno != ECONNABORTED)
                must(config, -1, "accept a connection");
        }
        for (size_t i = 0; admitted < 0 && i < CALLERS_MAX; i++)
            if (callers[i].socket >= 0 && hear(&callers[i], token))
                admitted = callers[i].socket;
    }
    for (size_t i = 0; i < CALLERS_MAX; i++)
        if (callers[i].socket != admitted)
            dismiss(&callers[i]);
    return admitted;
}

static int answer(const struct module_config *config, int listener)
{
    struct invitation invitation;
    memset(&invitation, 0, sizeof invitation);
    must(config, (int)getrandom(invitation.token, TOKEN_BYTES, 0), "draw a token");
    must(config, listen(listener, CALLERS_MAX), "listen");
    must(config,
         getsockname(listener, &invitation.endpoint.any, &(socklen_t){sizeof invitation.endpoint}),
         "learn the port");
    MPI_Send(&invitation, sizeof invitation, MPI_BYTE, config->peer, 0, config->comm);
    int admitted = admit(config, listener, invitation.token);
    close(listener);
    return admitted;
}

static int call(const struct module_config *config, int socket, const char *description)
{
    struct invitation invitation;
    MPI_Recv(&invitation, sizeof invitation, MPI_BYTE, config->peer, 0, config->comm,
             MPI_STATUS_IGNORE);
    if (connect(socket, &invitation.endpoint.any, sizeof invitation.endpoint) != 0)
        config->fail(MODULE_BROKEN, "cannot connect %s: %s; --interface chooses another network",
                     description, strerror(errno));
    for (size_t sent = 0; sent < TOKEN_BYTES;)
        sent += must(config,
                     (int)send(socket, invitation.token + sent, TOKEN_BYTES - sent, MSG_NOSIGNAL),
                     "send the token");
    return socket;
}

static void describe(struct connection *connection, const struct route *route)
{
    int family = route->caller->length == 4 ? AF_INET : AF_INET6;
    char from[INET6_ADDRSTRLEN];
    char to[INET6_ADDRSTRLEN];
    snprintf(connection->description, sizeof connection->description, "from %s (%s) to %s (%s)",
             inet_ntop(family, route->caller->bytes, from, sizeof from), route->caller->interface,
             inet_ntop(family, route->listener->bytes, to, sizeof to), route->listener->interface);
}

/* `own` is this host's addresses, and `peers` receives the other's. */
static struct route agree_on_route(const struct module_config *config, const char *interface,
                                   struct addresses *own, struct addresses *peers)
{
    static const struct address loopback = {"lo", 4, {127, 0, 0, 1}};
    addresses_list(own, interface);
    if (interface && own->count == 0)
        config->fail(MODULE_REFUSED,
                     "--interface: this host has no running interface \"%s\" with an address",
                     interface);
    MPI_Sendrecv(own, sizeof *own, MPI_BYTE, config->peer, 0, peers, sizeof *peers, MPI_BYTE,
                 config->peer, 0, config->comm, MPI_STATUS_IGNORE);
    struct route route = {&loopback, &loopback};
    if (config->host_of[config->rank] != config->host_of[config->peer] &&
        !route_choose(&route, config->initiator ? peers : own, config->initiator ? own : peers))
        config->fail(MODULE_REFUSED, "the two hosts have no addresses that lead to each other%s%s",
                     interface ? " on " : "", interface ? interface : "");
    return route;
}

void connection_open(struct connection *connection, const struct module_config *config,
                     const char *interface, int buffer_bytes)
{
    struct addresses own;
    struct addresses peers;
    struct route route = agree_on_route(config, interface, &own, &peers);
    describe(connection, &route);
    int socket =
        open_socket(config, config->initiator ? route.caller : route.listener, buffer_bytes);
    connection->socket =
        config->initiator ? call(config, socket, connection->description) : answer(config, socket);
}
