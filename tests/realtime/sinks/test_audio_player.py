"""`AudioPlayer` on miniaudio's null backend, and without a device."""

import os
import subprocess
import sys
import time
from contextlib import closing

import miniaudio
from eyecontact.realtime.dogs.sounds import SAMPLE_RATE_HZ, synthesize_meow, synthesize_squeak
from eyecontact.realtime.sinks import audio_player


def test_audio_player_sends_every_sample_once(monkeypatch):
    samples = synthesize_squeak()[:9000]
    chunks = []
    convert_chunk = miniaudio._bytes_from_generator_samples

    def record_chunk(chunk):
        chunks.append(chunk)
        return convert_chunk(chunk)

    monkeypatch.setattr(audio_player, "AUDIO_BACKENDS", [miniaudio.Backend.NULL])
    monkeypatch.setattr(miniaudio, "_bytes_from_generator_samples", record_chunk)
    player = audio_player.AudioPlayer()
    deadline_s = time.monotonic() + 10
    assert player.play_samples(samples, SAMPLE_RATE_HZ)
    while sum(map(len, chunks)) < samples.nbytes and time.monotonic() < deadline_s:
        time.sleep(0.02)
    player.close()
    assert b"".join(chunks) == samples.tobytes()


def test_audio_player_returns_false_without_device(monkeypatch):
    monkeypatch.setattr(audio_player, "AUDIO_BACKENDS", [miniaudio.Backend.WEBAUDIO])  # exists only in browsers
    assert not audio_player.AudioPlayer().play_samples(synthesize_meow(), SAMPLE_RATE_HZ)


def test_audio_player_falls_back_to_next_backend(monkeypatch):
    monkeypatch.setattr(audio_player, "AUDIO_BACKENDS", [miniaudio.Backend.WEBAUDIO, miniaudio.Backend.NULL])
    with closing(audio_player.AudioPlayer()) as player:
        assert player.play_samples(synthesize_meow(), SAMPLE_RATE_HZ)


def test_audio_player_survives_missing_pulseaudio_and_jack_servers(tmp_path):
    """With both client libraries installed, miniaudio crashes if one context tries these two backends."""
    script = """
import miniaudio, numpy
from eyecontact.realtime.sinks import audio_player
audio_player.AUDIO_BACKENDS = [miniaudio.Backend.PULSEAUDIO, miniaudio.Backend.JACK]
print(audio_player.AudioPlayer().play_samples(numpy.zeros(100, numpy.float32), 44100))
"""
    missing_servers = {"PULSE_SERVER": f"unix:{tmp_path / 'missing'}", "JACK_DEFAULT_SERVER": "missing"}
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | missing_servers, text=True)
    assert output.split()[-1] == "False"
