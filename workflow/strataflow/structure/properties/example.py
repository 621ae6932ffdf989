"""The `field` example: synthetic box photos from holes through a fold, and their bioturbation in 3D."""

from pathlib import Path

import numpy as np
import pandas as pd

from strataflow.cores.logs.synthetic_boxes import write_well_photos
from strataflow.cores.synthetic_tiles import write_labelled_tiles
from strataflow.structure.observations import XYZ
from strataflow.structure.properties.synthetic import burrowing, classes_of
from strataflow.structure.shapes import UNITS, Shape, fold
from strataflow.structure.synthetic import Survey, observe
from strataflow.tables import write_csv

SHRINK = np.array([0.15, 0.15, 0.05])  # to a site of 30 by 30 by 6 m, so that there is little core to log
DISTURBED = np.array([0.0, 0.14, 0.7])  # the burrowed fraction in each class
COLLARS = np.array([(3, 13), (8, 25), (9, 5), (14, 16), (19, 26), (21, 4), (23, 14), (28, 17)], float)

_CONFIG = """\
# A synthetic field: box photos → a log for each hole → bioturbation in 3D. See docs/properties.md.
classifiers:
  bioturbation:
    tiles: data/tiles.csv
    classes: three_class
    demonstration: true    # these tiles are synthetic, and the results say so. Remove this for your own

logs:
  cores:
    photos: data/photos.csv
    layout: right_to_left
    classifier: bioturbation

models:
  field:
    contacts: data/contacts.csv
    orientations: data/orientations.csv
    stratigraphy: [{units}]
    contacts_mark: base
    bounds: {bounds}
    mesh: {{tetrahedra: 60000}}
    drillholes:
      collars: data/collars.csv  # with the names that the photos' wells have. Add `surveys` for curved holes
    properties:
      bioturbation: {{log: cores}}
"""


def write_example(folder: Path, name: str) -> None:
    rng, data = np.random.default_rng(0), folder / "data"
    large = fold(rng)
    shape = Shape(lambda points: large.levels(points / SHRINK) * SHRINK[2], bounds=large.bounds * SHRINK)
    for key, table in observe(shape, Survey(units=0), rng).items():
        write_csv(table.round(3), data / f"{key}.csv")
    burrowed, ground = burrowing(shape, rng), shape.bounds[1, 2]
    collars = pd.DataFrame(np.insert(COLLARS, 2, ground, axis=1), columns=XYZ)
    collars.insert(0, "hole", [f"Synthetic-{number + 1}" for number in collars.index])
    photos = []
    for seed, (hole, *collar) in enumerate(collars.to_numpy()):

        def disturbed(depths: np.ndarray, collar: list[float] = collar) -> np.ndarray:
            return DISTURBED[classes_of(burrowed(collar - np.outer(depths, [0, 0, 1])))]

        photos.append(write_well_photos(data, hole, 0.4, 5.6, disturbed, seed=seed))
    write_csv(collars, data / "collars.csv")
    write_csv(pd.concat(photos), data / "photos.csv")
    write_labelled_tiles(data, per_class=5)
    config = _CONFIG.format(units=", ".join(UNITS), bounds=shape.bounds.tolist())
    (folder / "config/config.yaml").write_text(config, encoding="utf-8")
