# The targets. With no outputs, not even a timing file, they always run, and Snakemake never removes a result.


localrules:
    all,
    metrics,
    plots,
    report,
    cross_validate,
    surfaces,
    benchmark,


rule metrics:
    input:
        MEMORY,
        METRICS,
        PRODUCTS,
    output:
        "work/metrics.json",
    log:
        "work/log/metrics.log",
    benchmark:
        "work/timing/metrics.tsv"
    resources:
        mem_mb=200,
        runtime=5,
    params:
        job=plan.job("metrics"),
    shell:
        STEP


rule plots:
    input:
        MEMORY,
        expand(rules.train.output.losses, name=models),
        [file.replace("predictions.csv", "calls.parquet") for file in PRODUCTS if file.endswith("/predictions.csv")],
    output:
        directory("work/plots"),
    log:
        "work/log/plots.log",
    benchmark:
        "work/timing/plots.tsv"
    resources:
        mem_mb=500,
        runtime=5,
    params:
        job=plan.job("plots"),
    shell:
        STEP


rule report:
    input:
        rules.metrics.output,
        PRODUCTS,
        SCENES,
    output:
        "work/report.html",
    log:
        "work/log/report.log",
    benchmark:
        "work/timing/report.tsv"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        job=plan.job("report", scenes=SCENES),
    shell:
        STEP


rule all:
    input:
        PRODUCTS,
        rules.metrics.output,
        rules.plots.output,
        rules.report.output,
    log:
        "work/log/publish.log",
    resources:
        mem_mb=200,
        runtime=10,
    params:
        job=plan.job("publish", replaces=["models/", "classifiers/", "logs/", "plots/"]),
    shell:
        STEP


use rule all as cross_validate with:
    input:
        rules.all.input,
        expand(rules.validate.output, name=models),
    log:
        "work/log/publish_cross_validate.log",


# The models alone, without figures. What an earlier run published of them goes, as it may no longer be true.
use rule all as surfaces with:
    input:
        SURFACES,
    log:
        "work/log/publish_surfaces.log",
    params:
        job=plan.job("publish", replaces=["models/", "plots/losses/", "metrics.json", "report.html"]),


use rule all as benchmark with:
    input:
        BENCHMARKS,
    log:
        "work/log/publish_benchmark.log",
    params:
        job=plan.job("benchmarks.show"),
