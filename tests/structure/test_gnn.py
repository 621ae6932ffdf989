from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from strataflow.checkpoints import Checkpoint
from strataflow.errors import InputError
from strataflow.structure.constraints import Constraints
from strataflow.structure.gnn import training
from strataflow.structure.gnn.blocks import receptive_field, whole_graph
from strataflow.structure.gnn.convolutions import MeanConvolution, MixtureConvolution
from strataflow.structure.gnn.model import hold_out, levels_of_logits, train_networks
from strataflow.structure.gnn.networks import Network, PReLU
from strataflow.structure.gnn.objective import Networks, Objective
from strataflow.structure.gnn.settings import NetworkSettings
from strataflow.structure.graph import Graph
from strataflow.structure.meshing import build_mesh
from strataflow.structure.observations import VECTOR, XYZ, Observations, table_of
from strataflow.structure.settings import MeshSettings
from strataflow.structure.stratigraphy import Stratigraphy

CPU = torch.device("cpu")
BOUNDS = np.array([[0.0, 0, 0], [100, 100, 100]])
NORMAL = np.array([0.28, 0, 0.96])
BASES = np.array([75.0, 50.0])  # of A and B, along NORMAL
SMALL = NetworkSettings(width=8, depth=2, epochs=12)


def rows(kind, points, **columns):
    return table_of(kind, pd.DataFrame(points, columns=XYZ).assign(**columns))


def true_unit(points):
    return (points @ NORMAL < BASES[:, None]).sum(axis=0)


@pytest.fixture(scope="module")
def beds():
    """Three tilted, flat beds: their mesh, graph and constraints."""
    at = np.random.default_rng(0).uniform(10, 90, (110, 3))
    contact = np.arange(16) % 2
    at[:16, 2] = (BASES[contact] - NORMAL[0] * at[:16, 0]) / NORMAL[2]
    normal = dict(zip(VECTOR, NORMAL, strict=True))
    observations = Observations(
        Stratigraphy.of(["A", "B", "C"]),
        BOUNDS,
        contacts=rows("contacts", at[:16], contact=contact, weight=1 + contact),
        planes=rows("planes", at[16:22], **normal, polarised=[True] * 5 + [False], series=0, weight=0.5),
        lines=rows("lines", at[22:24], vx=0, vy=0, vz=1, angle=np.degrees(np.arccos(NORMAL[2])), series=0),
        units=rows("units", at[24:], unit=true_unit(at[24:]), weight=1.5),
    )
    mesh = build_mesh(observations, MeshSettings(tetrahedra=6000, refine_at_dips=False))
    graph = Graph.of(mesh, cotangent=True)
    return mesh, graph, Constraints.of(observations, graph)


@pytest.fixture
def float64():
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    yield
    torch.set_default_dtype(torch.float32)


def without(constraints, *names):
    return replace(constraints, **{name: getattr(constraints, name)[:0] for name in names})


def neighbours(graph, node):
    row = graph.adjacency[[node]]
    return row.indices, row.data


@pytest.mark.parametrize("cotangent", [True, False])
def test_the_mean_is_equation_2(beds, float64, cotangent):
    graph, layer = beds[1], MeanConvolution(4, 5, cotangent)
    torch.nn.init.normal_(layer.bias)
    h, (block,) = torch.randn(len(graph.coordinates), 4), receptive_field(graph, np.array([7]), 1, CPU)
    around, weights = neighbours(graph, 7)
    messages = (h[around] @ layer.weight + layer.bias).detach()
    expected = np.average(messages, axis=0, weights=weights if cotangent else None)
    assert layer(h[block.sources], block).detach()[0].numpy() == pytest.approx(expected)


def test_the_mixture_is_equation_4_with_full_covariances(beds, float64):
    graph, layer = beds[1], MixtureConvolution(4, 5, kernels=3).requires_grad_(False)
    h, (block,) = torch.randn(len(graph.coordinates), 4), receptive_field(graph, np.array([7]), 1, CPU)
    around, _ = neighbours(graph, 7)
    expected = h[7] @ layer.weight + layer.bias.normal_()
    for u in around:
        for mean, root, matrix in zip(layer.means, layer.roots, layer.neighbour_weight, strict=True):
            offset = torch.tensor(graph.coordinates[u] - graph.coordinates[7]) - mean
            expected += torch.exp(-offset @ (root @ root.T) @ offset / 2) * h[u] @ matrix / 3 / len(around)
    torch.testing.assert_close(layer(h[block.sources], block)[0], expected)


