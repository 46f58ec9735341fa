/* The part of a Payload SDK program that hubwatch needs: the H20T's video, where it looks, and a line of
 * text for the pilot.
 *
 * Nothing here moves the aircraft or the gimbal, or changes a setting.
 * The SDK's threads never wait in our callbacks: the calls that can wait have threads of their own.
 * docs/aircraft.md says how to build it into DJI's sample, and docs/telemetry.md what it sends. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* timegm, M_PI */
#endif
#include <arpa/inet.h>
#include <dji_camera_manager.h>
#include <dji_fc_subscription.h>
#include <dji_liveview.h>
#include <dji_widget.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "hubwatch_forwarder.h"

/* The gimbal port that carries the H20T: 1 is the left or single downward one. */
#ifndef HUBWATCH_CAMERA_PORT
#define HUBWATCH_CAMERA_PORT 1
#endif
#ifndef HUBWATCH_RETRY_MS
#define HUBWATCH_RETRY_MS 5000
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define DEGREES(radians) ((radians) * 180 / M_PI)

enum {
    POLL_MS = 200,           /* The rangefinder's own rate. */
    RTK_FRESH_MS = 500,
    FEWEST_SATELLITES = 6,   /* With fewer, the fused position stands still and gives no sign of it. */
    RTK_FLOAT = 32,          /* The SDK's solution states from here up have corrections. */
    NEAREST_DM = 30,         /* The H20T's rangefinder reaches from 3 m */
    FARTHEST_DM = 12000,     /* to 1200 m. */
    LINE_BYTES = 255,        /* The floating window's limit, the closing zero included. */
    LINE_EVERY_MS = 250,     /* It takes 2 KB a second, and this needs half of that at most. */
    REPEAT_MS = 1000,        /* DJI Pilot may have been started since the line last changed. */
    SILENT_MS = 3000,
};

static hubwatch_forwarder *video, *telemetry;
static pthread_mutex_t telemetry_lock = PTHREAD_MUTEX_INITIALIZER;
static locale_t decimal_points;

static long long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* The lock is only ever held over a write that cannot wait. */
__attribute__((format(printf, 1, 2))) static void send_line(const char *format, ...) {
    char line[256];
    va_list values;
    va_start(values, format);
    locale_t before = uselocale(decimal_points);
    int length = vsnprintf(line, sizeof line, format, values);
    uselocale(before);
    va_end(values);
    if (length < 0 || length >= (int)sizeof line) return;
    line[length] = '\n';
    pthread_mutex_lock(&telemetry_lock);
    hubwatch_forwarder_write(telemetry, (const uint8_t *)line, (size_t)length + 1);
    pthread_mutex_unlock(&telemetry_lock);
}

/* ---- What the SDK pushes ---- */

static void on_video(E_DjiLiveViewCameraPosition position, const uint8_t *bytes, uint32_t count) {
    (void)position;
    hubwatch_forwarder_write(video, bytes, count);
}

static struct pushed {
    T_DjiFcSubscriptionPositionFused fused;
    T_DjiFcSubscriptionRtkPosition rtk;
    T_DjiFcSubscriptionRtkPositionInfo rtk_state;
    T_DjiFcSubscriptionGimbalAngles gimbal;
    T_DjiFcSubscriptionQuaternion attitude;
    T_DjiFcSubscriptionAltitudeFused altitude;
    T_DjiFcSubscriptionAltitudeOfHomePoint home_altitude;
    T_DjiFcSubscriptionGpsDate date;
    T_DjiFcSubscriptionGpsTime time;
    long long rtk_ms;
} pushed = {.altitude = NAN, .home_altitude = NAN};
static pthread_mutex_t pushed_lock = PTHREAD_MUTEX_INITIALIZER;

static void send_position(void) {
    int has_rtk = pushed.rtk_state >= RTK_FLOAT && now_ms() - pushed.rtk_ms < RTK_FRESH_MS;
    double latitude = has_rtk ? pushed.rtk.latitude : DEGREES(pushed.fused.latitude);
    double longitude = has_rtk ? pushed.rtk.longitude : DEGREES(pushed.fused.longitude);
    double height = pushed.altitude - pushed.home_altitude;
    if (!has_rtk && pushed.fused.visibleSatelliteNumber < FEWEST_SATELLITES)
        send_line("{\"position\":null}");
    else if (isnan(height))
        send_line("{\"position\":{\"latitude\":%.8f,\"longitude\":%.8f,\"altitude_m\":%.2f}}", latitude, longitude,
                  pushed.fused.altitude);
    else
        send_line("{\"position\":{\"latitude\":%.8f,\"longitude\":%.8f,\"altitude_m\":%.2f,\"height_m\":%.2f}}",
                  latitude, longitude, pushed.fused.altitude, height);
}

