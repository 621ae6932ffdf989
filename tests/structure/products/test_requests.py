import numpy as np
import pytest
from pydantic import ValidationError
from strataflow.errors import InputError
from strataflow.structure.products.lines import hole_path
from strataflow.structure.products.requests import check_requests, read_withheld
from strataflow.structure.products.settings import PlannedHole, ProductSettings


def test_every_mistake_is_named_at_once_without_a_trained_model(model, tmp_path):
    (tmp_path / "withheld.csv").write_text("x,y,z,unit\n1,2,3,A2\n")
    model.surfaces["=A1"].cast_to_unstructured_grid().save(tmp_path / "=A2.vtu")
    settings = ProductSettings(
        sections={"A": [[0, 0], [200, 0]]},
        planned_holes={"PH1": {"collar": [0, 0], "length": 50}},
        exports=["csv"],
        block_size=[0.1, 0.1, 0.1],
        withheld=tmp_path / "withheld.csv",
        true_surfaces=tmp_path,
    )
    with pytest.raises(InputError) as raised:
        check_requests(settings, model.observations)
    causes = ["sections.A: it misses", "planned_holes.PH1: it misses", "limit is 10,000,000", "row 2", "mean '=A1.vtu'"]
    assert [cause in problem for cause, problem in zip(causes, raised.value.args, strict=True)] == [True] * 5


@pytest.mark.parametrize("sign", [1, -1])
def test_a_curved_hole_starts_on_the_ground_and_follows_its_arc(model, beds, sign):
    length = 50 * np.pi / 2  # a quarter circle, from vertical to due east
    hole = PlannedHole(collar=beds.low[:2] + 20, length=length, dip=90 * sign, survey=[(length, 90, 0)])
    depths, points = hole_path(hole, model.observations)
    arc = np.column_stack([70 - 50 * np.cos(depths / 50), 20 + 0 * depths, 101 - 50 * np.sin(depths / 50)])
    assert points - beds.low == pytest.approx(arc, abs=1e-4)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"sections": {"A": [[0, 0], [0, 0]]}}, "two or more corners"),
        ({"planned_holes": {"H": {"collar": [0, 0], "length": 9, "dip": -60, "survey": [[5, 0, 50]]}}}, "same sign"),
        ({"planned_holes": {"H": {"collar": [0, 0], "length": 9, "survey": [[5, 0, 80], [4, 0, 70]]}}}, "must rise"),
    ],
)
def test_ambiguous_requests_are_refused(keys, cause):
    with pytest.raises(ValidationError, match=cause):
        ProductSettings(**keys)


def test_withheld_contacts_may_have_headings_of_their_own(model, tmp_path):
    (tmp_path / "withheld.csv").write_text("x,y,Level,unit\n1,2,3,=A1\n")
    settings = ProductSettings(withheld=tmp_path / "withheld.csv", columns={"withheld": {"z": "Level"}})
    assert list(read_withheld(settings, model.observations, None).z) == [3]
