# Core logs: photos → lanes and depths → calls → people's labels → each well's CSV, LAS and PDF, and the review page.
#
# Wells are shared among a few batches, and work on each photo is kept in work/cache/. Other rules may ask for
# work/logs/NAME/intervals.parquet.

from pathlib import Path

from strataflow.cores.logs.listing import batch_count, label_files, photo_files
from strataflow.cores.logs.settings import BoxSettings, PhotoSettings
from strataflow.cores.settings import ClassifierSettings
from strataflow.cores.sources import lane_weights
from strataflow.errors import stopping

LOGS = plan.config.logs
with stopping():
    PHOTO_FILES = {name: photo_files(log.part(PhotoSettings), plan.digests) for name, log in LOGS.items()}
    LANE_WEIGHTS = {name: lane_weights(plan.config, name) for name in LOGS}
LOG_CLASSIFIERS = {name: CLASSIFIERS.get(log.classifier, ClassifierSettings()) for name, log in LOGS.items()}

for name in LOGS:
    # The wells' files are named after the wells, which rules need not know, so the whole folder is published.
    Path("work/logs", name).mkdir(parents=True, exist_ok=True)
    PRODUCTS += [f"work/logs/{name}{file}" for file in ("", "/lanes.csv", "/review.html", "/intervals.parquet")]
    METRICS.append(f"work/logs/{name}/metrics.json")


def photo_count(wildcards):
    return len(PHOTO_FILES[wildcards.name])


def batch_files(pattern, name):
    return expand(pattern, name=name, batch=range(batch_count(len(PHOTO_FILES[name]))))


def batches(pattern):
    return lambda w: batch_files(pattern, w.name)


def weights_and_classifier(wildcards):
    """Until there are labels there is no classifier, and DINOv2 only picks a varied batch to label."""
    name = LOGS[wildcards.name].classifier
    if LOG_CLASSIFIERS[wildcards.name].file or TILE_SOURCES.get(name):
        return [f"work/weights/{name}.safetensors", f"work/classifiers/{name}/classifier.safetensors"]
    return [f"work/boxes/{wildcards.name}/dinov2.safetensors"]


localrules:
    fetch_lane_weights,
    list_photos,


use rule fetch_weights as fetch_lane_weights with:
    output:
        "work/boxes/{name}/dinov2.safetensors",
    log:
        "work/log/fetch_lane_weights/{name}.log",
    benchmark:
        "work/timing/fetch_lane_weights/{name}.tsv"
    params:
        job=lambda w: plan.job(
            "cores.weights", filter(None, [LANE_WEIGHTS[w.name]]), backbone="dinov2", local=LANE_WEIGHTS[w.name]
        ),


rule list_photos:
    input:
        MEMORY,
    output:
        "work/boxes/{name}/photos.parquet",
    log:
        "work/log/list_photos/{name}.log",
    benchmark:
        "work/timing/list_photos/{name}.tsv"
    resources:
        mem_mb=500,
        runtime=10,
    params:
        job=lambda w: plan.job(
            "logs.photos",
            sources=filter(None, [*PHOTO_FILES[w.name], LOGS[w.name].lanes]),
            settings=LOGS[w.name].part(PhotoSettings),
        ),
    shell:
        STEP


rule find_lanes:
    input:
        rules.list_photos.output,
        rules.fetch_lane_weights.output,
    output:
        "work/boxes/{name}/lanes/{batch}.parquet",
    log:
        "work/log/find_lanes/{name}/{batch}.log",
    benchmark:
        "work/timing/find_lanes/{name}/{batch}.tsv"
    threads: 4
    resources:
        mem_mb=3500,  # the largest photo allowed takes 2 GB
        runtime=lambda w: 15 + photo_count(w) // 15,  # all photos may be of one well, and so in one batch
        gpu=GPU,
    params:
        job=lambda w: plan.job(
            "logs.lanes",
            settings=LOGS[w.name].part(BoxSettings),
            batch=int(w.batch),
            batches=batch_count(photo_count(w)),
        ),
    shell:
        STEP


rule classify_core:
    input:
        rules.find_lanes.output,
        weights_and_classifier,
    output:
        "work/boxes/{name}/calls/{batch}.parquet",
    log:
        "work/log/classify_core/{name}/{batch}.log",
    benchmark:
        "work/timing/classify_core/{name}/{batch}.tsv"
    threads: 4
    resources:
        mem_mb=3500,
        runtime=lambda w: 15 + photo_count(w) // 4,
        gpu=GPU,
    params:
        job=lambda w: plan.job("logs.classify", tile_cm=LOG_CLASSIFIERS[w.name].tile_cm),
    shell:
        STEP


rule apply_labels:
    input:
        batches(rules.classify_core.output),
    output:
        tiles="work/boxes/{name}/tiles.parquet",
        intervals="work/logs/{name}/intervals.parquet",
    log:
        "work/log/apply_labels/{name}.log",
    benchmark:
        "work/timing/apply_labels/{name}.tsv"
    resources:
        mem_mb=lambda w: 1000 + photo_count(w) // 5,
        runtime=15,
    params:
        job=lambda w: plan.job(
            "logs.join",
            sources=label_files(LOGS[w.name].labels_folder(w.name)),
            labels=label_files(LOGS[w.name].labels_folder(w.name)),
            classes=LOG_CLASSIFIERS[w.name].classes,
        ),
    shell:
        STEP


rule write_logs:
    input:
        rules.apply_labels.output.tiles,
        batches(rules.find_lanes.output),
    output:
        "work/logs/{name}/lanes.csv",
        "work/logs/{name}/tiles.csv",
        "work/logs/{name}/metrics.json",
    log:
        "work/log/write_logs/{name}.log",
    benchmark:
        "work/timing/write_logs/{name}.tsv"
    resources:
        mem_mb=lambda w: 3000 + photo_count(w) // 5,
        runtime=lambda w: 15 + photo_count(w) // 50,
    params:
        job=lambda w: plan.job("logs.export", unit=LOGS[w.name].log_unit, las_step=LOGS[w.name].las_step),
    shell:
        STEP


rule review_page:
    input:
        rules.list_photos.output,
        rules.apply_labels.output.tiles,
        batches(rules.classify_core.output),
    output:
        "work/logs/{name}/review.html",
    log:
        "work/log/review_page/{name}.log",
    benchmark:
        "work/timing/review_page/{name}.tsv"
    resources:
        mem_mb=lambda w: 3000 + photo_count(w) // 5,
        runtime=lambda w: 15 + LOGS[w.name].review_tiles // 100,
    params:
        job=lambda w: plan.job(
            "logs.review",
            name=w.name,
            count=LOGS[w.name].review_tiles,
            open_ended=not LOG_CLASSIFIERS[w.name].classes,
            folder=LOGS[w.name].labels_folder(w.name),
            unit=LOGS[w.name].log_unit,
        ),
    shell:
        STEP