def test_prelu_has_the_gradients_of_torchs_own(float64):
    h = torch.randn(9, 4, requires_grad=True)
    ours, theirs = (torch.autograd.grad(f(h).sin().sum(), [h, f.weight]) for f in (PReLU(), torch.nn.PReLU()))
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize("convolution", ["mean", "mixture"])
@pytest.mark.parametrize("lacking", [(), ("units",), ("contacts", "directions")])
def test_the_fast_path_has_the_losses_and_gradients_of_the_whole_graph(beds, float64, convolution, lacking):
    graph, constraints = beds[1], without(replace(beds[2], units=beds[2].units[:2]), *lacking)
    constraints = replace(constraints, contacts=constraints.contacts[:4], directions=constraints.directions[:4])
    settings = NetworkSettings(convolution=convolution, kernels=2, width=6)
    networks = Networks(constraints, graph, settings)
    fast, plain = (Objective(networks, constraints, graph, settings, reach) for reach in (receptive_field, whole_graph))
    assert len((fast.unit_blocks or fast.field_losses.blocks)[1].targets) < len(graph.coordinates) / 2
    torch.testing.assert_close(fast(), plain())
    gradients = [torch.autograd.grad(sum(path().values()), list(networks.parameters())) for path in (fast, plain)]
    torch.testing.assert_close(*gradients)


def test_each_loss_is_its_equation_on_the_predictions(beds):
    _, graph, constraints = beds
    constraints = replace(constraints, plunge=np.tile([0.0, 1, 0], (len(graph.coordinates), 1)))
    trained = train_networks(constraints, graph, SMALL, 0)
    field, contacts, directions = trained.values["fields"][:, 0], constraints.contacts, constraints.directions
    gradients = (graph.gradient_operator(np.arange(len(field))) @ field).reshape(-1, 3)
    gradients /= np.linalg.norm(gradients, axis=1, keepdims=True)
    errors = (directions.cosine - (gradients[directions.node] * directions[VECTOR]).sum(axis=1)).abs()
    expected = (directions.weight * errors).groupby(directions.kind + "s").sum().to_dict() | {
        "contacts": (contacts.weight * (field[contacts.node] - (1 - 2 * contacts.contact)) ** 2).sum(),
        "plunge": np.abs(gradients[:, 1]).mean() * (len(contacts) + len(directions)),
        "units": -1.5 * np.log(trained.values["probabilities"][constraints.units.node, constraints.units.unit]).sum(),
    }
    factors = {"contacts": SMALL.loss_weights.contacts, "units": SMALL.loss_weights.units}
    expected = {name: factors.get(name, 1) * loss for name, loss in expected.items()}
    assert trained.metrics["losses"] == pytest.approx(expected, rel=1e-3, abs=1e-5)


def test_unit_data_shape_the_field(beds):
    _, graph, constraints = beds
    networks = Networks(constraints, graph, SMALL)
    Objective(networks, constraints, graph, SMALL)()["units"].backward()
    assert networks.fields.layers[0].weight.grad.abs().sum() > 0


def test_predicting_in_pieces_changes_nothing(beds):
    graph, network = beds[1], Network(3, 2, NetworkSettings(convolution="mixture", width=6))
    whole = network(torch.tensor(graph.coordinates).float(), whole_graph(graph, np.arange(1), 3, CPU))
    assert network.predict(graph.coordinates, graph, at_once=200) == pytest.approx(whole.detach().numpy(), abs=1e-5)


@pytest.mark.parametrize("lacking", [(), ("units",), ("contacts", "directions"), ("contacts",)])
def test_flat_beds_are_recovered_from_any_kind_of_data(beds, lacking):
    mesh, graph, constraints = beds
    values = train_networks(without(constraints, *lacking), graph, NetworkSettings(width=16, epochs=80), 0).values
    assert ("fields" in values) == ("directions" not in lacking)
    for unit in (values["unit"], constraints.stratigraphy.unit_at(values["levels"])):
        assert (unit == true_unit(mesh.points)).mean() > 0.9