static void note_rtk(void) { pushed.rtk_ms = now_ms(); }

static void send_gimbal(void) {
    send_line("{\"gimbal_pitch\":%.1f,\"gimbal_roll\":%.1f,\"gimbal_yaw\":%.1f}", pushed.gimbal.x, pushed.gimbal.y,
              pushed.gimbal.z);
}

/* The quaternion turns the aircraft's forward, right and down into north, east and down. */
static void send_heading(void) {
    double w = pushed.attitude.q0, x = pushed.attitude.q1, y = pushed.attitude.q2, z = pushed.attitude.q3;
    if (w * w + x * x + y * y + z * z > 0.5)
        send_line("{\"aircraft_yaw\":%.1f}", DEGREES(atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))));
}

/* Sent as each second begins. The date comes apart from the time, so near midnight it may be a day out. */
static void send_time(void) {
    static T_DjiFcSubscriptionGpsTime last;
    int date = (int)pushed.date, time = (int)pushed.time, has_ticked = last && pushed.time != last;
    last = pushed.time;
    if (!has_ticked || !date || time < 2 || time > 235957) return;
    struct tm utc = {.tm_year = date / 10000 - 1900, .tm_mon = date / 100 % 100 - 1, .tm_mday = date % 100,
                     .tm_hour = time / 10000, .tm_min = time / 100 % 100, .tm_sec = time % 100};
    send_line("{\"utc_s\":%lld}", (long long)timegm(&utc));
}

/* The data is packed, so it is copied, never cast. */
static T_DjiReturnCode keep(void *field, size_t size, const uint8_t *data, uint16_t count, void (*then)(void)) {
    if (!data || count < size) return DJI_ERROR_SYSTEM_MODULE_CODE_INVALID_PARAMETER;
    pthread_mutex_lock(&pushed_lock);
    memcpy(field, data, size);
    if (then) then();
    pthread_mutex_unlock(&pushed_lock);
    return DJI_ERROR_SYSTEM_MODULE_CODE_SUCCESS;
}

/* A callback is not told its topic, so each topic needs its own. */
#define CALLBACK(field, then)                                                                            \
    static T_DjiReturnCode on_##field(const uint8_t *data, uint16_t count, const T_DjiDataTimestamp *at) { \
        (void)at;                                                                                        \
        return keep(&pushed.field, sizeof pushed.field, data, count, then);                              \
    }
CALLBACK(fused, send_position)
CALLBACK(rtk, note_rtk)
CALLBACK(rtk_state, NULL)
CALLBACK(gimbal, send_gimbal)
CALLBACK(attitude, send_heading)
CALLBACK(altitude, NULL)
CALLBACK(home_altitude, NULL)
CALLBACK(date, NULL)
CALLBACK(time, send_time)

/* ---- Calls that can fail or wait ---- */

struct call {
    const char *name;
    T_DjiReturnCode last;
    int worked;
};

/* Logs only a change, since a call that fails is made again for ever. */
static int succeeded(struct call *call, T_DjiReturnCode code) {
    call->worked = code == DJI_ERROR_SYSTEM_MODULE_CODE_SUCCESS;
    if (code != call->last && call->worked) fprintf(stderr, "hubwatch: %s works now\n", call->name);
    if (code != call->last && !call->worked)
        fprintf(stderr, "hubwatch: %s failed with 0x%08llX; trying on\n", call->name, (unsigned long long)code);
    call->last = code;
    return call->worked;
}

