"""Helpers for testing frame sources."""

import itertools
import threading

import numpy as np
from eyecontact.realtime import open_source


def iter_frames(source_name):
    return open_source(source_name).frames(threading.Event())


def read_frames(source_name):
    return list(iter_frames(source_name))


def take_frames(frames, frame_count):
    return list(itertools.islice(frames, frame_count))


def create_gray_images(image_count):
    """Return uniform BGR images with the intensities 20, 24, 28 and so on."""
    return [np.full((48, 64, 3), 20 + 4 * index, np.uint8) for index in range(image_count)]


def create_corner_marker_image():
    """Return a black BGR image with a white top-left corner."""
    image = np.zeros((48, 64, 3), np.uint8)
    image[:16, :16] = 255
    return image


def find_brightest_corner(gray):
    """Return the index of the brightest corner, clockwise from the top left."""
    return np.argmax([gray[4, 4], gray[4, -4], gray[-4, -4], gray[-4, 4]])


def shorten_reconnect_timeouts(monkeypatch):
    monkeypatch.setattr("eyecontact.realtime.sources.live.RETRY_INTERVAL_S", 0.02)
    monkeypatch.setattr("eyecontact.realtime.sources.live.LiveSource.reconnect_timeout_s", 0.5)
    monkeypatch.setattr("eyecontact.realtime.sources.camera.FROZEN_TIMEOUT_S", 0.1)
