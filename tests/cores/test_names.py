import pandas as pd
import pytest
from strataflow.cores.labels import as_classes


@pytest.mark.parametrize("classes", [None, "three_class", ["BI 0", "BI 3-6"]])
def test_labels_that_differ_in_case_or_spacing_are_one_class(classes):
    labels = pd.DataFrame({"label": ["BI 0", "BI\xa00", "bi  0", "BI 3-6"], "origin": "tiles.csv"})
    assert as_classes(labels, classes).tolist() == ["BI 0", "BI 0", "BI 0", "BI 3-6"]
