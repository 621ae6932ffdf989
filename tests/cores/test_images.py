import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from strataflow.cores.images import open_image
from strataflow.cores.tiles import cut_tile, cut_tiles, squares_across, squares_along
from strataflow.errors import InputError


def test_a_photo_taken_sideways_is_read_upright(tmp_path):
    stored = np.zeros((40, 80, 3), np.uint8)
    stored[:, :40] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # the stored left edge is the top
    Image.fromarray(stored).save(tmp_path / "a.jpg", exif=exif)
    upright = np.asarray(open_image(tmp_path / "a.jpg"))
    assert upright.shape == (80, 40, 3)
    assert upright[:30].min() > 240 and upright[50:].max() < 15


@pytest.mark.parametrize(("white", "suffix"), [(65535, "tif"), (65535, "png"), (4095, "tif")])
def test_deep_grey_keeps_its_contrast(tmp_path, white, suffix):
    ramp = np.tile(np.linspace(0, white, 256).round().astype(np.uint16), (4, 1))
    Image.fromarray(ramp).save(tmp_path / f"a.{suffix}")
    assert np.asarray(open_image(tmp_path / f"a.{suffix}"))[0, :, 1].tolist() == list(range(256))


def test_a_file_cut_short_is_named(tmp_path):
    path = tmp_path / "short.jpg"
    Image.effect_noise((200, 200), 50).save(path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"short\.jpg: damaged"):
        open_image(path)


def png_claiming(path, width, height):
    Image.new("L", (1, 1)).save(path)
    content = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    path.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    return path


@pytest.mark.parametrize("height", [250_001, 900_000])
def test_a_scan_past_the_limit_is_refused_from_its_header(tmp_path, height):
    with pytest.raises(InputError, match="more than 500,000,000 pixels"):
        open_image(png_claiming(tmp_path / "a.png", 2000, height))


def test_a_long_line_scan_is_within_the_limit(tmp_path):
    Image.new("1", (2000, 90_000), 1).save(tmp_path / "scan.png", compress_level=1)
    assert cut_tile(open_image(tmp_path / "scan.png"), (0, 88_000, 2000, 90_000)).min() == 255


def test_a_round_burrow_stays_round_in_a_tile_from_an_oblong():
    y, x = np.ogrid[:100, :160]
    picture = Image.fromarray(np.uint8(255) * (np.hypot(x - 80, y - 50) < 25)).convert("RGB")
    burrow = cut_tile(picture)[..., 0] > 127
    assert burrow.any(0).sum() == pytest.approx(112, abs=3)
    assert burrow.any(1).sum() == pytest.approx(112, abs=3)


def test_a_clockwise_turn_brings_the_left_of_a_lane_to_the_top():
    lane = np.zeros((50, 50, 3), np.uint8)
    lane[:, :10] = 255
    (tile,) = cut_tiles(Image.fromarray(lane), [(0, 0, 50, 50)], turns=-1)
    assert tile[:30].min() == 255 and tile[60:].max() == 0


def test_squares_cover_a_strip_and_fit_a_face():
    assert squares_along((10, 0, 70, 100), 40).tolist() == [[20, 0, 60, 40], [20, 30, 60, 70], [20, 60, 60, 100]]
    assert squares_along((0, 5, 40, 25), 30).tolist() == [[0, 5, 20, 25], [20, 5, 40, 25]]
    assert squares_across((0, 0, 90, 50), 40).tolist() == [[5, 5, 45, 45], [45, 5, 85, 45]]
