/* A stand-in: see dji_liveview.h. */
#pragma once
#include "dji_liveview.h"

#define FAKE_TOPIC(name) DJI_FC_SUBSCRIPTION_TOPIC_##name
typedef enum {
    FAKE_TOPIC(POSITION_FUSED), FAKE_TOPIC(GIMBAL_ANGLES), FAKE_TOPIC(RTK_POSITION), FAKE_TOPIC(RTK_POSITION_INFO),
    FAKE_TOPIC(GPS_DATE), FAKE_TOPIC(GPS_TIME), FAKE_TOPIC(ALTITUDE_FUSED), FAKE_TOPIC(ALTITUDE_OF_HOMEPOINT),
    FAKE_TOPIC(QUATERNION), FAKE_TOPICS
} E_DjiFcSubscriptionTopic;

#define FAKE_RATE(hz) DJI_DATA_SUBSCRIPTION_TOPIC_##hz##_HZ = hz
typedef enum { FAKE_RATE(1), FAKE_RATE(5), FAKE_RATE(10), FAKE_RATE(50) } E_DjiDataSubscriptionTopicFreq;

#pragma pack(1)
typedef struct { double longitude, latitude; float altitude; uint16_t visibleSatelliteNumber; } T_DjiFcSubscriptionPositionFused;
typedef struct { double longitude, latitude; float hfsl; } T_DjiFcSubscriptionRtkPosition;
#pragma pack()
typedef struct { float x, y, z; } T_DjiFcSubscriptionGimbalAngles;
typedef struct { float q0, q1, q2, q3; } T_DjiFcSubscriptionQuaternion;
typedef uint8_t T_DjiFcSubscriptionRtkPositionInfo;
typedef uint32_t T_DjiFcSubscriptionGpsDate, T_DjiFcSubscriptionGpsTime;
typedef float T_DjiFcSubscriptionAltitudeFused, T_DjiFcSubscriptionAltitudeOfHomePoint;

typedef struct FakeTimestamp T_DjiDataTimestamp;
typedef T_DjiReturnCode (*DjiReceiveDataOfTopicCallback)(const uint8_t *, uint16_t, const T_DjiDataTimestamp *);

T_DjiReturnCode DjiFcSubscription_Init(void);
T_DjiReturnCode DjiFcSubscription_SubscribeTopic(E_DjiFcSubscriptionTopic, E_DjiDataSubscriptionTopicFreq,
                                                 DjiReceiveDataOfTopicCallback);
