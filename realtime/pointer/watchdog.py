"""A child process that releases the mouse button if the pointer's process is killed while the button is down.

Each line on standard input names a button that is about to be pressed; an empty line means that it was released.
The script is run by path, so it must not import from its package.
"""

import sys

if __name__ == "__main__":
    from pynput import mouse

    pressed_button_name = ""
    for line in sys.stdin:
        pressed_button_name = line.strip()
    if pressed_button_name:
        mouse.Controller().release(mouse.Button[pressed_button_name])
