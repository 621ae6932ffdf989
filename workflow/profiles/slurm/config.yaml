# `strataflow run --profile slurm`. Each rule sets its own memory, time, threads and GPU; see docs/clusters.md.
executor: slurm
jobs: 100
latency-wait: 60  # seconds for a file to show on a shared disk
keep-going: true  # a failed job costs only what depends on it
