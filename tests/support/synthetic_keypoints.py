"""A synthetic subject of three colored blobs, projects that label it, and an ONNX model that detects it by color."""

import json

import numpy as np
import onnx
from eyecontact.realtime.keypoints.skeleton import Skeleton
from eyecontact.tools.keypoints.project import NOT_VISIBLE, ProjectFrame
from eyecontact.tools.keypoints.project_loader import open_project
from eyecontact.tools.keypoints.project_store import create_project
from onnx import helper, numpy_helper

from support.cli import run_cli
from support.media import write_image, write_video

KEYPOINT_NAMES = ("head", "left", "tail")  # blue, green and red
POINTS_OPTION = ("--points", ", ".join(KEYPOINT_NAMES))
SKELETON = Skeleton(KEYPOINT_NAMES, (("head", "tail"),))
SHAPE = np.array([22, 12j, -22])  # the keypoints' offsets from the center, as x + yj
FRAME_SIZE_WH = (320, 240)
INPUT_SIZE_WH = (128, 96)
BLOB_BRIGHTNESS = 220


def make_pose(x, y, angle_rad=0.0):
    """Return the keypoints, by name, of a subject centered at (x, y)."""
    positions = x + 1j * y + SHAPE * np.exp(1j * angle_rad)
    return {
        name: (round(float(position.real), 2), round(float(position.imag), 2))
        for name, position in zip(KEYPOINT_NAMES, positions, strict=True)
    }


# A complete, a partial and an empty pose, and their labels after an import from DeepLabCut.
PARTIAL_POSES = [make_pose(100.25, 80.5), {"head": (9.125, 30.0)}, {}]
PARTIAL_POSE_LABELS = [PARTIAL_POSES[0], {"head": (9.125, 30.0), "left": NOT_VISIBLE, "tail": NOT_VISIBLE}, {}]


def make_random_poses(count, seed=0):
    parameters = np.random.default_rng(seed).uniform((40, 40, 0), (280, 200, 6.28), (count, 3))
    return [make_pose(*row) for row in parameters]


def render_poses(*poses, size_wh=FRAME_SIZE_WH):
    """Return a BGR image with a Gaussian blob at each keypoint, in that keypoint's channel."""
    width, height = size_wh
    image = np.full((height, width, 3), 30.0)
    ys, xs = np.mgrid[:height, :width]
    for pose in poses:
        for name, (x, y) in pose.items():
            image[..., KEYPOINT_NAMES.index(name)] += BLOB_BRIGHTNESS * np.exp(-((xs - x) ** 2 + (ys - y) ** 2) / 72)
    return image.clip(0, 255).round().astype(np.uint8)


def write_motion_video(path, count=20, **options):
    """Write `count` frames at 25 frames per second, in which the subject moves right by 5 px per frame."""
    return write_video(path, [render_poses(make_pose(60 + 5 * index, 120)) for index in range(count)], **options)


def write_keypoint_model(directory, zoom=2, points=KEYPOINT_NAMES):
    """Write a model whose heatmaps are the logarithms of the pooled color channels."""
    weights = {
        "kernel": np.eye(3).reshape(3, 3, 1, 1) / BLOB_BRIGHTNESS,
        "bias": np.full(3, -40 / BLOB_BRIGHTNESS),
        "epsilon": 1e-3,
        "gain": 2,
        "offset": 4,
    }
    nodes = [
        helper.make_node("Conv", ["pixels", "kernel", "bias"], ["channels"]),
        helper.make_node("Relu", ["channels"], ["blobs"]),
        helper.make_node("AveragePool", ["blobs"], ["cells"], kernel_shape=[4, 4], strides=[4, 4]),
        helper.make_node("Add", ["cells", "epsilon"], ["positive_cells"]),
        helper.make_node("Log", ["positive_cells"], ["logarithms"]),
        helper.make_node("Mul", ["logarithms", "gain"], ["scaled"]),
        helper.make_node("Add", ["scaled", "offset"], ["maps"]),
    ]
    width, height = INPUT_SIZE_WH
    pixels = helper.make_tensor_value_info("pixels", onnx.TensorProto.FLOAT, (1, 3, height, width))
    heatmaps = helper.make_tensor_value_info("maps", onnx.TensorProto.FLOAT, (1, 3, height // 4, width // 4))
    initializers = [numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in weights.items()]
    graph = helper.make_graph(nodes, "blobs", [pixels], [heatmaps], initializers)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    directory.mkdir(parents=True)
    onnx.save(model, directory / "model.onnx")
    keypoint_distances = abs(SHAPE[:, None] - SHAPE) * width / FRAME_SIZE_WH[0]
    card = {
        "version": 1,
        "kind": "keypoints",
        "points": points,
        "skeleton": [points[::2]],
        "pairs": [],
        "fp16": False,
        "zoom": zoom,
        "spans": keypoint_distances.tolist(),
        "quorum": 2,
    }
    (directory / "card.json").write_text(json.dumps(card))
    return directory


def write_keypoint_project(directory, poses, labeled_count=None):
    """Write a project with one frame per pose. The first `labeled_count` frames, by default all, have labels."""
    with create_project(directory, SKELETON) as project:
        for index, pose in enumerate(poses):
            image_path = f"frames/a/{index}.png"
            write_image(directory / image_path, render_poses(pose))
            is_labeled = labeled_count is None or index < labeled_count
            project.add_frames([ProjectFrame(image_path, dict(pose) if is_labeled else {})])
    return directory


def write_deeplabcut_project(
    directory, poses, index="labeled-data/walk/img{}.png", config="bodyparts: [head, left, tail]"
):
    """Write a project, and return its label table's path. `index` is the template of each row's index columns."""
    padding = "," * index.count(",")
    lines = [
        f"scorer{padding}" + ",Ada" * 6,
        f"bodyparts{padding},head,head,left,left,tail,tail",
        f"coords{padding}" + ",x,y" * 3,
    ]
    for number, pose in enumerate(poses):
        write_image(directory / f"labeled-data/walk/img{number}.png", render_poses(pose))
        cells = [str(value) for name in KEYPOINT_NAMES for value in pose.get(name, ("", ""))]
        lines.append(",".join([index.format(number), *cells]))
    table_path = directory / "labeled-data/walk/CollectedData_Ada.csv"
    table_path.write_text("\n".join(lines) + "\n")
    (directory / "config.yaml").write_text(f"scorer: Ada\n{config}\n")
    return table_path


def create_project_from_media(parent_directory, media_path, *args):
    """Run `keypoints new` into a directory with a non-ASCII name, and return the project."""
    directory = parent_directory / "Bjørn 犬"
    assert run_cli("keypoints", "new", directory, media_path, *POINTS_OPTION, *args).exit_code == 0
    return open_project(directory)


def read_saved_labels(project_path):
    """Return the labels of each frame, as they are on disk."""
    return [frame.labels for frame in open_project(project_path).frames]


def read_directory_contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}
