"""A user's net is run exactly, or refused with the place at fault."""

import numpy as np
import pytest
import torch
from own_nets import EXAMPLE, write_net

from azero.games.catalog import make_game
from azero.nets.loading import new_net
from azero.nets.module import get_weights
from azero.nets.onnx.runtime import GraphNet
from azero.nets.own.conversion import convert
from azero.nets.shape import Shape
from azero.support.errors import InputError
from azero.support.user_code import read_code

GAME, SHAPE = make_game("6x5x4"), Shape(1, 8, True, "own")
TOKENS = "x = x.flatten(2).transpose(1, 2); "


def convert_file(path):
    return convert(SHAPE, GAME, read_code(str(path)))


def check_exact(path):
    graph, net = convert_file(path), new_net(SHAPE, GAME, 1, code=read_code(str(path)))
    rng = np.random.default_rng(0)
    planes = rng.integers(3, size=(37, 5, 6, 16), dtype=np.uint8)
    optimiser = torch.optim.Adam(net.parameters(), 0.01)
    for _ in range(3):
        net(torch.from_numpy(planes)).sin().sum().backward()
        optimiser.step()
    expected = net.eval()(torch.from_numpy(planes)).detach().numpy()
    found = GraphNet(graph, get_weights(net), GAME, 16)(planes)
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(
    "layer",
    [
        "nn.Sequential(nn.BatchNorm2d(C), nn.ReLU(inplace=True), nn.BatchNorm2d(C), nn.Dropout())",
        "nn.Sequential(nn.GELU(), nn.GELU('tanh'), nn.SiLU(), nn.Mish(), nn.PReLU(), nn.ELU())",
        "nn.Sequential(nn.GroupNorm(2, C), nn.LayerNorm(6), nn.InstanceNorm2d(C), nn.Hardswish())",
        "nn.Conv2d(C, C, 3, padding=1, padding_mode='circular')",
        "nn.Conv2d(C, C, 3, padding=1, padding_mode='reflect')",
        "nn.Conv2d(C, C, 3, padding='same', padding_mode='replicate')",
        "nn.Conv2d(C, C, 3, stride=2, padding=2, dilation=2, groups=2)",
        "nn.Sequential(nn.MaxPool2d(2), nn.ConvTranspose2d(C, C, 2, 2), nn.AvgPool2d(3, 1, 1))",
        "nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.BatchNorm1d(C))",
        "nn.Sequential(*[nn.Conv2d(C, C, 1)] * 2)",
        "nn.utils.parametrizations.weight_norm(nn.Conv2d(C, C, 1))",
    ],
)
def test_usual_layers_are_run_exactly(tmp_path, layer):
    check_exact(write_net(tmp_path / "net.py", layer))


@pytest.mark.parametrize(
    ("setup", "body"),
    [
        ("pass", "a, b = x.chunk(2, 1); return torch.where(a > 0, a, b.sigmoid()).flip(2)"),
        ("pass", "return x.view(x.size(0), 2, -1).softmax(2)"),
        ("pass", "b, c, h, w = x.shape; return x * F.adaptive_max_pool2d(x, 1).view(b, c, 1, 1)"),
        ("pass", "return x * F.adaptive_avg_pool2d(x, 1).squeeze(-1).squeeze(-1)[..., None, None]"),
        ("pass", "return torch.cat([x, torch.ones_like(x[:, :1]), x.std(1, keepdim=True)], 1)"),
        ("self.register_buffer('order', torch.randperm(C))", "return x[:, self.order]"),
        ("self.scale, self.unused = torch.arange(6) / 6, nn.Linear(9, 9)", "return x * self.scale"),
        (
            "self.layer = nn.TransformerEncoderLayer(C, 2, 16, batch_first=True)",
            TOKENS + "return self.layer(x)",
        ),
        ("pass", TOKENS + "x = x[:, None]; return F.scaled_dot_product_attention(x, x, x)"),
    ],
)
def test_usual_code_is_run_exactly(tmp_path, setup, body):
    check_exact(write_net(tmp_path / "net.py", setup=setup, body=body))


def test_the_example_is_run_exactly():
    check_exact(EXAMPLE)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"body": "return torch.fft.fft2(x).real"}, r"layer middle \(Custom\).*fft"),
        ({"body": "return x.cumsum(2)"}, r"layer middle \(Custom\).*CumSum"),
        ({"body": "return F.dropout(x)"}, r"layer middle \(Custom\).*Dropout"),
        ({"body": "return x - x.mean(0)"}, r"layer middle \(Custom\).*rest of the batch"),
        (
            {"layer": "nn.Sequential(nn.ReLU(), nn.BatchNorm2d(C, track_running_stats=False))"},
            r"layer middle.1 \(BatchNorm2d\)",
        ),
        (
            {"setup": "self.n = 0", "body": "self.n += self.training; return x + self.n"},
            r"layer middle \(Custom\).*neither a parameter nor a buffer",
        ),
        (
            {
                "setup": "self.gate = nn.Parameter(torch.zeros(1))",
                "body": "return x + self.gate * x.mean(0)",
            },
            r"layer middle \(Custom\)",
        ),
        ({"setup": "self.t = torch.rand(6)", "body": "return x * self.t"}, "middle.*nor a buffer"),
        ({"body": "return x if x.max() < 1e6 else -x"}, "line 10, in Custom.forward.*torch.where"),
        ({"body": "return x / x.abs().max().item()"}, "line 10, in Custom.forward.*torch.where"),
        ({"body": "return y"}, "line 10, in Custom.forward: NameError"),
        ({"body": "return x +"}, "line 10: invalid syntax"),
        ({"layer": "nn.Conv2d(C + 1, C, 1)"}, "line 19, in Net.forward: RuntimeError"),
        ({"setup": "self.register_buffer('b', torch.ones(1).double())"}, "middle.b is .*float64"),
        ({"more": "import nothing_of_this_name"}, "line 22.*ModuleNotFoundError"),
        ({"more": "raise SystemExit(3)"}, "line 22.*SystemExit"),
        ({"more": "del Net"}, "defines no Net"),
        ({"more": "Net = lambda sizes: 3"}, "must be a torch.nn.Module"),
        ({"more": "Net = lambda sizes: nn.Flatten()"}, r"\[batch, 30\].*gave \[2, 480\]"),
    ],
)
def test_anything_else_is_refused_with_its_place(tmp_path, capfd, parts, message):
    with pytest.raises(InputError, match=f"net.py.*{message}") as error:
        convert_file(write_net(tmp_path / "net.py", **parts))
    assert "\n" not in str(error.value)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_a_file_is_read_as_python_reads_it(tmp_path, encoding):
    text = "# coding: latin-1\n" * (encoding == "latin-1") + "# Müller\n" + EXAMPLE.read_text()
    (tmp_path / "torch.py").write_text(text, encoding, newline="\r\n")
    assert convert_file(tmp_path / "torch.py") == convert_file(EXAMPLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no file"), ("x = 1".encode("utf-16"), "save it as UTF-8"), (b"#" * 2**21, "1 MB")],
    ids=["missing", "utf-16", "large"],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, message):
    if content:
        (tmp_path / "net.py").write_bytes(content)
    with pytest.raises(InputError, match=message):
        convert_file(tmp_path / "net.py")
