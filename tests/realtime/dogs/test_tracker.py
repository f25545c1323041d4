import pytest
from eyecontact.realtime import Frame, detect
from eyecontact.realtime.dogs.tracker import DogTrackerFactory
from support.fake_dog_engines import FakeDogDetectorEngine, render_dogs
from support.gaze import SCREEN_CENTER_PX, create_fixation_pose
from support.media import InMemoryVideo, create_noise_image

POSES = ["facing", "turned", "eyes_shut", "head_down", "away"]
LARGE_SIZE_WH = (1920, 1080)


def detect_dogs(*images, **options):
    return list(detect("dogs", InMemoryVideo(images), **options))


def detect_beside_facing_dog(pose):
    """Return the JSON of a facing dog and of a dog in `pose`."""
    (result,) = detect_dogs(render_dogs("facing", pose))
    return sorted(result.to_json()["objects"], key=lambda dog: dog["box"])


def render_small_dog():
    return render_dogs("facing", size=LARGE_SIZE_WH, positions=[(1500, 800)], head_size_px=50)


@pytest.mark.parametrize("pose", POSES)
def test_tracker_classifies_pose(fake_dog_engines, pose):
    dogs = detect_beside_facing_dog(pose)
    assert [(dog["pose"], dog["facing"]) for dog in dogs] == [("facing", True), (pose, pose == "facing")]


@pytest.mark.parametrize("pose", POSES)
def test_tracker_reports_points_of_visible_heads(fake_dog_engines, pose):
    facing_dog, other_dog = detect_beside_facing_dog(pose)
    assert facing_dog["points"]["muzzle"] == pytest.approx([154.5, 216.5], abs=3)
    assert facing_dog["points"]["left_eye"][0] > facing_dog["points"]["right_eye"][0]
    assert set(map(bool, other_dog["points"].values())) == {pose != "away"}


def test_tracker_ignores_body_attached_to_head(fake_dog_engines):
    (result,) = detect_dogs(render_dogs("facing", "away", positions=[(200, 100), (200, 218)]))
    assert [dog.pose for dog in result.objects] == ["facing"]


@pytest.mark.parametrize(("tolerance", "is_facing"), [(0.05, False), (0.2, True)])
def test_tracker_applies_tolerance(fake_dog_engines, tolerance, is_facing):
    (result,) = detect_dogs(render_dogs("askew"), tolerance=tolerance)
    assert result.all_facing == is_facing


def test_tracker_applies_tolerance_changed_while_running(fake_dog_engines):
    factory = DogTrackerFactory(tolerance=0.05)
    with factory() as tracker:
        factory.tolerance = 0.2
        assert tracker(Frame.from_bgr("test", 0, 0, render_dogs("askew"))).all_facing


def test_tracker_detects_small_dog_in_first_frame(fake_dog_engines):
    (result,) = detect_dogs(render_small_dog())
    assert result.objects[0].box == pytest.approx([1500, 800, 1550, 850], abs=3)


def test_tracker_detects_new_small_dog_within_two_seconds(fake_dog_engines):
    results = detect_dogs(render_dogs(size=LARGE_SIZE_WH), *[render_small_dog()] * 60)
    assert results[-1].objects


def test_tracker_detects_new_dog_after_timestamps_jump_backward(fake_dog_engines):
    with DogTrackerFactory()() as tracker:
        assert not tracker(Frame.from_bgr("test", 0, 60, render_dogs())).objects
        assert tracker(Frame.from_bgr("test", 1, 0, render_dogs("facing"))).objects


def test_tracker_keeps_identities_between_detector_runs(fake_dog_engines):
    images = [render_dogs("facing", "turned", positions=[(50 + x, 60), (450 - x, 300)]) for x in range(0, 240, 4)]
    images[30] = render_dogs("facing", positions=[(170, 60)])
    initial_run_count = FakeDogDetectorEngine.run_count
    results = detect_dogs(*images)
    assert FakeDogDetectorEngine.run_count - initial_run_count < 15
    assert len({(dog.identity, dog.pose) for result in results for dog in result.objects}) == 2
    assert all(len(result.objects) + result.missing == 2 for result in results)


def test_shipped_models_detect_no_dog_in_other_images(simulated_participant):
    images = [
        simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX)),
        simulated_participant.render_frame(),
        create_noise_image(0, (640, 480)),
        create_noise_image(0, (1, 1)),
    ]
    for image in images:
        assert not detect_dogs(image)[0].objects


def test_factory_lists_landmark_methods_when_name_is_unknown():
    with pytest.raises(ValueError, match="network, cascade"):
        detect("dogs", InMemoryVideo([]), landmarks="unknown")
