#include "collect/clients.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

static void wait_for_any(const struct erg_array *clients, int signal_fd, uint64_t deadline_ns)
{
    struct pollfd *watched = erg_heap_zeroed(clients->count + 2, sizeof *watched), *next = watched;
    uint64_t now = erg_now_ns(), left = deadline_ns > now ? deadline_ns - now : 0;

    *next++ = (struct pollfd){.fd = ERG_COLLECTOR_SOCKET_FD, .events = POLLIN};
    *next++ = (struct pollfd){.fd = signal_fd, .events = POLLIN};
    ERG_CLIENTS_EACH (client, *clients)
        *next++ = (struct pollfd){.fd = client->fd, .events = POLLIN};
    ppoll(watched, next - watched,
          &(struct timespec){(time_t)(left / 1000000000), (long)(left % 1000000000)}, NULL);
    free(watched);
}

/* False if the client has gone. */
static bool take_request(struct erg_client *client)
{
    struct erg_request request;
    ssize_t size = recv(client->fd, &request, sizeof request, MSG_DONTWAIT);

    if (size != sizeof request)
        return size < 0 && errno == EAGAIN;
    client->request = request;
    client->has_request = true;
    client->holds_run = request.kind == ERG_REQUEST_JOIN;
    return true;
}

bool erg_clients_wait(struct erg_array *clients, int signal_fd, uint64_t deadline_ns)
{
    struct signalfd_siginfo signal;
    int fd;

    wait_for_any(clients, signal_fd, deadline_ns);
    while ((fd = accept4(ERG_COLLECTOR_SOCKET_FD, NULL, NULL, SOCK_CLOEXEC)) >= 0)
        *(struct erg_client *)erg_array_add(clients, sizeof(struct erg_client)) =
            (struct erg_client){.fd = fd, .holds_run = true};
    if (errno == EMFILE || errno == ENFILE)
        erg_sleep_ms(10); /* the socket stays readable, and must not make us spin */

    struct erg_client *kept = clients->items;
    ERG_CLIENTS_EACH (client, *clients) {
        if (take_request(client))
            *kept++ = *client;
        else
            close(client->fd);
    }
    clients->count = kept - (struct erg_client *)clients->items;
    return read(signal_fd, &signal, sizeof signal) == sizeof signal;
}

void erg_client_reply(struct erg_client *client, bool was_last, const struct erg_error *error)
{
    struct ucred peer = {0};

    getsockopt(client->fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    struct erg_reply reply = {.was_last = was_last, .pid = peer.pid};
    if (error)
        reply.error = *error;
    send(client->fd, &reply, sizeof reply, MSG_NOSIGNAL | MSG_DONTWAIT);
    client->has_request = false;
}
