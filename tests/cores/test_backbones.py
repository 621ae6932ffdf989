import os
import subprocess
import sys

import numpy as np
import pytest
import timm
import torch
from strataflow.checkpoints import Checkpoint
from strataflow.cores import bank
from strataflow.cores.backbones import describe
from strataflow.cores.benchmark import plain_network
from strataflow.cores.dinov2 import Transformer, normalised_grey
from strataflow.cores.fine_tuning import banked_views, pretrained_top, train
from strataflow.cores.settings import FineTuning
from strataflow.cores.synthetic_tiles import labelled_tiles
from strataflow.cores.vgg import FROZEN_LAYERS, convolutional_layers, with_margin
from strataflow.cores.weights import hub_weights, read_weights
from strataflow.cores.winograd import Convolution
from strataflow.device import training_device
from strataflow.errors import InputError
from torch.nn import functional


@pytest.fixture(scope="module")
def tiles():
    return labelled_tiles(1, 1)[1]


def error(ours, reference):
    return float(torch.linalg.vector_norm(ours.detach() - reference.detach()) / reference.detach().norm())


@pytest.mark.parametrize("size", [3, 14, 32])
def test_winograd_is_convolution(size):
    torch.manual_seed(0)
    maps, weight, bias = torch.randn(2, 6, size, size), torch.randn(4, 6, 3, 3), torch.randn(4)
    ours = Convolution(weight, bias, False)(maps.permute(2, 3, 0, 1)).permute(2, 3, 0, 1)
    assert error(ours, functional.conv2d(maps, weight, bias, padding=1).relu()) < 1e-5


def test_the_trained_layers_have_torchvisions_logits_and_gradients():
    torch.manual_seed(0)
    settings, maps = FineTuning(dense_width=8, dropout=0), 50 * torch.rand(2, 512, 14, 14) ** 8
    (layers, dense), top = (
        plain_network(hub_weights("vgg16"), 3, settings),
        pretrained_top(hub_weights("vgg16"), 3, settings),
    )
    top.dense.load_state_dict(dense.state_dict())
    theirs, ours = dense(layers[FROZEN_LAYERS:](maps)), top(maps.permute(2, 3, 0, 1))
    (theirs.square().sum() + ours.square().sum()).backward()
    assert error(ours, theirs) < 1e-4
    trained = [layer for layer in layers if any(tensor.requires_grad for tensor in layer.parameters())]
    for layer, reference in zip(top.block, trained, strict=True):
        assert error(layer.kernel.grad.permute(3, 2, 1, 0), reference.weight.grad) < 2e-3


def test_a_crop_of_the_padded_map_is_the_shifted_view_but_for_its_rim(tiles):
    ours = torch.tensor(describe(tiles[1:2], "vgg16")["maps"]).float().permute(0, 3, 1, 2)[..., :14, 2:]
    with torch.no_grad():
        shifted = convolutional_layers(hub_weights("vgg16"))[:FROZEN_LAYERS](
            with_margin(tiles[1:2], 16)[..., :224, 32:]
        )
    assert error(ours[..., 3:-3, 3:-3], shifted[..., 3:-3, 3:-3]) < 1e-3
    assert np.corrcoef(ours.ravel(), shifted.ravel())[0, 1] > 0.85


def test_training_sees_nine_shifts_of_a_tile_and_its_own_mirror_image():
    number, y, x = np.ogrid[:5, :16, :16]
    batch = banked_views((100 * number + 10 * y + x)[..., None].astype(np.float16), np.array([True, False, True]))
    seen = batch(np.full(400, 2), np.random.default_rng(0))[0, 0, :, 0]
    assert set(seen.tolist()) == {view + 10 * y + x for view in (200, 400) for y in range(3) for x in range(3)}
    assert batch(np.array([1]), None)[0, 0].item() == 111


