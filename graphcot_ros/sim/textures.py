"""Procedural textures, (H, W, 3) uint8 RGB."""

import colorsys

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from graphcot_ros.core.geometry import Array

SIZE = 256
# Hue in degrees, saturation and value: the range each colour word is drawn from.
COLOR_RANGES = {
    "red": ((-6, 0.8, 0.65), (5, 0.95, 0.9)),
    "orange": ((24, 0.85, 0.92), (32, 1.0, 1.0)),
    "yellow": ((48, 0.75, 0.88), (56, 0.95, 1.0)),
    "green": ((95, 0.6, 0.5), (145, 0.85, 0.75)),
    "blue": ((205, 0.65, 0.6), (228, 0.9, 0.9)),
    "purple": ((270, 0.55, 0.5), (288, 0.8, 0.75)),
    "brown": ((28, 0.45, 0.55), (34, 0.58, 0.68)),
    "white": ((0, 0.0, 0.92), (360, 0.04, 0.98)),
    "black": ((0, 0.0, 0.08), (360, 0.1, 0.14)),
}


def draw_color(name: str, random: Generator) -> Array:
    hue, saturation, value = random.uniform(*COLOR_RANGES[name])
    return np.array(colorsys.hsv_to_rgb(hue / 360 % 1, saturation, value * 255))


def noise(random: Generator, rows: int, columns: int) -> Array:
    """(SIZE, SIZE, 1) smooth noise of about unit spread, from a coarse grid."""
    coarse = random.standard_normal((rows, columns)).astype(np.float32)
    return cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)[..., None]


def tinted(color: ArrayLike, brightness: Array | float = 1.0) -> Array:
    image = np.ones((SIZE, SIZE, 1)) * brightness * np.asarray(color)
    return np.asarray(np.clip(image, 0, 255).astype(np.uint8))


def fading(top: float, bottom: float) -> Array:
    """Brightness from the top row to the bottom one: the shade inside a container."""
    return np.linspace(top, bottom, SIZE)[:, None, None]


def ink_on(color: Array) -> tuple[int, int, int]:
    return (25, 25, 30) if color @ (0.3, 0.6, 0.1) > 165 else (245, 245, 240)


def write(
    image: Array, text: str, at: tuple[float, float], span: tuple[float, float], ink: ArrayLike
) -> None:
    """Print `text` centred at `at`, filling `span`; both are shares of width and height."""
    font = cv2.FONT_HERSHEY_DUPLEX
    (width, height), _ = cv2.getTextSize(text, font, 2, 4)
    stencil = np.zeros((height + 24, width + 8), np.uint8)
    cv2.putText(stencil, text, (4, height + 6), font, 2, (255,), 4, cv2.LINE_AA)
    columns, rows = (np.array(span) * SIZE).astype(int)
    left, top = (np.array(at) * SIZE - (columns / 2, rows / 2)).astype(int)
    alpha = cv2.resize(stencil, (columns, rows), interpolation=cv2.INTER_AREA)[..., None] / 255
    region = image[top : top + rows, left : left + columns]
    region[:] = region * (1 - alpha) + alpha * np.asarray(ink)


def wood(color: ArrayLike, random: Generator, grain: float) -> Array:
    return tinted(color, 1 + grain * (noise(random, 4, 90) + 0.6 * noise(random, 3, 12)))


def wrapper(color: Array, word: str, random: Generator) -> Array:
    """The printed label that goes round a can or a bottle."""
    image, ink = tinted(color), ink_on(color)
    columns = np.arange(SIZE)
    wave = SIZE * (0.74 + 0.04 * np.sin(columns / SIZE * 6 * np.pi + random.uniform(0, 6)))
    cv2.polylines(image, [np.column_stack([columns, wave]).astype(np.int32)], False, ink, 7)
    for x in (1 / 6, 1 / 2, 5 / 6):
        write(image, word, (x, 0.42), (0.28, 0.3), ink)
        write(image, "330 ml", (x, 0.9), (0.14, 0.08), ink)
    return image


def lock_screen(random: Generator) -> Array:
    glow = np.clip(0.5 + 0.4 * noise(random, 3, 2), 0, 1)
    image = tinted(glow * random.uniform((20, 25, 40), (40, 45, 60)) + (8, 8, 12), fading(1.2, 0.7))
    write(image, "10:24", (0.5, 0.22), (0.62, 0.15), (255, 255, 255))
    write(image, "Monday 4 May", (0.5, 0.32), (0.56, 0.05), (230, 230, 230))
    for left in range(22, 230, 57):
        icon = draw_color(str(random.choice(["green", "blue", "white", "orange"])), random)
        cv2.rectangle(image, (left, 220), (left + 38, 238), icon.tolist(), -1)
    cv2.rectangle(image, (92, 0), (164, 9), (0, 0, 0), -1)
    return image


def book_cover(color: Array, random: Generator) -> Array:
    image, ink = tinted(color, 1 + 0.02 * noise(random, 90, 90)), ink_on(color)
    titles = (("THE LONG", "WINTER"), ("A HISTORY", "OF RIVERS"), ("MODERN", "ALGEBRA"))
    for y, line in zip((0.24, 0.39), titles[random.integers(len(titles))], strict=True):
        write(image, line, (0.53, y), (0.66, 0.14), ink)
    write(image, "Second Edition", (0.53, 0.8), (0.52, 0.08), ink)
    cv2.rectangle(image, (34, 16), (SIZE - 18, SIZE - 16), ink, 2)
    cv2.line(image, (14, 0), (14, SIZE), (color * 0.6).tolist(), 3)
    return image
