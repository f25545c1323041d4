"""One fuzz target per file reader.

Each `prepare_*` function writes valid files into `directory`. It returns the paths that may be corrupted, and a
function that reads the files and uses their content. That function writes only under `directory / "out"`.
"""

import dataclasses
import json
from functools import partial

import numpy as np
from eyecontact.calibration import Participant, ProfileStore, load_profile, read_targets, save_profile
from eyecontact.calibration.evaluation.data_quality import Validation, ValidationSamples
from eyecontact.calibration.storage.schemas import ValidationSchema
from eyecontact.calibration.storage.target_files import read_target_list
from eyecontact.engines import Model
from eyecontact.engines.common.errors import EyecontactError
from eyecontact.engines.common.json_files import to_builtins
from eyecontact.realtime import Frame
from eyecontact.realtime.keypoints.tracker import KeypointTrackerFactory
from eyecontact.realtime.objects.tracker import ObjectTrackerFactory
from eyecontact.realtime.pointer.actions import Adjustment
from eyecontact.realtime.pointer.settings import PointerSettings, load_settings, save_settings
from eyecontact.realtime.sources import ImageSource
from eyecontact.tools.datasets import read_dataset
from eyecontact.tools.evaluation.pose import evaluate_pose_model
from eyecontact.tools.keypoints.arena import Arena, Scale, save_arena
from eyecontact.tools.keypoints.dataset import load_samples
from eyecontact.tools.keypoints.project_loader import open_project
from PIL import ExifTags, Image

from support.cli import run_cli
from support.gaze import SCREEN
from support.media import create_noise_image, write_image
from support.synthetic_detections import DATASET_WRITERS, generate_scenes, write_label_studio, write_yolo_pose
from support.synthetic_keypoints import (
    FRAME_SIZE_WH,
    make_random_poses,
    write_deeplabcut_project,
    write_keypoint_model,
    write_keypoint_project,
    write_motion_video,
)
from support.synthetic_recordings import write_recording

TARGETS = [(100, 100), (1500, 100), (100, 800), ("90%", "90%"), (800, 450)]
VALIDATION = Validation(
    "2027-01-01T10:00:00+00:00",
    dataclasses.replace(SCREEN, distance_mm=520),
    False,
    (ValidationSamples((400, 300), np.arange(3) / 30, np.array([(410, 290), (np.nan, np.nan), (400, 310)])),),
)


def run_command(*args):
    """Return the command's output, or raise its error message as an `EyecontactError`."""
    result = run_cli(*args)
    if result.exit_code:
        raise EyecontactError(result.stderr)
    return result.stdout


def assert_finite(*values):
    json.dumps(values, allow_nan=False, default=np.ndarray.tolist)


