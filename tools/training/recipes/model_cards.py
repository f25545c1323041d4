"""The descriptive fields of each shipped model's card: its purpose, initial weights, training data and limits.

The shipped `card.json` files must have the same text.
"""

from typing import Any

_BY_TEACHER = "model-labelled by MediaPipe Face Mesh 0.10.21 (Apache-2.0)"
_TEACHER_POINTS = f"Points are {_BY_TEACHER}"
_LFW = {"name": "Labeled Faces in the Wild", "terms": "none stated", "labels": _TEACHER_POINTS}
_MUCT = {
    "name": "MUCT (Milborrow, Morkel, Nicolls)",
    "terms": "the images may not be reproduced publicly",
}
_LONDON = {"name": "Face Research Lab sets (DeBruine, Jones)", "terms": "CC BY 4.0"}
_SIMULATED = {"name": "Simulated people, seeds from 1,000", "terms": "MIT, as eyecontact", "labels": "exact"}
_COCO = {"name": "COCO photos", "terms": "mixed Creative Commons", "labels": "backgrounds and occluders"}
_GESTURES = {
    "name": "Hand Gesture Recognition v6 (Roboflow)",
    "terms": "CC BY 4.0",
    "labels": "backgrounds and occluders",
}
_CATS = {"name": "Oxford-IIIT Pet, cats", "terms": "research", "labels": "backgrounds and occluders"}
_FACE_FREE_DATA = [_COCO, _GESTURES, _CATS]
_OXFORD_HAND = {"name": "Oxford Hand, training split (Mittal, Zisserman, Torr)", "terms": "none stated"}
_FACE_DATA = [
    _LFW,
    {**_MUCT, "labels": _TEACHER_POINTS},
    {**_LONDON, "labels": _TEACHER_POINTS},
    {**_OXFORD_HAND, "labels": _TEACHER_POINTS},
    {"name": "Stanford Dogs photos", "terms": "none stated", "labels": "backgrounds"},
    _SIMULATED,
    *_FACE_FREE_DATA,
]

_DOGFLW = {
    "name": "DogFLW (Martvel et al. 2025), on Stanford Dogs photos",
    "terms": "labels CC BY-NC 4.0; none stated for the photos",
    "labels": "the set's own landmarks",
}
_DOG_DATA = [
    {**_DOGFLW, "labels": "The set's own landmarks. Sleeping and lowered faces are model-labelled"},
    {
        "name": "Stanford Dogs, uncropped photos",
        "terms": "none stated",
        "labels": "Bodies are the set's own. Heads and their poses are model-labelled",
    },
    *({**source, "labels": "no dog"} for source in (*_FACE_FREE_DATA, _LFW, _OXFORD_HAND)),
]
_DOG_BACKBONE = "timm's mobilenetv4_conv_small.e2400_r224_in1k (Apache-2.0), trained on ImageNet-1k"

