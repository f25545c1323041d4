"""The Qt windows. No other package of `realtime` imports Qt."""
