from eyecontact.calibration.optimizers import DEFAULT_OPTIMIZER, OPTIMIZERS
from eyecontact.realtime import defaults
from eyecontact.realtime.eyes.methods import METHODS


def test_method_names_match_methods():
    assert tuple(METHODS) == defaults.METHOD_NAMES


def test_trainer_names_match_optimizers():
    assert set(OPTIMIZERS) == set(defaults.TRAINER_NAMES)
    assert DEFAULT_OPTIMIZER == defaults.DEFAULT_TRAINER
