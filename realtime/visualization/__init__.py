"""Draw detections onto images, and save the annotated frames."""
