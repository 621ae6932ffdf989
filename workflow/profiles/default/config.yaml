# Plain `snakemake` reads this, and so goes on after a kill as `strataflow run` does.
nolock: true  # Snakemake's own lock outlives a killed run; the Snakefile takes one that does not
rerun-incomplete: true
