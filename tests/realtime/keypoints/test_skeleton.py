from eyecontact.realtime.keypoints.skeleton import Skeleton, infer_symmetric_pairs


def test_symmetric_pairs_are_inferred_from_names():
    points = ("leftear", "nose", "rightear", "Paw_L", "Paw_R", "eyeL", "eyeR", "l_hip", "r_hip", "tail", "left_only")
    expected_pairs = (("leftear", "rightear"), ("Paw_L", "Paw_R"), ("eyeL", "eyeR"), ("l_hip", "r_hip"))
    assert infer_symmetric_pairs(points) == expected_pairs


def test_mirror_order_swaps_symmetric_pairs():
    points = ("leftear", "nose", "rightear")
    assert Skeleton(points, (), infer_symmetric_pairs(points)).mirror_order == [2, 1, 0]
