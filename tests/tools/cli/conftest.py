import pytest
from eyecontact.calibration import calibration_targets
from support.fake_dog_engines import render_dogs
from support.gaze import SCREEN, SCREEN_CENTER_PX, create_fixation_pose
from support.media import write_image, write_video


@pytest.fixture
def gaze_video_path(simulated_participant, tmp_path):
    """A video of five frames: three that fixate the screen's center, one with closed eyes, and one without a face."""
    poses = [create_fixation_pose(SCREEN_CENTER_PX)] * 3 + [create_fixation_pose(SCREEN_CENTER_PX, eye_closure=1)]
    images = [simulated_participant.render_frame(pose) for pose in poses]
    return write_video(tmp_path / "clip.mp4", [*images, simulated_participant.render_frame()])


@pytest.fixture
def calibration_args(simulated_participant, tmp_path):
    """The source, `--targets` and `--screen` of a calibration from dots/0.png to dots/3.png and dots.csv."""
    rows = ["frame,x,y\n"]
    for index, (x, y) in enumerate(calibration_targets(4, SCREEN)):
        write_image(tmp_path / f"dots/{index}.png", simulated_participant.render_frame(create_fixation_pose((x, y))))
        rows.append(f"{index},{x},{y}\n")
    (tmp_path / "dots.csv").write_text("".join(rows))
    return tmp_path / "dots", "--targets", tmp_path / "dots.csv", "--screen", "1600x900"


@pytest.fixture
def dog_video_path(fake_dog_engines, tmp_path):
    """A video of two dogs, of which the second faces the camera only from the sixth frame on."""
    images = [render_dogs("facing", "turned")] * 5 + [render_dogs("facing", "facing")] * 8
    return write_video(tmp_path / "dogs.mp4", images)