@pytest.mark.filterwarnings("ignore:invalid value")
def test_training_keeps_its_best_epoch_and_refuses_a_lost_one():
    # Training turns the boundary towards the first input, and validation depends on the second alone.
    inputs = torch.tensor([[1.0, 0], [-1, 0], [-0.3, 1], [0.3, -1], [-1, 1], [1, -1]], device=training_device())
    labels, splits = np.array([0, 1] * 3), np.repeat(["train", "validation"], [2, 4])
    network, settings = torch.nn.Linear(2, 2, bias=False), FineTuning(learning_rate=4)
    network.load_state_dict({"weight": torch.tensor([[0.0, 1], [0, -1]])})
    history = train(network, lambda rows, rng: inputs[rows], labels, splits, settings, 0)
    assert len(history) == 1 + settings.patience
    assert network.weight[0, 0].item() == pytest.approx(0.4)  # Adam's first step is its learning rate
    with pytest.raises(InputError, match="not a number in epoch 1"):
        train(network, lambda rows, rng: inputs[rows] * np.inf, labels, splits, settings, 0)


def test_dinov2_gives_timms_tokens(tiles):
    weights, pictures = hub_weights("dinov2"), normalised_grey(torch.tensor(tiles[1:2]))
    source = {"file": str(weights)}
    reference = timm.create_model("vit_small_patch14_dinov2", True, pretrained_cfg_overlay=source, img_size=224).eval()
    (tokens,) = Transformer(weights, torch.device("cpu")).tokens(pictures)
    with torch.no_grad():
        assert error(tokens, reference.forward_features(pictures)) < 1e-4


def test_a_colour_cast_leaves_the_default_embedding_alone(tiles):
    burrowed, tinted, laminated = describe(np.stack([tiles[1], np.uint8(tiles[1] * [0.6, 0.8, 1]), tiles[0]]))[
        "embedding"
    ]
    assert burrowed @ tinted > 0.98 > 0.9 > burrowed @ laminated


def test_a_tile_is_described_once_unless_its_entry_or_the_weights_change(tiles, tmp_path, monkeypatch):
    described = []

    def mean_colour(batch, *_):
        described.extend(batch)
        return {"mean": batch.mean((1, 2))}

    def newly_described(rows, weights=b"first"):
        described.clear()
        (tmp_path / "weights").write_bytes(weights)
        bank.fill_bank(tmp_path / "bank", list(tiles[rows]), "dinov2", tmp_path / "weights")
        assert np.array_equal(bank.open_bank(tmp_path / "bank")["mean"], tiles[rows].mean((1, 2)))
        return len(described)

    monkeypatch.setattr(bank, "describe", mean_colour)
    monkeypatch.setenv("STRATAFLOW_CACHE", str(tmp_path / "cache"))
    assert [newly_described([0, 1, 0]), newly_described([2, 1, 0])] == [2, 1]
    next(tmp_path.glob("cache/*/*")).write_bytes(b"")
    assert [newly_described([0, 1, 2]), newly_described([0, 1], b"second")] == [1, 2]


def test_missing_or_wrong_weights_give_a_message(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    fetch = "from strataflow.cores.weights import hub_weights; hub_weights('vgg16')"
    printed = subprocess.run([sys.executable, "-c", fetch], env=offline, capture_output=True, text=True).stderr
    assert "InputError: The weights of vgg16 could not be downloaded" in printed
    with pytest.raises(InputError, match="not the weights of vgg16"):
        read_weights("vgg16", hub_weights("dinov2"))


def test_fine_tuning_that_was_killed_goes_on_to_the_same_weights(tmp_path):
    inputs, batches_seen = torch.randn(12, 3, generator=torch.Generator().manual_seed(0)).to(training_device()), []
    labels, splits = np.arange(12) % 2, np.repeat(["train", "validation"], [8, 4])

    def fitted(checkpoint=None, killed_at=0):
        def batches(rows, rng):
            batches_seen.append(rows)
            if len(batches_seen) == killed_at:
                raise KeyboardInterrupt
            return inputs[rows] + (rng.random() if rng else 0)

        batches_seen.clear()
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Dropout(0.3), torch.nn.Linear(3, 2))
        settings = FineTuning(epochs=6, patience=6, batch_size=4, learning_rate=0.5)
        return train(network, batches, labels, splits, settings, 0, checkpoint), network[1].weight.tolist()

    whole, checkpoint = fitted(), Checkpoint(tmp_path / "checkpoint", "job", seconds=0)
    with pytest.raises(KeyboardInterrupt):
        fitted(checkpoint, killed_at=14)
    assert fitted(checkpoint) == whole
    assert len(batches_seen) == 6  # the last two epochs alone
