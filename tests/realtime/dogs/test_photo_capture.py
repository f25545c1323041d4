"""`photograph_dogs` from frames to JPEG files, with the real tracker, trigger and photo store on fake models."""

import errno
import itertools
import logging
import os
import shutil
import signal
from datetime import UTC, datetime, timedelta
from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from eyecontact.engines.common.parameters import replace_parameters_with_flags
from eyecontact.realtime import OutputError, photograph_dogs
from eyecontact.realtime.dogs import photo_store
from PIL import ExifTags, Image
from support.fake_dog_engines import render_dogs
from support.media import InMemoryVideo, create_noise_image, write_image, write_video

pytestmark = pytest.mark.usefixtures("fake_dog_engines")

FRAME_RATE_HZ = 30
FULL_HD_WH = (1920, 1080)
render_cached = cache(render_dogs)


def render_segments(*segments):
    """Return the frames of `segments`. Each is a duration in seconds, followed by one image or by the dogs' poses."""
    images = []
    for duration_s, *content in segments:
        image = content[0] if content and isinstance(content[0], np.ndarray) else render_cached(*content)
        images += [image] * round(FRAME_RATE_HZ * duration_s)
    return images


def create_facing_segments(*blur_sigmas):
    """Return one facing interval per blur level, with a period of 1.3 s."""
    segments = []
    for blur_sigma in blur_sigmas:
        segments += [(0.3, render_cached("facing", blur=blur_sigma)), (1, "turned")]
    return segments


def read_exif_time(path):
    with Image.open(path) as image:
        exif_ifd = image.getexif().get_ifd(ExifTags.IFD.Exif)
    date_time = exif_ifd[ExifTags.Base.DateTimeOriginal]
    milliseconds = exif_ifd[ExifTags.Base.SubsecTimeOriginal]
    utc_offset = exif_ifd[ExifTags.Base.OffsetTimeOriginal]
    return datetime.strptime(f"{date_time}.{milliseconds}{utc_offset}", "%Y:%m:%d %H:%M:%S.%f%z")


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def capture_photos(output_directory):
    def run_capture(*segments, **settings):
        """Return the timestamps of the photos, after checking that they are exactly the new files."""
        previous_paths = set(output_directory.glob("*"))
        photos = photograph_dogs(InMemoryVideo(render_segments(*segments)), output_directory, **settings)
        assert {photo.path for photo in photos} == set(output_directory.iterdir()) - previous_paths
        return [photo.time_s for photo in photos]

    return run_capture


def test_interval_with_short_interruptions_yields_only_sharpest_frame(capture_photos):
    blurred = render_cached("facing", blur=1.2)
    interrupted_segments = [(2, blurred), (0.5, "eyes_shut"), (1.5, blurred), (0.3, "turned"), (2, blurred)]
    (time_s,) = capture_photos(*interrupted_segments, (0.1, "facing"), (0.3, blurred))
    assert 6.3 <= time_s < 6.4


@pytest.mark.parametrize("pose", ["head_down", "eyes_shut", "turned", "away"])
def test_interval_ends_after_long_interruption(capture_photos, pose):
    assert len(capture_photos((0.5, "facing"), (2.5, pose), (0.5, "facing"))) == 2


def test_interval_spans_frames_of_time_lapse(output_directory, tmp_path):
    video_path = write_video(tmp_path / "slow.mp4", [render_cached("facing")] * 12, times_ms=range(0, 12_000, 1000))
    assert len(photograph_dogs(video_path, output_directory)) == 1


def test_interval_continues_slightly_beyond_tolerance(capture_photos):
    assert len(capture_photos(*[(0.5, "facing"), (2.5, "askew")] * 3, tolerance=0.1)) == 1


@pytest.mark.parametrize("position_px", [(40, 40), (40, 1000), (1800, 40), (1800, 1000)])
def test_capture_excludes_frames_with_newly_entered_small_dog(capture_photos, position_px):
    turned_dog = render_cached("turned", size=FULL_HD_WH, head_size_px=200)
    facing_dog = render_dogs("facing", size=FULL_HD_WH, head_size_px=200)
    both_dogs = render_dogs("turned", size=FULL_HD_WH, positions=[position_px], head_size_px=50)
    both_dogs[:600, 100:600] = facing_dog[:600, 100:600]
    assert not capture_photos((0.4, turned_dog), (0.1, facing_dog), (0.6, both_dogs))


