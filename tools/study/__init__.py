"""Analysis of gaze recordings: trials, fixations, area-of-interest metrics, an HTML report and exports."""
