# Tile classifiers (Ayranci et al. 2021): tile and label → split → describe → train → evaluate.
#
# Other rules may ask for work/weights/NAME.safetensors, the weights of a classifier's backbone, and for
# work/classifiers/NAME/classifier.safetensors.

import sys

from strataflow.cores.listings import files_of
from strataflow.cores.sources import tile_sources
from strataflow.cores.weights import backbone_of
from strataflow.errors import stopping

CLASSIFIERS = plan.config.classifiers
with stopping():
    BACKBONES = {name: backbone_of(settings) for name, settings in CLASSIFIERS.items()}
    TILE_SOURCES = {name: tile_sources(plan.config, name) for name in CLASSIFIERS}
    TILE_FILES = {name: files_of(sources, plan.digests) for name, sources in TILE_SOURCES.items()}

for name, settings in CLASSIFIERS.items():
    if settings.file:
        PRODUCTS.append(f"work/classifiers/{name}/classifier.safetensors")
    elif TILE_SOURCES[name]:
        for file in ("classifier.safetensors", "predictions.csv", "confusion.png", "mistakes.png"):
            PRODUCTS.append(f"work/classifiers/{name}/{file}")
        METRICS.append(f"work/classifiers/{name}/metrics.json")
    elif all(log.classifier != name for log in plan.config.logs.values()):
        sys.exit(f"config/config.yaml: classifiers.{name}: give `tiles` to train on, or a trained `file`")


def is_fine_tuned(wildcards):
    return BACKBONES[wildcards.name] == "vgg16"


localrules:
    fetch_weights,
    keep_classifier,
    fetch_benchmark_weights,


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
            backbone=BACKBONES[w.name],
            local=CLASSIFIERS[w.name].weights,
        ),
    shell:
        STEP


rule cut_tiles:
    input:
        MEMORY,
    output:
        table="work/classifiers/{name}/tiles.parquet",
        pixels="work/classifiers/{name}/tiles.rgb",
    log:
        "work/log/cut_tiles/{name}.log",
    benchmark:
        "work/timing/cut_tiles/{name}.tsv"
    resources:
        mem_mb=5000,
        runtime=lambda w: 30 + len(TILE_FILES[w.name]) // 100,
    params:
        job=lambda w: plan.job(
            "cores.tile",
            sources=TILE_FILES[w.name],
            tiles=TILE_SOURCES[w.name],
            tile_cm=CLASSIFIERS[w.name].tile_cm,
            classes=CLASSIFIERS[w.name].classes,
        ),
    shell:
        STEP


rule split_tiles:
    input:
        rules.cut_tiles.output,
    output:
        "work/classifiers/{name}/split.parquet",
    log:
        "work/log/split_tiles/{name}.log",
    benchmark:
        "work/timing/split_tiles/{name}.tsv"
    resources:
        mem_mb=lambda w, input: 500 + int(input.size_mb) // 10,
        runtime=20,
    params:
        job=lambda w: plan.job("cores.split", settings=CLASSIFIERS[w.name].split_used),
    shell:
        STEP


rule describe_tiles:
    input:
        rules.split_tiles.output,
        rules.cut_tiles.output.pixels,
        rules.fetch_weights.output,
    output:
        directory("work/classifiers/{name}/features"),
    log:
        "work/log/describe_tiles/{name}.log",
    benchmark:
        "work/timing/describe_tiles/{name}.tsv"
    threads: 8
    resources:
        mem_mb=2500,
        runtime=lambda w, input: 10 + int(input.size_mb) // 10,
        gpu=GPU,
    params:
        job=lambda w: plan.job("cores.describe", backbone=BACKBONES[w.name]),
    shell:
        STEP