def test_capture_excludes_frames_with_newly_entered_turned_dog(capture_photos):
    (time_s,) = capture_photos((0.7, render_cached("facing", blur=1.2)), (1, "facing", "turned"))
    assert time_s < 0.7


@pytest.mark.parametrize("other_pose", ["turned", "away", "eyes_shut", "head_down"])
def test_capture_requires_all_dogs_to_face_camera(capture_photos, other_pose):
    assert not capture_photos((1, "facing", other_pose))


@pytest.mark.parametrize("lost_s", [1 / 30, 1.5])
def test_capture_waits_for_briefly_lost_dog(capture_photos, lost_s):
    assert not capture_photos((1, "facing", "turned"), (lost_s, "facing"), (1, "facing", "turned"))


def test_capture_does_not_wait_for_departed_dog(capture_photos):
    assert len(capture_photos((1, "facing", "turned"), (3, "facing"))) == 1


def test_capture_ignores_transient_frontal_pose(capture_photos):
    assert not capture_photos((1, "turned"), (2 / 30, "facing"), (1, "turned"))


def test_capture_waits_for_required_dog_count(capture_photos):
    (time_s,) = capture_photos((1, "facing"), (3, "turned"), (1, "facing", "facing"), dogs=2)
    assert time_s > 4


def test_capture_stops_after_ten_photos_by_default(capture_photos):
    assert len(capture_photos(*create_facing_segments(*[0] * 12), between_s=0)) == 10


def test_capture_respects_minimum_photo_interval(capture_photos):
    times_s = capture_photos(*create_facing_segments(*[0] * 8), between_s=3)
    assert len(times_s) == 3
    assert min(np.diff(times_s)) >= 3


def test_timed_capture_keeps_best_photos_within_duration(capture_photos):
    times_s = capture_photos(*create_facing_segments(1.4, 0.7, 1.2, 1.4, 0.6, 0), photos=2, for_s=6.4, between_s=0)
    assert [int(time_s / 1.3) for time_s in times_s] == [1, 4]


@pytest.mark.parametrize(
    ("poses", "blur_sigma", "dog_count", "expected_message"),
    [
        ((), 0, 1, "No dog was seen"),
        (("turned",), 0, 1, "no moment"),
        (("facing",), 0, 2, "2 dogs were required"),
        (("facing",), 9, 1, "blurred"),
    ],
)
def test_capture_logs_reason_for_no_photos(capture_photos, caplog, poses, blur_sigma, dog_count, expected_message):
    caplog.set_level(logging.INFO, "eyecontact")
    assert not capture_photos((0.5, render_cached(*poses, blur=blur_sigma)), dogs=dog_count)
    assert expected_message in caplog.text


def test_photo_is_unannotated_frame_with_recording_time(output_directory, tmp_path):
    image = render_dogs("facing", size=(1280, 720), head_size_px=200)
    creation_time = datetime(2026, 5, 6, 7, 8, 9, tzinfo=UTC)
    video_path = write_video(tmp_path / "clip.mp4", [image] * 10, tags={"creation_time": creation_time.isoformat()})
    (photo,) = photograph_dogs(video_path, output_directory)
    assert np.abs(cv2.imread(str(photo.path)).astype(int) - image).mean() < 3
    assert read_exif_time(photo.path) == photo.taken == creation_time + timedelta(seconds=photo.time_s)


def test_image_directory_yields_facing_images_with_their_times(output_directory, tmp_path):
    input_directory = tmp_path / "in"
    (exif_photo,) = photograph_dogs(InMemoryVideo(render_segments((0.3, "facing"))), input_directory)
    os.utime(exif_photo.path, (1e9, 1e9))
    for name, poses in {"x": ["turned"], "y": ["facing", "away"], "z": ["facing", "facing"]}.items():
        os.utime(write_image(input_directory / f"{name}.png", render_dogs(*poses)), (1.5e9, 1.5e9))
    first_photo, second_photo = photograph_dogs(input_directory, output_directory)
    assert abs(read_exif_time(first_photo.path) - exif_photo.taken) < timedelta(seconds=1)
    assert second_photo.source.endswith("z.png")
    assert read_exif_time(second_photo.path).timestamp() == 1.5e9


