# DVC versions the data and the results, and Snakemake decides which steps to run. See docs/dvc.md.
stages:
  fingerprint:
    desc: Digest every job's settings, code and raw input, wherever that lies, so that DVC sees each change.
    cmd: strataflow fingerprint fingerprint.json
    always_changed: true
    outs:
      - fingerprint.json:
          cache: false
  workflow:
    desc: Bring work/ up to date, and copy what is finished to results/.
    cmd: strataflow run
    deps:
      - data
      - fingerprint.json
    params:
      - config/config.yaml:
    outs:
      - results

metrics:
  - results/metrics.json

plots:
  - results/plots/losses:
      x: epoch
      y: loss
  - results/plots/calls:
      template: confusion
      x: predicted
      y: label
