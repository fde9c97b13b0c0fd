"""The line net's compiled training passes, against torch's autograd on the net's definition."""

import numpy as np
import pytest
import torch
from boards import encode_stones
from small_nets import random_stones

from azero.games.catalog import make_game
from azero.nets.lines.fused.passes import FusedPasses
from azero.nets.loading import new_net
from azero.nets.shape import Shape

WEIGHTS = (0.7, 3.0)


def uneven_net(game, shape):
    """Its weights are jittered, so that none is 0 or 1 and some activations and gates clip."""
    net, generator = new_net(shape, game, 0), torch.Generator().manual_seed(0)
    with torch.no_grad():
        for weight in net.parameters():
            weight += 0.08 * torch.randn(weight.shape, generator=generator)
        net.gates.bias *= 8
    return net


def random_batch(game, count):
    """It includes the empty board, and a position that has no policy target."""
    rng, stones = np.random.default_rng(0), random_stones(game, count)
    stones[0] = 0
    policy = (rng.random(stones.shape) ** 8 * (stones == 0)).astype(np.float32)
    policy /= policy.sum(1, keepdims=True)
    policy[1] = 0
    wdl = rng.dirichlet([1, 1, 1], count).astype(np.float32)
    return encode_stones(game, stones, 2), stones == 0, policy.astype(np.float16), wdl


def by_autograd(net, planes, legal, policy, wdl):
    outputs = net(torch.tensor(planes))
    moves = outputs[:, :-3].masked_fill(~torch.tensor(legal), -1e9).log_softmax(1)
    policy, results = torch.tensor(policy).float(), outputs[:, -3:].log_softmax(1)
    terms = (policy * moves, torch.tensor(wdl) * results, moves.exp() * moves, policy.xlogy(policy))
    losses = torch.stack([-term.sum(1).mean() for term in terms])
    (WEIGHTS[0] * losses[0] + WEIGHTS[1] * losses[1]).backward()
    return losses.detach()


def by_fused_passes(passes, planes, legal, policy, wdl):
    targets = {"policy": policy, "wdl": wdl}
    losses = passes.losses(planes, legal, targets, dict(zip(targets, WEIGHTS, strict=True)))
    names = ("policy", "value", "policy_entropy", "target_entropy")
    return torch.stack([losses[name] for name in names])


@pytest.mark.parametrize(
    ("game", "shape", "threads"),
    [
        (make_game("gomoku15"), Shape(3, 32, True, "lines", radius=2), 1),
        (make_game("gomoku9", "renju"), Shape(2, 32, True, "lines", radius=1), 3),
        (make_game("22x7x5", "standard"), Shape(2, 40, True, "lines", radius=0), 2),
        (make_game("8x22x7"), Shape(1, 5, True, "lines", radius=5), 1),
        (make_game("3x3x3"), Shape(2, 8, True, "lines", radius=2), 20),
    ],
    ids=str,
)
def test_the_losses_and_every_gradient_are_autograds(game, shape, threads):
    batch, exact, fused = random_batch(game, 12), uneven_net(game, shape), uneven_net(game, shape)
    passes = FusedPasses(fused, game, threads)
    by_fused_passes(passes, *(part[::-1].copy() for part in batch))  # this must leave no trace
    fused.zero_grad()
    assert by_fused_passes(passes, *batch) == pytest.approx(by_autograd(exact, *batch), rel=1e-4)
    for name, weight in exact.named_parameters():
        size = weight.grad.abs().max()
        assert size > 0, name
        assert (fused.get_parameter(name).grad - weight.grad).abs().max() < 1e-3 * size, name


def test_measuring_gives_the_same_losses_and_no_gradient():
    game = make_game("gomoku9")
    net, batch = uneven_net(game, Shape(2, 32, True, "lines", radius=2)), random_batch(game, 6)
    passes = FusedPasses(net, game, 1)
    with torch.no_grad():
        measured = by_fused_passes(passes, *batch)
    assert all(weight.grad is None for weight in net.parameters())
    assert torch.equal(measured, by_fused_passes(passes, *batch))
