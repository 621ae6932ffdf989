# Hillier et al. (2021): ingest -> mesh -> graph -> train -> surfaces.
from strataflow.structure.inputs.settings import InputSettings

models = plan.config.models
SURFACES = expand(["work/models/{name}/surfaces", "work/models/{name}/model.vtu"], name=models)
PRODUCTS += SURFACES + expand("work/models/{name}/network.safetensors", name=models)
METRICS += expand(["work/models/{name}/training.json", "work/models/{name}/geology.json"], name=models)


rule ingest:
    input:
        MEMORY,
    output:
        directory("work/models/{name}/observations"),
    log:
        "work/log/ingest/{name}.log",
    benchmark:
        "work/timing/ingest/{name}.tsv"
    resources:
        mem_mb=2000,
        runtime=lambda w: 10 + models[w.name].mesh.tetrahedra // 500_000,
    params:
        job=lambda w: plan.job(
            "structure.ingest", models[w.name].sources(), settings=models[w.name].part(InputSettings)
        ),
    shell:
        STEP


rule mesh:
    input:
        rules.ingest.output,
    output:
        "work/models/{name}/mesh.safetensors",
    log:
        "work/log/mesh/{name}.log",
    benchmark:
        "work/timing/mesh/{name}.tsv"
    resources:
        mem_mb=lambda w: 1000 + models[w.name].mesh.tetrahedra // 2000,
        runtime=lambda w: 10 + models[w.name].mesh.tetrahedra // 500_000,
    params:
        job=lambda w: plan.job("structure.mesh", settings=models[w.name].mesh),
    shell:
        STEP


rule graph:
    input:
        rules.mesh.output,
    output:
        "work/models/{name}/graph.safetensors",
    log:
        "work/log/graph/{name}.log",
    benchmark:
        "work/timing/graph/{name}.tsv"
    resources:
        mem_mb=lambda w: 1000 + models[w.name].mesh.tetrahedra // 2000,
        runtime=lambda w: 10 + models[w.name].mesh.tetrahedra // 500_000,
    params:
        job=lambda w: plan.job("structure.graph", cotangent=models[w.name].method == "gnn"),
    shell:
        STEP


ON_GRAPH = [*rules.ingest.output, *rules.mesh.output, *rules.graph.output]


rule train:
    input:
        ON_GRAPH,
    output:
        model="work/models/{name}/model.safetensors",
        network="work/models/{name}/network.safetensors",
        losses="work/models/{name}/losses.parquet",
        metrics="work/models/{name}/training.json",
    log:
        "work/log/train/{name}.log",
    benchmark:
        "work/timing/train/{name}.tsv"
    threads: 8
    resources:
        mem_mb=lambda w: 3000 + models[w.name].mesh.tetrahedra // 500,
        runtime=lambda w: 10 + models[w.name].mesh.tetrahedra // 50_000,
        gpu=GPU,
    params:
        job=lambda w: plan.job(
            f"structure.train_{models[w.name].method}",
            **models[w.name].training(),
        ),
    shell:
        STEP


rule contour:
    input:
        rules.ingest.output,
        rules.train.output.model,
    output:
        surfaces=directory("work/models/{name}/surfaces"),
        volume="work/models/{name}/model.vtu",
        metrics="work/models/{name}/geology.json",
    log:
        "work/log/contour/{name}.log",
    benchmark:
        "work/timing/contour/{name}.tsv"
    resources:
        mem_mb=lambda w: 1000 + models[w.name].mesh.tetrahedra // 1000,
        runtime=lambda w: 10 + models[w.name].mesh.tetrahedra // 500_000,
    params:
        job=lambda w: plan.job("structure.surfaces"),
    shell:
        STEP
