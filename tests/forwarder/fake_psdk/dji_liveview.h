/* A stand-in of our own writing for the few declarations of the Payload SDK that hubwatch_psdk.c uses.
 * It declares nothing that commands the aircraft or the camera, so such a call would not compile. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef uint64_t T_DjiReturnCode;
enum { DJI_ERROR_SYSTEM_MODULE_CODE_SUCCESS, DJI_ERROR_SYSTEM_MODULE_CODE_INVALID_PARAMETER = 0xE3 };

typedef enum { FAKE_LIVEVIEW_PORT_1 = 1 } E_DjiLiveViewCameraPosition;
typedef enum { DJI_LIVEVIEW_CAMERA_SOURCE_DEFAULT } E_DjiLiveViewCameraSource;
typedef void (*FakeVideoCallback)(E_DjiLiveViewCameraPosition, const uint8_t *, uint32_t);

T_DjiReturnCode DjiLiveview_Init(void);
T_DjiReturnCode DjiLiveview_StartH264Stream(E_DjiLiveViewCameraPosition, E_DjiLiveViewCameraSource, FakeVideoCallback);
