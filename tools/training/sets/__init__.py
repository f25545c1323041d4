"""The data sets of the shipped `hands`, `pith` and `pupil` models, which the trainer of `eyecontact train` builds.

The module that is named after a model has its `CONFIG` and `build_dataset(data_directory, cache_directory)`, which may
write generated images to `cache_directory`.
"""
