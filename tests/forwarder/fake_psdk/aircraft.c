/* A program round hubwatch_psdk.c, with a fake SDK beneath it. Standard input drives it, a line at a time:
 *
 *   topic NUMBER HEX   pushes those bytes        zoom FACTOR GREATEST    range DECIMETRES LATITUDE LONGITUDE
 *   video HEX          pushes those bytes        fail MASK               hang (the range and the window never answer again)
 *
 * Its argument is the first MASK: which calls fail. It aborts where the real SDK's rules are broken.
 * It prints the window's layout, and then each message that the window is given. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "dji_camera_manager.h"
#include "dji_fc_subscription.h"
#include "dji_widget.h"
#include "hubwatch_forwarder.h"

enum { LIVEVIEW = 1, STREAM = 2, SUBSCRIPTION = 4, RTK = 8, CAMERA = 16, ZOOM = 32, RANGE = 64 };
enum { WIDGET = 128, WINDOW = 256, PREPARING = 512, STARTED = 1024, TIMEOUT = 0xE1 };
static const unsigned MOST_HZ[FAKE_TOPICS] = {200, 50, 5, 5, 5, 5, 200, 1, 200};

static _Atomic int failing, ready, hanging, distance;
static _Atomic float zoom, greatest_zoom;
static _Atomic double latitude, longitude;
static _Atomic FakeVideoCallback on_video;
static _Atomic DjiReceiveDataOfTopicCallback on_topic[FAKE_TOPICS];

static T_DjiReturnCode begin(int part) {
    assert(!(ready & part));
    if (failing & part) return TIMEOUT;
    ready |= part;
    return 0;
}

T_DjiReturnCode DjiLiveview_Init(void) { return begin(LIVEVIEW); }
T_DjiReturnCode DjiFcSubscription_Init(void) { return begin(SUBSCRIPTION); }
T_DjiReturnCode DjiCameraManager_Init(void) { return begin(CAMERA); }

T_DjiReturnCode DjiLiveview_StartH264Stream(E_DjiLiveViewCameraPosition port, E_DjiLiveViewCameraSource source,
                                            FakeVideoCallback callback) {
    assert(ready & LIVEVIEW && port == 1 && source == DJI_LIVEVIEW_CAMERA_SOURCE_DEFAULT);
    if (begin(STREAM)) return TIMEOUT;
    on_video = callback;
    return 0;
}

T_DjiReturnCode DjiFcSubscription_SubscribeTopic(E_DjiFcSubscriptionTopic topic, E_DjiDataSubscriptionTopicFreq hz,
                                                 DjiReceiveDataOfTopicCallback callback) {
    assert(ready & SUBSCRIPTION && !on_topic[topic] && hz <= MOST_HZ[topic]);
    if (failing & RTK && (topic == FAKE_TOPIC(RTK_POSITION) || topic == FAKE_TOPIC(RTK_POSITION_INFO))) return TIMEOUT;
    on_topic[topic] = callback;
    return 0;
}

T_DjiReturnCode DjiCameraManager_GetOpticalZoomParam(E_DjiMountPosition port, T_DjiCameraManagerOpticalZoomParam *out) {
    assert(ready & CAMERA && port == 1);
    *out = (T_DjiCameraManagerOpticalZoomParam){zoom, greatest_zoom};
    return failing & ZOOM ? TIMEOUT : 0;
}

T_DjiReturnCode DjiCameraManager_GetLaserRangingInfo(E_DjiMountPosition port, T_DjiCameraManagerLaserRangingInfo *out) {
    assert(ready & CAMERA && port == 1);
    while (hanging) pause();
    *out = (T_DjiCameraManagerLaserRangingInfo){longitude, latitude, 1234, distance, 500, 500, true, 0};
    return failing & RANGE ? TIMEOUT : 0;
}

T_DjiReturnCode DjiWidget_Init(void) {
    assert(!(ready & STARTED));
    return begin(WIDGET);
}

T_DjiReturnCode DjiWidget_RegDefaultUiConfigByBinaryArray(const T_DjiWidgetBinaryArrayConfig *files) {
    const T_DjiWidgetFileBinaryArray *file = files->fileBinaryArrayList;
    assert(ready & WIDGET && !(ready & STARTED) && !strcmp(file->fileName, "widget_config.json"));
    printf("%.*s\n", (int)file->fileSize, (const char *)file->fileBinaryArray);
    return 0;
}

T_DjiReturnCode DjiWidgetFloatingWindow_ShowMessage(const char *text) {
    static time_t second;
    static size_t bytes;
    if (second != time(NULL)) second = time(NULL), bytes = 0;
    bytes += strlen(text);
    assert(ready & WIDGET && ready & STARTED && strlen(text) < 255 && bytes <= 2000);
    while (hanging) pause();
    if (failing & WINDOW) return TIMEOUT;
    puts(text);
    return 0;
}

static uint32_t from_hex(const char *text, uint8_t *bytes) {
    uint32_t count = 0;
    for (; text[0] && text[1] && text[0] != '\n'; text += 2) bytes[count++] = (uint8_t)strtol((char[]){text[0], text[1], 0}, NULL, 16);
    return count;
}

int main(int argc, char **argv) {
    static char line[1 << 18];
    static uint8_t odd[1 + sizeof line], *bytes = odd + 1; /* The SDK promises no alignment. */
    failing = argc > 1 ? atoi(argv[1]) : 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (!(failing & PREPARING)) hubwatch_psdk_prepare();
    ready |= STARTED; /* DjiCore_ApplicationStart */
    if (hubwatch_psdk_start()) return 1;
    while (fgets(line, sizeof line, stdin)) {
        int number, start = 0;
        double a, b;
        if (sscanf(line, "topic %d %n", &number, &start) == 1 && on_topic[number])
            on_topic[number](bytes, (uint16_t)from_hex(line + start, bytes), NULL);
        if (!strncmp(line, "video ", 6) && on_video) on_video(FAKE_LIVEVIEW_PORT_1, bytes, from_hex(line + 6, bytes));
        if (sscanf(line, "zoom %lf %lf", &a, &b) == 2) { greatest_zoom = (float)b; zoom = (float)a; }
        if (sscanf(line, "range %d %lf %lf", &number, &a, &b) == 3) { latitude = a; longitude = b; distance = number; }
        if (sscanf(line, "fail %d", &number) == 1) failing = number;
        if (!strcmp(line, "hang\n")) hanging = 1;
    }
    return 0;
}
