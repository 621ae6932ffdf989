# `strataflow run paper`: both papers' tables and figures. Built-in models and classifiers join the project's here,
# after the other targets have listed their files, and the ordinary rules train them.
from strataflow.cores.listings import files_of
from strataflow.cores.settings import SCHEMES
from strataflow.cores.weights import backbone_of
from strataflow.errors import stopping
from strataflow.paper.runs import PREFIX, RECIPES, STAND_INS, VARIANTS, paper_classifiers, paper_models, run_name
from strataflow.structure.inputs.settings import InputSettings

PAPER = plan.config.paper
with stopping():
    models.update(paper_models(plan.config))
    for name, settings in paper_classifiers(plan.config).items():
        CLASSIFIERS[name], BACKBONES[name], TILE_SOURCES[name] = settings, backbone_of(settings), settings.tiles
        TILE_FILES[name] = files_of(settings.tiles, plan.digests) if PAPER.tiles else []

PANELS = [*VARIANTS, "default"]
FIRST_VARIANT = run_name("overturned", PANELS[0])
# A stand-in is not there to be digested when the run is planned. It is an input instead, which the step is not handed.
STEP_ON_STAND_INS = STEP.replace("{input:q} ", "")


def is_stand_in(case):
    return not (case == "purcell" and PAPER.purcell)


localrules:
    paper,
    hillier,


ruleorder: ingest_stand_in > ingest
ruleorder: cut_stand_in_tiles > cut_tiles
ruleorder: train_variant > train


rule write_stand_ins:
    input:
        MEMORY,
    output:
        directory(STAND_INS),
    log:
        "work/log/write_stand_ins.log",
    benchmark:
        "work/timing/write_stand_ins.tsv"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        job=lambda w: plan.job("paper.stand_ins"),
    shell:
        STEP


rule ingest_stand_in:
    input:
        rules.write_stand_ins.output,
    output:
        directory("work/models/{name}/observations"),
    log:
        "work/log/ingest/{name}.log",
    benchmark:
        "work/timing/ingest/{name}.tsv"
    wildcard_constraints:
        name=PREFIX + ("(?!purcell)" if PAPER.purcell else "") + "[^/]+",
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        job=lambda w: plan.job("structure.ingest", settings=models[w.name].part(InputSettings)),
    shell:
        STEP_ON_STAND_INS


rule cut_stand_in_tiles:
    input:
        [] if PAPER.tiles else rules.write_stand_ins.output,
        MEMORY,
    output:
        **rules.cut_tiles.output,
    log:
        "work/log/cut_tiles/{name}.log",
    benchmark:
        "work/timing/cut_tiles/{name}.tsv"
    wildcard_constraints:
        name=PREFIX + "[^/]+",
    resources:
        mem_mb=5000,
        runtime=30,
    params:
        **rules.cut_tiles.params,
    shell:
        STEP_ON_STAND_INS


# The networks of Fig. 8 share one mesh, and are small enough to train side by side.
use rule train as train_variant with:
    input:
        expand(ON_GRAPH, name=FIRST_VARIANT),
    wildcard_constraints:
        name=run_name("overturned", "[a-z]"),
    threads: 1


rule tabulate_case:
    input:
        lambda w: [
            path.format(name=run_name(w.case, recipe))
            for recipe in RECIPES
            for path in (*TRAINED_MODEL, rules.train.output.metrics)
        ],
    output:
        directory("work/paper/hillier/{case}"),
    log:
        "work/log/tabulate_case/{case}.log",
    benchmark:
        "work/timing/tabulate_case/{case}.tsv"
    wildcard_constraints:
        case="fold|purcell",
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        job=lambda w: plan.job(
            "paper.case", case=w.case, network=models[run_name(w.case, "paper")].gnn, stand_in=is_stand_in(w.case)
        ),
    shell:
        STEP


rule tabulate_variants:
    input:
        expand(rules.ingest.output, name=FIRST_VARIANT),
        [
            path.format(name=run_name("overturned", panel))
            for panel in PANELS
            for path in (rules.train.output.model, rules.train.output.metrics)
        ],
    output:
        directory("work/paper/hillier/overturned"),
    log:
        "work/log/tabulate_variants.log",
    benchmark:
        "work/timing/tabulate_variants.tsv"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        job=lambda w: plan.job(
            "paper.variants",
            networks={panel: models[run_name("overturned", panel)].gnn for panel in VARIANTS} | {"default": None},
        ),
    shell:
        STEP


rule tabulate_ayranci:
    input:
        expand(rules.evaluate_classifier.output.metrics, name=[run_name(s, r) for s in SCHEMES for r in RECIPES]),
    output:
        directory("work/paper/ayranci"),
    log:
        "work/log/tabulate_ayranci.log",
    benchmark:
        "work/timing/tabulate_ayranci.tsv"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        job=lambda w: plan.job("paper.ayranci", stand_in=not PAPER.tiles, seeds=PAPER.seeds),
    shell:
        STEP


HILLIER = expand("work/paper/hillier/{case}", case=["fold", "purcell", "overturned"])


rule paper:
    input:
        HILLIER,
        rules.tabulate_ayranci.output,
    log:
        "work/log/publish_paper.log",
    resources:
        mem_mb=200,
        runtime=10,
    params:
        job=plan.job("publish", replaces=["paper/"]),
    shell:
        STEP


# The half that needs no pretrained weights.
use rule paper as hillier with:
    input:
        HILLIER,
    params:
        job=plan.job("publish", replaces=["paper/hillier/"]),
