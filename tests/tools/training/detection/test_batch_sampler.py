import numpy as np
import pytest
from eyecontact.realtime.geometry.boxes import compute_centers
from eyecontact.tools.datasets import AnnotatedImage, read_dataset
from support.synthetic_detections import generate_scenes, make_tile, write_coco, write_oxford, write_yolo

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.detection import batch_sampler
from eyecontact.tools.training.detection.augmentation_presets import PRESETS
from eyecontact.tools.training.detection.config import AUGMENTATIONS, DetectorConfig
from eyecontact.tools.training.detection.model_spec import derive_model_spec

SIZE_WH = (160, 128)


def create_sampler(directory, preset, size_wh=SIZE_WH, four_box=False):
    dataset = read_dataset(directory)
    config = DetectorConfig(size_wh=size_wh, zoom=1, four_box=four_box)
    return batch_sampler.BatchSampler(
        dataset.images, derive_model_spec(dataset, config, preset.allows_mirroring), preset
    )


def create_geometric_preset(name):
    """Return the preset `name` without its photometric augmentations."""
    return PRESETS[name]._replace(augment_pixels=lambda rng, bgr, boxes: bgr)


def measure_blue_box(bgr):
    rows, columns = np.nonzero(bgr[..., 0] > 127)
    return [columns.min(), rows.min(), columns.max(), rows.max()]


@pytest.mark.parametrize("preset_name", AUGMENTATIONS)
def test_sample_crop_joins_four_boxes_at_point_after_rotation_and_mirroring(tmp_path, preset_name):
    sampler = create_sampler(
        write_coco(tmp_path, generate_scenes(1)), create_geometric_preset(preset_name), four_box=True
    )
    rng = np.random.default_rng(0)
    checked_count = 0
    for _ in range(30):
        bgr, quadrants = sampler.sample_crop(rng, 0, SIZE_WH)
        if len(quadrants) == 4 and all(quadrant.is_reliable for quadrant in quadrants):
            point = np.mean(np.nonzero(bgr[..., 1] > 127), axis=1)[::-1]
            np.testing.assert_allclose([quadrants[0].box[2:], quadrants[3].box[:2]], [point, point], atol=0.7)
            sides = [(compute_centers(quadrant.box) > point).tolist() for quadrant in quadrants]
            assert sides == [[0, 0], [1, 0], [0, 1], [1, 1]]
            checked_count += 1
    assert checked_count > 10


def test_sample_crop_keeps_rotated_polygon_boxes_tight(tmp_path, monkeypatch):
    monkeypatch.setattr(batch_sampler, "MAX_ZOOM_OUT", 1)  # so that no background image adds a second tile
    directory = write_oxford(tmp_path, generate_scenes(1))
    sampler = create_sampler(directory, create_geometric_preset("hands-paper"), size_wh=(256, 256))
    rng = np.random.default_rng(0)
    crops = [sampler.sample_crop(rng, 0, (600, 600)) for _ in range(20)]
    unclipped = [(bgr, truth) for bgr, objects in crops for truth in objects if abs(truth.box - 300).max() < 299]
    assert len(unclipped) > 9
    for bgr, truth in unclipped:
        np.testing.assert_allclose(truth.box, measure_blue_box(bgr), atol=2.5)


def test_sample_crop_shrinks_close_up_onto_background_image(tmp_path):
    scenes = {"near": [make_tile("blue", 30, 20, 100, 90)], "other": [make_tile("red", 2, 2, 20, 20)]}
    preset = create_geometric_preset("upright")._replace(sample_roll_rad=lambda _: 0)
    sampler = create_sampler(write_coco(tmp_path, scenes), preset)
    rng = np.random.default_rng(0)
    widths = []
    for _ in range(80):
        bgr, (truth, *_) = sampler.sample_crop(rng, 0, SIZE_WH, background_index=1)
        np.testing.assert_allclose(truth.box, measure_blue_box(bgr), atol=2)
        widths.append(truth.box[2] - truth.box[0])
    assert min(widths) < 35 < 90 < max(widths)


def test_sample_batch_visits_all_images_with_bounded_cache(tmp_path, monkeypatch):
    cache_bytes = 1e6
    monkeypatch.setattr(batch_sampler, "IMAGE_CACHE_BYTES", cache_bytes)
    sampler = create_sampler(write_yolo(tmp_path, generate_scenes(40)), PRESETS["upright"])
    read_paths = set()
    read_pixels = AnnotatedImage.read_pixels

    def record_read(image):
        read_paths.add(image.path)
        return read_pixels(image)

    monkeypatch.setattr(AnnotatedImage, "read_pixels", record_read)
    rng = np.random.default_rng(0)
    for _ in range(25):
        sampler.sample_batch(rng)
    assert len(read_paths) == 40
    assert sampler._load_cached_image.cache_info().currsize * SIZE_WH[0] * SIZE_WH[1] * 3 < cache_bytes
