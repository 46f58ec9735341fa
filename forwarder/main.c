/* hubwatch-forward [ADDRESS]: serves standard input, to try the onboard route without an aircraft. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hubwatch_forwarder.h"

int main(int argc, char **argv) {
    const char *address = argc > 1 ? argv[1] : HUBWATCH_FORWARDER_ADDRESS;
    if (argc > 2 || address[0] == '-') {
        fputs("usage: hubwatch-forward [IPV4:PORT | /PATH/TO/SOCKET] < H264_OR_TELEMETRY\n", stderr);
        return 2;
    }
    hubwatch_forwarder *forwarder = hubwatch_forwarder_open(address);
    if (!forwarder) {
        fprintf(stderr, "error: cannot listen on %s: %s\n", address, strerror(errno));
        return 1;
    }
    uint8_t bytes[1 << 16];
    ssize_t count;
    while ((count = read(STDIN_FILENO, bytes, sizeof bytes)) > 0)
        hubwatch_forwarder_write(forwarder, bytes, (size_t)count);
    hubwatch_forwarder_close(forwarder);
    return count < 0;
}