def update_json(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def shrink_profile(profile):
    """Return `profile` with two samples per target, so that mutations also reach its other fields."""
    target_samples = tuple(dataclasses.replace(samples, rows=samples.rows[:2]) for samples in profile.dots)
    return dataclasses.replace(profile, dots=target_samples, drift=target_samples[0], validation=VALIDATION, name="p01")


def prepare_profile(directory, profile, **fields):
    path = directory / "p.json"
    save_profile(shrink_profile(profile), path)
    if fields:
        update_json(path, **fields)

    def use_files():
        loaded = load_profile(path)
        gaze_px = loaded.gaze_model(profile.dots[0].rows)
        assert_finite(gaze_px, loaded.reference_head_position, str(loaded.validation), str(loaded.quality))
        assert loaded.head_pose_range
        save_profile(loaded, directory / "out/p.json")

    return [path], use_files


def prepare_participant(directory, profile):
    participant = Participant.from_name("p01", directory)
    participant.save(shrink_profile(profile))
    destination = Participant("p01", directory / "out")
    return [participant.profile_path], lambda: destination.save(participant.load())


def prepare_last_used_profile(directory, profile):
    store = ProfileStore(directory)
    save_profile(shrink_profile(profile), store.resolve_path("p01"))
    store.set_last_used_path(store.resolve_path("p01"))

    def use_files():
        return store.load() if store.resolve_path().exists() else store.resolve_path().resolve()

    return [directory / "last-profile.txt"], use_files


def prepare_targets(directory, _, read_file):
    path = directory / "targets.csv"
    rows = (f"{frame_index},{x},{y},calibration\n" for frame_index, (x, y) in enumerate(TARGETS))
    path.write_text("frame,x,y,role\n" + "".join(rows))
    return [path], lambda: assert_finite(read_file(path, SCREEN))


def prepare_study(directory, _, args):
    markers = "0,start,one,cat.png\n0.1,marker,key,\n0.3,end,,\n0.3,start,two,\n"
    path = write_recording(directory / "gaze.csv", [(0.2, (400, 300)), (0.1, None), (0.2, (900, 500))], markers)
    metadata_path = directory / "gaze.csv.json"
    update_json(metadata_path, validations=[to_builtins(ValidationSchema.from_validation(VALIDATION))])
    areas = "area,left,top,right,bottom,number\nface,0,0,500,400,1\nlogo,8,8,90,90,\n"
    (directory / "gaze.areas.csv").write_text(areas)
    write_image(directory / "cat.png", create_noise_image(0))

    def use_files():
        run_command(*args, path, "--out", directory / "out/result")
        assert any(directory.glob("out/*"))

    # The recording is listed twice, so that it is mutated twice as often.
    return [path, path, metadata_path, *directory.glob("gaze.*.csv")], use_files


def prepare_dataset(directory, _, write_dataset):
    write_dataset(directory, generate_scenes(3))

    def use_files():
        dataset = read_dataset(directory)
        annotations = [annotation for image in dataset.images for annotation in image.annotations]
        assert_finite([(annotation.box, annotation.points, annotation.polygon) for annotation in annotations])
        " ".join(dataset.labels + dataset.point_names).encode()

    return [path for path in sorted(directory.rglob("*.*")) if path.suffix != ".png"], use_files


def prepare_keypoint_project(directory, _):
    write_keypoint_project(directory, make_random_poses(2))
    video_path = write_motion_video(directory / "walk.mp4", 3)
    run_command("keypoints", "add", directory, video_path, "--frames", 1, "--pick", "even")

    def use_files():
        project = open_project(directory)
        load_samples(project)
        assert_finite(
            [np.array(frame.frame_index or 0, float) for frame in project.frames], len(project.missing_sources)
        )
        run_command("keypoints", "export", directory, "--out", directory / "out/result")

    return [directory / "project.json"], use_files


def prepare_deeplabcut_project(directory, _):
    config = "bodyparts: [head, left, tail]\nskeleton:\n- - head\n  - tail\nvideo_sets:\n  walk.mp4:\n    crop: 0, 1"
    table_path = write_deeplabcut_project(directory, make_random_poses(2), config=config)
    use_files = partial(run_command, "keypoints", "import", directory, directory / "out/result")
    return [table_path, directory / "config.yaml"], use_files


def prepare_coco_keypoints(directory, _):
    project_path = write_keypoint_project(directory / "a", make_random_poses(2))
    run_command("keypoints", "export", project_path, "--out", directory / "b")
    use_files = partial(run_command, "keypoints", "import", directory / "b", directory / "out/result")
    return [directory / "b/keypoints.json"], use_files


def prepare_dataset_keypoints(directory, _, write_dataset):
    write_dataset(directory, generate_scenes(1))
    use_files = partial(run_command, "keypoints", "import", directory, directory / "out/result")
    return [path for path in sorted(directory.rglob("*.*")) if path.suffix != ".png"], use_files


def prepare_tracks(directory, _):
    model_directory = write_keypoint_model(directory / "model")
    video_path = write_motion_video(directory / "walk.mp4", 4)
    run_command("keypoints", "track", video_path, "--model", model_directory, "--out", directory / "t")
    arena_path = directory / "arena.json"
    zones = {"nest": ((0, 0), (200, 0), (200, 200))}
    save_arena(Arena(FRAME_SIZE_WH, Scale(((0, 0), (100, 0)), 5, "cm"), zones), arena_path)

    def use_files():
        output = run_command("keypoints", "measure", directory / "t/walk.csv", "--arena", arena_path)
        assert ",inf" not in output.partition("\n")[2]

    return [arena_path, *(directory / f"t/walk.{suffix}" for suffix in ("csv", "frames.csv", "json"))], use_files


def prepare_keypoint_card(directory, _):
    model_directory = write_keypoint_model(directory / "model")
    update_json(model_directory / "card.json", learnt=["0"], held_out=["1"])
    project_path = write_keypoint_project(directory / "project", make_random_poses(1))

    def use_files():
        assert_finite(evaluate_pose_model(open_project(project_path), model_directory, engine="cpu").to_json())
        assert isinstance(KeypointTrackerFactory(model_directory).model.allows_fp16, bool)

    return [model_directory / "card.json"], use_files


def prepare_detector_card(directory, _):
    shipped_directory = Model.from_shipped("hands").directory
    (directory / "model.onnx").write_bytes((shipped_directory / "model.onnx").read_bytes())
    (directory / "card.json").write_text(json.dumps(json.loads((shipped_directory / "card.json").read_bytes())))

    def use_files():
        with ObjectTrackerFactory(directory, 0.05, "cpu")() as process_frame:
            result = process_frame(Frame.from_bgr("noise", 0, 0, create_noise_image(0)))
        assert_finite([detection.to_json() for detection in result.objects])

    return [directory / "card.json"], use_files


def prepare_pointer_settings(directory, _):
    path = directory / "pointer.json"
    save_settings(PointerSettings(), path)

    def use_files():
        settings = load_settings(path).apply_adjustment(Adjustment.LENGTHEN_DWELL)
        save_settings(settings, directory / "out/pointer.json")

    return [path], use_files


def prepare_images(directory, _):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2027:01:01 10:00:00"
    pixels = create_noise_image(0, (16, 12))
    for suffix in ("avif", "bmp", "jp2", "jpg", "png", "ppm", "tif", "webp"):
        mode = "RGB" if suffix in ("jpg", "ppm") else "RGBA"
        Image.fromarray(pixels).convert(mode).save(directory / f"a.{suffix}", exif=exif)
    write_image(directory / "deep.png", pixels.astype(np.uint16) * 16)
    write_image(directory / "float.tif", pixels / np.float32(255))

    def use_files():
        source = ImageSource(directory)
        for frame in source.frames(None):
            assert frame.bgr().dtype == np.uint8
            assert source.get_capture_time(frame).year

    return sorted(directory.iterdir()), use_files


FUZZ_TARGETS = {
    "profile": prepare_profile,
    "profile_to_refit": partial(prepare_profile, mapping={"name": "earlier"}),
    "participant": prepare_participant,
    "last_used_profile": prepare_last_used_profile,
    "targets": partial(prepare_targets, read_file=read_targets),
    "target_list": partial(prepare_targets, read_file=read_target_list),
    "report": partial(prepare_study, args=["report"]),
    "bids": partial(prepare_study, args=["export", "--format", "bids"]),
    "pymovements": partial(prepare_study, args=["export", "--format", "pymovements"]),
    **{
        writer.__name__.removeprefix("write_"): partial(prepare_dataset, write_dataset=writer)
        for writer in DATASET_WRITERS
    },
    "keypoint_project": prepare_keypoint_project,
    "deeplabcut_project": prepare_deeplabcut_project,
    "coco_keypoints": prepare_coco_keypoints,
    "yolo_keypoints": partial(prepare_dataset_keypoints, write_dataset=write_yolo_pose),
    "label_studio_keypoints": partial(prepare_dataset_keypoints, write_dataset=write_label_studio),
    "tracks": prepare_tracks,
    "keypoint_card": prepare_keypoint_card,
    "detector_card": prepare_detector_card,
    "pointer_settings": prepare_pointer_settings,
    "images": prepare_images,
}