#define ONCE(call, attempt) ((call).worked || succeeded(&(call), attempt))
#define TOPIC(topic, hz, field) \
    {{.name = #topic}, DJI_FC_SUBSCRIPTION_TOPIC_##topic, DJI_DATA_SUBSCRIPTION_TOPIC_##hz##_HZ, on_##field}

/* The SDK allows four rates in all. These take three. */
static struct {
    struct call call;
    E_DjiFcSubscriptionTopic topic;
    E_DjiDataSubscriptionTopicFreq rate;
    DjiReceiveDataOfTopicCallback callback;
} topics[] = {
    TOPIC(POSITION_FUSED, 10, fused),
    TOPIC(GIMBAL_ANGLES, 10, gimbal),
    TOPIC(QUATERNION, 10, attitude),
    TOPIC(RTK_POSITION, 5, rtk),
    TOPIC(RTK_POSITION_INFO, 5, rtk_state),
    TOPIC(GPS_DATE, 5, date),
    TOPIC(GPS_TIME, 5, time),
    TOPIC(ALTITUDE_FUSED, 5, altitude),
    TOPIC(ALTITUDE_OF_HOMEPOINT, 1, home_altitude),
};

/* DJI counts the factor from the zoom lens's widest, 31.7 mm, in some places, and from the wide lens's in
 * others. The greatest factor, with digital zoom or without, tells which. Otherwise this gives 0. */
static double mm_per_zoom(double greatest) {
    static const struct { double greatest, mm; } scales[] = {
        {17.5, 31.7}, {175.4, 31.7}, {23.2, 23.75}, {200, 23.75}, {234.2, 23.75}};
    for (size_t i = 0; i < COUNT(scales); i++)
        if (greatest > 0.97 * scales[i].greatest && greatest < 1.03 * scales[i].greatest) return scales[i].mm;
    return 0;
}

static T_DjiReturnCode send_zoom(void) {
    static int told;
    T_DjiCameraManagerOpticalZoomParam zoom = {0};
    T_DjiReturnCode code = DjiCameraManager_GetOpticalZoomParam((E_DjiMountPosition)HUBWATCH_CAMERA_PORT, &zoom);
    if (code != DJI_ERROR_SYSTEM_MODULE_CODE_SUCCESS) return code;
    double focal = zoom.currentOpticalZoomFactor * mm_per_zoom(zoom.maxOpticalZoomFactor);
    if (focal > 0) {
        send_line("{\"focal_35mm\":%.1f,\"sensor_aspect\":1.333}", focal);
    } else if (zoom.maxOpticalZoomFactor > 0 && !told) {
        told = 1;
        fprintf(stderr, "hubwatch: zoom %g of %g is not an H20T's, so no focal length is sent\n",
                zoom.currentOpticalZoomFactor, zoom.maxOpticalZoomFactor);
    }
    return code;
}

/* With no echo the call succeeds and gives zeros. `exception` is undocumented, so the distance decides. */
static T_DjiReturnCode send_range(void) {
    T_DjiCameraManagerLaserRangingInfo laser = {0};
    T_DjiReturnCode code = DjiCameraManager_GetLaserRangingInfo((E_DjiMountPosition)HUBWATCH_CAMERA_PORT, &laser);
    if (code != DJI_ERROR_SYSTEM_MODULE_CODE_SUCCESS) return code;
    if (!laser.enable_lidar || laser.distance < NEAREST_DM || laser.distance > FARTHEST_DM)
        send_line("{\"range_m\":null,\"target\":null}");
    else
        send_line("{\"range_m\":%.1f,\"target\":{\"latitude\":%.8f,\"longitude\":%.8f,\"altitude_m\":%.1f}}",
                  laser.distance / 10.0, laser.latitude, laser.longitude, laser.altitude / 10.0);
    return code;
}

static void *poll_camera(void *unused) {
    struct {
        struct call call;
        T_DjiReturnCode (*send)(void);
        long long due_ms;
    } polls[] = {{{.name = "reading the zoom"}, send_zoom, 0}, {{.name = "reading the range"}, send_range, 0}};
    for (;; usleep(POLL_MS * 1000))
        for (size_t i = 0; i < COUNT(polls); i++)
            if (now_ms() >= polls[i].due_ms && !succeeded(&polls[i].call, polls[i].send()))
                polls[i].due_ms = now_ms() + HUBWATCH_RETRY_MS; /* Its timeouts would starve the other. */
    return unused;
}

/* ---- The pilot's line ---- */

static int has_window;

void hubwatch_psdk_prepare(void) {
    /* The floating window alone, with nothing to press. The SDK keeps these pointers. */
    static const char layout[] =
        "{\"version\":{\"major\":1,\"minor\":0},"
        "\"main_interface\":{\"floating_window\":{\"is_enable\":true},\"widget_list\":[]},"
        "\"config_interface\":{\"text_input_box\":{\"widget_name\":\"\",\"placeholder_text\":\"\",\"is_enable\":false},"
        "\"widget_list\":[]}}";
    static char name[] = "widget_config.json";
    static T_DjiWidgetFileBinaryArray file = {name, sizeof layout - 1, (const uint8_t *)layout};
    static T_DjiWidgetBinaryArrayConfig files = {1, &file};
    T_DjiReturnCode code = DjiWidget_Init();
    if (code == DJI_ERROR_SYSTEM_MODULE_CODE_SUCCESS) code = DjiWidget_RegDefaultUiConfigByBinaryArray(&files);
    has_window = code == DJI_ERROR_SYSTEM_MODULE_CODE_SUCCESS;
    if (!has_window) fprintf(stderr, "hubwatch: the floating window failed with 0x%08llX\n", (unsigned long long)code);
}

/* Takes all that waits, so that only the newest is shown. `edge doctor` knocks with an empty one. */
static int receive_line(int listener, char *line) {
    int has_come = 0;
    for (ssize_t length; (length = recv(listener, line, LINE_BYTES - 1, MSG_DONTWAIT)) >= 0;)
        if (length) {
            line[length] = 0;
            has_come = 1;
        }
    for (char *at = line; *at; at++)
        if (*at < ' ' || *at > '~') *at = ' ';
    return has_come;
}

static void *show_lines(void *unused) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(HUBWATCH_CONTROLLER_PORT), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address))
        fprintf(stderr, "hubwatch: cannot take status lines on port %d: %s\n", HUBWATCH_CONTROLLER_PORT, strerror(errno));
    struct call showing = {.name = "showing the status line"};
    char line[LINE_BYTES] = "", shown[LINE_BYTES] = "";
    for (long long heard_ms = now_ms() - SILENT_MS, shown_ms = 0;; usleep(LINE_EVERY_MS * 1000)) {
        if (receive_line(listener, line)) heard_ms = now_ms();
        if (now_ms() - heard_ms >= SILENT_MS) strcpy(line, "HUBWATCH IS SILENT | not inspecting");
        if (!strcmp(line, shown) && now_ms() - shown_ms < REPEAT_MS) continue;
        succeeded(&showing, DjiWidgetFloatingWindow_ShowMessage(strcpy(shown, line)));
        shown_ms = now_ms();
    }
    return unused;
}

