"""The text whose hash names a training's checkpoint."""

from collections.abc import Sequence

from ....realtime.keypoints.subject_spec import SubjectSpec
from ...keypoints.dataset import KeypointSample
from .config import KeypointTrainingConfig


def format_run_key(samples: Sequence[KeypointSample], subject: SubjectSpec, config: KeypointTrainingConfig) -> str:
    """Return a description of everything that a checkpoint depends on.

    The text is a stored format: if it changed, interrupted trainings would not find their checkpoints. The time, the
    device, the thread count and `overwrite` are constants in it, so they may differ when a training is resumed.
    """
    labels = [(sample.digest, sample.xy.tobytes(), sample.not_visible.tobytes()) for sample in samples]
    subject_fields = {
        "kind": "keypoints",
        "points": subject.skeleton.points,
        "skeleton": subject.skeleton.edges,
        "pairs": subject.skeleton.pairs,
        "zoom": subject.zoom,
        "spans": subject.keypoint_distances.round(1).tolist(),
        "quorum": subject.min_keypoint_count,
    }
    config_fields = {
        "minutes": 0,
        "size_wh": config.size_wh,
        "zoom": config.zoom,
        "backbone": config.backbone,
        "weights": config.weights,
        "device": "",
        "threads": 0,
        "overwrite": False,
        "architecture": config.architecture,
        "start_from": config.start_from,
        "pretrained": config.pretrained,
        "loss": config.loss,
        "augment": config.augment,
        "optimiser": config.optimizer,
        "learning_rate": config.learning_rate,
        "batch": config.batch_size,
        "radius_px": config.radius_px,
        "hold_out": config.validation_fraction,
    }
    config_text = ", ".join(f"{name}={value!a}" for name, value in config_fields.items())
    return f"({labels!a}, {subject_fields!a}, KeypointSettings({config_text}))"
