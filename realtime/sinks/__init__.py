"""Media outputs that several features share: video files and audio playback."""
