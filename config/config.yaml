# example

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
