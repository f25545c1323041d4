"""Other programs' formats for keypoint labels."""
