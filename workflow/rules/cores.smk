# Tile classifiers (Ayranci et al. 2021): tile and label → split → describe → train → evaluate.
#
# For each classifier, other rules may ask for work/weights/{name}.safetensors, its backbone's weights, and for
# work/classifiers/{name}/classifier.safetensors. `backbone_of(settings)` names the backbone.

from strataflow.cores.sources import tile_sources
from strataflow.cores.weights import backbone_of

CLASSIFIERS = plan.config.classifiers


localrules:
    fetch_weights,


rule fetch_weights:
    input:
        MEMORY,
    output:
        "work/weights/{name}.safetensors",
    log:
        "work/log/fetch_weights/{name}.log",
    benchmark:
        "work/timing/fetch_weights/{name}.tsv"
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        job=lambda w: plan.job(
            "cores.weights",
            sources=filter(None, [CLASSIFIERS[w.name].weights]),
            backbone=backbone_of(CLASSIFIERS[w.name]),
            local=CLASSIFIERS[w.name].weights,
        ),
    shell:
        STEP