/* ---- Starting ---- */

static int start_thread(void *(*work)(void *)) {
    pthread_t thread;
    int error = pthread_create(&thread, NULL, work, NULL);
    return error ? error : pthread_detach(thread);
}

/* The camera may boot after us. What fails is tried again, and holds up nothing else. */
static void *set_up(void *unused) {
    struct call liveview = {.name = "DjiLiveview_Init"}, stream = {.name = "DjiLiveview_StartH264Stream"},
                subscription = {.name = "DjiFcSubscription_Init"}, camera = {.name = "DjiCameraManager_Init"},
                polling = {.name = "starting a thread"};
    for (;; usleep(HUBWATCH_RETRY_MS * 1000)) {
        /* The default source is whatever the pilot sees. Naming a lens could switch the pilot's picture. */
        int all = ONCE(liveview, DjiLiveview_Init()) &&
                  ONCE(stream, DjiLiveview_StartH264Stream((E_DjiLiveViewCameraPosition)HUBWATCH_CAMERA_PORT,
                                                           DJI_LIVEVIEW_CAMERA_SOURCE_DEFAULT, on_video));
        all &= ONCE(subscription, DjiFcSubscription_Init());
        for (size_t i = 0; subscription.worked && i < COUNT(topics); i++)
            all &= ONCE(topics[i].call,
                        DjiFcSubscription_SubscribeTopic(topics[i].topic, topics[i].rate, topics[i].callback));
        all &= ONCE(camera, DjiCameraManager_Init()) && ONCE(polling, (T_DjiReturnCode)start_thread(poll_camera));
        if (all) return unused;
    }
}

int hubwatch_psdk_start(void) {
    if (video) return 0;
    decimal_points = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    video = hubwatch_forwarder_open(HUBWATCH_FORWARDER_ADDRESS);
    telemetry = video ? hubwatch_forwarder_open(HUBWATCH_TELEMETRY_ADDRESS) : NULL;
    int error = telemetry ? start_thread(set_up) : errno;
    if (error) {
        fprintf(stderr, "hubwatch: cannot serve %s and %s: %s\n", HUBWATCH_FORWARDER_ADDRESS,
                HUBWATCH_TELEMETRY_ADDRESS, strerror(error));
        hubwatch_forwarder_close(video);
        hubwatch_forwarder_close(telemetry);
        video = telemetry = NULL;
    } else if (!has_window || start_thread(show_lines)) {
        fputs("hubwatch: the controller gets no status line: hubwatch_psdk_prepare() failed or was not called\n", stderr);
    }
    return error;
}
