# Discrete properties in 3D: sample along holes → train → volume and section. A log arrives as a file.
import sys

from strataflow.structure.properties.links import broken_links
from strataflow.structure.properties.settings import PropertySource

if problems := broken_links(plan.config):
    sys.exit("\n".join(problems))

for name, model in models.items():
    PRODUCTS += expand(
        "work/models/{name}/properties/{property}.{kind}", name=name, property=model.properties, kind=["vtu", "png"]
    )
    METRICS += expand("work/models/{name}/properties/{property}.json", name=name, property=model.properties)


def property_of(wildcards):
    return models[wildcards.name].properties[wildcards.property]


def holes_of(wildcards):
    return None if property_of(wildcards).points else models[wildcards.name].drillholes


rule sample_property:
    input:
        rules.ingest.output,  # which runs again when collars, surveys or the DEM change
        lambda w: [f"work/logs/{log}/intervals.parquet"] if (log := property_of(w).log) else [],
    output:
        "work/models/{name}/properties/{property}.parquet",
    log:
        "work/log/sample_property/{name}/{property}.log",
    benchmark:
        "work/timing/sample_property/{name}/{property}.tsv"
    priority: 1  # a mistake in the table shows ahead of meshing and training
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        job=lambda w: plan.job(
            "structure.sample_property",
            property_of(w).sources(),
            source=property_of(w).part(PropertySource),
            drillholes=holes_of(w),
            dem=models[w.name].dem,
        ),
    shell:
        STEP


rule train_property:
    input:
        rules.ingest.output,
        rules.train.output.model,
        rules.sample_property.output,
    output:
        volume="work/models/{name}/properties/{property}.safetensors",
        metrics="work/models/{name}/properties/{property}.json",
    log:
        "work/log/train_property/{name}/{property}.log",
    benchmark:
        "work/timing/train_property/{name}/{property}.tsv"
    threads: 8
    resources:
        mem_mb=lambda w: 1500 + (models[w.name].mesh.tetrahedra + property_of(w).tetrahedra) // 1000,
        runtime=lambda w: 10 + property_of(w).tetrahedra // 100_000,
        gpu=GPU,
    params:
        job=lambda w: plan.job(
            "structure.train_property",
            settings=property_of(w).gnn,
            tetrahedra=property_of(w).tetrahedra,
            check=property_of(w).check,
            seed=models[w.name].seed,
        ),
    shell:
        STEP


rule draw_property:
    input:
        rules.ingest.output,
        rules.sample_property.output,
        rules.train_property.output.volume,
    output:
        "work/models/{name}/properties/{property}.vtu",
        "work/models/{name}/properties/{property}.png",
    log:
        "work/log/draw_property/{name}/{property}.log",
    benchmark:
        "work/timing/draw_property/{name}/{property}.tsv"
    resources:
        mem_mb=lambda w: 1000 + property_of(w).tetrahedra // 1000,
        runtime=lambda w: 10 + property_of(w).tetrahedra // 500_000,
    params:
        job=lambda w: plan.job(
            "structure.draw_property",
            lines=list(models[w.name].sections.values())[:1],
            exaggeration=models[w.name].exaggeration,
        ),
    shell:
        STEP
