# What users take from a structural model. Every model is reviewed; holes and exports are made where the config asks.
from strataflow.structure.products.settings import ExportSettings, ProductSettings, ReviewSettings

TRAINED_MODEL = [
    "work/models/{name}/observations",
    "work/models/{name}/model.safetensors",
    "work/models/{name}/surfaces",
]
SCENES = expand("work/models/{name}/scene.json", name=models)
for name, model in models.items():
    PRODUCTS += [f"work/models/{name}/misfits.csv", f"work/models/{name}/figures"]
    METRICS.append(f"work/models/{name}/review.json")
    if model.planned_holes:
        PRODUCTS.append(f"work/models/{name}/holes")
    if model.exports:
        PRODUCTS.append(f"work/models/{name}/exports")
    if model.truth() or model.sections or model.planned_holes or model.exports:
        METRICS.append(f"work/models/{name}/check_products.json")


rule check_products:
    input:
        rules.ingest.output,
    output:
        "work/models/{name}/check_products.json",
    log:
        "work/log/check_products/{name}.log",
    benchmark:
        "work/timing/check_products/{name}.tsv"
    priority: 1  # ahead of meshing and training
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        job=lambda w: plan.job(
            "structure.check_products",
            models[w.name].truth(),
            settings=models[w.name].part(ProductSettings),
            dem=models[w.name].dem,
        ),
    shell:
        STEP


rule review:
    input:
        TRAINED_MODEL,
        "work/models/{name}/losses.parquet",
    output:
        misfits="work/models/{name}/misfits.csv",
        figures=directory("work/models/{name}/figures"),
        scene="work/models/{name}/scene.json",
        metrics="work/models/{name}/review.json",
    log:
        "work/log/review/{name}.log",
    benchmark:
        "work/timing/review/{name}.tsv"
    resources:
        mem_mb=lambda w: 1000 + models[w.name].mesh.tetrahedra // 2000,
        runtime=lambda w: 10 + models[w.name].mesh.tetrahedra // 500_000,
    params:
        job=lambda w: plan.job(
            "structure.review",
            models[w.name].truth(),
            settings=models[w.name].part(ReviewSettings),
            dem=models[w.name].dem,
        ),
    shell:
        STEP


rule predict_holes:
    input:
        TRAINED_MODEL,
    output:
        directory("work/models/{name}/holes"),
    log:
        "work/log/predict_holes/{name}.log",
    benchmark:
        "work/timing/predict_holes/{name}.tsv"
    resources:
        mem_mb=lambda w: 1000 + models[w.name].mesh.tetrahedra // 2000,
        runtime=lambda w: 10 + len(models[w.name].planned_holes) // 50,
    params:
        job=lambda w: plan.job("structure.predict_holes", holes=models[w.name].planned_holes),
    shell:
        STEP


rule export:
    input:
        TRAINED_MODEL,
    output:
        directory("work/models/{name}/exports"),
    log:
        "work/log/export/{name}.log",
    benchmark:
        "work/timing/export/{name}.tsv"
    resources:
        mem_mb=lambda w: (8000 if models[w.name].block_size else 1500) + models[w.name].mesh.tetrahedra // 2000,
        runtime=30,
    params:
        job=lambda w: plan.job("structure.export", settings=models[w.name].part(ExportSettings)),
    shell:
        STEP