def test_a_unit_that_was_never_sampled_still_comes_from_its_contacts(beds):
    mesh, graph, constraints = beds
    constraints = replace(constraints, units=constraints.units.query("unit != 1"))
    unit = train_networks(constraints, graph, NetworkSettings(width=16, epochs=80), 0).values["unit"]
    assert (unit[true_unit(mesh.points) == 1] == 1).mean() > 0.8


def test_each_series_has_its_field_and_a_lone_contact_is_upright(beds):
    mesh, graph, constraints = beds
    two = replace(without(constraints, "units", "directions"), stratigraphy=Stratigraphy.of("ABC", unconformities="A"))
    values = train_networks(two, graph, NetworkSettings(width=16, epochs=120), 0).values
    assert values["fields"].shape[1] == 2
    assert (values["unit"] == true_unit(mesh.points)).mean() > 0.9
    with pytest.raises(InputError, match="inside of 'A'"):
        train_networks(replace(two, stratigraphy=Stratigraphy.of("ABC", intrusions="A")), graph, SMALL, 0)


@pytest.mark.parametrize("relations", [{}, {"unconformities": "B"}, {"onlaps": "C"}, {"intrusions": "B"}])
def test_levels_from_logits_give_the_likeliest_unit(relations):
    order, logits = Stratigraphy.of("ABCDE", **relations), np.random.default_rng(0).normal(size=(500, 5))
    assert np.array_equal(order.unit_at(levels_of_logits(logits, order)), logits.argmax(axis=1))


def test_a_seed_fixes_the_result(beds):
    settings = SMALL.model_copy(update={"dropout": 0.2})
    first, again, other = (train_networks(beds[2], beds[1], settings, seed).values["fields"] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_penalties_shrink_the_weights(beds, penalty):
    free, held = (train_networks(beds[2], beds[1], SMALL.model_copy(update={penalty: f}), 0) for f in (0, 100))
    name = "fields.layers.0.weight"
    assert np.abs(held.weights[name]).sum() < 0.7 * np.abs(free.weights[name]).sum()


def test_early_stopping_keeps_the_best_epoch_on_rows_that_it_never_trained_on(beds):
    _, graph, constraints = beds
    noise = np.random.default_rng(0).integers(0, 3, len(constraints.units))
    constraints = replace(constraints, units=constraints.units.assign(unit=noise, weight=10.0))
    kept, held = hold_out(constraints, 0.25, 0)
    assert sorted([*kept.contacts.node, *held.contacts.node]) == sorted(constraints.contacts.node)
    assert list(held.contacts.contact.value_counts()) == [2, 2]
    trained = train_networks(constraints, graph, NetworkSettings(width=16, validation=0.25, patience=5), 0)
    curve = trained.losses.set_index("epoch").validation
    assert trained.metrics["epochs"] == curve.idxmin() == len(curve) - 5
    assert sum(trained.metrics["validation"]["losses"].values()) == pytest.approx(curve.min())


def test_a_killed_run_resumes_to_the_same_result_but_another_job_starts_afresh(beds, tmp_path, monkeypatch):
    _, graph, constraints = beds
    settings = SMALL.model_copy(update={"dropout": 0.1, "validation": 0.2})
    whole, epochs, rate = train_networks(constraints, graph, settings, 0), [], training.learning_rate

    def killed_once(epoch, settings):
        epochs.append(epoch)
        if len(epochs) == 8:
            raise KeyboardInterrupt
        return rate(epoch, settings)

    monkeypatch.setattr(training, "learning_rate", killed_once)
    checkpoint = Checkpoint(tmp_path / "checkpoint.safetensors", "job", seconds=0)
    with pytest.raises(KeyboardInterrupt):
        train_networks(constraints, graph, settings, 0, checkpoint)
    resumed = train_networks(constraints, graph, settings, 0, checkpoint)
    assert np.array_equal(resumed.values["fields"], whole.values["fields"])
    assert resumed.losses.equals(whole.losses)
    train_networks(constraints, graph, settings, 0, replace(checkpoint, key="another"))
    assert epochs == [*range(1, 9), *range(8, 13), *range(1, 13)]


def test_divergence_is_explained(beds):
    with pytest.raises(InputError, match=r"diverged at epoch .* `learning_rate`"):
        train_networks(beds[2], beds[1], SMALL.model_copy(update={"learning_rate": 1e12}), 0)
