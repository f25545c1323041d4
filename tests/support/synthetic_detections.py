"""Images of colored tiles with one keypoint each, their annotations in every format, and a fake detector for them.

`scenes` maps an image's name to its tiles.
"""

import json
from typing import NamedTuple, override

import cv2
import numpy as np
from eyecontact.engines import Engine
from eyecontact.realtime.detection.four_box import split_into_quadrants
from scipy.io import savemat

from support.media import write_image

LABELS = ["blue", "red"]
SIZE_WH = (160, 128)


class Tile(NamedTuple):
    """A tile in integer coordinates, whose origin is the image's corner."""

    label: str
    box: tuple
    point: tuple

    @property
    def pixel_center_coordinates(self):
        """The box and the point in this project's coordinates, whose origin is the center of the first pixel."""
        return np.subtract(self.box, 0.5), np.subtract(self.point, 0.5)


def make_tile(label, x, y, width=40, height=40, point_fraction=(0.4, 0.6)):
    point = x + round(point_fraction[0] * width), y + round(point_fraction[1] * height)
    return Tile(label, (x, y, x + width, y + height), point)


def render_tiles(tiles, size_wh=SIZE_WH):
    image = np.zeros((*size_wh[::-1], 3), np.uint8)
    for label, (x0, y0, x1, y1), (x, y) in tiles:
        image[y0:y1, x0:x1, 2 * LABELS.index(label)] = 255
        image[y - 3 : y + 3, x - 3 : x + 3, 1] = 255
    return image


def generate_scenes(count, seed=0):
    """Return `count` scenes with a blue tile in one half. Two of every three have a red tile in the other half."""
    rng = np.random.default_rng(seed)

    def generate_tile(label, half_index):
        width, height, x, y = rng.integers((34, 34, 2, 2), (52, 60, 26, 66)).tolist()
        return make_tile(label, x + 80 * half_index, y, width, height, rng.uniform(0.35, 0.65, 2).tolist())

    scenes = {}
    for index in range(count):
        blue_tile = generate_tile("blue", index % 2)
        red_tile = generate_tile("red", 1 - index % 2)
        scenes[f"img{index}"] = [blue_tile, red_tile] if index % 3 else [blue_tile]
    return scenes


def _find_tiles(image):
    """Yield the label index, the box and the point of each tile in `image` (3, height, width)."""
    for label_index, channel in enumerate((0, 2)):
        _, _, components, _ = cv2.connectedComponentsWithStats(np.uint8(image[channel] > 127))
        for x, y, width, height, _ in components[1:]:
            moments = cv2.moments(image[1, y : y + height, x : x + width])
            if min(width, height) >= 10 and moments["m00"]:
                point = np.array([x + moments["m10"] / moments["m00"], y + moments["m01"] / moments["m00"]])
                yield label_index, np.array([x, y, x + width, y + height]) - 0.5, point


class FakeTileEngine(Engine):
    """A detector network that encodes the tiles of `render_tiles` exactly, as its `card` specifies."""

    input_shape = (1, 3, 128, 160)

    def __init__(self, card):
        self.four_box = card.four_box

    @override
    def run(self, pixels):
        logits = np.full((1, 8 if self.four_box else 2, 16, 20), -20, np.float32)
        geometry = np.zeros((1, 4 if self.four_box else 6, 16, 20), np.float32)

        def encode_box(channel, box, points):
            center = (box[:2] + box[2:]) / 2
            size = box[2:] - box[:2]
            cell = (center / 8).round().clip(0, (19, 15)).astype(int)
            offsets = (np.array([center, *points]) - 8 * cell) / size.prod() ** 0.5
            logits[0, channel, cell[1], cell[0]] = 2
            geometry[0, :, cell[1], cell[0]] = *np.log(size / 32), *offsets.ravel()

        for label_index, box, point in _find_tiles(pixels[0]):
            if self.four_box:
                for channel, quadrant in enumerate(split_into_quadrants(box, point), 4 * label_index):
                    encode_box(channel, quadrant, [])
            else:
                encode_box(label_index, box, [point])
        return [logits, geometry]

    @override
    def close(self):
        pass


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def _write_images(directory, scenes):
    for name, tiles in scenes.items():
        write_image(directory / f"{name}.png", render_tiles(tiles))


def make_coco_document(scenes):
    indexed_tiles = [(image_id, tile) for image_id, tiles in enumerate(scenes.values()) for tile in tiles]
    return {
        "images": [
            {"id": image_id, "file_name": f"{name}.png", "width": 160, "height": 128}
            for image_id, name in enumerate(scenes)
        ],
        "categories": [{"id": index + 1, "name": name, "keypoints": ["dot"]} for index, name in enumerate(LABELS)],
        "annotations": [
            {
                "id": annotation_id,
                "image_id": image_id,
                "category_id": LABELS.index(label) + 1,
                "bbox": [x0, y0, x1 - x0, y1 - y0],
                "keypoints": [*point, 2],
            }
            for annotation_id, (image_id, (label, (x0, y0, x1, y1), point)) in enumerate(indexed_tiles, 1)
        ],
    }


def write_coco(root, scenes, split="default"):
    _write_images(root / split, scenes)
    write_text(root / f"annotations/instances_{split}.json", json.dumps(make_coco_document(scenes)))
    return root


def write_yolo(root, scenes, split=""):
    _write_images(root / "images" / split, scenes)
    write_text(root / "data.yaml", "names:\n  0: blue\n  1: red\n")
    for name, tiles in scenes.items():
        rows = [
            [LABELS.index(label), (x0 + x1) / 320, (y0 + y1) / 256, (x1 - x0) / 160, (y1 - y0) / 128]
            for label, (x0, y0, x1, y1), _ in tiles
        ]
        write_text(root / "labels" / split / f"{name}.txt", "".join(" ".join(map(str, row)) + "\n" for row in rows))
    return root


