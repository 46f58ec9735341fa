"""Pictures in which the tiny bundle finds a hub."""

import cv2
import numpy as np

HUB_BGR = 40, 60, 220


def scene(x=100):
    return cv2.circle(np.full((180, 320, 3), (120, 110, 60), np.uint8), (x, 80), 35, HUB_BGR, -1)


def save_video(path, frames):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 30, (320, 180))
    for number in range(frames):
        writer.write(scene(100 + 4 * min(number % 50, 50 - number % 50)))
    writer.release()
    return path
