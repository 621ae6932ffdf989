# Each model again without one fold of its holes or blocks, and how far those then lie from the surfaces.
VALIDATED = [name for name, model in models.items() if model.cross_validate]
PRODUCTS += expand("work/models/{name}/cross_validation.csv", name=VALIDATED)
METRICS += expand("work/models/{name}/cross_validation.json", name=VALIDATED)


rule validate_fold:
    input:
        ON_GRAPH,
    output:
        "work/models/{name}/folds/{fold}.parquet",
    log:
        "work/log/validate_fold/{name}/{fold}.log",
    benchmark:
        "work/timing/validate_fold/{name}/{fold}.tsv"
    resources:
        mem_mb=lambda w: 3000 + models[w.name].mesh.tetrahedra // 500,
        runtime=lambda w: 10 + models[w.name].mesh.tetrahedra // 25_000,
        gpu=GPU,
    params:
        job=lambda w: plan.job(
            "structure.validate_fold", fold=w.fold, folds=models[w.name].folds, **models[w.name].training()
        ),
    shell:
        STEP


rule validate:
    input:
        lambda w: expand(rules.validate_fold.output, name=w.name, fold=range(models[w.name].folds)),
    output:
        "work/models/{name}/cross_validation.csv",
        "work/models/{name}/cross_validation.json",
    log:
        "work/log/validate/{name}.log",
    benchmark:
        "work/timing/validate/{name}.tsv"
    resources:
        mem_mb=500,
        runtime=5,
    params:
        job=plan.job("structure.validate"),
    shell:
        STEP
