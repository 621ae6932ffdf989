# The fast paths against their plain baselines. Each rule adds its JSON rows to BENCHMARKS.

BENCHMARKS = []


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


BENCHMARKS += rules.benchmark_gnn.output
BENCHMARKS += rules.benchmark_cores.output
