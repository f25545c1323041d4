"""Gaze recordings with known fixations, in the format that eyecontact writes."""

import json

import numpy as np
from eyecontact.realtime.gaze.gaze_csv import CSV_HEADER

FRAME_RATE_HZ = 30
SCREEN_DOCUMENT = {"size_px": [1600, 900], "size_mm": [344, 194], "name": None, "distance_mm": 520}


def simulate_gaze(fixations, noise_px=8, seed=0):
    """Return the times and the gaze for `fixations`: pairs of a duration and a position, or None for closed eyes."""
    positions_px = []
    for duration_s, position_px in fixations:
        positions_px += [position_px or (np.nan, np.nan)] * round(FRAME_RATE_HZ * duration_s)
    times_s = np.arange(len(positions_px)) / FRAME_RATE_HZ
    return times_s, positions_px + np.random.default_rng(seed).normal(0, noise_px, (len(positions_px), 2))


def write_recording(path, fixations, markers="", participant="p01"):
    """Write a recording, its marker rows, and metadata in the earliest layout, which had no validations."""
    lines = [CSV_HEADER]
    for frame_index, (time_s, (x, y)) in enumerate(zip(*simulate_gaze(fixations), strict=True)):
        cells = "0,,,,,eyes_shut,1,2,3,,0.00,1" if np.isnan(x) else f"1,{x:.1f},{y:.1f},0,0,ok,1,2,3,1,0.70,0"
        lines.append(f"{frame_index},{time_s:.3f}000,{cells}\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines))
    metadata = {
        "format": "eyecontact-recording",
        "version": 1,
        "started": "2027-01-01T10:00:00+00:00",
        "screen": SCREEN_DOCUMENT,
        "profile": {"name": participant},
        "validation": None,
    }
    path.with_name(f"{path.name}.json").write_text(json.dumps(metadata))
    if markers:
        path.with_suffix(".markers.csv").write_text(f"time_s,event,text,stimulus\n{markers}")
    return path
