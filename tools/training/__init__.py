"""Model training. Only this package and the benchmarks import PyTorch.

The modules at this level are shared by the sub-packages, except for the `python -m` commands, which import them:
`__main__`, `gaze_prior`, `dog_teachers` and `dog_cascade`. `teacher.py` is a standalone script.

- `detection`: the one-stage detector and its trainer (`eyecontact train`).
- `keypoints`: the heatmap networks and their trainer (`eyecontact keypoints train`).
- `gaze`: face and eye data, the eye net, and the calibration prior.
- `sets`: the data sets of the shipped models that the detector trainer builds.
- `recipes`: the other shipped models, and the model cards.
"""
