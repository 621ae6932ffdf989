# A strataflow project. Every section is optional, and paths are relative to the project's folder.
# All the data of this example are synthetic.

# 3D models: see docs/input.md for the tables, and docs/outputs.md for the results.
models:
  overturned:
    contacts: data/contacts.csv          # x, y, z, unit [, weight, hole]
    orientations: data/orientations.csv  # x, y, z, dip_direction, dip [, polarity, unit]; polarity -1 is overturned
    units: data/units.csv                # x, y, z, unit
    stratigraphy: [Shale, Upper sandstone, Limestone, Siltstone, Lower sandstone, Basement]  # youngest first
    contacts_mark: base                  # a contact bears the name of the unit whose base it is; or top
    bounds: [[0, 0, 0], [200, 200, 120]] # default: the data's, with a margin
    withheld: data/withheld.csv          # contacts that the model never sees, to measure it on
    recipe: default                      # or paper, the networks of Hillier et al. (2021)
    mesh:
      tetrahedra: 240000
    cross_validate: false                # true does in every run what `strataflow run cross_validate` does
    folds: 5
    # More that may be known:
    # drillholes: {collars: data/collars.csv, surveys: data/surveys.csv, intervals: data/intervals.csv}
    # dem: data/dem.tif                  # gives z to map data, and clips the model
    # foliations: data/foliations.csv    # planes without polarity
    # lineations: data/lineations.csv    # x, y, z, trend, plunge [, angle]
    # plunge: {trend: 10, plunge: 5}     # the fold axis everywhere; or fold_axes: a table of local ones
    # faults: data/faults.csv            # x, y, z, fault [, dip_direction, dip]
    # fault_settings:                    # see docs/faults.md
    #   F2: {throw: 12, ends_on: [F1], cuts: [Limestone], tip: 30}
    # unconformities: [Upper sandstone]  # contacts that are erosion surfaces
    # onlaps: [Limestone]                # contacts that younger beds end against
    # intrusions: [Granite]              # units that cut all older ones
    # columns: {contacts: {z: Height}}   # your headings, if they are unusual
    # More to take away:
    # sections: {A: [[0, 100], [200, 100]]}
    # planned_holes: {P1: {collar: [60, 100, 120], azimuth: 90, dip: 60, length: 110}}
    # exports: [obj, dxf, tsurf, parquet, csv, vtk, omf]
    # properties: {bioturbation: {log: core}}  # see docs/properties.md
    # What the recipes set:
    # kernels: {steps: 60, scales: 6}    # the default's: see docs/method.md
    # gnn: {convolution: mean, depth: 3, width: 128, epochs: 300, learning_rate: 0.05}  # the paper's: docs/gnn.md
    # seed: 0

# Classifiers of core tiles: see docs/classifiers.md. Every value that is left out keeps the default shown here.
classifiers:
  demonstration:
    # A table of path, label and well, or a folder with one folder a class; or a list of such sources, in which
    # - {path: data/outcrop.csv, pixels_per_cm: 30} cuts larger photos into tiles, and
    # - {path: data/strips.csv, depth_log: data/bi.csv, depth_unit: m} labels core strips from a log of BI or percent.
    tiles: data/tiles.csv
    demonstration: true    # these tiles are synthetic, and the results say so. Remove this for your own
    recipe: default        # frozen DINOv2 and a linear head; or paper, the fine-tuned VGG-16 of Ayranci et al. (2021)
    classes: three_class   # BI 0, BI 1-2, BI 3-6; or two_class; or a list of names. Default: the labels as they are
    tile_cm: 6             # the side of a tile, on the rock
    # file: classifier.safetensors  # instead of tiles: a classifier that was trained in another project
    # weights: model.safetensors    # the backbone's pretrained weights. Default: downloaded once from Hugging Face
    split:
      by: well             # no well on two sides; or random, as in the paper
      test: 0.2            # share of each class to test on, unless the table has a split column
      validation: 0.2      # share of the rest that stops fine-tuning
      seed: 0
    colour: auto           # default recipe: use colour only if it helps on unseen wells; or always, never
    seed: 0
    repeats: 1             # train with this many seeds, and report minimum, mean and maximum. The paper used 10
    fine_tuning:           # paper recipe
      epochs: 10
      patience: 3          # epochs without a better validation loss before stopping
      learning_rate: 0.0001  # of the dense layers; block 5 learns at a tenth of it
      batch_size: 32
      dense_width: 256
      dropout: 0.5

# Logs by depth from photos of core boxes: see docs/logs.md, or try `strataflow init DIR --example boxes`.
# logs:
#   core:
#     photos: data/photos.csv    # path, well, top, base [, depth_unit, lane_count]; or a folder of WELL_100-104m.jpg
#     layout: right_to_left      # the order of the lanes; or left_to_right, top_to_bottom, bottom_to_top
#     classifier: demonstration  # one with no tiles yet starts from the labels that you give on the review page
#     depth_unit: m              # or ft; for depths that state none
#     packing: auto              # fixed: a gap is lost core. loose: it is only empty box. auto: fixed if a lane is 1 m
#     log_unit: m                # or ft; of the CSV, LAS and PDF
#     las_step: 0.01
#     review_tiles: 300
#     labels: data/labels/core   # where you keep the files that the review page saves
#     # These have no default:
#     lane_length_m: 1           # of fixed lanes
#     core_width_cm: 8.5         # to check each box's depths against
#     lane_count: 4              # in every box, empty ones too
#     lanes: data/lanes.csv      # path, x0, y0, x1, y1: rectangles, for photos whose lanes are found wrongly
#     columns: {top: Start}      # your headings, if they are unusual
#     name_pattern: '(?P<well>.+)@(?P<top>[\d.]+)-(?P<base>[\d.]+)'  # your file names, if they are unusual
#     weights: model.safetensors # DINOv2's, which finds the lanes; otherwise the classifier's, or downloaded once

# `strataflow run paper` makes both papers' tables again, on synthetic stand-ins: see docs/papers.md.
# paper:
#   purcell: NAME          # a model above, whose observations replace the stand-in for Hillier's field data
#   tiles: data/tiles.csv  # tiles labelled with BI, which replace the stand-in for Ayranci's images
#   seeds: 10
#   scale: 1               # below 1, a quick trial with that share of the tetrahedra and epochs

# On a cluster: see docs/clusters.md.
# request_gpus: false  # true has each job that can use a GPU ask SLURM for one
