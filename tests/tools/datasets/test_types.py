from pathlib import Path

from eyecontact.tools.datasets import AnnotatedImage, Annotation, Dataset


def test_fingerprint_matches_digest_stored_by_existing_model_cards():
    point_only = Annotation("piñata", None, {"œil": (1.5, 2.0)})
    crowd = Annotation("hand", (0.5, 1.0, 9.5, 20.25), ignored=True)
    polygon = ((0.0, 0.0), (4.0, 0.0), (4.0, 4.0))
    rotated = Annotation("hand", (0.0, 0.0, 4.0, 4.0), {"b": (1.0, 1.0), "a": (2.0, 1e-07)}, False, polygon)
    images = [
        AnnotatedImage(Path("a/background.png"), (64, 48), ()),
        AnnotatedImage(Path("a/café's.png"), (64, 48), (point_only,)),
        AnnotatedImage(Path("b/crowd.jpg"), (64, 48), (crowd, rotated), "val"),
    ]
    assert Dataset(images).fingerprint == "11348d0cd9ade2bf"