def write_yolo_pose(root, scenes):
    write_yolo(root, scenes)
    write_text(root / "data.yaml", "names: [blue, red]\nkpt_shape: [1, 3]\nkpt_names:\n  0: [dot]\nflip_idx: [0]\n")
    for name, tiles in scenes.items():
        path = root / f"labels/{name}.txt"
        rows = zip(path.read_text().splitlines(), tiles, strict=True)
        write_text(path, "".join(f"{row} {x / 160} {y / 128} 2\n" for row, (_, _, (x, y)) in rows))
    return root


def write_voc(root, scenes, split=""):
    _write_images(root / "JPEGImages", scenes)
    if split:
        write_text(root / f"ImageSets/Main/{split}.txt", "\n".join(scenes))
    for name, tiles in scenes.items():
        objects = "".join(
            f"<object><name>{label}</name><difficult>0</difficult><bndbox><xmin>{x0 + 1}</xmin><ymin>{y0 + 1}</ymin>"
            f"<xmax>{x1}</xmax><ymax>{y1}</ymax></bndbox></object>\n"
            for label, (x0, y0, x1, y1), _ in tiles
        )
        header = f"<filename>{name}.png</filename><size><width>160</width><height>128</height></size>"
        write_text(root / f"Annotations/{name}.xml", f"<annotation>\n{header}\n{objects}</annotation>\n")
    return root


def write_oxford(root, scenes, split="all"):
    directory = root / f"{split}_dataset/{split}_data"
    _write_images(directory / "images", scenes)
    (directory / "annotations").mkdir()
    for name, tiles in scenes.items():
        boxes = np.empty((1, len(tiles)), object)
        for index, (_, (x0, y0, x1, y1), _) in enumerate(tiles):
            corners = np.add([(y0, x0), (y0, x1), (y1, x1), (y1, x0)], 0.5)
            boxes[0, index] = dict(zip("abcd", corners, strict=True))
        savemat(directory / f"annotations/{name}.mat", {"boxes": boxes})
    return root


def write_jsonl(root, scenes, split=""):
    def encode_tile(tile):
        box, point = tile.pixel_center_coordinates
        return {"label": tile.label, "box": box.tolist(), "points": {"dot": point.tolist()}}

    _write_images(root / split / "images", scenes)
    rows = [{"source": f"{name}.png", "objects": list(map(encode_tile, tiles))} for name, tiles in scenes.items()]
    write_text(root / split / "labels.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    return root


def write_labelme(root, scenes, split=""):
    _write_images(root / split, scenes)
    for name, tiles in scenes.items():
        shapes = []
        for group_id, (label, box, point) in enumerate(tiles):
            shapes.append(
                {"label": label, "shape_type": "rectangle", "points": [box[:2], box[2:]], "group_id": group_id}
            )
            shapes.append({"label": "dot", "shape_type": "point", "points": [point], "group_id": group_id})
        document = {"shapes": shapes, "imagePath": f"{name}.png", "imageWidth": 160, "imageHeight": 128}
        write_text(root / split / f"{name}.json", json.dumps(document))
    return root


def write_cvat(root, scenes, split="default"):
    _write_images(root / "images" / split, scenes)
    images = []
    for name, tiles in scenes.items():
        shapes = "".join(
            f'<box label="{label}" xtl="{x0}" ytl="{y0}" xbr="{x1}" ybr="{y1}"/>'
            f'<points label="dot" points="{x},{y}"/>\n'
            for label, (x0, y0, x1, y1), (x, y) in tiles
        )
        images.append(f'<image name="{name}.png" subset="{split}" width="160" height="128">\n{shapes}</image>\n')
    write_text(root / f"{split}.xml", f"<annotations>\n{''.join(images)}</annotations>\n")
    return root


def write_dota(root, scenes, split=""):
    _write_images(root / split / "images", scenes)
    for name, tiles in scenes.items():
        rows = [f"{x0} {y0} {x1} {y0} {x1} {y1} {x0} {y1} {label} 0\n" for label, (x0, y0, x1, y1), _ in tiles]
        write_text(root / split / f"labelTxt/{name}.txt", "".join(rows))
    return root


def make_label_studio_result(value, **fields):
    return {"original_width": 160, "original_height": 128, "value": value, **fields}


def write_label_studio(root, scenes, split=""):
    _write_images(root / split / "images", scenes)
    tasks = []
    for name, tiles in scenes.items():
        results = []
        for label, box, point in tiles:
            (x0, y0), (x1, y1), (x, y) = (np.reshape([*box, *point], (3, 2)) * 100 / SIZE_WH).tolist()
            rectangle = {"x": x0, "y": y0, "width": x1 - x0, "height": y1 - y0, "rectanglelabels": [label]}
            results.append(make_label_studio_result(rectangle, id=label))
            results.append(make_label_studio_result({"x": x, "y": y, "keypointlabels": ["dot"]}, parentID=label))
        tasks.append({"data": {"image": f"/data/upload/1/0a1b2c3d-{name}.png"}, "annotations": [{"result": results}]})
    write_text(root / split / "project-1.json", json.dumps(tasks))
    return root


DATASET_WRITERS = [
    write_coco,
    write_yolo,
    write_voc,
    write_oxford,
    write_jsonl,
    write_labelme,
    write_cvat,
    write_dota,
    write_label_studio,
]