def test_corrupt_exif_falls_back_to_modification_time(output_directory, tmp_path):
    image_path = tmp_path / "a.png"
    Image.fromarray(render_cached("facing")[..., ::-1]).save(image_path, exif=b"Exif\0\0not a header")
    os.utime(image_path, (1e9, 1e9))
    assert [photo.taken.timestamp() for photo in photograph_dogs(image_path, output_directory)] == [1e9]


def test_capture_rejects_source_as_output_directory(output_directory):
    write_image(output_directory / "a.png", render_cached("facing"))
    with pytest.raises(OutputError) as error_info:
        photograph_dogs(output_directory, output_directory)
    assert "another --out" in replace_parameters_with_flags(str(error_info.value))


def test_capture_does_not_overwrite_previous_run(output_directory, tmp_path):
    video_path = write_video(tmp_path / "clip.mp4", render_segments((0.4, "facing")))
    (first_photo,) = photograph_dogs(video_path, output_directory)
    first_photo.path.write_bytes(b"retouched")
    (second_photo,) = photograph_dogs(video_path, output_directory)
    assert second_photo.taken == first_photo.taken
    assert first_photo.path.read_bytes() == b"retouched"
    assert len(list(output_directory.iterdir())) == 2


def test_capture_rejects_file_as_output_directory_before_first_frame(output_directory):
    output_directory.write_text("notes")
    with pytest.raises(OutputError, match="it is a file"):
        photograph_dogs(InMemoryVideo(render_segments((1, "facing"))), output_directory, on_frame=pytest.fail)


def test_capture_rejects_full_disk_before_first_frame(tmp_path, monkeypatch):
    def raise_no_space(_file_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", raise_no_space)
    with pytest.raises(OutputError, match="No space left"):
        photograph_dogs(InMemoryVideo(render_segments((1, "facing"))), tmp_path, on_frame=pytest.fail)


def test_capture_detects_full_disk_while_waiting(capture_photos, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(OutputError, match="disk is full"):
        capture_photos((2, "turned"))


def test_keyboard_interrupt_saves_best_frame_of_live_run(fake_cameras, output_directory):
    frames_since_save = 0
    seeds = itertools.count()

    def render_frame(_frame_index):
        """Return blurred frames until a photo is saved, and then sharp ones. A white first pixel requests the end."""
        nonlocal frames_since_save
        frames_since_save += any(output_directory.glob("*.jpg"))
        image = render_cached("facing", blur=0 if frames_since_save else 1.2).copy()
        image[-48:, -64:] = create_noise_image(next(seeds)) // 4
        image[0, 0] = 255 if frames_since_save > 8 else 0
        return image

    def interrupt_if_requested(result):
        if result.frame.grey[0, 0] == 255:
            raise KeyboardInterrupt

    device = fake_cameras.add_device(create_image=render_frame, frame_rate_hz=30)
    (photo,) = photograph_dogs(out=output_directory, on_frame=interrupt_if_requested)
    head_region = np.s_[150:240, 110:200]
    saved_head = cv2.imread(str(photo.path))[head_region]
    distance_to_sharp = cv2.norm(saved_head, render_cached("facing")[head_region])
    distance_to_blurred = cv2.norm(saved_head, render_cached("facing", blur=1.2)[head_region])
    assert distance_to_sharp < distance_to_blurred
    assert abs(datetime.now(UTC) - read_exif_time(photo.path)) < timedelta(seconds=30)
    assert device.properties[cv2.CAP_PROP_FRAME_WIDTH] == 1920
    assert device.open_handle_count == 0


@pytest.mark.parametrize("interrupted_step", ["_encode_jpeg", "write_unique_file", "_delete_file"])
def test_interrupt_during_save_keeps_and_lists_photo(output_directory, monkeypatch, caplog, interrupted_step):
    run_step = getattr(photo_store, interrupted_step)

    def run_step_and_interrupt(*args):
        result = run_step(*args)
        signal.raise_signal(signal.SIGINT)
        return result

    monkeypatch.setattr(photo_store, interrupted_step, run_step_and_interrupt)
    store = photo_store.PhotoStore(output_directory)
    images = render_segments((0.3, render_cached("facing", blur=1.2)), (0.3, "facing"), (1, "turned"))
    with caplog.at_level(logging.INFO), pytest.raises(KeyboardInterrupt):
        photograph_dogs(InMemoryVideo(images), store)
    assert len(store.photos) == 1
    assert list(output_directory.iterdir()) == [store.photos[0].path]
    assert "No photo" not in caplog.text
