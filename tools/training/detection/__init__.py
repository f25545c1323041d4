"""The one-stage detector: its network, targets and losses, and the trainer behind `eyecontact train`."""
