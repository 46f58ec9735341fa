/* A stand-in: see dji_liveview.h. */
#pragma once
#include "dji_liveview.h"

typedef struct { char *fileName; uint32_t fileSize; const uint8_t *fileBinaryArray; } T_DjiWidgetFileBinaryArray;
typedef struct { uint16_t binaryArrayCount; T_DjiWidgetFileBinaryArray *fileBinaryArrayList; } T_DjiWidgetBinaryArrayConfig;

T_DjiReturnCode DjiWidget_Init(void);
T_DjiReturnCode DjiWidget_RegDefaultUiConfigByBinaryArray(const T_DjiWidgetBinaryArrayConfig *);
T_DjiReturnCode DjiWidgetFloatingWindow_ShowMessage(const char *);
