/* A stand-in: see dji_liveview.h. */
#pragma once
#include "dji_liveview.h"

typedef enum { FAKE_MOUNT_PORT_1 = 1 } E_DjiMountPosition;
typedef struct { float currentOpticalZoomFactor, maxOpticalZoomFactor; } T_DjiCameraManagerOpticalZoomParam;
typedef struct {
    double longitude, latitude; /* degrees */
    int32_t altitude, distance; /* decimetres */
    int16_t screenX, screenY;
    bool enable_lidar;
    uint8_t exception;
} T_DjiCameraManagerLaserRangingInfo;

T_DjiReturnCode DjiCameraManager_Init(void);
T_DjiReturnCode DjiCameraManager_GetOpticalZoomParam(E_DjiMountPosition, T_DjiCameraManagerOpticalZoomParam *);
T_DjiReturnCode DjiCameraManager_GetLaserRangingInfo(E_DjiMountPosition, T_DjiCameraManagerLaserRangingInfo *);
