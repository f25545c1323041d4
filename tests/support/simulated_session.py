"""Run commands in front of a fake camera whose simulated participant looks at every calibration target.

The argument is a JSON object that maps each command line to a path or null. Once that file is written, the command gets
SIGTERM, which closes its window.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

import cv2
from eyecontact.realtime.gaze.procedure.stages import TargetStage
from eyecontact.realtime.gaze.procedure.state_machine import CalibrationProcedure
from eyecontact.realtime.simulation import SimulatedParticipant
from eyecontact.realtime.sources import camera
from eyecontact.tools.cli import main

from support.fake_camera import FakeCameras
from support.gaze import FRAME_SIZE_WH, SCREEN, SCREEN_CENTER_PX


def is_written(path):
    """Return whether `path` exists and, if it is a recording, is past the first row, which SIGTERM would roll back."""
    return path.exists() and (path.suffix != ".csv" or path.read_text().count("\n") > 2)


def run_commands(stop_path_by_command):
    participant = SimulatedParticipant(SCREEN, size_wh=FRAME_SIZE_WH)
    process_result = CalibrationProcedure.process_result
    target_px = SCREEN_CENTER_PX
    stop_path = None

    def follow_target(procedure, result):
        nonlocal target_px
        process_result(procedure, result)
        participant.screen = procedure.plan.screen
        if isinstance(procedure.stage, TargetStage):
            target_px = procedure.stage.target.position_px

    def create_image(_):
        nonlocal stop_path
        if stop_path and is_written(Path(stop_path)):
            stop_path = None
            os.kill(os.getpid(), signal.SIGTERM)
        return participant.render_frame(participant.compute_pose(target_px, time.perf_counter()))

    cameras = FakeCameras()
    cameras.add_device(create_image=create_image, frame_rate_hz=40)
    CalibrationProcedure.process_result = follow_target
    camera.enumerate_cameras = cameras.enumerate_cameras
    cv2.VideoCapture = cameras.open
    for command in stop_path_by_command:
        stop_path = stop_path_by_command[command]
        main(command.split(), standalone_mode=False)


if __name__ == "__main__":
    run_commands(json.loads(sys.argv[1]))
