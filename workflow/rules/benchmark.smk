# The fast paths against their plain baselines. Each rule adds its JSON rows to BENCHMARKS.

BENCHMARKS = []
benchmark_settings = plan.config.benchmark


rule benchmark_gnn:
    input:
        MEMORY,
    output:
        "work/benchmark/gnn.json",
    log:
        "work/log/benchmark_gnn.log",
    benchmark:
        "work/timing/benchmark_gnn.tsv"
    threads: 8
    resources:
        mem_mb=5000,
        runtime=10,
    params:
        job=plan.job("benchmarks.gnn", tetrahedra=240_000),
    shell:
        STEP


rule benchmark_peers:
    input:
        MEMORY,
    output:
        "work/benchmark/peers.json",
    log:
        "work/log/benchmark_peers.log",
    benchmark:
        "work/timing/benchmark_peers.tsv"
    threads: 8
    resources:
        mem_mb=16000,
        runtime=120,
    params:
        job=lambda w: plan.job("benchmarks.peers", benchmark_settings.folders, settings=benchmark_settings),
    shell:
        STEP


rule benchmark_ingredients:
    input:
        MEMORY,
    output:
        "work/benchmark/ingredients.json",
    log:
        "work/log/benchmark_ingredients.log",
    benchmark:
        "work/timing/benchmark_ingredients.tsv"
    threads: 8
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        job=lambda w: plan.job(
            "benchmarks.ingredients",
            benchmark_settings.folders,
            settings=benchmark_settings.model_dump(include={"cases", "folders"}),
        ),
    shell:
        STEP


BENCHMARKS += rules.benchmark_peers.output + rules.benchmark_ingredients.output + rules.benchmark_gnn.output
BENCHMARKS += rules.benchmark_cores.output
