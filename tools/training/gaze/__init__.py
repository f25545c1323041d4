"""Face and eye data, the eye net's network and losses, and the calibration prior that is learned from its outputs."""