rule train_classifier:
    input:
        rules.split_tiles.output,
        rules.cut_tiles.output.pixels,
        rules.describe_tiles.output,
        rules.fetch_weights.output,
    output:
        classifier="work/classifiers/{name}/seeds/{seed}/classifier.safetensors",
        calls="work/classifiers/{name}/seeds/{seed}/calls.safetensors",
    log:
        "work/log/train_classifier/{name}/{seed}.log",
    benchmark:
        "work/timing/train_classifier/{name}/{seed}.tsv"
    threads: lambda w: 8 if is_fine_tuned(w) else 1
    resources:
        mem_mb=lambda w, input: 3000 + int(input.size_mb) // 5,
        runtime=lambda w, input: 10
        + is_fine_tuned(w) * CLASSIFIERS[w.name].fine_tuning.epochs * int(input.size_mb) // 100,
        gpu=lambda w: GPU * is_fine_tuned(w),
    params:
        job=lambda w: plan.job(
            "cores.train",
            backbone=BACKBONES[w.name],
            head=CLASSIFIERS[w.name].fine_tuning if is_fine_tuned(w) else CLASSIFIERS[w.name].colour,
            classes=CLASSIFIERS[w.name].class_names,
            tile_cm=CLASSIFIERS[w.name].tile_cm,
            demonstration=CLASSIFIERS[w.name].demonstration,
            seed=int(w.seed),
        ),
    shell:
        STEP


rule keep_classifier:
    input:
        rules.fetch_weights.output,
        lambda w: CLASSIFIERS[w.name].file
        or expand(rules.train_classifier.output.classifier, name=w.name, seed=CLASSIFIERS[w.name].seed),
    output:
        "work/classifiers/{name}/classifier.safetensors",
    log:
        "work/log/keep_classifier/{name}.log",
    benchmark:
        "work/timing/keep_classifier/{name}.tsv"
    resources:
        mem_mb=500,
        runtime=5,
    params:
        job=lambda w: plan.job("cores.keep", sources=filter(None, [CLASSIFIERS[w.name].file])),
    shell:
        STEP


rule evaluate_classifier:
    input:
        rules.split_tiles.output,
        lambda w: expand(rules.train_classifier.output.calls, name=w.name, seed=CLASSIFIERS[w.name].seeds),
    output:
        predictions="work/classifiers/{name}/predictions.csv",
        calls="work/classifiers/{name}/calls.parquet",
        metrics="work/classifiers/{name}/metrics.json",
    log:
        "work/log/evaluate_classifier/{name}.log",
    benchmark:
        "work/timing/evaluate_classifier/{name}.tsv"
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        job=lambda w: plan.job(
            "cores.evaluate", backbone=BACKBONES[w.name], demonstration=CLASSIFIERS[w.name].demonstration
        ),
    shell:
        STEP


rule plot_classifier:
    input:
        rules.evaluate_classifier.output.calls,
        rules.evaluate_classifier.output.metrics,
        rules.cut_tiles.output.pixels,
    output:
        "work/classifiers/{name}/confusion.png",
        "work/classifiers/{name}/mistakes.png",
    log:
        "work/log/plot_classifier/{name}.log",
    benchmark:
        "work/timing/plot_classifier/{name}.tsv"
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        job=plan.job("cores.plot"),
    shell:
        STEP


use rule fetch_weights as fetch_benchmark_weights with:
    output:
        "work/benchmark/vgg16.safetensors",
    log:
        "work/log/fetch_benchmark_weights.log",
    benchmark:
        "work/timing/fetch_benchmark_weights.tsv"
    params:
        job=plan.job("cores.weights", backbone="vgg16", local=None),


rule benchmark_cores:
    input:
        rules.fetch_benchmark_weights.output,
    output:
        "work/benchmark/cores.json",
    log:
        "work/log/benchmark_cores.log",
    benchmark:
        "work/timing/benchmark_cores.tsv"
    threads: 8
    resources:
        mem_mb=4000,
        runtime=30,
        gpu=GPU,
    params:
        job=plan.job("cores.benchmark"),
    shell:
        STEP
