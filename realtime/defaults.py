"""The choices and defaults that the library and the command line share.

`--help` imports this module, so it must not load a third-party library. For that reason it restates the trainer names
of `calibration`, and a test keeps them equal.
"""

from ..engines.defaults import DEFAULT_ENGINE as DEFAULT_ENGINE
from ..engines.defaults import ENGINE_NAMES as ENGINE_NAMES

DEFAULT_MIN_SCORE = 0.5
DEFAULT_CAMERA_SIZE_WH = (1280, 720)
STILL_FRAME_RATE_HZ = 30  # still images have no timestamps; where one is needed, they count as a video of this rate

# Gaze
METHOD_NAMES = ("network", "four-box", "hough")
DEFAULT_METHOD = "network"
TRAINER_NAMES = ("lm", "br", "scg")
DEFAULT_TRAINER = "br"
TARGET_COUNTS = (4, 9)
DEFAULT_TARGET_COUNT = 9
DEFAULT_TARGET_DURATION_S = 2.6
DEFAULT_BACKGROUND = "#808080"  # white would cause reflections in glasses

# Dogs
LANDMARK_METHODS = ("network", "cascade")
DEFAULT_LANDMARK_METHOD = "network"
DEFAULT_TOLERANCE = 0.2
MAX_DOG_COUNT = 12
DEFAULT_DOG_COUNT = 1
DEFAULT_PHOTO_COUNT = 10
DEFAULT_PHOTO_INTERVAL_S = 2
SOUND_NAMES = ("squeak", "whistle", "meow")
DEFAULT_SOUND = "squeak"
