"""Both papers' tables and figures, made again by `strataflow run paper`."""
