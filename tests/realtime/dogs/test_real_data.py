"""The shipped dog models on real photos and videos."""

import json

import cv2
import numpy as np
import pytest
from eyecontact.realtime import detect, photograph_dogs
from eyecontact.realtime.dogs.landmarks import POINT_NAMES, compute_asymmetry
from support.media import InMemoryVideo


def categorize_annotation(annotation):
    if not annotation:
        return "no dog"
    asymmetry = compute_asymmetry(np.array([annotation["points"][name] for name in POINT_NAMES]))
    if asymmetry <= 0.1:
        return "facing"
    return "turned" if asymmetry >= 0.3 else "unclear"


@pytest.fixture(scope="module")
def photos(data_directory):
    """The (image, dog annotation) pairs of the test split, by category."""
    photos = {"facing": [], "turned": [], "unclear": [], "no dog": []}
    for row in map(json.loads, (data_directory / "dogs/test/labels.jsonl").read_text().splitlines()):
        annotation = next(iter(row["objects"]), None)
        image = cv2.imread(str(data_directory / "dogs/test/images" / row["source"]))
        photos[categorize_annotation(annotation)].append((image, annotation))
    return photos


def detect_dogs(image):
    (result,) = detect("dogs", InMemoryVideo([image]))
    return result


def concatenate_images(*images):
    return np.hstack([cv2.resize(image, (480 * image.shape[1] // image.shape[0], 480)) for image in images])


def capture_photo_times(data_directory, video_name, output_directory):
    video_path = data_directory / f"dogs/videos/{video_name}.mp4"
    return [photo.time_s for photo in photograph_dogs(video_path, output_directory)]


def test_photos_without_dog_are_never_facing(photos):
    assert not any(detect_dogs(image).all_facing for image, _ in photos["no dog"])


def test_video_of_people_yields_no_photo(data_directory, tmp_path):
    assert not photograph_dogs(data_directory / "eyes/videos/two_faces.mp4", tmp_path)


def test_cat_or_person_beside_dog_is_not_counted(data_directory, photos):
    people = [cv2.imread(str(path)) for path in sorted((data_directory / "eyes/webcam").iterdir())[::35]]
    distractors = people + [image for image, _ in photos["no dog"][::3]]
    results = [
        detect_dogs(concatenate_images(image, distractor))
        for (image, _), distractor in zip(photos["facing"], distractors, strict=False)
    ]
    assert np.mean([len(result.objects) == 1 for result in results]) >= 0.85


def test_turned_dog_prevents_all_facing(photos):
    results = [
        detect_dogs(concatenate_images(facing_image, turned_image))
        for (facing_image, _), (turned_image, _) in zip(photos["facing"], photos["turned"], strict=False)
    ]
    assert np.mean([result.all_facing for result in results]) <= 0.1


def test_small_dog_in_large_frame_is_detected(photos):
    background, _ = photos["no dog"][-1]
    is_detected = []
    for index, (image, annotation) in enumerate(photos["facing"][:20]):
        scale = 60 / np.ptp(np.reshape(annotation["box"], (2, 2)), axis=0).max()
        inset = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)[:500, :500]
        x = 70 * index
        y = 29 * index
        frame = cv2.resize(background, (1920, 1080))
        frame[y : y + inset.shape[0], x : x + inset.shape[1]] = inset
        expected_muzzle = scale * np.array(annotation["points"]["muzzle"]) + (x, y)
        muzzles = [dog.points["muzzle"] for dog in detect_dogs(frame).objects if dog.points["muzzle"]]
        is_detected.append(any(np.hypot(*(expected_muzzle - muzzle)) < 10 for muzzle in muzzles))
    assert np.mean(is_detected) >= 0.85


def test_continuously_facing_dog_yields_one_photo(data_directory, tmp_path):
    assert len(capture_photo_times(data_directory, "black_dog", tmp_path)) == 1


@pytest.mark.parametrize("video_name", ["profile", "two_playing"])
def test_dog_that_never_faces_yields_no_photo(data_directory, tmp_path, video_name):
    assert capture_photo_times(data_directory, video_name, tmp_path) == []


def test_eating_dog_yields_no_photo(data_directory, tmp_path):
    eating_start_s = 2.2
    assert all(time_s < eating_start_s for time_s in capture_photo_times(data_directory, "looks_then_eats", tmp_path))