CASCADE_DESCRIPTION: dict[str, Any] = {
    "name": "dog_cascade",
    "purpose": "A dlib shape predictor that locates the eyes, muzzle and ears in a grayscale crop of a dog's head.",
    "data": [_DOGFLW],
    "limits": "Less accurate than the dog net, which also positions its crop. Its labels are for non-commercial use "
    "only.",
}
_LARGE_BACKBONE = "timm's mobilenetv3_large_100.ra_in1k (Apache-2.0), trained on ImageNet-1k"
_SMALL_BACKBONE = "timm's mobilenetv3_small_100.lamb_in1k (Apache-2.0), trained on ImageNet-1k"
_BY_EYE_NET = "model-labelled by the eye net"
_OTHER_POINTS = f"Other points are {_BY_EYE_NET}"
_HEAD_POSE = f"Head pose is {_BY_TEACHER}"
CARD_DESCRIPTIONS: dict[str, dict[str, Any]] = {
    "hands": {
        "purpose": "Detects hands in a BGR image of 0-255 values.",
        "starts_from": _LARGE_BACKBONE,
        "data": [{**source, "labels": "the set's own"} for source in (_OXFORD_HAND, _GESTURES)],
        "limits": "Misses hands narrower than about a twentieth of the frame in video, and a fortieth in still "
        "images. Clasped hands may be detected as one, and a bare foot as a hand. It often misses a hand with motion "
        "blur, and its training data has few gloves.",
    },
    "pith": {
        "purpose": "Locates the pith in a BGR photo of a log end, of 0-255 values, as the common corner of four boxes.",
        "starts_from": _LARGE_BACKBONE,
        "data": [
            {"name": "UruDendro; TreeTrace", "terms": "CC BY-NC-SA; none stated", "labels": "model-labelled"},
            {"name": "Rendered log ends", "terms": "MIT, as eyecontact", "labels": "exact"},
            {**_COCO, "labels": "backgrounds"},
        ],
        "limits": "Its 29 training photos are of pine and Douglas fir. A log should fill at least a third of the "
        "photo. Other concentric rings may cause false positives. Some of its photos are for non-commercial use only.",
    },
    "pupil": {
        "purpose": "Locates the pupil in a grayscale crop of a right eye, as the common corner of four boxes.",
        "starts_from": _SMALL_BACKBONE,
        "data": [
            *({**source, "labels": _BY_EYE_NET} for source in (_MUCT, _LONDON, _LFW)),
            {"name": "github.com/GRINGOLOCO7/Eye_Traking", "terms": "none stated", "labels": _BY_EYE_NET},
            {"name": "Eyes of those sets, redrawn with a new gaze", "terms": "those of the photos", "labels": "exact"},
            {**_COCO, "labels": "reflections"},
        ],
        "limits": "It needs the eye net to position its crop, and to classify the eye as open and visible.",
    },
    "dog_detector": {
        "purpose": "Detects dogs' heads and bodies in a BGR image of 0-255 values.",
        "starts_from": _DOG_BACKBONE,
        "data": _DOG_DATA,
        "limits": "Misses heads narrower than a twentieth of the image's longer side. Its training data has few dogs "
        "from behind. Its detections are candidates for the dog net to verify. Some labels are for non-commercial use "
        "only.",
    },
    "dog_net": {
        "purpose": "From a BGR crop, predicts 46 landmarks of a dog's face; whether the crop shows a dog's head or a "
        "dog's body; and whether the eyes are open, the nose is up and visible, and the face is symmetric.",
        "starts_from": _DOG_BACKBONE,
        "data": _DOG_DATA,
        "limits": "Landmarks of a face in profile are unreliable. Closed eyes and lowered heads were learned from "
        "about 130 photos and from edited ones. It accepts a picture of a dog as a dog, and may accept a fox, a bear "
        "or a soft toy. Some labels are for non-commercial use only.",
    },
    "face_detector": {
        "purpose": "Detects faces, with approximate eye positions, in a grayscale image of 0-255 values.",
        "starts_from": _SMALL_BACKBONE,
        "data": _FACE_DATA,
        "limits": "Misses faces narrower than a sixteenth of the image's longer side, in profile, or tilted by more "
        "than about 45 degrees. Its detections are candidates for the face tracker to verify.",
    },
    "face_tracker": {
        "purpose": "From a grayscale crop near a face, predicts twelve landmarks, the head direction and a face score.",
        "starts_from": "the face tracker of version 0.4.0, trained on the same sets",
        "data": _FACE_DATA,
        "limits": "The head direction is learned from the teacher model, not from measured poses, and is least "
        "reliable beyond 45 degrees. It accepts a photograph of a face as a face.",
    },
    "eye_net": {
        "purpose": "From grayscale crops of two eyes, the left one mirrored, predicts the pupil, corner and eyelid "
        "landmarks, whether each eye is open and visible, and the gaze of each eye and of both, with its standard "
        "deviation.",
        "starts_from": "the eye net of version 0.4.0, and then about 110 minutes of training with earlier output heads",
        "data": [
            {
                "name": "MPIIGaze, people 4 to 11 and 14 (Zhang, Sugano, Fritz, Bulling 2015)",
                "terms": "CC BY-NC-SA 4.0",
                "labels": f"Gaze, head pose and a third of the iris centers are the set's own. {_OTHER_POINTS}",
            },
            {"name": "UnityEyes renderings (Wood et al. 2016)", "terms": "none stated", "labels": "exact"},
            *(
                {
                    **source,
                    "labels": f"Pupils are the mean of the set's own and the eye net's. {_OTHER_POINTS}. {_HEAD_POSE}",
                }
                for source in (_MUCT, _LONDON)
            ),
            {**_LFW, "labels": f"Points are {_BY_EYE_NET}. {_HEAD_POSE}"},
            {
                "name": "Columbia Gaze (Smith, Yin, Feiner, Nayar 2013)",
                "terms": "non-commercial",
                "labels": f"Gaze and head pose are the set's own. Points are {_BY_EYE_NET}",
            },
            {
                "name": "github.com/GRINGOLOCO7/Eye_Traking",
                "terms": "none stated",
                "labels": "the set's own screen targets",
            },
            {"name": "Closed Eyes in the Wild", "terms": "none stated", "labels": "the set's own"},
            {
                "name": "Eyes of the photographed sets, redrawn with a new gaze",
                "terms": "those of the photos",
                "labels": "exact",
            },
            _SIMULATED,
            _COCO,
            _GESTURES,
        ],
        "limits": "The gaze needs a calibration, and is less accurate vertically than horizontally. Its real gaze "
        "data is mostly of laptop users, who look below the camera and within about 20 degrees of it. Not for "
        "sunglasses or infrared cameras. Some of its training data is for non-commercial use only.",
    },
}
