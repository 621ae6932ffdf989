# No training starts until every rule that reads the project's input has passed.
OWN_MODELS = [name for name in models if not name.startswith(PREFIX)]
OWN_CLASSIFIERS = [name for name in CLASSIFIERS if not name.startswith(PREFIX)]


def core_checks(wildcards):
    """`surfaces` uses no core, so it does not wait for lanes to be found in every photo."""
    if set(workflow.dag_settings.targets) == {"surfaces"}:
        return []
    trained = [name for name in OWN_CLASSIFIERS if TILE_SOURCES[name] and not CLASSIFIERS[name].file]
    return expand(rules.split_tiles.output, name=trained) + [
        rules.find_lanes.output[0].format(name=name, batch=batch)
        for name in LOGS
        for batch in range(batch_count(len(PHOTO_FILES[name])))
    ]


localrules:
    checked,


rule checked:
    input:
        expand(rules.ingest.output, name=OWN_MODELS),
        [file for file in METRICS if file.endswith("/check_products.json")],
        [
            rules.sample_property.output[0].format(name=name, property=key)
            for name in OWN_MODELS
            for key, settings in models[name].properties.items()
            if not settings.log
        ],
        core_checks,
    output:
        touch(str(CHECKED)),
