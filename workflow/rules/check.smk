# No job of TRAINING starts until the run has made those of CHECKS that it needs: the files that users' input becomes.
TRAINING = [rules.train.rule, rules.validate_fold.rule, rules.train_property.rule, rules.train_classifier.rule]
CHECKS = [
    *expand([*rules.ingest.output, *rules.check_products.output], name=models),
    *expand(rules.split_tiles.output, name=CLASSIFIERS),
    *(
        rules.sample_property.output[0].format(name=name, property=key)
        for name in models
        for key, settings in models[name].properties.items()
        if not settings.log
    ),
    *(file for name in LOGS for file in batch_files(rules.find_lanes.output, name)),
]
