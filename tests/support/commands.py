"""Command lines for the `prepare_command` fixture, and helpers that inspect what they wrote."""

from pathlib import Path

import av

from support.synthetic_keypoints import read_directory_contents

CALIBRATE = "calibrate targets --targets targets.csv --screen 1600x900 --profile"
EVALUATE = "evaluate dataset --model hands --out figures"
TRACK_CAMERA = "track --headless --profile person.json --out gaze.csv"
TRACK_VIDEO = "track face.mp4 --headless --profile person.json"
TRACK_KEYPOINTS = "keypoints track --model model --out tracks"

# Each command that saves files, and the path that its error must name when the write fails.
OUTPUT_PATH_BY_COMMAND = {
    f"{CALIBRATE} person.json": "person.json",
    "drift face.mp4 --at 800,450 --profile person.json": "person.json",
    f"{TRACK_VIDEO} --out new.csv": "new.csv",
    f"{TRACK_VIDEO} --out study/a.csv --overwrite": "a.csv",
    "detect eyes face.mp4 --draw drawn": "frame-000000.jpg",
    "dogs face.mp4 --headless --out photos": "photos",
    EVALUATE: "figures.json",
    "report study --out report.html": "report.html",
    "export study --out bids": "bids/sub-p01",
    "batch eyes . --out results": "batch.json",
    "keypoints new other walk.mp4 --points a,b --frames 2": "other/frames",
    "keypoints add project walk.mp4 --frames 2": "project/frames",
    "keypoints add project --points head,left,tail,right": "project.json",
    "keypoints import project other": "other/frames",
    "keypoints export project --out coco": "coco/images",
    f"{TRACK_KEYPOINTS} walk.mp4 --overwrite": "walk.json",
}


def read_working_directory():
    """Return the content of every file under the working directory, except lock files."""
    return {path: content for path, content in read_directory_contents(Path()).items() if path.name != ".lock"}


def count_video_frames(path):
    with av.open(path) as video:
        return sum(len(packet.decode()) for packet in video.demux(video=0) if not packet.is_corrupt)
