/* Serves bytes, such as the H.264 that a liveview callback gets, on a socket that `edge run` connects to.
 *
 * A forwarder has no thread and no lock: call it from one thread at a time. It is C99, needs no library,
 * and serves up to four clients. It has no login, so keep it on 127.0.0.1. */
#ifndef HUBWATCH_FORWARDER_H
#define HUBWATCH_FORWARDER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef HUBWATCH_FORWARDER_ADDRESS
#define HUBWATCH_FORWARDER_ADDRESS "127.0.0.1:5600"
#endif
#ifndef HUBWATCH_TELEMETRY_ADDRESS
#define HUBWATCH_TELEMETRY_ADDRESS "127.0.0.1:5601"
#endif
#ifndef HUBWATCH_CONTROLLER_PORT
#define HUBWATCH_CONTROLLER_PORT 5602
#endif

/* These two are in hubwatch_psdk.c, and are all that a Payload SDK program has to call.
 *
 * Once, before DjiCore_ApplicationStart: asks for DJI Pilot's floating window. If that fails it is logged, and
 * the rest works without. */
void hubwatch_psdk_prepare(void);

/* Once, after DjiCore_ApplicationStart. For as long as the program runs, it serves the H20T's video and telemetry
 * at the two addresses above, and shows each status line that comes to that UDP port of 127.0.0.1.
 * Returns at once, with 0, or with an errno value if one of the two addresses is taken. */
int hubwatch_psdk_start(void);

typedef struct hubwatch_forwarder hubwatch_forwarder;

/* Listens on "IPV4:PORT", or on a Unix socket if the address holds a '/'.
 * Returns NULL, with errno set, if it can't. */
hubwatch_forwarder *hubwatch_forwarder_open(const char *address);

/* Never waits, allocates or raises a signal. With no client the bytes are discarded. A client that
 * falls 1 MiB behind is disconnected, so that it never gets a stream with a hole in it. */
void hubwatch_forwarder_write(hubwatch_forwarder *forwarder, const uint8_t *bytes, size_t count);

/* How many clients have been disconnected for falling behind. */
unsigned long hubwatch_forwarder_overflows(const hubwatch_forwarder *forwarder);

/* Stop the callbacks first. */
void hubwatch_forwarder_close(hubwatch_forwarder *forwarder);

#ifdef __cplusplus
}
#endif

#endif
