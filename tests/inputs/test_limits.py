"""Input past each limit is refused by `strataflow check` within a cap on memory and processor time."""

import os
import resource
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

MODEL = {"stratigraphy": ["A", "B", "C"], "contacts_mark": "base", "contacts": "picks.csv"}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def many_rows(path):
    path.write_text("x,y,z,unit\n" + "1,2,3,A\n" * 10_000_000)


def many_cells(path):
    path.write_text("x,y,z,unit\n" + "1,2,3,A\n" * 900_000 + "," * 1_000_000)


def many_bytes(path):
    with path.open("wb") as file:
        file.truncate(5_000_000_000)


def many_packed_rows(path):
    pd.DataFrame({"x": np.zeros(20_000_000, np.int8)}).to_parquet(path)


def far_cell(path):
    book = openpyxl.Workbook()
    book.active.append(["x", "y", "z", "unit"])
    book.active["XFD1048576"] = 1
    book.save(path)


def many_pixels(path):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(bytes(999))]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def many_tiles(path):
    path.write_text("path,label\n" + "picks.csv,sand\n" * 100_001)


@pytest.mark.parametrize(
    ("name", "write", "keys", "message"),
    [
        ("big.csv", many_rows, {"contacts": "big.csv"}, "limit of 1,000,000 a table"),
        ("big.csv", many_cells, {"contacts": "big.csv"}, "limit of 50,000,000 cells"),
        ("big.csv", many_bytes, {"contacts": "big.csv"}, "limit of 250 MB"),
        ("big.parquet", many_packed_rows, {"contacts": "big.parquet"}, "limit of 1,000,000 a table"),
        ("big.xlsx", far_cell, {"contacts": "big.xlsx"}, "Cell limit exceeded"),
        ("tiles/sand/big.png", many_pixels, {"tiles": "tiles"}, "500,000,000 pixels"),
        ("big.csv", many_tiles, {"tiles": "big.csv"}, "100,000 tiles"),
        ("unused", Path.touch, {"mesh": {"tetrahedra": 10**10}}, "less than or equal to 20000000"),
        ("unused", Path.touch, {"exports": ["csv"], "block_size": [0.001] * 3}, "the limit is 10,000,000"),
    ],
)
def test_a_refusal_needs_little_memory_or_time(project, picks, name, write, keys, message):
    project.configure(**{"classifiers": {"a": keys}} if "tiles" in keys else {"models": {"a": MODEL | keys}})
    picks.to_csv(project.folder / "picks.csv", index=False)
    (project.folder / name).parent.mkdir(parents=True, exist_ok=True)
    write(project.folder / name)
    command = [Path(sys.executable).with_name("strataflow"), "check"]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each reserves memory
    done = subprocess.run(
        command, cwd=project.folder, env=one_thread, preexec_fn=capped, capture_output=True, text=True
    )
    (project.folder / name).unlink()
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr, done.stderr
